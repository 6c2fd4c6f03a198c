use serde::{Deserialize, Serialize};

use crate::{Body, Headers};

/// What became of one request in a replay. It has a `response` or a `failure`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "exchange")]
pub struct Exchange {
    pub session: String,
    /// Tells sessions with one id apart, from 0.
    #[serde(default)]
    pub occurrence: u32,
    /// The request's place in its session, from 0.
    pub index: u32,
    /// When the request was sent: RFC 3339, in UTC.
    #[serde(default)]
    pub time: String,
    pub method: String,
    /// The target as the suite has it.
    pub target: String,
    /// The target that was sent, where it differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rebound: Vec<Rebound>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub departures: Vec<Departure>,
    /// Why there is no response.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
}

/// A live response. The body comes without its content encoding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub status: u16,
    #[serde(default)]
    pub headers: Headers,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
}

/// A value from a live response that was sent in place of the recorded one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rebound {
    /// The place in the request.
    pub field: String,
    pub value: String,
}

/// One way in which a replay left the recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Departure {
    pub kind: String,
    pub detail: String,
}
