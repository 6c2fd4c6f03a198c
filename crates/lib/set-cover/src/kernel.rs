//! Steps that make a problem smaller and leave its least cost as it is.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::Problem;
use crate::problem::{Part, mark};

/// Pairs of sets that one round compares, at most.
const COMPARISONS: usize = 40_000_000;
/// A round that takes away less than one part in this many is the last.
const LEAST_PROGRESS: usize = 50;

/// Sets that some cheapest cover has, and what they leave to be solved.
pub(crate) struct Kernel {
    pub forced: Vec<u32>,
    pub rest: Part,
}

pub(crate) fn shrink(problem: &Problem) -> Kernel {
    let mut kernel = shrink_once(problem);
    loop {
        let before = kernel.rest.problem.sets.total();
        let next = shrink_once(&kernel.rest.problem);
        kernel.forced.extend(kernel.rest.lift(&next.forced));
        kernel.rest = kernel.rest.narrowed(next.rest);
        if before - kernel.rest.problem.sets.total() <= before / LEAST_PROGRESS {
            return kernel;
        }
    }
}

fn shrink_once(problem: &Problem) -> Kernel {
    let mut settled = vec![false; problem.elements];
    let mut forced = Vec::new();
    for (element, coverers) in problem.coverers().iter().enumerate() {
        if let &[only] = coverers
            && !settled[element]
        {
            forced.push(only);
            mark(&mut settled, &problem.sets[only]);
        }
    }
    settle_implied(problem, &mut settled);
    let part = problem.part(problem.set_numbers(), |element| !settled[element as usize]);
    let useful = undominated(&part.problem);
    let rest = part.narrowed(part.problem.part(useful.into_iter(), |_| true));
    Kernel { forced, rest }
}

/// Settles each element that comes with every coverer of another, unsettled one.
fn settle_implied(problem: &Problem, settled: &mut [bool]) {
    let mut implied = Vec::new();
    for (element, coverers) in (0..).zip(problem.coverers().iter()) {
        if settled[element as usize] || coverers.is_empty() {
            continue;
        }
        let others = problem.sets[coverers[0]].iter().copied();
        implied.clear();
        implied.extend(others.filter(|&other| other != element && !settled[other as usize]));
        for &set in &coverers[1..] {
            if implied.is_empty() {
                break;
            }
            implied.retain(|other| problem.sets[set].binary_search(other).is_ok());
        }
        mark(settled, &implied);
    }
}

/// The sets for which no other was found that has all their elements and costs no more.
fn undominated(problem: &Problem) -> Vec<u32> {
    let (sets, coverers) = (&problem.sets, problem.coverers());
    let sketch = |members: &[u32]| members.iter().fold(0, |bits, m| bits | 1 << (m % 64));
    let sketches: Vec<u64> = sets.iter().map(sketch).collect();
    let standing = |set: u32| (sets[set].len(), Reverse(problem.cost(set)), Reverse(set));
    let dominates = |other: u32, set: u32| {
        sketches[set as usize] & !sketches[other as usize] == 0
            && problem.cost(other) <= problem.cost(set)
            && standing(other) > standing(set)
            && (sets[set].iter()).all(|element| sets[other].binary_search(element).is_ok())
    };
    let tries = COMPARISONS / sets.len().max(1);
    let is_useful = |&set: &u32| {
        let lists = sets[set].iter().map(|&element| &coverers[element]);
        let rivals = lists.min_by_key(|list| list.len()).unwrap_or_default();
        !(rivals.iter().take(tries)).any(|&other| dominates(other, set))
    };
    let numbers = problem.set_numbers().into_par_iter();
    numbers.filter(is_useful).collect()
}

/// Parts that share no element, and so can be solved one by one.
pub(crate) fn components(problem: &Problem) -> Vec<Part> {
    let mut set_seen = vec![false; problem.sets.len()];
    let mut element_seen = vec![false; problem.elements];
    let mut renumbered = vec![0; problem.elements];
    let mut parts = Vec::new();
    for first in problem.set_numbers() {
        if std::mem::replace(&mut set_seen[first as usize], true) {
            continue;
        }
        let (mut sets, mut elements) = (vec![first], Vec::new());
        let mut next = 0;
        while let Some(&set) = sets.get(next) {
            next += 1;
            let known = elements.len();
            add_unseen(&mut elements, &problem.sets[set], &mut element_seen);
            for &element in &elements[known..] {
                add_unseen(&mut sets, &problem.coverers()[element], &mut set_seen);
            }
        }
        sets.sort_unstable();
        elements.sort_unstable();
        for (number, &element) in (0..).zip(&elements) {
            renumbered[element as usize] = number;
        }
        let members = |set: u32| problem.sets[set].iter().map(|&e| renumbered[e as usize]);
        parts.push(problem.part_with(sets, members, elements.len()));
    }
    parts
}

fn add_unseen(list: &mut Vec<u32>, met: &[u32], seen: &mut [bool]) {
    let unseen = |number: &&u32| !std::mem::replace(&mut seen[**number as usize], true);
    list.extend(met.iter().filter(unseen));
}
