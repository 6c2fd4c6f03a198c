//! Again and again, the set that adds the most for its cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::Problem;
use crate::problem::Ratio;

/// Looking at one set through the heap costs about as much as this many in a row.
const HEAP_PENALTY: usize = 32;
/// Fewer sets than this are not worth a second thread.
const SETS_A_TASK: usize = 4096;

/// A cover, in the order chosen.
pub fn greedy_cover(problem: &Problem) -> Vec<u32> {
    heaviest_first(problem, vec![1; problem.elements], u64::MAX)
}

/// Takes the set that fits the budget and adds the most weight for its cost, until none
/// adds any. The weights must sum to less than 2⁶³.
pub fn heaviest_first(problem: &Problem, mut weights: Vec<u64>, mut budget: u64) -> Vec<u32> {
    let mut queue = FallingQueue::new(problem.set_numbers().collect());
    let mut chosen = Vec::new();
    loop {
        let gain = |set: u32| {
            let members = problem.sets[set].iter();
            let weight = members.map(|&element| weights[element as usize]).sum();
            let cost = problem.cost(set);
            (weight > 0 && u64::from(cost) <= budget).then_some(Ratio { weight, cost })
        };
        let Some(set) = queue.pop(gain) else {
            return chosen;
        };
        for &element in &problem.sets[set] {
            weights[element as usize] = 0;
        }
        budget -= u64::from(problem.cost(set));
        chosen.push(set);
    }
}

/// Sets whose worth only ever falls, so that an old figure is an upper bound.
pub(crate) struct FallingQueue<W> {
    /// The sets that were worth something when all were last looked at.
    live: Vec<u32>,
    heap: BinaryHeap<(W, Reverse<u32>)>,
    looks_left: usize,
}

impl<W: Ord + Send> FallingQueue<W> {
    pub fn new(sets: Vec<u32>) -> Self {
        Self {
            live: sets,
            heap: BinaryHeap::new(),
            looks_left: 0,
        }
    }

    /// The set that is worth the most now. Taking it must leave it worth `None`.
    pub fn pop(&mut self, worth: impl Fn(u32) -> Option<W> + Sync) -> Option<u32> {
        loop {
            if self.looks_left == 0 {
                self.look_at_all(&worth);
            }
            let (old, Reverse(set)) = self.heap.pop()?;
            match worth(set) {
                Some(now) if now == old => return Some(set),
                Some(now) => self.heap.push((now, Reverse(set))),
                None => {}
            }
            self.looks_left -= 1;
        }
    }

    fn look_at_all(&mut self, worth: &(impl Fn(u32) -> Option<W> + Sync)) {
        let live = self.live.par_iter().with_min_len(SETS_A_TASK);
        let fresh: Vec<_> = live
            .filter_map(|&set| Some((worth(set)?, Reverse(set))))
            .collect();
        self.live = fresh.iter().map(|(_, Reverse(set))| *set).collect();
        self.looks_left = self.live.len() / HEAP_PENALTY + HEAP_PENALTY;
        self.heap = fresh.into();
    }
}
