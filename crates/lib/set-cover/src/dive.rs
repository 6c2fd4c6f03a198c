//! From the relaxation to a whole cover, a few sets at a time.

use crate::Problem;
use crate::problem::{Part, mark};
use crate::relaxation::Relaxation;

/// The part of the cover still to be chosen that one round fixes, at least.
const PACE: f64 = 0.1;
/// A set that is taken this far is fixed whatever the pace.
const NEARLY_WHOLE: f64 = 0.95;
const RESTARTS_A_ROUND: usize = 2;

/// Fixes the sets with the largest shares, solves the relaxation of the rest, and repeats.
/// Every element must be in some set.
pub(crate) fn dive(problem: &Problem, mut relaxation: Relaxation) -> Vec<u32> {
    let mut rest = problem.part(problem.set_numbers(), |_| true);
    let mut cover = Vec::new();
    while rest.problem.elements > 0 {
        let (fixed, covered) = surest_sets(&rest.problem, &relaxation);
        cover.extend(rest.lift(&fixed));
        let next = (rest.problem).part(rest.problem.set_numbers(), |e| !covered[e as usize]);
        relaxation = carried_over(&relaxation, &next, &covered);
        rest = rest.narrowed(next);
        for _ in 0..RESTARTS_A_ROUND {
            relaxation.improve(&rest.problem);
        }
    }
    problem.without_spares(cover)
}

/// At least one set, and the elements that they cover.
fn surest_sets(problem: &Problem, relaxation: &Relaxation) -> (Vec<u32>, Vec<bool>) {
    let wanted = (relaxation.shares.iter().sum::<f64>() * PACE) as usize + 1;
    let mut covered = vec![false; problem.elements];
    let mut fixed = Vec::new();
    for (place, set) in relaxation
        .largest_shares_first(problem)
        .into_iter()
        .enumerate()
    {
        let is_sure = relaxation.shares[set as usize] >= NEARLY_WHOLE;
        if !is_sure && place >= wanted {
            break;
        }
        // A set's share is out of date once an element that it was taken for is covered.
        let members = &problem.sets[set];
        let is_lost = |&e: &u32| covered[e as usize] && relaxation.prices[e as usize] > 0.0;
        if is_sure || !members.iter().any(is_lost) {
            mark(&mut covered, members);
            fixed.push(set);
        }
    }
    (fixed, covered)
}

fn carried_over(relaxation: &Relaxation, rest: &Part, covered: &[bool]) -> Relaxation {
    let shares = rest
        .origins
        .iter()
        .map(|&set| relaxation.shares[set as usize]);
    let prices = relaxation.prices.iter().zip(covered);
    Relaxation {
        shares: shares.collect(),
        prices: prices
            .filter(|(_, covered)| !**covered)
            .map(|(&price, _)| price)
            .collect(),
        balance: relaxation.balance,
    }
}
