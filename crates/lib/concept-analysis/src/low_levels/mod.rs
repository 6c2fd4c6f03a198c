//! Levels up to a bound, without a lattice.
//!
//! A row's *height* is the number of sets in the longest strictly shrinking chain of
//! intersections of the rows that contain it. That is its level, or one more if some row
//! has every attribute. Rows above the bound can be ignored as soon as they are known:
//! whatever they contain is put above the bound by the same chains that put them there.

mod chains;
mod ranked;
mod supersets;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use chains::Chains;
use ranked::Ranked;
use supersets::Supersets;

use crate::diagram::{Diagram, highest_levels};
use crate::lattice::count;
use crate::{Context, Limit, Sets};

/// The height of a row that is not yet decided.
const UNKNOWN: u32 = 0;

/// Roughly what one concept of a whole lattice costs, in steps of the search.
const STEPS_A_CONCEPT: u64 = 300;

/// The memory that a whole lattice may take here.
const LATTICE_BYTES: u64 = 512 << 20;

/// Each row's level under [`LevelRule::Highest`](crate::LevelRule), or `None` if it is above `k`.
pub fn levels_up_to(context: &Context, k: u32) -> Vec<Option<u32>> {
    let first_steps = 50_000_000 + 200 * context.rows().total() as u64;
    levels_in_rounds(context, k, first_steps)
}

/// Searching is far cheaper for a small `k`, and a whole lattice may be for a large one.
/// So the two take turns with a growing allowance, until one of them is done.
fn levels_in_rounds(context: &Context, k: u32, mut steps: u64) -> Vec<Option<u32>> {
    let table = Ranked::new(context);
    let has_full_row = table.rows.iter().next().map(<[u32]>::len) == Some(table.attributes());
    let search = Search {
        heights: table.rows.iter().map(|_| UNKNOWN.into()).collect(),
        bound: k.min(table.rows.len() as u32) + u32::from(has_full_row),
        has_full_row,
        steps_left: 0.into(),
        table,
    };
    while search.run(steps).is_err() && !search.build_lattice(steps / STEPS_A_CONCEPT) {
        steps = steps.saturating_mul(3);
    }
    let mut levels = vec![None; search.heights.len()];
    for (row, &original) in (0..).zip(&search.table.original) {
        let level = search.height(row) - u32::from(has_full_row);
        levels[original as usize] = Some(level).filter(|_| !search.is_too_high(row));
    }
    levels
}

struct OutOfSteps;

struct Search {
    table: Ranked,
    /// Exact up to `bound`. No result depends on how soon other threads see a height.
    heights: Vec<AtomicU32>,
    bound: u32,
    has_full_row: bool,
    steps_left: AtomicU64,
}

impl Search {
    fn height(&self, row: u32) -> u32 {
        self.heights[row as usize].load(Relaxed)
    }

    fn is_too_high(&self, row: u32) -> bool {
        self.height(row) > self.bound
    }

    fn spend(&self, steps: usize) -> Result<(), OutOfSteps> {
        let spend = |left: u64| left.checked_sub(steps as u64);
        let spent = self.steps_left.try_update(Relaxed, Relaxed, spend);
        spent.map(drop).map_err(|_| OutOfSteps)
    }

    /// Decides rows in groups that share their rarest attribute. A row's supersets are in
    /// its own group or in earlier ones, so that most are decided before it.
    fn run(&self, steps: u64) -> Result<(), OutOfSteps> {
        self.steps_left.store(steps, Relaxed);
        let next_group = AtomicU32::new(0);
        let decide_groups = |_| {
            let (mut supersets, mut chains) = (Supersets::new(self), Chains::new(self));
            loop {
                let group = next_group.fetch_add(1, Relaxed);
                if group as usize >= self.table.groups.len() {
                    return Ok(());
                }
                self.decide_group(group, &mut supersets, &mut chains)?;
            }
        };
        let threads = 0..rayon::current_num_threads();
        threads.into_par_iter().try_for_each(decide_groups)
    }

    fn decide_group<'a>(
        &'a self,
        group: u32,
        supersets: &mut Supersets<'a>,
        chains: &mut Chains,
    ) -> Result<(), OutOfSteps> {
        let members = self.table.groups[group].iter().copied();
        let undecided: Vec<u32> = members.filter(|&row| self.height(row) == UNKNOWN).collect();
        supersets.prepare(group, &undecided);
        for row in undecided {
            chains.start(row);
            supersets.for_each(row, |superset| chains.add(superset))?;
            self.heights[row as usize].store(chains.height()?, Relaxed);
        }
        Ok(())
    }

    /// Decides all rows from the lattice of those that still matter, if that is small enough.
    fn build_lattice(&self, concepts: u64) -> bool {
        let all = 0..self.heights.len() as u32;
        let kept: Vec<u32> = all.filter(|&row| !self.is_too_high(row)).collect();
        let attributes_of = |&row: &u32| self.table.rows[row].iter().copied();
        let rows: Sets = kept.iter().map(attributes_of).collect();
        let attributes = self.table.attributes();
        let limit = Limit {
            concepts: concepts.min(LATTICE_BYTES / 128),
            bytes: LATTICE_BYTES,
        };
        let diagram = count(&rows, attributes, limit.concepts, &|_| {})
            .and_then(|_| Diagram::build(&rows, attributes, limit, &|_| {}));
        let Ok(diagram) = diagram else { return false };
        let levels = highest_levels(&diagram.lower);
        for (row, concept) in kept.into_iter().zip(diagram.concept_of_row) {
            let height = levels[concept as usize] + u32::from(self.has_full_row);
            self.heights[row as usize].store(height, Relaxed);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Plain, random_contexts};

    #[test]
    fn levels_are_the_same_whenever_the_search_gives_way_to_a_lattice() {
        for context in random_contexts(150) {
            let plain = Plain::new(&context);
            for (k, steps) in [(1, 1), (3, 40), (5, 3000), (u32::MAX, 1)] {
                assert_eq!(levels_in_rounds(&context, k, steps), plain.levels_up_to(k));
            }
        }
    }
}
