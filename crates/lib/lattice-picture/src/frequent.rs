//! Concepts from the top down, those with the most objects first.
//!
//! A concept has more objects than any below it, so every prefix of this order holds all that
//! lies above it. The work depends on the number asked for, not on the size of the lattice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Objects;

pub(crate) struct Concept {
    /// Rising.
    pub intent: Vec<u32>,
    /// The number of objects.
    pub support: u64,
}

impl Concept {
    fn has(&self, attribute: u32) -> bool {
        self.intent.binary_search(&attribute).is_ok()
    }

    /// Whether a rising list has all of the intent.
    pub(crate) fn is_within(&self, attributes: &[u32]) -> bool {
        let is_there = |attribute| attributes.binary_search(attribute).is_ok();
        self.intent.iter().all(is_there)
    }
}

/// The objects of a known concept that have one attribute more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    support: u64,
    parent_and_attribute: Reverse<(usize, u32)>,
}

struct Search<'a> {
    objects: &'a Objects,
    found: Vec<Concept>,
    /// The rows of each concept found.
    extents: Vec<Vec<u32>>,
    candidates: BinaryHeap<Candidate>,
}

impl Search<'_> {
    fn add(&mut self, extent: Vec<u32>, support: u64) {
        let mut intent = Vec::new();
        let supports = self.objects.supports_among(extent.iter().copied());
        for (attribute, having) in (0..).zip(supports) {
            if having == support {
                intent.push(attribute);
            } else if having > 0 {
                self.candidates.push(Candidate {
                    support: having,
                    parent_and_attribute: Reverse((self.found.len(), attribute)),
                });
            }
        }
        self.found.push(Concept { intent, support });
        self.extents.push(extent);
    }

    fn follow(&mut self, candidate: &Candidate) {
        let Reverse((parent, attribute)) = candidate.parent_and_attribute;
        let mut as_frequent = self
            .found
            .iter()
            .rev()
            .take_while(|known| known.support == candidate.support);
        if as_frequent
            .any(|known| known.has(attribute) && self.found[parent].is_within(&known.intent))
        {
            return;
        }
        let rows = self.objects.rows();
        let extent = self.extents[parent].iter().copied();
        let extent = extent.filter(|&row| rows[row].binary_search(&attribute).is_ok());
        self.add(extent.collect(), candidate.support);
    }
}

/// At most `limit` concepts, and at least the top. Fewer are the whole lattice.
pub(crate) fn most_frequent(objects: &Objects, limit: usize) -> Vec<Concept> {
    let mut search = Search {
        objects,
        found: Vec::new(),
        extents: Vec::new(),
        candidates: BinaryHeap::new(),
    };
    search.add(
        (0..objects.rows().len() as u32).collect(),
        objects.len() as u64,
    );
    while search.found.len() < limit {
        let Some(candidate) = search.candidates.pop() else {
            let attributes = objects.attributes().len();
            if search
                .found
                .iter()
                .all(|concept| concept.intent.len() < attributes)
            {
                search.add(Vec::new(), 0);
            }
            break;
        };
        search.follow(&candidate);
    }
    search.found
}

/// For each of the most frequent concepts, those of them that lie directly above it.
pub(crate) fn upper_covers(concepts: &[Concept]) -> Vec<Vec<usize>> {
    let mut above: Vec<Vec<bool>> = Vec::new();
    let mut all_covers = Vec::new();
    for (index, concept) in concepts.iter().enumerate() {
        let mut is_above = vec![false; index];
        let mut covers = Vec::new();
        // Nearer concepts come first, and rule out all that lie above them.
        for other in (0..index).rev() {
            if !is_above[other] && concepts[other].is_within(&concept.intent) {
                covers.push(other);
                is_above[other] = true;
                for (here, there) in is_above.iter_mut().zip(&above[other]) {
                    *here |= there;
                }
            }
        }
        above.push(is_above);
        all_covers.push(covers);
    }
    all_covers
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use concept_analysis::{Context, Lattice, Limit};
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn both(rows: &[Vec<String>]) -> (Objects, Lattice) {
        let mut objects = Objects::default();
        rows.iter().for_each(|row| objects.add("", row));
        let lattice = Lattice::build(&Context::from_iter(rows), Limit::NONE, &|_| {});
        (objects, lattice.unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn unlimited_it_finds_the_whole_lattice(rows in vec(vec("[a-g]", 0..6), 0..12)) {
            let (objects, lattice) = both(&rows);
            let concepts = most_frequent(&objects, usize::MAX);
            prop_assert_eq!(concepts.len(), lattice.intents().len());

            let id = |index: usize| lattice.find(&concepts[index].intent).unwrap();
            let mut found = BTreeSet::new();
            for (lower, covers) in upper_covers(&concepts).iter().enumerate() {
                found.extend(covers.iter().map(|&upper| (id(upper), id(lower))));
            }
            let edges = (0..).zip(lattice.lower().iter());
            let edges = edges.flat_map(|(upper, lower)| lower.iter().map(move |&lower| (upper, lower)));
            prop_assert_eq!(found, edges.collect::<BTreeSet<_>>());
        }

        #[test]
        fn limited_it_finds_the_highest_supports(rows in vec(vec("[a-g]", 0..6), 0..30), limit in 1..12usize) {
            let (objects, lattice) = both(&rows);
            let support = |intent: &[u32]| {
                let holds = |row: u32| intent.iter().all(|attribute| objects.rows()[row].contains(attribute));
                objects.iter().filter(|&(_, row)| holds(row)).count() as u64
            };
            let mut supports: Vec<u64> = lattice.intents().iter().map(support).collect();
            supports.sort_by_key(|&support| Reverse(support));
            supports.truncate(limit);
            let concepts = most_frequent(&objects, limit);
            prop_assert!(concepts.iter().all(|concept| concept.support == support(&concept.intent)));
            prop_assert_eq!(Vec::from_iter(concepts.iter().map(|concept| concept.support)), supports);
        }
    }
}
