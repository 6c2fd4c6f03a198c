//! Tests that let most of a log pass untouched. They may say yes in vain, and never no.

use crate::disguise::may_be_base64_text;
use crate::path::{SHORTEST_KEY, may_be_key};
use crate::{addresses_in, is_random_name, may_name_a_secret};

/// No card, and no phone number that shows by its shape, has fewer in a row.
const FEWEST_DIGITS: usize = 9;
/// No shorter segment is hidden for the one before it, as in `/phone/5550100`.
const SHORTEST_NAMED_SEGMENT: usize = 7;

/// Whether a text could hold a secret or personal data that shows by its shape.
pub(crate) fn may_hold_a_pattern(text: &[u8]) -> bool {
    let (mut digits, mut run, mut has_plus, mut has_mark) = (0, 0, false, false);
    for &byte in text {
        match byte {
            b'0'..=b'9' if run + 1 == FEWEST_DIGITS => return true,
            b'0'..=b'9' => (digits, run) = (digits + 1, run + 1),
            b'@' => return true,
            b'+' => has_plus = true,
            b'-' => has_mark = true,
            b' ' | b'(' | b')' => {}
            // Only a number with a country's code is written with dots.
            b'.' if has_plus => {}
            b'A'..=b'Z' | b'_' | b':' => (run, has_mark) = (0, true),
            _ => run = 0,
        }
    }
    has_mark && text.len() >= 15 && has_known_prefix(text, digits)
}

/// Keys start with one of a few prefixes, and a bank number with two capitals and a digit.
fn has_known_prefix(text: &[u8], digits: usize) -> bool {
    text.windows(3).any(|start| match start {
        b"eyJ" | b"k_l" | b"k_t" | b"b_p" | b"glp" | b"xox" | b"sk-" | b"AIz" | b"AKI" | b"ASI" => {
            true
        }
        [b'h', _, b'_'] | [b'o', b't', b'0'..=b'9'] | b"Bea" | b"PRI" => true,
        [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9'] => digits >= 2,
        _ => false,
    })
}

/// Whether [`crate::redact_target`] could change this target.
pub(crate) fn may_hold_a_secret(target: &[u8]) -> bool {
    let mut start = 0;
    let mut in_query = false;
    let mut before: &[u8] = &[];
    for (at, &byte) in target.iter().enumerate() {
        if !IS_MARK[usize::from(byte)] {
            continue;
        }
        let piece = &target[start..at];
        let is_suspect = match byte {
            b'=' => piece == b"u" || may_name_a_secret(piece),
            // A slash in a query may start a path of its own.
            b'/' if in_query => true,
            b'/' | b'?' if !in_query => {
                is_named_segment(std::mem::replace(&mut before, piece), piece)
            }
            b'&' if in_query => false,
            _ => true,
        };
        if is_suspect || is_odd(piece) {
            return true;
        }
        in_query |= byte == b'?';
        start = at + 1;
    }
    let last = &target[start..];
    (!in_query && is_named_segment(before, last))
        || is_odd(last)
        || may_hold_a_pattern(target)
        || addresses_in(target).next().is_some()
}

/// Whether a segment, name or value may be a key by itself, or text in base64.
#[inline]
fn is_odd(piece: &[u8]) -> bool {
    let is_random = |piece| may_be_key(piece) || is_random_name(piece);
    may_be_base64_text(piece)
        || (piece.len() >= SHORTEST_KEY && str::from_utf8(piece).is_ok_and(is_random))
}

fn is_named_segment(before: &[u8], segment: &[u8]) -> bool {
    segment.len() >= SHORTEST_NAMED_SEGMENT && may_name_a_secret(before)
}

const IS_MARK: [bool; 256] = {
    let marks = b"/?&=;#%({[:<\"'\\";
    let mut table = [false; 256];
    let mut index = 0;
    while index < marks.len() {
        table[marks[index] as usize] = true;
        index += 1;
    }
    table
};
