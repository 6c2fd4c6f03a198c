//! Sets with costs, and smaller problems cut from them.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;
use std::sync::OnceLock;

use concept_analysis::Sets;

/// Sets of elements, each with a cost. Elements that no set has need no cover.
///
/// Wherever sets tie, the one with the lower number wins.
#[derive(Debug)]
pub struct Problem {
    pub(crate) sets: Sets,
    costs: Vec<u32>,
    pub(crate) elements: usize,
    coverers: OnceLock<Sets>,
}

/// A problem cut from a larger one. Each of its elements is in some set.
pub(crate) struct Part {
    pub problem: Problem,
    /// Each set's number in the larger problem.
    pub origins: Vec<u32>,
}

impl Problem {
    /// Each set lists numbers below `elements`, in rising order.
    ///
    /// # Panics
    /// Unless every set has a cost above 0.
    pub fn new(sets: Sets, costs: Vec<u32>, elements: usize) -> Self {
        assert!(costs.len() == sets.len() && !costs.contains(&0));
        Self {
            sets,
            costs,
            elements,
            coverers: OnceLock::new(),
        }
    }

    pub fn sets(&self) -> &Sets {
        &self.sets
    }

    pub fn elements(&self) -> usize {
        self.elements
    }

    /// Whether these sets have every element that any set has.
    pub fn is_covered_by(&self, sets: &[u32]) -> bool {
        let covered = self.covered_by(sets);
        let mut elements = self.sets.iter().flatten();
        elements.all(|&element| covered[element as usize])
    }

    pub(crate) fn covered_by(&self, sets: &[u32]) -> Vec<bool> {
        let mut covered = vec![false; self.elements];
        for &set in sets {
            mark(&mut covered, &self.sets[set]);
        }
        covered
    }

    #[inline]
    pub fn cost(&self, set: u32) -> u32 {
        self.costs[set as usize]
    }

    pub fn total_cost(&self, sets: &[u32]) -> u64 {
        sets.iter().map(|&set| u64::from(self.cost(set))).sum()
    }

    pub(crate) fn set_numbers(&self) -> Range<u32> {
        0..self.sets.len() as u32
    }

    /// For each element, the sets that have it.
    pub(crate) fn coverers(&self) -> &Sets {
        self.coverers
            .get_or_init(|| self.sets.transposed(self.elements))
    }

    /// These sets, with only the wanted elements. Both are numbered anew in their order,
    /// and sets that end up empty are left out.
    pub(crate) fn part(
        &self,
        sets: impl Iterator<Item = u32> + Clone,
        wanted: impl Fn(u32) -> bool,
    ) -> Part {
        let mut present = vec![false; self.elements];
        for set in sets.clone() {
            mark(&mut present, &self.sets[set]);
        }
        let mut elements = 0;
        let mut renumbered = vec![None; self.elements];
        for (element, number) in (0..).zip(&mut renumbered) {
            if present[element as usize] && wanted(element) {
                *number = Some(elements);
                elements += 1;
            }
        }
        let members = |set: u32| {
            let members = self.sets[set].iter();
            members.filter_map(|&element| renumbered[element as usize])
        };
        let origins = sets.filter(|&set| members(set).next().is_some());
        self.part_with(origins.collect(), members, elements as usize)
    }

    pub(crate) fn part_with<M: Iterator<Item = u32>>(
        &self,
        origins: Vec<u32>,
        members: impl Fn(u32) -> M,
        elements: usize,
    ) -> Part {
        let sets = origins.iter().map(|&set| members(set)).collect();
        let costs = origins.iter().map(|&set| self.cost(set)).collect();
        Part {
            problem: Self::new(sets, costs, elements),
            origins,
        }
    }

    /// Drops the sets that the others make needless: the dearest first, then the last.
    pub(crate) fn without_spares(&self, mut chosen: Vec<u32>) -> Vec<u32> {
        let mut times = vec![0_u32; self.elements];
        for &element in chosen.iter().flat_map(|&set| &self.sets[set]) {
            times[element as usize] += 1;
        }
        chosen.reverse();
        chosen.sort_by_key(|&set| Reverse(self.cost(set)));
        chosen.retain(|&set| {
            let members = &self.sets[set];
            let needed = members.iter().any(|&element| times[element as usize] == 1);
            if !needed {
                for &element in members {
                    times[element as usize] -= 1;
                }
            }
            needed
        });
        chosen
    }
}

impl Part {
    /// These sets, by their numbers in the larger problem.
    pub fn lift(&self, sets: &[u32]) -> Vec<u32> {
        sets.iter().map(|&set| self.origins[set as usize]).collect()
    }

    /// A part of this part, as a part of the larger problem.
    pub fn narrowed(&self, inner: Self) -> Self {
        Self {
            origins: self.lift(&inner.origins),
            problem: inner.problem,
        }
    }
}

pub(crate) fn mark(flags: &mut [bool], members: &[u32]) {
    for &member in members {
        flags[member as usize] = true;
    }
}

/// A weight for a cost, compared exactly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ratio {
    pub weight: u64,
    pub cost: u32,
}

impl Ord for Ratio {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let scaled = |ratio: &Self, cost: u32| u128::from(ratio.weight) * u128::from(cost);
        scaled(self, other.cost).cmp(&scaled(other, self.cost))
    }
}

impl PartialOrd for Ratio {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ratio {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ratio {}
