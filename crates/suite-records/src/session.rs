use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Body, Text};

/// Names and values, in the order sent.
pub type Headers = Vec<(String, String)>;

/// The first value of a header, whatever the case of its name.
pub fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let found = headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}

/// One visit, which is one test case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "session")]
pub struct Session {
    /// A hash of the content after redaction. Identical sessions share it.
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub requests: Vec<Request>,
    /// Why the last reduction chose this session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// RFC 3339, in UTC.
    #[serde(default)]
    pub time: String,
    pub method: String,
    /// Path and query.
    pub target: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Headers,
    /// Absent where the source does not tell, as in a plain access log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
}

/// What a stage that passes a session along needs to know of it.
#[derive(Debug, Deserialize)]
pub struct SessionHead<'a> {
    #[serde(borrow)]
    pub id: Text<'a>,
    /// Only counted: the vector takes no memory.
    pub requests: Vec<IgnoredAny>,
}

/// Among sessions with equal attributes, the least `(rank, id)` stands for all.
///
/// Stores and merged shards rely on this never changing.
#[inline]
pub fn rank(seed: u64, id: &str) -> u64 {
    xxh3_64_with_seed(id.as_bytes(), seed)
}
