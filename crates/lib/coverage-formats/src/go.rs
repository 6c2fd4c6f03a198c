//! Go's cover profiles: `file:line.column,line.column statements count`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use crate::report::{filled_lines, is_hit};
use crate::{Coverage, Item, Span, Unit};

/// Blocks may have to be spelled out line by line.
const MAX_BLOCK_LINES: u32 = 1_000_000;

pub(crate) fn parse(text: &str) -> Result<Coverage> {
    let mut files = BTreeMap::<&str, Vec<Item>>::new();
    // Profiles that were joined with `cat` repeat their first line.
    for (number, line) in filled_lines(text).filter(|(_, line)| !line.starts_with("mode:")) {
        let (file, item) = block(line).with_context(|| {
            format!("line {number}: expected `FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT`")
        })?;
        let length = item.span.last_line.checked_sub(item.span.line);
        ensure!(
            length.is_some_and(|lines| lines < MAX_BLOCK_LINES),
            "line {number}: a block must end after its start, within {MAX_BLOCK_LINES} lines"
        );
        let items = files.entry(file).or_default();
        items.extend(Some(item).filter(|item| item.weight > 0));
    }
    let mut coverage = Coverage::new(Unit::Statement);
    for (file, items) in files {
        coverage.add(file, items);
    }
    Ok(coverage)
}

fn block(line: &str) -> Option<(&str, Item)> {
    let (file, rest) = line.rsplit_once(':')?;
    let mut fields = rest.split_ascii_whitespace();
    let (start, end) = fields.next()?.split_once(',')?;
    let ((line, column), (last_line, last_column)) = (position(start)?, position(end)?);
    let item = Item {
        span: Span {
            line,
            column,
            last_line,
            last_column,
        },
        weight: fields.next()?.parse().ok()?,
        covered: is_hit(fields.next()?)?,
    };
    Some((file, item))
}

fn position(text: &str) -> Option<(u32, u32)> {
    let (line, column) = text.split_once('.')?;
    Some((line.parse().ok()?, column.parse().ok()?))
}
