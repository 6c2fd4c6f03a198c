//! Lattices and levels straight from their definitions, for up to 128 attributes.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::{Context, LevelRule, Sets};

pub(crate) struct Plain {
    rows: Vec<u128>,
    /// In the order in which a lattice numbers them.
    intents: Vec<u128>,
    pub(crate) lower: Sets,
}

fn members(set: u128) -> Vec<u32> {
    (0..128).filter(|bit| set >> bit & 1 == 1).collect()
}

fn contains(outer: u128, inner: u128) -> bool {
    outer & inner == inner
}

impl Plain {
    pub(crate) fn new(context: &Context) -> Self {
        let as_bits = |row: &[u32]| row.iter().map(|attribute| 1u128 << attribute).sum();
        let rows: Vec<u128> = context.rows().iter().map(as_bits).collect();
        let mut closed = BTreeSet::from([(1u128 << context.attributes().len()) - 1]);
        for row in &rows {
            let intersections: Vec<u128> = closed.iter().map(|intent| intent & row).collect();
            closed.extend(intersections);
        }
        let mut intents = Vec::from_iter(closed);
        intents.sort_by_cached_key(|&intent| (Reverse(intent.count_ones()), members(intent)));
        let lower_covers = |concept: usize| {
            let mut covers: Vec<usize> = Vec::new();
            for other in (0..concept).rev() {
                let is_below = |upper: usize| contains(intents[other], intents[upper]);
                if is_below(concept) && !covers.iter().any(|&cover| is_below(cover)) {
                    covers.push(other);
                }
            }
            covers.into_iter().rev().map(|cover| cover as u32)
        };
        let lower = (0..intents.len()).map(lower_covers).collect();
        Self {
            rows,
            intents,
            lower,
        }
    }

    pub(crate) fn intents(&self) -> Sets {
        self.intents.iter().map(|&intent| members(intent)).collect()
    }

    pub(crate) fn concept_of_row(&self) -> Vec<u32> {
        let concept = |row| self.intents.iter().position(|intent| intent == row);
        let concepts = self.rows.iter().map(concept);
        concepts.map(|concept| concept.unwrap() as u32).collect()
    }

    pub(crate) fn levels(&self, rule: LevelRule) -> Vec<u32> {
        let mut levels = vec![0];
        for covers in self.lower.iter().skip(1) {
            let size = |cover: u32| self.intents[cover as usize].count_ones();
            let level = |cover: u32| levels[cover as usize];
            let covers = covers.iter().copied();
            let deciding = match rule {
                LevelRule::Highest => covers.max_by_key(|&cover| level(cover)),
                LevelRule::Lowest => covers.min_by_key(|&cover| level(cover)),
                LevelRule::Closest => {
                    covers.max_by_key(|&cover| (Reverse(size(cover)), level(cover)))
                }
            };
            levels.push(level(deciding.unwrap()) + 1);
        }
        levels
    }

    pub(crate) fn levels_up_to(&self, k: u32) -> Vec<Option<u32>> {
        let levels = self.levels(LevelRule::Highest);
        let level = |concept: u32| Some(levels[concept as usize]).filter(|&level| level <= k);
        self.concept_of_row().into_iter().map(level).collect()
    }
}
