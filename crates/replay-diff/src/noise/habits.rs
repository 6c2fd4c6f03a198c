//! Noise with few values, such as a count of visitors, is now and then equal in both expected
//! replays by chance. What the same spot did in other exchanges then speaks for it.

use std::collections::{HashMap, HashSet};

use crate::align::{Change, What};
use crate::difference::place;
use crate::masks::Edit;
use crate::tree::shape_of;
use crate::{hash, mix};

/// A spot must have varied this often, and to count for every route, on this many routes.
const EVIDENCE: usize = 3;
const MOST_SPOTS: usize = 20_000;
const MOST_VALUES: usize = 32;

/// Two values that one spot showed.
pub(crate) struct Sample {
    spot: u64,
    route: u64,
    values: [Value; 2],
}

#[derive(Clone, Copy)]
enum Value {
    Number(f64),
    Other(u64),
}

#[derive(Default)]
pub(crate) struct Habits(HashMap<u64, Habit>);

#[derive(Default)]
struct Habit {
    times: usize,
    routes: HashSet<u64>,
    /// The least and the greatest.
    numbers: Option<(f64, f64)>,
    others: HashSet<u64>,
}

impl Sample {
    /// One for each edit of a changed value.
    pub(crate) fn all_of(change: &Change, target: &str) -> Vec<Self> {
        let What::Value(edits) = &change.what else {
            return Vec::new();
        };
        let (old, new) = change.nodes();
        let place = hash(&place(&change.trail, None));
        let route = shape_of(target.split('?').next().unwrap_or(target));
        let sample = |edit: &Edit| {
            let before = old.value[..edit.expected.start].bytes().rev().take(64);
            let label = before.filter(|byte| !byte.is_ascii_digit()).take(24);
            Self {
                spot: label.map(u64::from).fold(place, mix),
                route,
                values: [
                    &old.value[edit.expected.clone()],
                    &new.value[edit.actual.clone()],
                ]
                .map(Value::of),
            }
        };
        edits.iter().map(sample).collect()
    }
}

impl Value {
    fn of(text: &str) -> Self {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.map_or_else(|| Self::Other(hash(text)), Self::Number)
    }
}

impl Habits {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn learn(&mut self, sample: &Sample) {
        if self.0.len() >= MOST_SPOTS && !self.0.contains_key(&sample.spot) {
            return;
        }
        let habit = self.0.entry(sample.spot).or_default();
        habit.times += 1;
        if habit.routes.len() < EVIDENCE {
            habit.routes.insert(sample.route);
        }
        for value in sample.values {
            match value {
                Value::Number(number) => {
                    let (least, greatest) = habit.numbers.unwrap_or((number, number));
                    habit.numbers = Some((least.min(number), greatest.max(number)));
                }
                Value::Other(other) if habit.others.len() < MOST_VALUES => {
                    habit.others.insert(other);
                }
                Value::Other(_) => {}
            }
        }
    }

    /// What is left of a change without the edits that stay within what their spot has shown.
    pub(crate) fn filter<'c>(&self, mut change: Change<'c>, target: &str) -> Option<Change<'c>> {
        if self.is_empty() {
            return Some(change);
        }
        let mut samples = Sample::all_of(&change, target).into_iter();
        if let What::Value(edits) = &mut change.what {
            edits.retain(|_| !samples.next().is_some_and(|sample| self.excuse(&sample)));
            if edits.is_empty() {
                return None;
            }
        }
        Some(change)
    }

    fn excuse(&self, sample: &Sample) -> bool {
        self.0.get(&sample.spot).is_some_and(|habit| {
            habit.times >= EVIDENCE
                && (habit.routes.len() >= EVIDENCE || habit.routes.contains(&sample.route))
                && sample.values.iter().all(|value| habit.has_shown(*value))
        })
    }
}

impl Habit {
    fn has_shown(&self, value: Value) -> bool {
        match value {
            Value::Number(number) => self
                .numbers
                .is_some_and(|(least, greatest)| (least..=greatest).contains(&number)),
            Value::Other(other) => self.others.contains(&other),
        }
    }
}
