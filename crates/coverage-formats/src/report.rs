//! From a file's bytes to its format's parser.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use suite_records::decode_text;

use crate::{Coverage, go, json, lcov, xml};

/// A report is parsed from memory.
const MAX_REPORT_BYTES: u64 = 2 << 30;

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
    let mut bytes = Vec::new();
    decode_text(input)
        .take(MAX_REPORT_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {source}"))?;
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

fn parse(text: &str) -> Result<Option<Coverage>> {
    let start = text.trim_start();
    if start.starts_with('<') {
        xml::parse(text)
    } else if start.starts_with('{') {
        json::parse(text)
    } else if start.starts_with("mode:") {
        go::parse(text).map(Some)
    } else if lcov::recognizes(start) {
        lcov::parse(text).map(Some)
    } else {
        Ok(None)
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
