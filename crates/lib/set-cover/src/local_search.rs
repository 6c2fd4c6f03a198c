//! Row-weighting local search for a cheaper cover.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::Problem;
use crate::coverage::Coverage;

/// Work without a better cover after which the search ends: for each entry, and at most.
const PATIENCE_AN_ENTRY: u64 = 2000;
const MOST_PATIENCE: u64 = 200_000_000;
/// Weights grow by 1 a step. Starting this high, they keep the prices' guidance for long.
const MEAN_WEIGHT: f64 = 1000.0;

/// Swaps sets while staying cheaper than the best cover known, until all is covered again.
/// The elements' weights start from their `prices` in the relaxation.
pub(crate) fn improve(
    problem: &Problem,
    prices: &[f64],
    mut best: Vec<u32>,
    lower_bound: u64,
    seed: u64,
) -> Vec<u32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mean = prices.iter().sum::<f64>() / prices.len() as f64;
    let weight = |price: &f64| 1 + (price / mean * MEAN_WEIGHT) as u64;
    let weights = prices.iter().map(weight).collect();
    let patience = (problem.sets.total() as u64 * PATIENCE_AN_ENTRY).min(MOST_PATIENCE);
    let mut coverage = Coverage::new(problem, weights, &best);
    let mut best_cost = coverage.cost;
    let mut deadline = coverage.work + patience;
    let mut added = None;
    while best_cost > lower_bound && coverage.work < deadline {
        while coverage.cost >= best_cost
            && let Some(set) = coverage.best_to_drop(added).or(added)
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
