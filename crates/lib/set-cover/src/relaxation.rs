//! The linear relaxation, in which a set may be taken in part.
//!
//! It is solved by the primal-dual hybrid gradient method with diagonal step sizes,
//! Halpern's anchoring and restarts. A step is one pass over the sets.

use std::iter::zip;

use crate::Problem;

/// Steps from one restart to the next.
const STEPS: u32 = 40;

/// A point on the way to the relaxation's optimum.
#[derive(Clone)]
pub(crate) struct Relaxation {
    /// How much of each set is taken, from 0 to 1.
    pub shares: Vec<f64>,
    /// What covering each element is worth.
    pub prices: Vec<f64>,
    /// How far prices move in a step, against shares.
    pub balance: f64,
}

impl Relaxation {
    /// Runs from this point to the next restart. Every element must be in some set.
    pub fn improve(&mut self, problem: &Problem) {
        let anchor = self.clone();
        let mut next = self.clone();
        for step in 1..STEPS {
            self.step(problem, &mut next);
            let pull = 1.0 / f64::from(step + 1);
            reflect(&mut self.shares, &next.shares, &anchor.shares, pull);
            reflect(&mut self.prices, &next.prices, &anchor.prices, pull);
        }
        self.step(problem, &mut next);
        *self = next;
        self.rebalance(problem, &anchor);
    }

    fn step(&self, problem: &Problem, next: &mut Self) {
        let covered = &mut next.prices;
        covered.fill(0.0);
        for (set, members) in (0..).zip(problem.sets.iter()) {
            let share = self.shares[set as usize];
            let surplus = f64::from(problem.cost(set)) - worth(members, &self.prices);
            if share == 0.0 && surplus >= 0.0 {
                next.shares[set as usize] = 0.0;
                continue;
            }
            let moved = (share - surplus / (self.balance * members.len() as f64)).clamp(0.0, 1.0);
            next.shares[set as usize] = moved;
            for &element in members {
                covered[element as usize] += 2.0 * moved - share;
            }
        }
        for ((slot, price), coverers) in zip(covered, &self.prices).zip(problem.coverers().iter()) {
            *slot = (price + (1.0 - *slot) * self.balance / coverers.len() as f64).max(0.0);
        }
    }

    /// Gives the longer steps to the side that has been moving further.
    fn rebalance(&mut self, problem: &Problem, before: &Self) {
        let shares_moved = distance(&self.shares, &before.shares, problem.sets.iter());
        let prices_moved = distance(&self.prices, &before.prices, problem.coverers().iter());
        if shares_moved > 1e-9 && prices_moved > 1e-9 {
            self.balance = (self.balance * prices_moved / shares_moved).sqrt();
        }
    }

    /// The cost of these shares, made up to a whole cover at the elements' prices.
    /// It nears the optimum from above.
    pub fn estimate(&self, problem: &Problem) -> f64 {
        let taken = |set: u32| self.shares[set as usize] * f64::from(problem.cost(set));
        let lacking = zip(problem.coverers().iter(), &self.prices)
            .map(|(coverers, price)| (1.0 - worth(coverers, &self.shares)).max(0.0) * price);
        problem.set_numbers().map(taken).sum::<f64>() + 2.0 * lacking.sum::<f64>()
    }

    /// A whole cover: the sets with the largest shares, as long as they add something.
    pub fn rounded(&self, problem: &Problem) -> Vec<u32> {
        let mut covered = vec![false; problem.elements];
        let mut sets = self.largest_shares_first(problem);
        sets.retain(|&set| {
            let members = &problem.sets[set];
            let adds = members.iter().any(|&element| !covered[element as usize]);
            crate::problem::mark(&mut covered, members);
            adds
        });
        problem.without_spares(sets)
    }

    pub fn largest_shares_first(&self, problem: &Problem) -> Vec<u32> {
        let mut sets: Vec<u32> = problem.set_numbers().collect();
        let share = |set: &u32| self.shares[*set as usize];
        sets.sort_by(|one, other| share(other).total_cmp(&share(one)));
        sets
    }
}

#[inline]
pub(crate) fn worth(members: &[u32], values: &[f64]) -> f64 {
    members.iter().map(|&member| values[member as usize]).sum()
}

fn reflect(point: &mut [f64], next: &[f64], anchor: &[f64], pull: f64) {
    for ((value, next), anchor) in zip(point, next).zip(anchor) {
        *value = (1.0 - pull) * (2.0 * next - *value) + pull * anchor;
    }
}

/// Each coordinate counts as often as its list is long, as it does in the step sizes.
fn distance<'a>(one: &[f64], other: &[f64], lists: impl Iterator<Item = &'a [u32]>) -> f64 {
    let squares = zip(one, other)
        .zip(lists)
        .map(|((one, other), list)| (one - other) * (one - other) * list.len() as f64);
    squares.sum::<f64>().sqrt()
}
