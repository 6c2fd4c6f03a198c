//! Reads one side: a report, or a folder of them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use coverage_formats::{Coverage, ReportFolder};
use serde::Deserialize;
use suite_cli::{Console, counted};
use suite_records::Kind;

pub(crate) fn read(console: &Console, path: &Path, suite: Option<&Path>) -> Result<Coverage> {
    if !path.is_dir() {
        let (input, source) = console.input(Some(path))?;
        ensure!(
            suite.is_none(),
            "a suite narrows a folder of per-session reports, and {source} is no folder"
        );
        return Coverage::read(input, &source);
    }
    let folder = ReportFolder::open(path)?;
    let merged = match suite {
        Some(suite) => folder.merge_sessions(&sessions(console, suite)?)?,
        None => folder.merge_all()?,
    };
    if let Some(first) = merged.skipped.first() {
        console.warn(format_args!(
            "skipped {} in no coverage format, such as {}",
            counted(merged.skipped.len() as u64, "file"),
            first.display()
        ));
    }
    Ok(merged.coverage)
}

/// A suite's sessions by id and occurrence, numbered as a replay numbers them.
fn sessions(console: &Console, suite: &Path) -> Result<Vec<(String, u32)>> {
    #[derive(Deserialize)]
    struct Named {
        id: String,
    }

    let sessions: Vec<Named> = console.records(Some(suite))?.read_all(Kind::Session)?;
    ensure!(!sessions.is_empty(), "{} holds no session", suite.display());
    let mut seen = HashMap::<String, u32>::new();
    let numbered = sessions.into_iter().map(|Named { id }| {
        let last = seen.entry(id.clone()).and_modify(|last| *last += 1);
        (id, *last.or_default())
    });
    Ok(numbered.collect())
}
