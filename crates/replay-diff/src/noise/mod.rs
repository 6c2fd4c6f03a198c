//! What `--noise` learns: whatever differs between two replays of the expected version.
//!
//! It excuses the value that varied, in the exchange in which it varied, and only for
//! another value of its kind. [`Habits`] reaches further, on more evidence.

mod habits;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

pub(crate) use self::habits::{Habits, Sample};
use crate::align::{Change, What};
use crate::masks::{Edit, is_number};
use crate::tree::Node;

/// A node of the expected tree, by its address.
type NodeId = *const Node;

/// How one expected tree varied.
#[derive(Default)]
pub(crate) struct Noise<'t> {
    values: HashMap<NodeId, VariedValue<'t>>,
    /// Nodes that the second replay lacked.
    absent: HashSet<NodeId>,
    /// Nodes in or below which anything varied.
    touched: HashSet<NodeId>,
    /// Parents, each with the shape of a part that came or went.
    comings_and_goings: HashSet<(NodeId, u64)>,
}

impl<'t> Noise<'t> {
    /// Lists that came in another order are marked as unordered, for the comparison that follows.
    pub(crate) fn learn(changes: Vec<Change<'t>>) -> Self {
        let mut noise = Self::default();
        for change in changes {
            let (node, repeated) = change.nodes();
            noise
                .touched
                .extend(change.trail.iter().map(|pair| pair.0 as NodeId));
            match change.what {
                What::Value(edits) => {
                    noise
                        .values
                        .insert(node, VariedValue::new(&node.value, &repeated.value, edits));
                }
                What::Parts { removed, added } => {
                    noise
                        .absent
                        .extend(removed.iter().map(|part| *part as NodeId));
                    let shapes = removed
                        .iter()
                        .chain(&added)
                        .map(|part| (node as NodeId, part.shape));
                    noise.comings_and_goings.extend(shapes);
                }
                What::Spacing => {}
                What::Order { .. } => node.unordered.set(true),
            }
        }
        noise
    }

    /// What is left of a change without the noise.
    pub(crate) fn filter<'c>(&self, mut change: Change<'c>) -> Option<Change<'c>> {
        if change
            .trail
            .iter()
            .any(|pair| self.absent.contains(&(pair.0 as NodeId)))
        {
            return None;
        }
        let (old, new) = change.nodes();
        let is_left = match &mut change.what {
            What::Value(edits) => {
                if let Some(varied) = self.values.get(&(old as NodeId)) {
                    edits.retain(|edit| !varied.excuses(edit, &new.value[edit.actual.clone()]));
                }
                !edits.is_empty()
            }
            What::Parts { removed, added } => {
                let comes_and_goes = |part: &Node| {
                    self.comings_and_goings
                        .contains(&(old as NodeId, part.shape))
                };
                let varied =
                    |part: NodeId| self.absent.contains(&part) || self.touched.contains(&part);
                removed.retain(|part| !(comes_and_goes(part) && varied(*part)));
                added.retain(|part| !comes_and_goes(part));
                !removed.is_empty() || !added.is_empty()
            }
            What::Spacing => !self.touched.contains(&(old as NodeId)),
            What::Order { expected, .. } => !expected
                .iter()
                .all(|part| self.touched.contains(&(*part as NodeId))),
        };
        is_left.then_some(change)
    }
}

struct VariedValue<'t> {
    expected: &'t str,
    repeated: &'t str,
    /// In order.
    variations: Vec<Edit>,
    /// Where whole sentences varied. Words that two of them share by chance are noise too.
    prose: Option<Range<usize>>,
}

impl<'t> VariedValue<'t> {
    fn new(expected: &'t str, repeated: &'t str, variations: Vec<Edit>) -> Self {
        Self {
            expected,
            repeated,
            prose: prose(expected, &variations),
            variations,
        }
    }

    fn excuses(&self, edit: &Edit, actual: &str) -> bool {
        let Range { start, end } = edit.expected;
        let first = self
            .variations
            .partition_point(|varied| varied.expected.end < start);
        let last = self
            .variations
            .partition_point(|varied| varied.expected.start <= end);
        let touching = &self.variations[first..last];
        let in_prose = self
            .prose
            .as_ref()
            .is_some_and(|prose| prose.start <= start && end <= prose.end);
        let varied = |at: usize| {
            let next = touching.get(touching.partition_point(|varied| varied.expected.end <= at));
            next.is_some_and(|varied| varied.expected.contains(&at))
        };
        let is_covered = self.expected[start..end]
            .char_indices()
            .all(|(at, character)| {
                let counts = if in_prose {
                    character.is_numeric()
                } else {
                    character.is_alphanumeric()
                };
                !counts || varied(start + at)
            });
        is_covered
            && (in_prose
                || touching
                    .iter()
                    .any(|varied| self.is_of_its_kind(varied, actual)))
    }

    /// A number stays a number, a word stays a word, and something stays something.
    fn is_of_its_kind(&self, varied: &Edit, actual: &str) -> bool {
        let seen = [
            &self.expected[varied.expected.clone()],
            &self.repeated[varied.actual.clone()],
        ];
        let traits: [fn(&str) -> bool; 3] = [
            is_number,
            |value| !value.contains(' '),
            |value| !value.is_empty(),
        ];
        traits
            .into_iter()
            .all(|has| !seen.into_iter().all(has) || has(actual))
    }
}

fn prose(text: &str, variations: &[Edit]) -> Option<Range<usize>> {
    let ranges = variations.iter().map(|varied| varied.expected.clone());
    let wordy: Vec<_> = ranges
        .filter(|range| !is_number(&text[range.clone()]))
        .collect();
    let hull = wordy.first()?.start..wordy.last()?.end;
    let varied_bytes: usize = wordy.iter().map(Range::len).sum();
    if !text[hull.clone()].contains(' ') || varied_bytes * 2 < hull.len() {
        return None;
    }
    Some(if hull.len() * 4 >= text.len() * 3 {
        0..text.len()
    } else {
        hull
    })
}
