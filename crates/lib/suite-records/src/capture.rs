use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::Request;
use crate::session::is_default;

/// One recorded request. Of its response it holds places and keyed hashes, and no text.
///
/// Each line stands alone, so a capture that was cut is whole up to the cut.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "capture")]
pub struct Capture {
    /// The writer's [`crate::FORMAT_VERSION`].
    pub format: u32,
    /// The keyed hash of the client's address.
    pub visitor: String,
    /// Whether that is a private or loopback address, which many visitors share.
    #[serde(default, skip_serializing_if = "is_default")]
    pub private: bool,
    /// The address itself, only on request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Already redacted.
    pub request: Request,
    /// The name, and the keyed hash of the value, of each cookie that the request carried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cookies_sent: Vec<(String, String)>,
    /// The same for the response. A cookie that it deleted has an empty hash.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cookies_set: Vec<(String, String)>,
    /// The address of each field of the request, and the keyed hash of its value as sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<(CompactString, CompactString)>,
    /// What the response offered, by place.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub offers: BTreeMap<String, Vec<Offered>>,
    /// The shape of the path that each form with a password input posts to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password_forms: Vec<String>,
    /// Each e-mail address that the request logs in with, after what stands in for it elsewhere.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accounts: Vec<(String, String)>,
}

/// The keyed hash of a value, and its label as in [`crate::LiveValue`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offered(pub CompactString, pub u16);
