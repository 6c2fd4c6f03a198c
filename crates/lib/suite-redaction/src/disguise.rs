//! Text under one more escape than its place calls for, and text in base64.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use regex::{Captures, Regex};
use request_fields::{percent_decoded, percent_encoded};

/// Nine bytes of text.
const SHORTEST_BASE64: usize = 12;

/// A word with URL escapes, HTML entities or JSON escapes in it.
static ESCAPED_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let escape = r"%[0-9A-Fa-f]{2}|&#[xX]?[0-9A-Fa-f]+;|&commat;|\\u[0-9A-Fa-f]{4}";
    Regex::new(&format!(r"(?-u)[\w.+~-]*(?:(?:{escape})[\w.+~-]*)+")).expect("a valid pattern")
});

/// The text with what `change` gives for each word once its escapes are undone.
pub(crate) fn rewrite_escaped(
    text: &str,
    change: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    memchr::memchr3(b'%', b'&', b'\\', text.as_bytes())?;
    let rewritten = ESCAPED_WORD.replace_all(text, |found: &Captures| {
        let word = &found[0];
        let new = if word.contains('%') {
            change(&percent_decoded(word.as_bytes())).map(|new| percent_encoded(&new).into_owned())
        } else if word.contains('&') {
            change(&html_escape::decode_html_entities(word))
                .map(|new| html_escape::encode_quoted_attribute(&new).into_owned())
        } else {
            let plain = serde_json::from_str::<String>(&format!("\"{word}\"")).ok();
            plain.and_then(|plain| change(&plain)).map(|new| {
                let quoted = serde_json::Value::from(new).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            })
        };
        new.unwrap_or_else(|| word.to_owned())
    });
    (rewritten != text).then(|| Cow::into_owned(rewritten))
}

/// What `change` gives for the text that a value holds in base64, in base64 again.
pub(crate) fn rewrite_base64(
    value: &str,
    change: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    if !may_be_base64_text(value.as_bytes()) {
        return None;
    }
    let packed: String = value.split_ascii_whitespace().collect();
    let engines: [GeneralPurpose; 4] = [URL_SAFE_NO_PAD, STANDARD, URL_SAFE, STANDARD_NO_PAD];
    let (engine, plain) = engines
        .iter()
        .find_map(|engine| Some((engine, engine.decode(&packed).ok()?)))?;
    Some(engine.encode(change(str::from_utf8(&plain).ok()?)?))
}

/// Whether a value starts as text in base64 does. Few words and hardly any random values do.
pub(crate) fn may_be_base64_text(value: &[u8]) -> bool {
    let Some(start) = value.first_chunk::<SHORTEST_BASE64>() else {
        return false;
    };
    // The first of four characters holds the top six bits of a byte.
    let starts_text = |byte: &u8| matches!(byte, b'C' | b'D' | b'I'..=b'Z' | b'a'..=b'f');
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    start.iter().step_by(4).all(starts_text)
        && [STANDARD, URL_SAFE].iter().any(|engine| {
            let mut plain = [0; SHORTEST_BASE64];
            let length = engine.decode_slice(start, &mut plain);
            length.is_ok_and(|length| plain[..length].iter().all(is_text))
        })
}
