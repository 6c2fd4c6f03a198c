//! What `replay-diff` writes: its findings, then one comparison.

use serde::{Deserialize, Serialize};

/// One difference between two replays, however many exchanges show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "finding")]
pub struct Finding {
    /// What differs, such as `status`, `text` or `missing-session`.
    pub kind: String,
    /// The first request that shows it.
    #[serde(flatten)]
    pub first: Sighting,
    /// Where in the response: a header's name, a CSS selector or a JSON path.
    pub place: String,
    pub expected: Excerpt,
    pub actual: Excerpt,
    /// How many exchanges show it.
    pub count: u64,
    /// How many sessions show it.
    pub sessions: u64,
    /// Whether the others show other values in the same place, as a fault in a template does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub varies: bool,
    /// A few more requests that show it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Sighting>,
    /// The shell command that replays the first session alone.
    pub replay: String,
}

/// One request of a replay.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub session: String,
    #[serde(default)]
    pub occurrence: u32,
    pub index: u32,
    pub method: String,
    pub target: String,
}

/// One side of a finding. The three parts, joined, read as one text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub before: String,
    /// Empty where only the other side has something.
    pub changed: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub after: String,
}

/// The totals, and the last record of `replay-diff`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "comparison", default)]
pub struct Comparison {
    /// Sessions that both replays hold.
    pub sessions: u64,
    /// Exchanges that both replays hold.
    pub exchanges: u64,
    /// Those of them that differ.
    pub differing: u64,
    pub findings: u64,
    /// Differences that no finding lists, since the list was full.
    pub unlisted: u64,
}
