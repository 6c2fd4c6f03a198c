//! A response, decoded and ready to be compared.

use std::borrow::Cow;

use anyhow::Result;
use encoding_rs::{Encoding, WINDOWS_1252};
use suite_records::{Body, Headers};

use crate::masks::Origin;
use crate::replay::Replayed;
use crate::settings::Settings;
use crate::tree::{self, Node};

pub(crate) enum Content {
    Text(String),
    /// Its length and, where known, its digest.
    Opaque(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Html,
    Json,
    Lines,
}

/// The targets' addresses, where the replays did not share one.
pub(crate) struct Origins<'a>(Vec<&'a Origin>);

impl<'a> Origins<'a> {
    pub(crate) fn of(exchanges: impl Iterator<Item = &'a Replayed>) -> Self {
        let mut runs: Vec<_> = exchanges.map(|exchange| &*exchange.position.run).collect();
        runs.dedup_by_key(|run| run.target.as_deref());
        runs.retain({
            let differ = runs.len() > 1;
            move |run| differ || run.target.is_none()
        });
        Self(runs.into_iter().map(|run| &run.origin).collect())
    }

    fn mask(&self, mut text: String) -> String {
        for origin in &self.0 {
            if let Cow::Owned(masked) = origin.mask(&text) {
                text = masked;
            }
        }
        text
    }

    pub(crate) fn headers(&self, exchange: &Replayed) -> Headers {
        let headers = exchange
            .record
            .response
            .iter()
            .flat_map(|response| &response.headers);
        headers
            .map(|(name, value)| (name.clone(), self.mask(value.clone())))
            .collect()
    }

    pub(crate) fn content(&self, exchange: &Replayed) -> Result<Content> {
        Ok(match Content::of(exchange)? {
            Content::Text(text) => Content::Text(self.mask(text)),
            opaque => opaque,
        })
    }
}

impl Content {
    pub(crate) fn of(exchange: &Replayed) -> Result<Self> {
        let Some(raw) = exchange.record.raw_body() else {
            return Ok(Self::Text(String::new()));
        };
        let body = serde_json::from_str(raw).map_err(|_| {
            exchange.error("broken record: a body has `text`, `base64` or `omitted`")
        })?;
        let content_type = exchange.record.header("content-type").unwrap_or_default();
        let content_type = content_type.to_ascii_lowercase();
        Ok(match body {
            Body::Omitted { bytes, digest } => Self::Opaque(described(bytes, digest.as_deref())),
            Body::Text(text) if !text.contains('\0') => Self::Text(text),
            body => {
                let bytes = body
                    .bytes()
                    .map_err(|error| exchange.error(error))?
                    .unwrap_or_default();
                decoded(&bytes, &content_type)
                    .map_or_else(|| Self::Opaque(digested(&bytes)), Self::Text)
            }
        })
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Opaque(_) => None,
        }
    }

    pub(crate) fn digest(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => digested(text.as_bytes()).into(),
            Self::Opaque(digest) => digest.into(),
        }
    }
}

/// Text in another encoding than UTF-8.
fn decoded(bytes: &[u8], content_type: &str) -> Option<String> {
    if !content_type.starts_with("text/")
        && !content_type.contains("json")
        && !content_type.contains("+xml")
    {
        return None;
    }
    let label = content_type
        .split_once("charset=")
        .map(|(_, label)| label.trim_matches(['"', ';', ' ']));
    let declared = label.and_then(|label| Encoding::for_label(label.as_bytes()));
    match declared.map(|encoding| encoding.decode(bytes)) {
        Some((text, _, false)) => Some(text.into_owned()),
        // This one maps each byte to a character of its own, and so hides no change.
        _ => Some(
            WINDOWS_1252
                .decode_without_bom_handling(bytes)
                .0
                .into_owned(),
        ),
    }
}

fn digested(bytes: &[u8]) -> String {
    described(bytes.len() as u64, Some(&blake3::hash(bytes).to_hex()))
}

fn described(bytes: u64, digest: Option<&str>) -> String {
    let length = suite_cli::counted(bytes, "byte");
    digest.map_or(length.clone(), |digest| {
        format!("{length}, BLAKE3 {digest}")
    })
}

pub(crate) fn media_type(exchange: &Replayed) -> String {
    request_fields::media_type(exchange.record.header("content-type").unwrap_or_default())
}

impl Syntax {
    /// Many applications send JSON as `text/html`, and some send no type at all.
    pub(crate) fn of(media_type: &str, text: &str) -> Self {
        let start = text.trim_start();
        let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        if media_type.contains("json") || (start.starts_with(['{', '[']) && is_json()) {
            Self::Json
        } else if media_type.contains("html") || (media_type.is_empty() && start.starts_with('<')) {
            Self::Html
        } else {
            Self::Lines
        }
    }

    /// What a document can be cut before, without cutting a value.
    pub(crate) fn mark(self) -> char {
        match self {
            Self::Html => '<',
            Self::Json => '{',
            Self::Lines => '\n',
        }
    }

    /// The trees of all texts, or of their lines if any is broken or too deep.
    pub(crate) fn trees(self, texts: &[&str], settings: &Settings) -> Vec<Node> {
        let parse = |text: &&str| match self {
            Self::Html => tree::html::tree(text, settings),
            Self::Json => tree::json::tree(text, &settings.rules),
            Self::Lines => None,
        };
        let parsed: Option<_> = texts.iter().map(parse).collect();
        parsed.unwrap_or_else(|| {
            texts
                .iter()
                .map(|text| tree::lines(text, &settings.rules))
                .collect()
        })
    }
}
