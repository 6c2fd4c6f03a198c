//! What ties a session to others. None of it is part of the session's id.

use serde::{Deserialize, Serialize};

use crate::LiveValue;
use crate::session::is_default;

/// The `reason` in the `why` of a session that is kept only because others need it.
pub const NEEDED: &str = "needed";

/// Requests are numbered as they were recorded, also in a session that was cut down.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Links {
    /// The ids of the sessions that must run first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// Absent where nobody has looked for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Vec<Use>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub same_secrets: Vec<SameSecret>,
    /// In a session that others need.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<Vec<Setup>>,
    /// In a session that was cut down: the recorded number of each request that is left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<Vec<u32>>,
    /// How many sessions need this one. A reduction takes it out.
    #[serde(skip_serializing_if = "is_default")]
    pub needed_by: u64,
}

/// A request that depends on an earlier write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub request: u32,
    /// The session that wrote, if it is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    pub write: u32,
    /// Where that session learns the value that this request's field must have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<LiveValue>,
}

/// A placeholder that gets the value of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SameSecret {
    pub secret: String,
    /// The session in which the other is made up. Without one, the other is taken as it stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(rename = "as")]
    pub other: String,
}

/// A request that later ones may build on without showing it, such as a login or a change to a cart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub request: u32,
    /// The request from which on it is no longer built on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<u32>,
}

impl Links {
    pub fn uses(&self) -> &[Use] {
        self.uses.as_deref().unwrap_or_default()
    }

    /// Whether the session needs another, or another needs it.
    pub fn is_linked(&self) -> bool {
        !self.needs.is_empty() || self.setup.is_some() || self.needed_by > 0
    }

    /// The recorded number of the request at this place in the session.
    pub fn number_of(&self, place: usize) -> u32 {
        let kept = self.kept.as_ref().and_then(|kept| kept.get(place));
        kept.map_or(place as u32, |number| *number)
    }

    /// The place in the session of the request with this recorded number, unless it was cut.
    pub fn place_of(&self, number: u32) -> Option<usize> {
        match &self.kept {
            Some(kept) => kept.binary_search(&number).ok(),
            None => Some(number as usize),
        }
    }
}

/// Whether a `why` says that its session is kept only because others need it.
pub fn is_only_needed(why: &serde_json::value::RawValue) -> bool {
    #[derive(Deserialize)]
    struct Why {
        reason: String,
    }
    serde_json::from_str(why.get()).is_ok_and(|why: Why| why.reason == NEEDED)
}
