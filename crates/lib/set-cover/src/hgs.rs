//! The heuristic of Harrold, Gupta and Soffa.

use std::cmp::Reverse;

use crate::Problem;
use crate::greedy::FallingQueue;
use crate::problem::mark;

/// A cover, in the order chosen: sole coverers first, and then, for m = 2, 3, …, the set
/// with the most uncovered elements that have m coverers, ties settled at m + 1 and so on.
///
/// `coverer_counts` gives each element's m, since one set may stand for several equal ones.
/// Costs play no part.
pub fn hgs_cover(problem: &Problem, coverer_counts: &[u64]) -> Vec<u32> {
    let count = |element: u32| coverer_counts[element as usize];
    let mut elements: Vec<u32> = (0..problem.elements as u32).collect();
    elements.sort_by_key(|&element| count(element));

    let mut covered = vec![false; problem.elements];
    let mut chosen = Vec::new();
    for group in elements.chunk_by(|&one, &other| count(one) == count(other)) {
        let uncovered = group.iter().filter(|&&element| !covered[element as usize]);
        let coverers = uncovered.flat_map(|&element| &problem.coverers()[element]);
        let mut candidates: Vec<u32> = coverers.copied().collect();
        candidates.sort_unstable();
        candidates.dedup();

        let mut queue = FallingQueue::new(candidates);
        loop {
            // Of two lists of counts in rising order, the better has the first smaller count.
            let worth = |set: u32| {
                let members = problem.sets[set].iter();
                let uncovered = members.filter(|&&element| !covered[element as usize]);
                let mut counts: Vec<_> = uncovered.map(|&e| Reverse(count(e))).collect();
                counts.sort_unstable_by_key(|&Reverse(count)| count);
                (counts.first() == Some(&Reverse(count(group[0])))).then_some(counts)
            };
            let Some(set) = queue.pop(worth) else { break };
            mark(&mut covered, &problem.sets[set]);
            chosen.push(set);
        }
    }
    chosen
}
