//! From a file's bytes to its format's parser.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use suite_records::decode_text;

use crate::{Coverage, go, json, lcov, xml};

/// A report is parsed from memory.
const MAX_REPORT_BYTES: u64 = 2 << 30;

/// The start that tells a report's format, so that a large file of another kind is not read.
const HEAD_BYTES: u64 = 1 << 20;

pub(crate) const FORMATS: &str =
    "LCOV, Cobertura, Clover, JaCoCo XML, coverage.py JSON, Istanbul JSON or a Go profile";

impl Coverage {
    /// Reads one report of any format. `source` names it in errors.
    pub fn read(input: impl Read, source: &str) -> Result<Self> {
        read_if_report(input, source)?
            .with_context(|| format!("{source}: line 1: not a coverage report: expected {FORMATS}"))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::read(open(path)?, &path.display().to_string())
    }
}

pub(crate) fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

/// Gives `None` for what is no report at all, and an error for a broken one.
pub(crate) fn read_if_report(input: impl Read, source: &str) -> Result<Option<Coverage>> {
    let (mut input, mut bytes) = (decode_text(input), Vec::new());
    let mut read = |most, bytes: &mut Vec<u8>| {
        let read = input.by_ref().take(most).read_to_end(bytes);
        read.with_context(|| format!("cannot read {source}"))
    };
    read(HEAD_BYTES, &mut bytes)?;
    let Some(parse) = parser_for(&String::from_utf8_lossy(&bytes)) else {
        return Ok(None);
    };
    read(MAX_REPORT_BYTES + 1 - HEAD_BYTES, &mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_REPORT_BYTES,
        "{source}: larger than the limit of {} GiB",
        MAX_REPORT_BYTES >> 30
    );
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    let coverage = parse(&text).with_context(|| source.to_owned())?;
    Ok(coverage.map(Coverage::settled))
}

type Parser = fn(&str) -> Result<Option<Coverage>>;

fn parser_for(head: &str) -> Option<Parser> {
    let start = head.trim_start();
    if start.starts_with('<') {
        Some(xml::parse)
    } else if start.starts_with('{') {
        Some(json::parse)
    } else if start.starts_with("mode:") {
        Some(|text| go::parse(text).map(Some))
    } else if lcov::recognizes(start) {
        Some(|text| lcov::parse(text).map(Some))
    } else {
        None
    }
}

/// The lines that hold something, trimmed, each with its number.
pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let line_end = if text.contains('\n') { b'\n' } else { b'\r' };
    let ends = memchr::memchr_iter(line_end, text.as_bytes()).chain([text.len()]);
    let mut start = 0;
    let lines = ends.map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line.trim_ascii()
    });
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// Whether a hit count is above zero. Some tools write large ones as `1.2e+10`.
pub(crate) fn is_hit(count: &str) -> Option<bool> {
    match count.parse::<u64>() {
        Ok(count) => Some(count > 0),
        Err(_) => count.trim().parse::<f64>().ok().map(|count| count > 0.0),
    }
}
