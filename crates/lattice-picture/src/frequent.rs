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
    pub(crate) fn has(&self, attribute: u32) -> bool {
        self.intent.binary_search(&attribute).is_ok()
    }

    pub(crate) fn is_at_or_below(&self, other: &Self) -> bool {
        self.intent.len() >= other.intent.len()
            && other.intent.iter().all(|&shared| self.has(shared))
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
            .any(|known| known.has(attribute) && known.is_at_or_below(&self.found[parent]))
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
            if !is_above[other] && concept.is_at_or_below(&concepts[other]) {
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
