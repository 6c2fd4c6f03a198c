//! Bodies in which a secret cannot be replaced, and which are therefore not kept.

use std::sync::LazyLock;

use regex::bytes::Regex;
use request_fields::{Syntax, media_type};
use suite_records::{Body, Request, header};

use crate::redact_text;

/// These formats hold fields, and give each one's length, which a stand-in would make wrong.
#[rustfmt::skip]
const BINARY_FORMATS: [&str; 9] = [
    "msgpack", "cbor", "proto", "grpc", "bson", "amf", "thrift", "avro", "serialized",
];

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)passw(?:or)?d|secret|token|api_?key").expect("a valid pattern")
});

/// Leaves only the length of a body in UTF-16, and of one in a binary format that shows a secret.
pub(crate) fn omit_opaque_body(request: &mut Request, client: Option<&str>) {
    let Some(Ok(Some(bytes))) = request.body.as_ref().map(Body::bytes) else {
        return;
    };
    let content_type = header(&request.headers, "content-type").unwrap_or_default();
    let has_wide_start = matches!(*bytes, [0xFF, 0xFE, _, 0, ..] | [0xFE, 0xFF, 0, ..]);
    let is_wide = (has_wide_start || content_type.to_ascii_lowercase().contains("utf-16"))
        && bytes.contains(&0);
    let media = media_type(content_type);
    let shows_a_secret = || {
        let text = String::from_utf8_lossy(&bytes);
        SECRET_NAME.is_match(&bytes) || redact_text(&text, client) != text
    };
    let is_binary = BINARY_FORMATS.iter().any(|format| media.contains(format))
        && Syntax::of_body(Some(content_type), &bytes) != Some(Syntax::Json);
    if is_wide || (is_binary && shows_a_secret()) {
        request.body = Some(Body::Omitted {
            bytes: bytes.len() as u64,
            digest: None,
        });
    }
}
