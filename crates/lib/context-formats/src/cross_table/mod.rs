//! CSV cross tables: attributes across, objects down, a mark where they meet.

mod shape;

use std::io::{self, Write};

use anyhow::{Result, bail};

use self::shape::{Row, Shape};
use crate::names::DistinctNames;
use crate::source::{Source, quoted};
use crate::{Table, Visit, marks};

pub(crate) fn read(text: &str, source: Source, visit: &mut impl Visit) -> Result<Vec<String>> {
    let shape = Shape::of(text, source)?;
    let mut names = DistinctNames::default();
    let columns: Vec<Option<String>> = shape
        .headings
        .iter()
        .map(|heading| (!heading.is_empty()).then(|| names.claim(unguarded(heading))))
        .collect();

    let mut names = DistinctNames::default();
    for row in shape.body() {
        let crossed =
            crossed(&row, &shape, &columns).map_err(|cause| source.error(row.line, cause))?;
        let name = match shape.name_of(&row) {
            None => row.line.to_string(),
            Some("") => bail!(source.error(row.line, "the row has no name in its first cell")),
            Some(name) => names.claim(unguarded(name)),
        };
        visit(&name, &crossed)?;
    }
    Ok(columns.into_iter().flatten().collect())
}

fn crossed<'a>(row: &Row, shape: &Shape, columns: &'a [Option<String>]) -> Result<Vec<&'a str>> {
    let cells = row.cells.len().saturating_sub(shape.first_mark);
    let width = columns
        .iter()
        .rposition(Option::is_some)
        .map_or(0, |last| last + 1);
    if cells < width && !shape.may_be_short(row) {
        bail!(
            "the row is cut, or is no part of the table: it has {cells} cells for {width} attributes"
        );
    }
    let mut crossed = Vec::new();
    let cells = row.cells.iter().skip(shape.first_mark).enumerate();
    for (index, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
        let column = shape.first_mark + index + 1;
        match (
            marks::meaning(cell),
            columns.get(index).and_then(Option::as_deref),
        ) {
            (Some(true), Some(attribute)) => crossed.push(attribute),
            (Some(false), Some(_)) => {}
            (_, None) if cell.trim().is_empty() => {}
            (_, None) => bail!("column {column} holds {} but has no heading", quoted(cell)),
            (None, Some(attribute)) => bail!(
                "column {column} ({}) holds {}: expected X or nothing, 1 or 0, true or false",
                quoted(attribute),
                quoted(cell),
            ),
        }
    }
    Ok(crossed)
}

/// Whether a spreadsheet would run the cell, once any apostrophes before it were gone.
/// Counting those too lets every name read back as it was.
fn needs_guard(name: &str) -> bool {
    name.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|name| needs_guard(name))
        .unwrap_or(cell)
}

/// Quotes protect every separator that a reader might guess, not only the comma.
fn cell(name: &str) -> String {
    let guard = if needs_guard(name) { "'" } else { "" };
    if name.contains([',', ';', '|', '"']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

pub(crate) fn write(table: &Table, out: &mut impl Write) -> io::Result<()> {
    let attributes = table.attribute_names();
    if attributes.is_empty() {
        // Readers skip a blank line, and would take the first object for the heading.
        out.write_all(b"\"\"")?;
    }
    for attribute in &attributes {
        write!(out, ",{}", cell(attribute))?;
    }
    out.write_all(b"\n")?;
    let commas = ",".repeat(attributes.len());
    for (name, row) in table.object_names().zip(table.rows()) {
        let mut line = cell(&name);
        let mut written = 0;
        for &column in row {
            line.push_str(&commas[written..=column as usize]);
            line.push('X');
            written = column as usize + 1;
        }
        line.push_str(&commas[written..]);
        line.push('\n');
        out.write_all(line.as_bytes())?;
    }
    Ok(())
}
