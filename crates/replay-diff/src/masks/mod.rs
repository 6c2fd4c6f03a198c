//! Tells noise from change in two texts.
//!
//! No text is masked on its own. Two values are noise only as a pair: both are the current
//! time of their own replay, or both are drawn at random. A stored date thus stays a stored
//! date even on the day on which it is today's.

mod atoms;
mod clock;
mod dates;
mod elapsed;
mod origin;
mod plain;
mod runs;
mod skim;
mod tokens;

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use self::atoms::{Atom, Atoms};
pub(crate) use self::clock::Clock;
pub(crate) use self::origin::Origin;
pub(crate) use self::runs::is_number;
pub(crate) use self::skim::Skimmed;
pub(crate) use self::tokens::Elsewhere;

/// How much equal text is read round a difference: more than any date or name is long.
const MARGIN: usize = 64;

/// A kind of noise that is masked unless the rules say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mask {
    Dates,
    Durations,
    Tokens,
}

/// A stretch of the expected text, and what stands there in the actual one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub expected: Range<usize>,
    pub actual: Range<usize>,
}

/// What is known of two exchanges that helps to judge their values.
pub(crate) struct Masks<'a> {
    pub off: &'a [Mask],
    pub clocks: Option<[Clock; 2]>,
    pub elsewhere: Elsewhere<'a>,
    /// Past this, diffs are coarser. They never miss a difference.
    pub deadline: Instant,
}

impl Masks<'_> {
    /// The differences that are not noise. `name` is that of the field which holds the values.
    pub(crate) fn edits(&self, name: &str, expected: &str, actual: &str) -> Vec<Edit> {
        let (old, new) = (expected.trim_matches('"'), actual.trim_matches('"'));
        if expected == actual || self.is_named_noise(name, old, new) || self.are_stamps(old, new) {
            return Vec::new();
        }
        let window = differing_window(expected, actual);
        let old = Atoms::of(expected, window.expected);
        let new = Atoms::of(actual, window.actual);
        let mut edits = Vec::new();
        for op in self.diff(&old.keys(), &new.keys()) {
            let (from, to) = (op.old_range(), op.new_range());
            if from.len() == to.len() {
                for (from, to) in from.zip(to) {
                    self.judge(old.span(from..from + 1), new.span(to..to + 1), &mut edits);
                }
            } else {
                self.judge(old.span(from), new.span(to), &mut edits);
            }
        }
        edits
    }

    pub(crate) fn diff(&self, expected: &[u64], actual: &[u64]) -> Vec<DiffOp> {
        capture_diff_slices_deadline(Algorithm::Myers, expected, actual, Some(self.deadline))
    }

    fn judge(&self, expected: Atom, actual: Atom, edits: &mut Vec<Edit>) {
        if expected.raw() == actual.raw() || self.is_noise(&expected, &actual) {
            return;
        }
        if expected.is_run && actual.is_run && expected.plain() != actual.plain() {
            edits.extend(runs::edits(self, &expected, &actual));
        } else {
            edits.push(Edit {
                expected: expected.raw_range(),
                actual: actual.raw_range(),
            });
        }
    }

    fn is_noise(&self, expected: &Atom, actual: &Atom) -> bool {
        let (old, new) = (expected.plain(), actual.plain());
        if expected.is_run && actual.is_run {
            return false;
        }
        let is_timely = |clocks: &[Clock; 2]| {
            dates::follow_the_clocks(old, new, clocks) || elapsed::ages_agree(old, new, clocks)
        };
        (self.masks(Mask::Dates) && self.clocks.as_ref().is_some_and(is_timely))
            || (self.masks(Mask::Durations) && elapsed::are_durations(expected.before(), old, new))
            || self.is_named_noise(expected.name(), old, new)
            || self.is_random(old, new)
    }

    fn is_named_noise(&self, name: &str, expected: &str, actual: &str) -> bool {
        if name.is_empty() {
            return false;
        }
        let are_numbers = is_number(expected) && is_number(actual);
        (self.masks(Mask::Durations) && are_numbers && elapsed::are_named(name, expected, actual))
            || (self.masks(Mask::Tokens) && tokens::are_named_tokens(name, expected, actual))
    }

    fn are_stamps(&self, expected: &str, actual: &str) -> bool {
        let are_current = |clocks| dates::are_current_stamps(expected, actual, clocks);
        self.masks(Mask::Dates) && self.clocks.as_ref().is_some_and(are_current)
    }

    fn is_random(&self, expected: &str, actual: &str) -> bool {
        self.masks(Mask::Tokens)
            && (tokens::stands_for_token(expected, actual)
                || (tokens::are_random(expected, actual) && !self.elsewhere.has(expected, actual)))
    }

    fn masks(&self, mask: Mask) -> bool {
        !self.off.contains(&mask)
    }
}

/// A hash that leaves out whatever may be noise. It only guides alignment.
pub(crate) fn rough_hash(text: &str) -> u64 {
    let keys = Atoms::of(text, 0..text.len()).keys();
    keys.into_iter().fold(0, crate::mix)
}

/// The whole of each text, less most of what they share at both ends.
fn differing_window(expected: &str, actual: &str) -> Edit {
    let same = expected.floor_char_boundary(common_prefix(expected, actual));
    let word_start = expected[..same]
        .trim_end_matches(atoms::belongs_in_run)
        .len();
    let start = expected.floor_char_boundary(word_start.saturating_sub(MARGIN));
    let from_end = expected[same..]
        .bytes()
        .rev()
        .zip(actual[same..].bytes().rev());
    let tail = from_end
        .take_while(|(old, new)| old == new)
        .count()
        .saturating_sub(MARGIN);
    Edit {
        expected: start..expected.ceil_char_boundary(expected.len() - tail),
        actual: start..actual.ceil_char_boundary(actual.len() - tail),
    }
}

/// How many bytes two texts share at their start.
pub(crate) fn common_prefix(first: &str, second: &str) -> usize {
    const STRIDE: usize = 32;
    let (first, second) = (first.as_bytes(), second.as_bytes());
    let strides = first
        .as_chunks::<STRIDE>()
        .0
        .iter()
        .zip(second.as_chunks::<STRIDE>().0);
    let whole = strides.take_while(|(one, other)| one == other).count() * STRIDE;
    let rest = first[whole..].iter().zip(&second[whole..]);
    whole + rest.take_while(|(one, other)| one == other).count()
}
