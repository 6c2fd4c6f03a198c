//! A session without the content of its requests.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use suite_records::{Links, Text, is_only_needed, write_method};

#[derive(Debug, Deserialize)]
pub struct Outline<'a> {
    #[serde(borrow)]
    pub id: Text<'a>,
    #[serde(borrow, default)]
    pub host: Option<Text<'a>>,
    #[serde(borrow)]
    pub(crate) requests: Vec<RequestOutline<'a>>,
    #[serde(borrow, default)]
    why: Option<&'a RawValue>,
    #[serde(flatten)]
    pub links: Links,
}

#[derive(Debug, Deserialize)]
pub(crate) struct RequestOutline<'a> {
    #[serde(borrow, default)]
    pub time: Text<'a>,
    #[serde(borrow)]
    method: Text<'a>,
    #[serde(borrow, default)]
    headers: Vec<(Text<'a>, Text<'a>)>,
    body: Option<IgnoredAny>,
    #[serde(borrow, default)]
    pub live: Vec<Tie<'a>>,
}

/// Where a live value comes from.
#[derive(Debug, Deserialize)]
pub(crate) struct Tie<'a> {
    #[serde(borrow)]
    pub field: Text<'a>,
    pub from: u32,
    pub new_since: Option<u32>,
}

impl Outline<'_> {
    pub fn is_only_needed(&self) -> bool {
        self.why.is_some_and(is_only_needed)
    }

    /// The method of its first write.
    pub fn write_method(&self) -> Option<&str> {
        self.requests.iter().find_map(RequestOutline::write_method)
    }
}

impl RequestOutline<'_> {
    pub fn write_method(&self) -> Option<&str> {
        write_method(&self.method, &self.headers)
    }

    /// Whether a replay sends it as a write. An access log lacks the bodies for that.
    pub fn changes_data(&self) -> bool {
        self.write_method()
            .is_some_and(|method| self.body.is_some() || method == "DELETE")
    }
}
