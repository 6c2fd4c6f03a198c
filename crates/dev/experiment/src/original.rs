//! The original suite, and the lines that each of its sessions runs.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use coverage_formats::ReportFolder;
use suite_records::{Kind, Reader, SessionHead};

/// One session, with its record.
pub(crate) struct Case {
    pub id: String,
    pub occurrence: u32,
    pub requests: u32,
    pub record: String,
}

/// By file and line, the numbers of the sessions that run it.
pub(crate) type Reach = BTreeMap<String, BTreeMap<u32, Vec<u32>>>;

impl Case {
    /// As `replay-diff --differing` names it.
    pub fn key(&self) -> String {
        format!("{}:{}", self.id, self.occurrence)
    }
}

pub(crate) fn read_cases(path: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut seen = HashMap::<String, u32>::new();
    Reader::open(path)?.for_each(|line| {
        if line.kind == Kind::Session {
            let SessionHead { id, requests } = line.parse()?;
            let occurrence = *seen
                .entry(id.to_string())
                .and_modify(|last| *last += 1)
                .or_default();
            cases.push(Case {
                id: id.to_string(),
                occurrence,
                requests: requests.len() as u32,
                record: line.text.to_owned(),
            });
        }
        Ok(())
    })?;
    Ok(cases)
}

pub(crate) fn read_reach(folder: &Path, cases: &[Case]) -> Result<Reach> {
    let reports = ReportFolder::open(folder)?;
    let mut reach = Reach::new();
    for (case, number) in cases.iter().zip(0..) {
        let coverage = reports.session(&case.id, case.occurrence)?;
        let coverage = coverage
            .with_context(|| format!("{} has no report for {}", folder.display(), case.key()))?;
        for (file, line) in coverage.covered_lines() {
            reach
                .entry(file.to_owned())
                .or_default()
                .entry(line)
                .or_default()
                .push(number);
        }
    }
    Ok(reach)
}
