//! The results of the experiment on one subject, from which every table is worked out.

use serde::{Deserialize, Serialize};

/// The application. A size is absent where its tools do not count it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "subject")]
pub struct Subject {
    pub name: String,
    pub version: String,
    pub language: String,
    pub classes: Option<u64>,
    pub methods: Option<u64>,
    pub conditions: Option<u64>,
    pub lines: Option<u64>,
    /// What counted those, and what it calls a line.
    pub counted_by: String,
}

/// The covered statements, in groups that the very same tests cover.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "statements")]
pub struct Statements {
    /// How many statements each group holds.
    pub groups: Vec<u32>,
}

/// One seeded fault. The changed code is not kept: the operator and the place give it again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "fault")]
pub struct Fault {
    /// From 0.
    pub number: u32,
    /// `data store`, `logic`, `form`, `appearance` or `link`.
    pub kind: String,
    pub operator: String,
    pub file: String,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
    /// How many tests run the line. Absent where coverage does not see the file.
    pub reach: Option<u32>,
}

/// One session of the original suite, replayed in its own state. Tests are numbered from 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "test")]
pub struct Test {
    pub session: String,
    pub occurrence: u32,
    pub requests: u32,
    /// The size of its record.
    pub bytes: u64,
    /// The groups of [`Statements`] that it covers.
    pub statements: Vec<u32>,
    /// The faults that it detects.
    pub faults: Vec<u32>,
}

/// The relation table of base requests, and its lattice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "relation")]
pub struct Relation {
    pub attributes: u64,
    pub concepts: u64,
    /// Each test's node. A test without an attribute has none.
    pub nodes: Vec<Option<Node>>,
    /// Whether a store that was fed in parts ended with the batch run's suite.
    pub store_equals_batch: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub level: u32,
    pub attributes: u32,
    /// How many tests label it.
    pub tests: u32,
}

/// What one way of choosing gave, for each seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "suites")]
pub struct Suites {
    pub name: String,
    pub group: Group,
    /// The pipe that chose them, for seed 0.
    pub command: String,
    /// The tests of each suite, in its order.
    pub by_seed: Vec<Vec<u32>>,
}

/// The table that a way of choosing belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    /// The paper's heuristics, from 1-lim to 1-per.
    #[default]
    Paper,
    LevelRules,
    /// As many sessions as the 2-limited suite.
    SameSessions,
    /// As many requests as the 2-limited suite.
    SameRequests,
    Covers,
}

/// What a suite of seed 0 did when it was replayed for real.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "confirmation")]
pub struct Confirmation {
    pub suite: String,
    pub statements: u64,
    /// It was replayed against the faults with lower numbers than this.
    pub faults_tried: u32,
    pub faults: Vec<u32>,
}
