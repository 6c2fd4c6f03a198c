//! What `coverage-diff` writes: one record a file, then the summary.

use serde::{Deserialize, Serialize};

/// The first and last line of a run of lines.
pub type LineRange = (u32, u32);

/// The first `most` runs, as in `3, 7-9, …`.
pub fn spell_ranges(ranges: &[LineRange], most: usize) -> String {
    let spelled = ranges
        .iter()
        .take(most)
        .map(|&(first, last)| match first == last {
            true => first.to_string(),
            false => format!("{first}-{last}"),
        });
    let more = (ranges.len() > most).then(|| "…".to_owned());
    Vec::from_iter(spelled.chain(more)).join(", ")
}

/// How the coverage of A and B compares, for one file or for all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CoverageCounts {
    pub a_covered: u64,
    pub b_covered: u64,
    /// Covered in A and not in B.
    pub lost: u64,
    /// Covered in B and not in A.
    pub gained: u64,
    /// What A could have covered.
    pub a_total: u64,
    pub b_total: u64,
    /// What either side could have covered.
    pub total: u64,
}

/// One source file that either report names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "coverage")]
pub struct FileCoverage {
    pub file: String,
    #[serde(flatten)]
    pub counts: CoverageCounts,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_lines: Vec<LineRange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gained_lines: Vec<LineRange>,
}

/// The totals, and the last record of `coverage-diff`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "summary")]
pub struct CoverageSummary {
    #[serde(flatten)]
    pub counts: CoverageCounts,
    #[serde(default)]
    pub files: u64,
    /// What is counted: `line`, or `statement` for Go profiles.
    #[serde(default)]
    pub unit: String,
}
