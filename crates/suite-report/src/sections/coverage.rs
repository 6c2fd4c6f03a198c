//! What `coverage-diff` found.

use std::cmp::Reverse;

use suite_records::{CoverageSummary, FileCoverage, spell_ranges};

use super::{Notice, Tone};
use crate::text::{self, Count, Share};

const LISTED_FILES: usize = 2_000;
const LISTED_RANGES: usize = 60;

#[derive(Default)]
pub(crate) struct Coverage {
    pub source: String,
    /// The files that differ, those that lost most first.
    pub listed: Vec<ChangedFile>,
    pub changed_files: Count,
    pub lost: Count,
    pub gained: Count,
    a_covered: Count,
    b_covered: Count,
    unit: &'static str,
    has_summary: bool,
}

pub(crate) struct ChangedFile {
    pub name: String,
    pub a_covered: Count,
    pub b_covered: Count,
    pub lost: Count,
    pub gained: Count,
    pub lost_lines: String,
    pub gained_lines: String,
}

impl Coverage {
    pub(crate) fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            unit: "line",
            ..Self::default()
        }
    }

    pub(crate) fn add(
        &mut self,
        FileCoverage {
            file,
            counts,
            lost_lines,
            gained_lines,
        }: FileCoverage,
    ) {
        self.lost.add(counts.lost);
        self.gained.add(counts.gained);
        if counts.lost == 0 && counts.gained == 0 {
            return;
        }
        self.changed_files.add(1);
        self.listed.push(ChangedFile {
            name: text::line(&file),
            a_covered: Count(counts.a_covered),
            b_covered: Count(counts.b_covered),
            lost: Count(counts.lost),
            gained: Count(counts.gained),
            lost_lines: spell_ranges(&lost_lines, LISTED_RANGES),
            gained_lines: spell_ranges(&gained_lines, LISTED_RANGES),
        });
        if self.listed.len() >= 2 * LISTED_FILES {
            self.keep_the_worst();
        }
    }

    pub(crate) fn ended(mut self, summary: Option<CoverageSummary>) -> Self {
        self.keep_the_worst();
        if let Some(CoverageSummary { counts, unit, .. }) = summary {
            self.has_summary = true;
            self.lost = Count(counts.lost);
            self.gained = Count(counts.gained);
            self.a_covered = Count(counts.a_covered);
            self.b_covered = Count(counts.b_covered);
            self.unit = if unit == "statement" {
                "statement"
            } else {
                "line"
            };
        }
        self
    }

    fn keep_the_worst(&mut self) {
        self.listed
            .sort_by_key(|file| Reverse((file.lost, file.gained)));
        self.listed.truncate(LISTED_FILES);
    }

    pub(crate) fn notice(&self) -> Notice {
        let Self {
            a_covered,
            b_covered,
            lost,
            gained,
            unit,
            ..
        } = *self;
        let kept = Share::new(a_covered.0.saturating_sub(lost.0), a_covered.0);
        let detail = if !self.has_summary {
            "The comparison's totals are missing, so there may be more.".to_owned()
        } else if a_covered.any() {
            format!(
                "B keeps {kept} of the {} that A covers, and gains {gained}.",
                a_covered.of(unit)
            )
        } else {
            format!("A covers nothing, and B {}.", b_covered.of(unit))
        };
        let (tone, headline) = match (lost.any(), a_covered.any()) {
            (true, _) => (
                Tone::Doubtful,
                format!("{} of coverage lost", lost.of(unit)),
            ),
            (false, true) => (Tone::Good, "No coverage lost".to_owned()),
            (false, false) => (Tone::Doubtful, "No coverage to compare with".to_owned()),
        };
        Notice {
            source: Some(self.source.clone()),
            ..Notice::new(tone, "coverage", headline, detail)
        }
    }
}
