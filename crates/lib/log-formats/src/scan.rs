//! Searches in a log's fields, which are so short that all of these are inlined.

pub(crate) use suite_records::scan::{equal, find, find_either, position, within};

#[inline(always)]
pub(crate) fn is_printable(bytes: &[u8]) -> bool {
    position(bytes, |block| !within(block, b' ', b'~')).is_none()
}

/// Like the slice's method, without a call to `memcmp` for a prefix of 4 to 32 bytes.
#[inline(always)]
pub(crate) fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    fn same_ends<const N: usize>(one: &[u8], other: &[u8]) -> bool {
        one.first_chunk::<N>() == other.first_chunk() && one.last_chunk::<N>() == other.last_chunk()
    }

    bytes
        .get(..prefix.len())
        .is_some_and(|start| match prefix.len() {
            4..8 => same_ends::<4>(start, prefix),
            8..16 => same_ends::<8>(start, prefix),
            16..=32 => same_ends::<16>(start, prefix),
            _ => start == prefix,
        })
}

pub(crate) fn contains(bytes: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(bytes, part).is_some()
}

/// Whether the byte after `text` is escaped by a backslash.
#[inline(always)]
pub(crate) fn ends_in_escape(text: &[u8]) -> bool {
    text.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

/// What stands before and after the first `byte`.
#[inline(always)]
pub(crate) fn split_once(bytes: &[u8], byte: u8) -> Option<(&[u8], &[u8])> {
    find(bytes, byte).map(|at| (&bytes[..at], &bytes[at + 1..]))
}

/// The text up to the first blank, and what follows the blanks.
#[inline(always)]
pub(crate) fn word(bytes: &[u8]) -> (&[u8], &[u8]) {
    match find_either(bytes, b' ', b'\t') {
        Some(end) => (&bytes[..end], bytes[end + 1..].trim_ascii_start()),
        None => (bytes, &[]),
    }
}

/// What follows the first `count` words.
#[inline(always)]
pub(crate) fn skip_words(bytes: &[u8], count: usize) -> &[u8] {
    let mut rest = bytes;
    for _ in 0..count {
        rest = word(rest).1;
    }
    rest
}

/// The value of at most 18 digits.
#[inline(always)]
pub(crate) fn number(digits: &[u8]) -> Option<i64> {
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    digits.iter().try_fold(0, |value, digit| {
        digit
            .is_ascii_digit()
            .then(|| value * 10 + i64::from(digit - b'0'))
    })
}

/// The leading digits, and the rest.
#[inline(always)]
pub(crate) fn digits(bytes: &[u8]) -> (&[u8], &[u8]) {
    let count = bytes.iter().take_while(|byte| byte.is_ascii_digit());
    bytes.split_at(count.count())
}

/// Without blanks, or the byte order mark of a file that was joined to another.
#[inline]
pub(crate) fn trimmed(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii();
    line.strip_prefix("\u{feff}".as_bytes())
        .map_or(line, <[u8]>::trim_ascii_start)
}

/// Without the terminal's colour codes that it starts with, and the one that resets them at its end.
pub(crate) fn without_colour(mut text: &[u8]) -> Option<&[u8]> {
    while let Some(rest) = text.strip_prefix(b"\x1b[") {
        text = &rest[rest.iter().position(u8::is_ascii_alphabetic)? + 1..];
    }
    Some(text.strip_suffix(b"\x1b[0m").unwrap_or(text)).filter(|text| !text.starts_with(b"\x1b"))
}

/// Without one pair of double quotes around it.
#[inline]
pub(crate) fn unquoted(bytes: &[u8]) -> &[u8] {
    match bytes {
        [b'"', inner @ .., b'"'] => inner,
        _ => bytes,
    }
}
