//! Searches in short runs of bytes.
//!
//! A log's fields are so short that a call to `memchr` costs more than the search, so these are inlined.

use wide::u8x16;

const LANES: usize = 16;

/// The first byte that `wanted` marks.
#[inline(always)]
pub(crate) fn position(bytes: &[u8], wanted: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let mut rest = bytes;
    while let Some((block, after)) = rest.split_first_chunk() {
        let marks = wanted(u8x16::from_array(*block)).to_bitmask();
        if marks != 0 {
            return Some(bytes.len() - rest.len() + marks.trailing_zeros() as usize);
        }
        rest = after;
    }
    let (start, block) = match bytes.last_chunk() {
        Some(block) => (bytes.len() - LANES, *block),
        None => (0, padded(bytes)),
    };
    let found = start
        + wanted(u8x16::from_array(block))
            .to_bitmask()
            .trailing_zeros() as usize;
    (found < bytes.len()).then_some(found)
}

/// Fewer than 16 bytes, then zeros. Two overlapping loads are far quicker than a copy of unknown length.
#[inline(always)]
fn padded(bytes: &[u8]) -> [u8; LANES] {
    let word = if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let tail = u128::from(u64::from_le_bytes(*tail)) << (8 * (bytes.len() - 8));
        u128::from(u64::from_le_bytes(*head)) | tail
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let tail = u64::from(u32::from_le_bytes(*tail)) << (8 * (bytes.len() - 4));
        u128::from(u64::from(u32::from_le_bytes(*head)) | tail)
    } else {
        let push = |word: u32, byte: &u8| word << 8 | u32::from(*byte);
        u128::from(bytes.iter().rev().fold(0, push))
    };
    word.to_le_bytes()
}

#[inline(always)]
pub(crate) fn equal(block: u8x16, byte: u8) -> u8x16 {
    block.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
pub(crate) fn within(block: u8x16, least: u8, most: u8) -> u8x16 {
    let above_least = block - u8x16::splat(least);
    above_least.simd_eq(above_least.min(u8x16::splat(most - least)))
}

#[inline(always)]
pub(crate) fn find(bytes: &[u8], byte: u8) -> Option<usize> {
    position(bytes, |block| equal(block, byte))
}

#[inline(always)]
pub(crate) fn find_either(bytes: &[u8], one: u8, other: u8) -> Option<usize> {
    position(bytes, |block| equal(block, one) | equal(block, other))
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_every_place_of_every_length() {
        for length in 0..50 {
            let mut bytes = vec![b'a'; length];
            assert_eq!(find(&bytes, 0), None, "padding is not part of the text");
            for place in (0..length).rev() {
                bytes[place] = b'x';
                assert_eq!(find(&bytes, b'x'), Some(place));
            }
        }
    }
}
