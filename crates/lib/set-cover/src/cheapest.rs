//! A cover as cheap as can be found, and a bound on how cheap one can be.

use rayon::prelude::*;

use crate::dive::dive;
use crate::kernel::{components, shrink};
use crate::pricing::Core;
use crate::{Problem, greedy_cover, local_search};

/// Rounds that the relaxation gets, at most.
const ROUNDS: usize = 30;
/// The relaxation counts as solved when its two sides are this close.
const TOLERANCE: f64 = 0.001;
/// Sets for each element that the local search may use.
const SEARCH_SETS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cover {
    /// In rising order.
    pub sets: Vec<u32>,
    /// No cover costs less. A cover that costs this much is optimal.
    pub lower_bound: u64,
}

/// A cover that costs no more than [`greedy_cover`]'s, and has no needless set.
pub fn cheapest_cover(problem: &Problem, seed: u64) -> Cover {
    let (greedy, kernel) = rayon::join(|| pruned_greedy(problem), || shrink(problem));
    let mut lower_bound = problem.total_cost(&kernel.forced);
    let mut sets = kernel.forced;
    let parts = components(&kernel.rest.problem);
    let covers: Vec<Cover> = (parts.par_iter())
        .map(|part| cover_component(&part.problem, seed))
        .collect();
    for (part, cover) in parts.iter().zip(covers) {
        sets.extend(kernel.rest.lift(&part.lift(&cover.sets)));
        lower_bound += cover.lower_bound;
    }
    let mut sets = cheaper(problem, problem.without_spares(sets), greedy);
    sets.sort_unstable();
    Cover { sets, lower_bound }
}

fn pruned_greedy(problem: &Problem) -> Vec<u32> {
    problem.without_spares(greedy_cover(problem))
}

fn cheaper(problem: &Problem, one: Vec<u32>, other: Vec<u32>) -> Vec<u32> {
    std::cmp::min_by_key(one, other, |sets| problem.total_cost(sets))
}

fn cover_component(problem: &Problem, seed: u64) -> Cover {
    let mut sets = pruned_greedy(problem);
    let mut core = Core::new(problem, &sets);
    for _ in 0..ROUNDS {
        if problem.total_cost(&sets) <= core.lower_bound() {
            break;
        }
        core.improve();
        let rounded = core.relaxation.rounded(&core.part.problem);
        sets = cheaper(problem, sets, core.part.lift(&rounded));
        let estimate = core.relaxation.estimate(&core.part.problem);
        if (estimate - core.bound).abs() < TOLERANCE * core.bound {
            break;
        }
    }
    let lower_bound = core.lower_bound();
    if problem.total_cost(&sets) > lower_bound {
        let found = dive(&core.part.problem, core.relaxation.clone());
        sets = cheaper(problem, sets, core.part.lift(&found));
    }
    if problem.total_cost(&sets) > lower_bound {
        let part = core.promising(&sets, SEARCH_SETS);
        let start = sets
            .iter()
            .filter_map(|set| part.origins.binary_search(set).ok());
        let start = start.map(|set| set as u32).collect();
        let prices = &core.relaxation.prices;
        let found = local_search::improve(&part.problem, prices, start, lower_bound, seed);
        sets = part.lift(&found);
    }
    Cover { sets, lower_bound }
}
