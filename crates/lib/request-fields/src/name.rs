//! Data that stands in the name of a field.

use std::ops::Range;

use crate::field::{Quoting, lossy};
use crate::{Field, Part, percent_decoded};

/// What a [`Part::Name`] is called when it is the whole name, as Joomla's form token is.
pub const WHOLE_NAME: &str = "field-name";

/// A longer name is not taken apart.
const MAX_NAME_BYTES: usize = 512;

/// Whether a name may hold an address or a token, or be a value that was sent with no name.
pub(crate) fn is_data(name: &str) -> bool {
    if name.len() <= 5 {
        return false;
    }
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    digits > 3
        || (digits > 0 && name.len() >= 16)
        || name.as_bytes()[1..]
            .iter()
            .any(|byte| b"@:{%".contains(byte))
}

/// Visits the ids and tokens in a field's name, each as a [`Part::Name`].
pub fn scan_name(name: &str, mut visit: impl FnMut(&Field)) {
    let name = name.as_bytes();
    scan(name, 0..name.len(), Quoting::Verbatim, &mut visit);
}

pub(crate) fn scan(
    text: &[u8],
    name: Range<usize>,
    quoting: Quoting,
    visit: &mut dyn FnMut(&Field),
) {
    let raw = &text[name.clone()];
    if raw
        .iter()
        .all(|byte| byte.is_ascii_alphabetic() || b"_-.".contains(byte))
    {
        return;
    }
    let decoded = |span: &Range<usize>| match quoting {
        Quoting::Percent => percent_decoded(&text[span.clone()]),
        _ => lossy(&text[span.clone()]),
    };
    let pieces = between_brackets(text, name);
    let (mut shape, mut data) = (String::new(), Vec::new());
    for (index, span) in pieces.iter().enumerate() {
        let piece = decoded(span);
        let is_data = is_data(&piece) || (index > 0 && piece.parse::<u32>().is_ok());
        let shown = if is_data { "*" } else { &piece };
        shape.extend(if index == 0 {
            ["", shown, ""]
        } else {
            ["[", shown, "]"]
        });
        if is_data {
            data.push((span.clone(), piece));
        }
    }
    let shape = if shape == "*" { WHOLE_NAME } else { &shape };
    for (span, piece) in data {
        visit(&Field::new(Part::Name, shape, &piece, span, quoting));
    }
}

/// `a`, `b` and `c` for `a[b][c]`, with its brackets escaped or not.
fn between_brackets(text: &[u8], name: Range<usize>) -> Vec<Range<usize>> {
    if name.len() > MAX_NAME_BYTES {
        return vec![name];
    }
    let mut pieces = Vec::new();
    let (mut start, mut at) = (name.start, name.start);
    while at < name.end {
        let bracket = match text[at..name.end] {
            [b'[' | b']', ..] => 1,
            [b'%', b'5', b'B' | b'b' | b'D' | b'd', ..] => 3,
            _ => 0,
        };
        if bracket > 0 {
            pieces.push(start..at);
            start = at + bracket;
        }
        at += bracket.max(1);
    }
    pieces.push(start..name.end);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
