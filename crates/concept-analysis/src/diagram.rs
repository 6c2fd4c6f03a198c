//! A lattice's cover edges and levels, before its concepts have intents or an order.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use crate::walk::{Findings, Task};
use crate::{Limit, Progress, Sets, TooLarge};

/// Concepts are numbered so that each comes after those below it, the bottom as 0.
pub(crate) struct Diagram {
    pub(crate) lower: Sets,
    pub(crate) concept_of_row: Vec<u32>,
}

impl Diagram {
    pub(crate) fn build(
        rows: &Sets,
        attributes: usize,
        limit: Limit,
        progress: Progress,
    ) -> Result<Self, TooLarge> {
        loop {
            let random = RandomState::default();
            let row_keys: Vec<u64> = (0..rows.len()).map(|row| random.hash_one(row)).collect();
            let task = Task {
                rows,
                attributes,
                row_keys: Some(&row_keys),
                limit,
                progress,
            };
            if let Some(diagram) = Self::attempt(task)? {
                return Ok(diagram);
            }
        }
    }

    /// Gives `None` if two concepts have one key. Otherwise keys are exact, not just likely
    /// to be: whatever is looked up is a concept, and no other concept has its key.
    fn attempt(task: Task) -> Result<Option<Self>, TooLarge> {
        let (_, findings) = task.run()?;
        let concepts = smallest_first(&findings);
        let has_empty_bottom = task.bottom_is_empty();
        let first = u32::from(has_empty_bottom);
        let Some(numbers) = Numbers::of(&concepts, first) else {
            return Ok(None);
        };
        let bottom = Described::default();
        let all = has_empty_bottom.then_some(bottom).into_iter();
        let lower = Sets::from_each(
            &all.chain(concepts).collect::<Vec<_>>(),
            |concept, lower| {
                if concept.cover_keys.is_empty() && has_empty_bottom && concept.size > 0 {
                    lower.push([0]);
                } else {
                    lower.push(concept.cover_keys.iter().map(|&key| numbers.of_key(key)));
                }
            },
        );
        let mut concept_of_row = vec![0; task.rows.len()];
        for &(row, key) in findings.iter().flat_map(|findings| &findings.labels) {
            concept_of_row[row as usize] = numbers.of_key(key);
        }
        Ok(Some(Self {
            lower,
            concept_of_row,
        }))
    }
}

/// The length of the longest path from the bottom to each concept, given them bottom up.
pub(crate) fn highest_levels(lower: &Sets) -> Vec<u32> {
    let mut levels: Vec<u32> = Vec::with_capacity(lower.len());
    for covers in lower.iter() {
        let above = covers.iter().map(|&cover| levels[cover as usize] + 1);
        levels.push(above.max().unwrap_or(0));
    }
    levels
}

#[derive(Clone, Copy, Default)]
struct Described<'a> {
    key: u64,
    size: u32,
    cover_keys: &'a [u64],
}

fn smallest_first<'a>(findings: &'a [Findings]) -> Vec<Described<'a>> {
    let total = findings.iter().map(|part| part.concepts.len()).sum();
    let mut concepts = Vec::with_capacity(total);
    for part in findings {
        let mut cover_keys = &part.cover_keys[..];
        for found in &part.concepts {
            let (own, later) = cover_keys.split_at(found.covers as usize);
            cover_keys = later;
            concepts.push(Described {
                key: found.key,
                size: found.size,
                cover_keys: own,
            });
        }
    }
    concepts.par_sort_unstable_by_key(|concept| concept.size);
    concepts
}

/// Concepts' numbers by their keys, which are random enough to serve as hashes.
struct Numbers(HashTable<(u64, u32)>);

impl Numbers {
    fn of(concepts: &[Described], first: u32) -> Option<Self> {
        let mut table = HashTable::with_capacity(concepts.len());
        for (number, &Described { key, .. }) in (first..).zip(concepts) {
            match table.entry(key, |&(other, _)| other == key, |&(key, _)| key) {
                Entry::Occupied(_) => return None,
                Entry::Vacant(entry) => entry.insert((key, number)),
            };
        }
        Some(Self(table))
    }

    #[inline]
    fn of_key(&self, key: u64) -> u32 {
        let found = self.0.find(key, |&(other, _)| other == key);
        found.expect("a walk describes every concept").1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_collide_are_noticed() {
        let rows: Sets = [vec![0, 1], vec![0, 2], vec![3]].into_iter().collect();
        let attempt = |row_keys| {
            let task = Task {
                rows: &rows,
                attributes: 4,
                row_keys: Some(row_keys),
                limit: Limit::NONE,
                progress: &|_| {},
            };
            Diagram::attempt(task).unwrap()
        };
        assert!(attempt(&[1, 2, 3]).is_none());
        assert_eq!(attempt(&[1, 2, 4]).unwrap().lower.len(), 6);
    }
}
