use std::borrow::Cow;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// The body of a request or response: `{"text":…}`, `{"base64":…}` or `{"omitted":…}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Body {
    Text(String),
    Base64(String),
    /// A body that was not kept. `digest` is its BLAKE3 hash, where that gives no secret away.
    Omitted {
        bytes: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        digest: Option<String>,
    },
}

impl Body {
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        // JSON spends six bytes on a zero.
        if memchr::memchr(0, &bytes).is_some() {
            return Self::Base64(STANDARD.encode(bytes));
        }
        String::from_utf8(bytes).map_or_else(
            |error| Self::Base64(STANDARD.encode(error.as_bytes())),
            Self::Text,
        )
    }

    /// The bytes, unless they were omitted.
    pub fn bytes(&self) -> Result<Option<Cow<'_, [u8]>>> {
        Ok(match self {
            Self::Text(text) => Some(text.as_bytes().into()),
            Self::Base64(text) => Some(
                STANDARD
                    .decode(text)
                    .context("a body is not base64")?
                    .into(),
            ),
            Self::Omitted { .. } => None,
        })
    }
}
