//! Whole lattices.

use std::cmp::{Ordering, Reverse};

use rayon::prelude::*;

use crate::diagram::{Diagram, highest_levels};
use crate::limit::Size;
use crate::sets::intersect;
use crate::walk::Task;
use crate::{Context, Limit, Progress, Sets, TooLarge};

/// The number of a context's concepts, top and bottom included, unless it is above `limit`.
pub fn count_concepts(context: &Context, limit: u64, progress: Progress) -> Result<u64, TooLarge> {
    count(context.rows(), context.attributes().len(), limit, progress)
}

pub(crate) fn count(
    rows: &Sets,
    attributes: usize,
    limit: u64,
    progress: Progress,
) -> Result<u64, TooLarge> {
    let task = Task {
        rows,
        attributes,
        row_keys: None,
        limit: Limit {
            concepts: limit,
            ..Limit::NONE
        },
        progress,
    };
    task.run().map(|(concepts, _)| concepts)
}

/// Every concept of a context, with its cover edges and its level.
///
/// Concepts are numbered by their intents: the largest first, and those of one size in
/// lexical order. So the bottom is 0, the top is last, and each follows those below it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lattice {
    pub(crate) intents: Sets,
    pub(crate) lower: Sets,
    pub(crate) levels: Vec<u32>,
    pub(crate) concept_of_row: Vec<u32>,
}

impl Lattice {
    pub fn build(context: &Context, limit: Limit, progress: Progress) -> Result<Self, TooLarge> {
        Self::of_rows(context.rows(), context.attributes().len(), limit, progress)
    }

    pub(crate) fn of_rows(
        rows: &Sets,
        attributes: usize,
        limit: Limit,
        progress: Progress,
    ) -> Result<Self, TooLarge> {
        let diagram = Diagram::build(rows, attributes, limit, progress)?;
        let intents = intents(&diagram, rows, attributes, limit)?;
        let order = numbering_order(&intents);
        let intents = intents.rearranged(&order, |intent, sorted| {
            sorted.push(intent.iter().copied());
        });
        let Diagram {
            lower,
            concept_of_row,
        } = diagram.renumbered(&order);
        Ok(Self {
            intents,
            levels: highest_levels(&lower),
            lower,
            concept_of_row,
        })
    }

    /// Each concept's attributes, in rising order.
    pub fn intents(&self) -> &Sets {
        &self.intents
    }

    /// The concepts directly below each concept, in rising order.
    pub fn lower(&self) -> &Sets {
        &self.lower
    }

    /// The length of the longest path from the bottom to each concept.
    pub fn levels(&self) -> &[u32] {
        &self.levels
    }

    /// The concept that each of the context's rows labels.
    pub fn concept_of_row(&self) -> &[u32] {
        &self.concept_of_row
    }

    /// The concept with just these attributes, given in rising order.
    pub fn find(&self, intent: &[u32]) -> Option<u32> {
        let concept = self.place_of(intent);
        let exists = (concept as usize) < self.intents.len() && self.intents[concept] == *intent;
        exists.then_some(concept)
    }

    /// How many concepts come before this intent.
    pub(crate) fn place_of(&self, intent: &[u32]) -> u32 {
        let (mut low, mut high) = (0, self.intents.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            match compare(&self.intents[middle], intent) {
                Ordering::Less => low = middle + 1,
                _ => high = middle,
            }
        }
        low
    }
}

/// The order in which concepts are numbered.
pub(crate) fn compare(a: &[u32], b: &[u32]) -> Ordering {
    (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b))
}

/// A concept is a row's, or else it is the join of any two of its lower covers.
fn intents(
    diagram: &Diagram,
    rows: &Sets,
    attributes: usize,
    limit: Limit,
) -> Result<Sets, TooLarge> {
    let mut row_of_concept = vec![None; diagram.lower.len()];
    for (row, &concept) in (0..).zip(&diagram.concept_of_row) {
        row_of_concept[concept as usize] = Some(row);
    }
    let mut size = Size {
        concepts: diagram.lower.len() as u64,
        edges: diagram.lower.total() as u64,
        intents: 0,
    };
    let mut intents = Sets::with_capacity(diagram.lower.len(), 0);
    let mut common = Vec::new();
    for (covers, row) in diagram.lower.iter().zip(row_of_concept) {
        match (row, covers) {
            (Some(row), _) => intents.push(rows[row].iter().copied()),
            (None, &[.., a, b]) => {
                intersect(&intents[a], &intents[b], &mut common);
                intents.push(common.iter().copied())
            }
            (None, _) => intents.push(0..attributes as u32),
        };
        size.intents = intents.total() as u64;
        limit.admit(size)?;
    }
    Ok(intents)
}

fn numbering_order(intents: &Sets) -> Vec<u32> {
    // Sorting by each intent's size and first attributes, packed, spares most visits to it.
    let bits = usize::BITS - intents[0].len().leading_zeros();
    let fields = (96 / bits.max(1)) as usize - 1;
    let packed = |concept: u32| {
        let intent = &intents[concept];
        let start = (0..fields).map(|place| intent.get(place).copied().unwrap_or(0));
        let lacking = (intents[0].len() - intent.len()) as u128;
        let key = start.fold(lacking, |key, attribute| {
            key << bits | u128::from(attribute)
        });
        key << 32 | u128::from(concept)
    };
    let concepts = (0..intents.len() as u32).into_par_iter();
    let mut keys: Vec<u128> = concepts.map(packed).collect();
    keys.par_sort_unstable();
    keys.par_chunk_by_mut(|a, b| a >> 32 == b >> 32)
        .for_each(|tied| tied.sort_unstable_by_key(|&key| &intents[key as u32]));
    keys.iter().map(|&key| key as u32).collect()
}
