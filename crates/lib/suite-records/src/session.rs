use std::ops::Deref;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Body, Links, Text};

/// Names and values, in the order sent.
pub type Headers = Vec<(String, String)>;

/// The field that is tied as a whole to the earlier request that it names.
pub const REFERER: &str = "header:referer";

/// The first value of a header, whatever the case of its name.
pub fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let found = headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}

/// Whether requests with this method only read.
pub fn is_read_method(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS")
}

/// The method that makes a request a write, if it is one.
pub fn write_method<'a, T: Deref<Target = str>>(
    method: &'a str,
    headers: &'a [(T, T)],
) -> Option<&'a str> {
    let overriding = headers
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("x-http-method-override"));
    let mut methods = overriding
        .map(|(_, value)| &**value)
        .into_iter()
        .chain([method]);
    methods.find(|method| !is_read_method(method))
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
    #[serde(flatten)]
    pub links: Links,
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
    /// Where the values come from that a replay takes from live responses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub live: Vec<LiveValue>,
    /// Absent where the source holds no responses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expect: Option<Box<Expected>>,
}

impl Request {
    /// See [`write_method`].
    pub fn write_method(&self) -> Option<&str> {
        write_method(&self.method, &self.headers)
    }
}

/// The little that is kept of a recorded response, to tell when a replay leaves the recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expected {
    /// Such as `text/html`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media: Option<String>,
    /// The shape of `Location`, with `*` for whatever may vary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirect: Option<String>,
    /// Whether the page has a password input.
    #[serde(skip_serializing_if = "is_default")]
    pub asks_password: bool,
    /// Whether it is JSON that reports an error.
    #[serde(skip_serializing_if = "is_default")]
    pub reports_error: bool,
}

/// A field whose recorded value an earlier response had offered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LiveValue {
    /// The field's address in the request, such as `form:csrf` or `path:2`.
    pub field: String,
    /// The index of the request whose response offered it.
    pub from: u32,
    /// Where that response offered it, such as `input:csrf`.
    pub place: String,
    /// Which of the place's values with this label it was, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: u32,
    /// How many other values had this label.
    #[serde(default, skip_serializing_if = "is_default")]
    pub others: u32,
    /// A 16-bit hash of what told it from the others: a link's text, a form's fields.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: u16,
    /// Whether the place had other values at all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub listed: bool,
    /// An earlier request whose response had all of the place's values but this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_since: Option<u32>,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
