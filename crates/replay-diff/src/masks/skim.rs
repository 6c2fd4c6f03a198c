//! Compares two documents piece by piece, without parsing them.

use super::{Masks, common_prefix, differing_window};
use crate::tree::shape_of;
use crate::{hash, mix};

/// With more edited pieces than this, two documents are no longer in step.
const MOST_EDITED: usize = 8;
/// A wider difference within one piece is not searched for noise.
const WIDEST_BYTES: usize = 1 << 20;

/// How many pieces may come or go in one place, and how much must be equal after them.
const MOST_SKIPPED: usize = 32;
const IN_STEP_BYTES: usize = 24;
const NO_EDIT: u64 = 0;

/// How two documents differ, beyond noise.
pub(crate) struct Skimmed {
    /// Where the first edited piece starts on each side.
    pub first: [usize; 2],
    pub pieces: usize,
    /// Equal where the same values changed in or after the same tags, and the same tags came or went.
    pub key: Option<u64>,
}

impl Masks<'_> {
    /// `None` if they differ in noise alone. A piece starts at each `mark`.
    pub(crate) fn skim(&self, expected: &str, actual: &str, mark: char) -> Option<Skimmed> {
        let mut found: Option<Skimmed> = None;
        let (mut old_rest, mut new_rest) = (expected, actual);
        while old_rest != new_rest {
            let same = old_rest.floor_char_boundary(common_prefix(old_rest, new_rest));
            let start = old_rest[..same].rfind(mark).unwrap_or(0);
            let end = |rest: &str| rest[same..].find(mark).map_or(rest.len(), |at| same + at);
            let (old_end, new_end) = (end(old_rest), end(new_rest));
            let first = [
                expected.len() - old_rest.len() + start,
                actual.len() - new_rest.len() + start,
            ];
            let (old, new) = (&old_rest[start..], &new_rest[start..]);
            let edited = self.key_of_edits(&old_rest[start..old_end], &new_rest[start..new_end]);
            let (key, [old_length, new_length]) = match edited {
                Some(key) => (Some(key), [old_end - start, new_end - start]),
                None => back_in_step(old, new, mark).map_or((None, [0; 2]), |[from, to]| {
                    (Some(mix(hash(&old[..from]), hash(&new[..to]))), [from, to])
                }),
            };
            if key != Some(NO_EDIT) {
                let skimmed = found.get_or_insert(Skimmed {
                    first,
                    pieces: 0,
                    key: Some(NO_EDIT),
                });
                skimmed.pieces += 1;
                let keys = skimmed
                    .key
                    .zip(key)
                    .filter(|_| skimmed.pieces <= MOST_EDITED);
                skimmed.key = keys.map(|(so_far, key)| mix(so_far, key));
                if skimmed.key.is_none() {
                    break;
                }
            }
            (old_rest, new_rest) = (&old[old_length..], &new[new_length..]);
        }
        found
    }

    /// `None` for two pieces that are not counterparts.
    fn key_of_edits(&self, old: &str, new: &str) -> Option<u64> {
        let window = differing_window(old, new);
        if old == new || window.expected.len().max(window.actual.len()) > WIDEST_BYTES {
            return None;
        }
        let edits = self.edits("", old, new);
        if edits.is_empty() {
            return Some(NO_EDIT);
        }
        let [old_name, new_name] = [old, new].map(|piece| piece.split([' ', '>']).next());
        let tag = shape_of(old.split('>').next()?);
        let values = edits
            .into_iter()
            .flat_map(|edit| [&old[edit.expected], &new[edit.actual]]);
        (old_name == new_name).then(|| values.map(hash).fold(tag, mix))
    }
}

/// The lengths of the fewest pieces after which two texts go on alike.
fn back_in_step(old: &str, new: &str, mark: char) -> Option<[usize; 2]> {
    let [old_starts, new_starts] = [old, new].map(|text| {
        let starts = text.match_indices(mark).map(|(at, _)| at);
        Vec::from_iter(starts.take(MOST_SKIPPED).chain([text.len()]))
    });
    let skips = (1..MOST_SKIPPED).flat_map(|both| (0..=both).map(move |old| (old, both - old)));
    skips
        .filter_map(|(from, to)| Some([*old_starts.get(from)?, *new_starts.get(to)?]))
        .find(|&[from, to]| {
            let [old, new] = [&old[from..], &new[to..]].map(str::as_bytes);
            old[..old.len().min(IN_STEP_BYTES)] == new[..new.len().min(IN_STEP_BYTES)]
        })
}
