//! coverage.py's JSON and Istanbul's `coverage-final.json`.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, anyhow};
use serde::Deserialize;
use suite_records::Text;

use crate::{Coverage, Item, Unit};

#[derive(Deserialize)]
struct PythonReport {
    files: HashMap<String, PythonFile>,
}

#[derive(Deserialize)]
struct PythonFile {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
    #[serde(default)]
    excluded_lines: HashSet<u32>,
}

#[derive(Deserialize)]
struct IstanbulFile<'a> {
    #[serde(borrow, rename = "statementMap")]
    statements: HashMap<Text<'a>, Statement>,
    #[serde(borrow, rename = "s")]
    counts: HashMap<Text<'a>, Option<f64>>,
}

#[derive(Deserialize)]
struct Statement {
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    /// Null where a source map has no place for the statement.
    line: Option<u32>,
}

pub(crate) fn parse(text: &str) -> Result<Option<Coverage>> {
    let has_key = |key: &str| memchr::memmem::find(text.as_bytes(), key.as_bytes()).is_some();
    if has_key("\"statementMap\"") || text.trim() == "{}" {
        istanbul(text).map(Some)
    } else if has_key("\"executed_lines\"") || (has_key("\"meta\"") && has_key("\"files\"")) {
        python(text).map(Some)
    } else {
        Ok(None)
    }
}

fn python(text: &str) -> Result<Coverage> {
    let mut coverage = Coverage::new(Unit::Line);
    for (name, file) in from_json::<PythonReport>(text)?.files {
        let executed = file.executed_lines.iter();
        let covered = executed
            .filter(|line| !file.excluded_lines.contains(line))
            .map(|line| Item::line(*line, true));
        let missed = file
            .missing_lines
            .iter()
            .map(|line| Item::line(*line, false));
        coverage.add(&name, covered.chain(missed).collect());
    }
    Ok(coverage)
}

/// As in Istanbul's own summary, a statement counts for the line on which it starts.
fn istanbul(text: &str) -> Result<Coverage> {
    let mut coverage = Coverage::new(Unit::Line);
    for (name, file) in from_json::<HashMap<String, IstanbulFile>>(text)? {
        let items = file.statements.iter().filter_map(|(key, statement)| {
            let count = file.counts.get(key).copied().flatten().unwrap_or(0.0);
            Some(Item::line(statement.start.line?, count > 0.0))
        });
        coverage.add(&name, items.collect());
    }
    Ok(coverage)
}

fn from_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |parts| parts.0);
        anyhow!(
            "line {}: broken report: {cause} (column {})",
            error.line(),
            error.column()
        )
    })
}
