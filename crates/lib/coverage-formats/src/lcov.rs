//! LCOV tracefiles. Only `SF` and `DA` matter; other records are passed over.

use anyhow::{Context, Result, bail};

use crate::report::{filled_lines, is_hit};
use crate::{Coverage, Item, Unit};

pub(crate) fn recognizes(text: &str) -> bool {
    filled_lines(text)
        .find(|(_, line)| !line.starts_with('#'))
        .is_some_and(|(_, line)| line.starts_with("TN:") || line.starts_with("SF:"))
}

pub(crate) fn parse(text: &str) -> Result<Coverage> {
    let mut coverage = Coverage::new(Unit::Line);
    let mut section: Option<(usize, &str)> = None;
    let mut items = Vec::new();
    for (number, line) in filled_lines(text) {
        if let Some(fields) = line.strip_prefix("DA:") {
            if section.is_none() {
                bail!("line {number}: `DA:` stands before any `SF:`");
            }
            let item = line_data(fields)
                .with_context(|| format!("line {number}: expected `DA:LINE,COUNT`"))?;
            items.push(item);
        } else if let Some(file) = line.strip_prefix("SF:") {
            refuse_unended(section.replace((number, file)))?;
        } else if line == "end_of_record" {
            if let Some((_, file)) = section.take() {
                coverage.add(file, std::mem::take(&mut items));
            }
        } else if !is_other_record(line) {
            bail!("line {number}: not an LCOV record");
        }
    }
    refuse_unended(section)?;
    Ok(coverage)
}

fn line_data(fields: &str) -> Option<Item> {
    // A plain scan beats a searcher's set-up on fields this short.
    let comma = |text: &str| text.bytes().position(|byte| byte == b',');
    let (line, rest) = fields.split_at(comma(fields)?);
    let rest = &rest[1..];
    let count = &rest[..comma(rest).unwrap_or(rest.len())];
    Some(Item::line(line.trim_ascii().parse().ok()?, is_hit(count)?))
}

fn is_other_record(line: &str) -> bool {
    let after_name = line.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    line.starts_with('#') || (after_name.len() < line.len() && after_name.starts_with(':'))
}

fn refuse_unended(section: Option<(usize, &str)>) -> Result<()> {
    match section {
        Some((number, file)) => {
            bail!("line {number}: the report is cut: {file} has no `end_of_record`")
        }
        None => Ok(()),
    }
}
