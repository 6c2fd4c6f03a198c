//! Attributes from the program: the lines that each session covered when it was replayed.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use coverage_formats::ReportFolder;

use crate::attributes::Attributes;

pub(crate) struct SessionCoverage {
    path: PathBuf,
    reports: ReportFolder,
}

impl SessionCoverage {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            reports: ReportFolder::open(path)?,
        })
    }

    /// Twins share a row, so it takes what any of them covered.
    pub fn collect(&self, id: &str, out: &mut Attributes) -> Result<()> {
        let mut occurrence = 0;
        while let Some(coverage) = self.reports.session(id, occurrence)? {
            for (file, line) in coverage.covered_lines() {
                out.push(&["line: ", file, ":", &line.to_string()]);
            }
            occurrence += 1;
        }
        ensure!(
            occurrence > 0,
            "{} holds no report for session {id}: expected a name such as {id}-0.lcov",
            self.path.display()
        );
        Ok(())
    }
}
