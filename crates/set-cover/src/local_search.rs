//! Row-weighting local search for a cheaper cover.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::Problem;
use crate::coverage::Coverage;

/// Swaps sets while staying cheaper than the best cover known, until all is covered again.
/// It ends at `lower_bound`, or after `patience` units of work without a better cover.
pub(crate) fn improve(
    problem: &Problem,
    mut best: Vec<u32>,
    lower_bound: u64,
    patience: u64,
    seed: u64,
) -> Vec<u32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut coverage = Coverage::new(problem, vec![1; problem.elements], &best);
    let mut best_cost = coverage.cost;
    let mut deadline = patience;
    let mut added = None;
    while best_cost > lower_bound && coverage.work < deadline {
        while coverage.cost >= best_cost
            && let Some(set) = coverage.best_to_drop(added, &mut random).or(added)
        {
            coverage.drop(set);
        }
        coverage.raise_uncovered();
        match coverage.uncovered.draw(&mut random) {
            Some(element) => {
                added = coverage.best_to_add(element, u64::MAX);
                added.into_iter().for_each(|set| coverage.add(set));
            }
            None => {
                best.clone_from(&coverage.chosen.members);
                best_cost = coverage.cost;
                deadline = coverage.work + patience;
                added = None;
            }
        }
    }
    problem.without_spares(best)
}
