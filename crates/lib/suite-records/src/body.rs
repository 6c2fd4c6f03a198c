use std::borrow::Cow;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// The body of a request or response: `{"text":…}`, `{"base64":…}` or `{"omitted":…}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "Fields")]
pub enum Body {
    Text(String),
    Base64(String),
    /// A body that was not kept. `digest` is its BLAKE3 hash, where that gives no secret away.
    Omitted {
        bytes: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        digest: Option<String>,
    },
}

/// A body as it is read. Unlike a tagged enum, it lets unknown fields pass.
#[derive(Deserialize)]
#[serde(expecting = "a body")]
struct Fields {
    text: Option<String>,
    base64: Option<String>,
    omitted: Option<Omission>,
}

#[derive(Deserialize)]
struct Omission {
    bytes: u64,
    digest: Option<String>,
}

impl TryFrom<Fields> for Body {
    type Error = &'static str;

    fn try_from(fields: Fields) -> Result<Self, Self::Error> {
        match (fields.text, fields.base64, fields.omitted) {
            (Some(text), None, None) => Ok(Self::Text(text)),
            (None, Some(text), None) => Ok(Self::Base64(text)),
            (None, None, Some(Omission { bytes, digest })) => Ok(Self::Omitted { bytes, digest }),
            _ => Err("a body needs exactly one of `text`, `base64` and `omitted`"),
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_fields_pass_but_two_bodies_do_not() {
        let read = serde_json::from_str::<Body>;
        assert_eq!(
            read(r#"{"note":1,"text":"a"}"#).unwrap(),
            Body::Text("a".into())
        );
        assert!(read(r#"{"text":"a","base64":"YQ=="}"#).is_err());
        assert!(read("{}").is_err());
    }
}
