//! Quoted fields, whether or not the server escapes the quotes inside them.

use crate::request_line;
use crate::scan::{self, ends_in_escape, unquoted, word};

/// A request line from after its opening quote, and what follows its closing one.
#[inline(always)]
pub(super) fn request(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut fallback = None;
    let mut rest = text;
    while let Some((_, after)) = scan::split_once(rest, b'"') {
        let request = &text[..text.len() - after.len() - 1];
        if after.first().is_none_or(u8::is_ascii_whitespace) {
            let after = after.trim_ascii_start();
            if request_line::without_protocol(request).is_some() {
                return Some((request, after));
            }
            if starts_with_status(after) {
                if !ends_in_escape(request) {
                    return Some((request, after));
                }
                fallback = fallback.or(Some((request, after)));
            }
        }
        rest = after;
    }
    fallback
}

fn starts_with_status(text: &[u8]) -> bool {
    let status = unquoted(word(&text[..text.len().min(6)]).0);
    status == b"-" || status.len() <= 3 && scan::number(status).is_some()
}

/// A quoted or bare field, and what follows it. A line that was cut short ends its last field.
#[inline(always)]
pub(super) fn field(text: &[u8]) -> (&[u8], &[u8]) {
    let [b'"', inner @ ..] = text else {
        return word(text);
    };
    let mut rest = inner;
    while let Some((_, after)) = scan::split_once(rest, b'"') {
        let field = &inner[..inner.len() - after.len() - 1];
        if after.is_empty() || !ends_in_escape(field) && follows_field(after) {
            return (field, after.trim_ascii_start());
        }
        rest = after;
    }
    (inner, &[])
}

/// Whether the quote before `text` closes its field: the next quote, if any, must open one.
#[inline]
fn follows_field(text: &[u8]) -> bool {
    let opens = |at: usize| matches!(text[at - 1], b' ' | b'\t' | b'=');
    match text {
        [b' ', b'"', ..] => true,
        [b' ' | b'\t', ..] => scan::find(text, b'"').is_none_or(opens),
        _ => false,
    }
}
