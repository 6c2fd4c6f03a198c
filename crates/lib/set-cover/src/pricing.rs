//! The few sets that matter among many, and the lower bound that shows it.

use crate::Problem;
use crate::problem::Part;
use crate::relaxation::{Relaxation, worth};

/// Sets that each element brings into the core at first, and then in each round.
const FIRST_SETS: usize = 4;
const MORE_SETS: usize = 2;
const RESTARTS_A_ROUND: usize = 2;

/// The relaxation of a problem, solved on a core of its sets that grows as needed.
pub(crate) struct Core<'a> {
    whole: &'a Problem,
    /// It covers everything, so its elements have the numbers that they have in `whole`.
    pub part: Part,
    pub relaxation: Relaxation,
    /// For each set of `whole`, its cost less its elements' prices.
    surpluses: Vec<f64>,
    /// The Lagrangian bound of the present prices.
    present_bound: f64,
    /// No cover of `whole` costs less.
    pub bound: f64,
}

impl<'a> Core<'a> {
    /// Every element must be in some set.
    pub fn new(whole: &'a Problem, cover: &[u32]) -> Self {
        let cost_each = |&set: &u32| f64::from(whole.cost(set)) / whole.sets[set].len() as f64;
        let least = |coverers: &[u32]| coverers.iter().map(cost_each).fold(f64::MAX, f64::min);
        let prices: Vec<f64> = whole.coverers().iter().map(least).collect();
        let mut core = Self {
            whole,
            part: whole.part(cover.iter().copied(), |_| true),
            relaxation: Relaxation {
                shares: vec![0.0; cover.len()],
                balance: prices.iter().sum::<f64>() / prices.len() as f64,
                prices,
            },
            surpluses: Vec::new(),
            present_bound: 0.0,
            bound: 0.0,
        };
        core.price();
        core.add(&core.best_for_each_element(FIRST_SETS, f64::MAX));
        core
    }

    /// One round: better prices, their bound, and the sets that they show to be missing.
    pub fn improve(&mut self) {
        for _ in 0..RESTARTS_A_ROUND {
            self.relaxation.improve(&self.part.problem);
        }
        self.price();
        self.add(&self.best_for_each_element(MORE_SETS, 0.0));
    }

    /// The least whole cost that the bound allows, with room for rounding errors.
    pub fn lower_bound(&self) -> u64 {
        (self.bound * (1.0 - 1e-9) - 1e-6).ceil() as u64
    }

    /// The sets of `cover`, and the likeliest of those that a cheaper cover could have.
    pub fn promising(&self, cover: &[u32], an_element: usize) -> Part {
        let room = (self.whole.total_cost(cover) - 1) as f64 - self.present_bound + 1e-6;
        let mut sets = self.best_for_each_element(an_element, room);
        let shares = self.part.origins.iter().zip(&self.relaxation.shares);
        sets.extend(
            shares
                .filter(|(_, share)| **share > 0.0)
                .map(|(set, _)| set),
        );
        sets.extend(cover);
        sets.sort_unstable();
        sets.dedup();
        self.whole.part(sets.into_iter(), |_| true)
    }

    fn price(&mut self) {
        let prices = &self.relaxation.prices;
        // Prices that no set undercuts sum to a bound, too, which is the better one early on.
        let mut fair_prices = prices.clone();
        self.present_bound = prices.iter().sum();
        self.surpluses.clear();
        for (set, members) in (0..).zip(self.whole.sets.iter()) {
            let (cost, worth) = (f64::from(self.whole.cost(set)), worth(members, prices));
            self.surpluses.push(cost - worth);
            if worth > cost {
                self.present_bound += cost - worth;
                for &element in members {
                    let fair = &mut fair_prices[element as usize];
                    *fair = fair.min(prices[element as usize] * cost / worth);
                }
            }
        }
        self.bound = (self.bound.max(self.present_bound)).max(fair_prices.iter().sum());
    }

    /// For each element, its `count` coverers of least surplus, among those below `limit`.
    fn best_for_each_element(&self, count: usize, limit: f64) -> Vec<u32> {
        let mut best = vec![(limit, None); self.whole.elements * count];
        for (set, &surplus) in (0..).zip(&self.surpluses) {
            if surplus >= limit {
                continue;
            }
            for &element in &self.whole.sets[set] {
                let slots = &mut best[element as usize * count..][..count];
                if surplus < slots[count - 1].0 {
                    let place = slots.partition_point(|slot| slot.0 <= surplus);
                    slots[place..].rotate_right(1);
                    slots[place] = (surplus, Some(set));
                }
            }
        }
        best.into_iter().filter_map(|(_, set)| set).collect()
    }

    fn add(&mut self, more: &[u32]) {
        let mut sets = self.part.origins.clone();
        let mut present = vec![false; self.whole.sets.len()];
        crate::problem::mark(&mut present, &sets);
        let is_new = |set: &&u32| !std::mem::replace(&mut present[**set as usize], true);
        sets.extend(more.iter().filter(is_new));
        if sets.len() > self.part.origins.len() {
            self.relaxation.shares.resize(sets.len(), 0.0);
            self.part = self.whole.part(sets.into_iter(), |_| true);
        }
    }
}
