//! Burmeister's format: `B`, a name, two counts, the names, then rows of `X` and `.`.

use std::io::{self, Write};

use anyhow::{Result, bail};

use crate::names::DistinctNames;
use crate::source::{Source, quoted};
use crate::{Table, Visit};

/// A line that is not blank, trimmed.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

/// One reading of the lines after `B`: the two counts, and all that follows them.
struct Layout<'a> {
    objects: usize,
    attributes: usize,
    counts_line: usize,
    body: &'a [Line<'a>],
}

impl<'a> Layout<'a> {
    fn starting_at(lines: &'a [Line<'a>]) -> Option<Self> {
        let ([objects, attributes], body) = lines.split_first_chunk()?;
        let count = |line: &Line| line.text.parse::<u32>().ok().map(|count| count as usize);
        Some(Self {
            objects: count(objects)?,
            attributes: count(attributes)?,
            counts_line: objects.number,
            body,
        })
    }

    /// The name may be missing, and both it and the first object may be numbers.
    fn find(after_b: &'a [Line<'a>]) -> Option<Self> {
        let unnamed = Self::starting_at(after_b);
        let named = after_b.get(1..).and_then(Self::starting_at);
        match (unnamed, named) {
            (Some(unnamed), Some(named)) => {
                let counts_end_at_second = after_b[1].number + 1 < after_b[2].number;
                let unnamed_wins = counts_end_at_second || !named.fits();
                Some(if unnamed_wins { unnamed } else { named })
            }
            (unnamed, named) => unnamed.or(named),
        }
    }

    /// Without attributes, the rows are blank lines.
    fn expected_lines(&self) -> usize {
        let rows = if self.attributes == 0 {
            0
        } else {
            self.objects
        };
        self.objects + self.attributes + rows
    }

    fn fits(&self) -> bool {
        self.body.len() == self.expected_lines()
    }

    fn misfit(&self) -> String {
        let trouble = if self.body.len() < self.expected_lines() {
            "the file is cut, or a count is too high"
        } else {
            "a count is too low, or text follows the table"
        };
        format!(
            "{trouble}: {} objects and {} attributes (line {}) need {} lines of names and crosses, not {}",
            self.objects,
            self.attributes,
            self.counts_line,
            self.expected_lines(),
            self.body.len(),
        )
    }
}

/// Whether a text starts as nearly every Burmeister file does.
pub(crate) fn has_usual_start(text: &str) -> bool {
    let lines: Vec<&str> = text.lines().take(5).map(str::trim).collect();
    let is_count = |line: &str| line.parse::<u32>().is_ok();
    matches!(lines[..], ["B", _, objects, attributes, ""] if is_count(objects) && is_count(attributes))
}

pub(crate) fn read(text: &str, source: Source, visit: &mut impl Visit) -> Result<Vec<String>> {
    let lines: Vec<Line> = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, text)| !text.is_empty())
        .map(|(number, text)| Line { number, text })
        .collect();
    let layout = layout(&lines, source)?;
    let (objects, rest) = layout.body.split_at(layout.objects);
    let (attributes, rows) = rest.split_at(layout.attributes);

    let mut names = DistinctNames::default();
    let attributes: Vec<String> = attributes
        .iter()
        .map(|line| names.claim(line.text))
        .collect();
    let mut names = DistinctNames::default();
    for (index, object) in objects.iter().enumerate() {
        let crossed = match rows.get(index) {
            Some(row) => crossed(row, &attributes, source)?,
            None => Vec::new(),
        };
        visit(&names.claim(object.text), &crossed)?;
    }
    Ok(attributes)
}

fn layout<'a>(lines: &'a [Line<'a>], source: Source) -> Result<Layout<'a>> {
    let Some((first, after_b)) = lines.split_first() else {
        bail!(source.error(1, "the file is empty; a Burmeister file starts with `B`"));
    };
    if !first.text.eq_ignore_ascii_case("B") {
        let cause = format!(
            "a Burmeister file starts with `B`, not {}",
            quoted(first.text)
        );
        bail!(source.error(first.number, cause));
    }
    let Some(layout) = Layout::find(after_b) else {
        bail!(source.error(
            after_b.first().unwrap_or(first).number,
            "expected the number of objects and the number of attributes, a line each"
        ));
    };
    if !layout.fits() {
        let first_extra = layout.body.get(layout.expected_lines());
        let place = first_extra.or(lines.last()).unwrap_or(first);
        bail!(source.error(place.number, layout.misfit()));
    }
    Ok(layout)
}

fn crossed<'a>(row: &Line, attributes: &'a [String], source: Source) -> Result<Vec<&'a str>> {
    let mut crossed = Vec::new();
    let mut width = 0;
    for mark in row.text.chars() {
        match mark {
            '.' | '0' | '-' => {}
            'X' | 'x' | '1' | '×' => crossed.extend(attributes.get(width).map(String::as_str)),
            ' ' | '\t' => continue,
            _ => bail!(source.error(
                row.number,
                format_args!("expected a row of `X` and `.`, not {}", quoted(row.text))
            )),
        }
        width += 1;
    }
    if width != attributes.len() {
        let expected = attributes.len();
        let cause = format!("the row has {width} marks for {expected} attributes");
        bail!(source.error(row.number, cause));
    }
    Ok(crossed)
}

pub(crate) fn write(table: &Table, out: &mut impl Write) -> io::Result<()> {
    let attributes = table.attribute_names();
    let width = attributes.len();
    write!(out, "B\n\n{}\n{width}\n\n", table.rows().len())?;
    for name in table.object_names().chain(attributes) {
        writeln!(out, "{name}")?;
    }
    let mut line = vec![b'\n'; width + 1];
    for row in table.rows() {
        line[..width].fill(b'.');
        for &column in row {
            line[column as usize] = b'X';
        }
        out.write_all(&line)?;
    }
    Ok(())
}
