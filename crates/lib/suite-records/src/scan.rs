//! Searches in runs of bytes so short that a call to `memchr` costs more than the search.

use wide::u8x16;

const LANES: usize = 16;

/// The first byte that `wanted` marks.
#[inline(always)]
pub fn position(bytes: &[u8], wanted: impl Fn(u8x16) -> u8x16) -> Option<usize> {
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
pub fn equal(block: u8x16, byte: u8) -> u8x16 {
    block.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
pub fn within(block: u8x16, least: u8, most: u8) -> u8x16 {
    let above_least = block - u8x16::splat(least);
    above_least.simd_eq(above_least.min(u8x16::splat(most - least)))
}

#[inline(always)]
pub fn find(bytes: &[u8], byte: u8) -> Option<usize> {
    position(bytes, |block| equal(block, byte))
}

#[inline(always)]
pub fn find_either(bytes: &[u8], one: u8, other: u8) -> Option<usize> {
    position(bytes, |block| equal(block, one) | equal(block, other))
}

/// The first byte that a JSON string cannot hold as it is.
#[inline(always)]
pub fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    position(bytes, |block| {
        within(block, 0, 0x1f) | equal(block, b'"') | equal(block, b'\\')
    })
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
