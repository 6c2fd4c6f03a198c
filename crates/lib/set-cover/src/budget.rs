//! The most weight that a budget can cover.

use std::cmp::Reverse;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::coverage::Coverage;
use crate::{Problem, heaviest_first};

/// Work without a better choice after which the search ends: for each entry, and at most.
const PATIENCE_AN_ENTRY: u64 = 2000;
const MOST_PATIENCE: u64 = 60_000_000;
/// Times the patience after which the search ends although it still finds better choices.
const STAMINA: u64 = 8;
/// The share of moves that add any coverer and not the best, and of those that drop any set.
const WANDERING: f64 = 0.3;
/// With n sets chosen, one move in this many times n² stands however bad it is.
const JUMP_RARITY: usize = 4;

/// Sets that cost `budget` at most and cover as much weight as can be found: no less than
/// `start` does, which must fit, nor than [`heaviest_first`]. The weights must sum to less than 2⁶³.
pub fn best_within(
    problem: &Problem,
    weights: &[u64],
    budget: u64,
    start: &[u32],
    seed: u64,
) -> Vec<u32> {
    let fits = |&set: &u32| u64::from(problem.cost(set)) <= budget;
    let affordable = problem.set_numbers().filter(fits);
    let part = problem.part_with(
        affordable.collect(),
        |set| problem.sets[set].iter().copied(),
        problem.elements,
    );
    let start = start
        .iter()
        .filter_map(|set| part.origins.binary_search(set).ok());
    let goal = Goal {
        problem: &part.problem,
        weights,
        budget,
    };
    let start = goal.best_start(start.map(|set| set as u32).collect());
    part.lift(&goal.filled(goal.improve(start, seed)))
}

struct Goal<'a> {
    problem: &'a Problem,
    weights: &'a [u64],
    budget: u64,
}

impl Goal<'_> {
    /// Greedy choices can be far off when costs differ, unless the heaviest set is tried first too.
    fn best_start(&self, given: Vec<u32>) -> Vec<u32> {
        let weight = |set: u32| -> u64 {
            let members = self.problem.sets[set].iter();
            members.map(|&element| self.weights[element as usize]).sum()
        };
        let numbers = self.problem.set_numbers();
        let heaviest = numbers.min_by_key(|&set| Reverse(weight(set)));
        let starts = [given, Vec::new(), heaviest.into_iter().collect()];
        let filled = starts.into_iter().map(|sets| self.filled(sets));
        let best = filled.min_by_key(|sets| self.weights_left(sets).iter().sum::<u64>());
        best.unwrap_or_default()
    }

    fn filled(&self, sets: Vec<u32>) -> Vec<u32> {
        let mut sets = self.problem.without_spares(sets);
        let left = self.budget - self.problem.total_cost(&sets);
        sets.extend(heaviest_first(self.problem, self.weights_left(&sets), left));
        sets
    }

    fn weights_left(&self, sets: &[u32]) -> Vec<u64> {
        let covered = self.problem.covered_by(sets);
        let left = |(&weight, covered)| if covered { 0 } else { weight };
        self.weights.iter().zip(covered).map(left).collect()
    }

    /// Makes random moves, and takes back those that lead too far below the best choice.
    fn improve(&self, mut best: Vec<u32>, seed: u64) -> Vec<u32> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut coverage = Coverage::new(self.problem, self.weights.to_vec(), &best);
        let mut least_left = coverage.uncovered_weight;
        let patience = (self.problem.sets.total() as u64 * PATIENCE_AN_ENTRY).min(MOST_PATIENCE);
        let mut deadline = coverage.work + patience;
        let last_deadline = coverage.work + STAMINA * patience;
        let mut changes = Vec::new();
        while coverage.work < deadline.min(last_deadline)
            && let Some(element) = coverage.uncovered.draw(&mut random)
        {
            let left_before = coverage.uncovered_weight;
            self.swap_in(element, &mut coverage, &mut changes, &mut random);
            let leeway = random.random_range(0..=self.weights[element as usize]);
            // Among few sets, every way to a better choice may lead through much worse ones.
            let jumps = random.random_bool(1.0 / (JUMP_RARITY * best.len().pow(2).max(1)) as f64);
            if coverage.uncovered_weight < least_left {
                least_left = coverage.uncovered_weight;
                best.clone_from(&coverage.chosen.members);
                deadline = coverage.work + patience;
            } else if coverage.uncovered_weight > left_before.max(least_left + leeway) && !jumps {
                for &change in changes.iter().rev() {
                    match change {
                        Change::Added(set) => coverage.drop(set),
                        Change::Dropped(set) => coverage.add(set),
                    }
                }
            }
        }
        best
    }

    /// Adds a set that has this element, drops sets until the budget holds, and spends what is left.
    fn swap_in(
        &self,
        element: u32,
        coverage: &mut Coverage,
        changes: &mut Vec<Change>,
        random: &mut ChaCha8Rng,
    ) {
        changes.clear();
        let coverers = &self.problem.coverers()[element];
        let Some(mut added) = coverage.best_to_add(element, self.budget) else {
            return;
        };
        if random.random_bool(WANDERING) {
            added = coverers[random.random_range(0..coverers.len())];
        }
        if random.random_bool(WANDERING)
            && let Some(set) = coverage.chosen.draw(random)
        {
            coverage.drop(set);
            changes.push(Change::Dropped(set));
        }
        coverage.add(added);
        changes.push(Change::Added(added));
        while coverage.cost > self.budget
            && let Some(set) = coverage.best_to_drop(Some(added))
        {
            coverage.drop(set);
            changes.push(Change::Dropped(set));
        }
        while coverage.cost < self.budget
            && let Some(element) = coverage.uncovered.draw(random)
            && let Some(set) = coverage.best_to_add(element, self.budget - coverage.cost)
        {
            coverage.add(set);
            changes.push(Change::Added(set));
        }
    }
}

#[derive(Clone, Copy)]
enum Change {
    Added(u32),
    Dropped(u32),
}
