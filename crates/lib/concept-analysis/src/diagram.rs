//! A lattice's cover edges and levels, before its concepts have intents or an order.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use crate::sets::places;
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
        let Some(numbers) = Numbers::of(&findings) else {
            return Ok(None);
        };
        let mut concept_of_row = vec![0; task.rows.len()];
        for &(row, key) in findings.iter().flat_map(|part| &part.labels) {
            concept_of_row[row as usize] = numbers.of_key(key);
        }
        let as_found = Self {
            lower: lower_covers(findings, numbers, task.bottom_is_empty()),
            concept_of_row,
        };
        let order = bottom_up(&as_found.lower);
        Ok(Some(as_found.renumbered(&order)))
    }

    /// Gives each concept its place in `order` as its number.
    pub(crate) fn renumbered(self, order: &[u32]) -> Self {
        let numbers = places(order);
        let number = |&concept: &u32| numbers[concept as usize];
        Self {
            lower: self.lower.rearranged(order, |covers, lower| {
                lower.push_sorted(covers.iter().map(number));
            }),
            concept_of_row: self.concept_of_row.iter().map(number).collect(),
        }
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

/// An empty bottom, which no walk finds, is numbered last.
fn lower_covers(findings: Vec<Findings>, numbers: Numbers, has_empty_bottom: bool) -> Sets {
    let empty_bottom = has_empty_bottom.then_some(numbers.0.len() as u32);
    let edges = findings.iter().map(|part| part.cover_keys.len()).sum();
    let mut lower = Sets::with_capacity(numbers.0.len() + 1, edges);
    for part in findings {
        let keys = part.cover_keys.par_iter().with_min_len(4096);
        let covers: Vec<u32> = keys.map(|&key| numbers.of_key(key)).collect();
        let mut covers = covers.into_iter();
        for found in part.concepts {
            match found.covers {
                0 => lower.push(empty_bottom),
                count => lower.push(covers.by_ref().take(count as usize)),
            };
        }
    }
    if has_empty_bottom {
        lower.push([]);
    }
    lower
}

/// An order that has each concept after those below it. It stays close to the order of the
/// walk, in which a concept's covers are mostly still in the cache.
fn bottom_up(lower: &Sets) -> Vec<u32> {
    let mut order = Vec::with_capacity(lower.len());
    let mut is_met = vec![false; lower.len()];
    let mut path = Vec::new();
    for start in 0..lower.len() as u32 {
        if !std::mem::replace(&mut is_met[start as usize], true) {
            path.push((start, lower[start].iter()));
        }
        while let Some((concept, covers)) = path.last_mut() {
            if let Some(&cover) = covers.find(|&&cover| !is_met[cover as usize]) {
                is_met[cover as usize] = true;
                path.push((cover, lower[cover].iter()));
            } else {
                order.push(*concept);
                path.pop();
            }
        }
    }
    order
}

/// Concepts' numbers by their keys, which are random enough to serve as hashes.
struct Numbers(HashTable<(u64, u32)>);

impl Numbers {
    fn of(findings: &[Findings]) -> Option<Self> {
        let total = findings.iter().map(|part| part.concepts.len()).sum();
        let mut table = HashTable::with_capacity(total);
        let concepts = findings.iter().flat_map(|part| &part.concepts);
        for (number, key) in (0..).zip(concepts.map(|found| found.key)) {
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
