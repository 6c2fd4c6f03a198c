//! Adds rows to a lattice without building it again.
//!
//! As in Godin's algorithm, a new row brings one concept for each of its intersections with
//! an old intent that is not yet an intent, placed directly above its *generator*: the
//! concept with the least intent that holds it. Godin goes through all concepts to find
//! these. Here they come from the small lattice of the old rows cut down to the new one.

use std::{error, fmt};

use foldhash::HashMap;

use crate::diagram::highest_levels;
use crate::distinct_sets::DistinctSets;
use crate::lattice::compare;
use crate::limit::Size;
use crate::sets::{intersect, places};
use crate::{Context, Lattice, Limit, Sets, TooLarge};

/// Why rows could not be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdateError {
    TooLarge(TooLarge),
    /// The concepts and edges are not those of the rows that they are said to come from.
    NotItsLattice,
}

impl fmt::Display for UpdateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge(cause) => cause.fmt(f),
            Self::NotItsLattice => write!(f, "the concepts are not the lattice of the rows"),
        }
    }
}

impl error::Error for UpdateError {}

impl From<TooLarge> for UpdateError {
    fn from(cause: TooLarge) -> Self {
        Self::TooLarge(cause)
    }
}

impl Lattice {
    /// A lattice from what [`Self::intents`] and [`Self::lower`] gave for these rows.
    ///
    /// It checks what can be checked quickly: the order, that edges lead down, that each
    /// row has its concept, and that each other concept joins at least two.
    pub fn from_parts(rows: &Sets, intents: Sets, lower: Sets) -> Result<Self, UpdateError> {
        let leads_down = |(concept, covers): (u32, &[u32])| {
            covers.is_sorted_by(|a, b| a < b) && covers.last() < Some(&concept)
        };
        let is_in_order = !intents.is_empty()
            && intents.len() == lower.len()
            && intents[0].iter().copied().eq(0..intents[0].len() as u32)
            && intents.iter().is_sorted_by(|a, b| compare(a, b).is_lt())
            && (0..).zip(lower.iter()).all(leads_down);
        if !is_in_order {
            return Err(UpdateError::NotItsLattice);
        }
        let mut lattice = Self {
            levels: highest_levels(&lower),
            concept_of_row: Vec::new(),
            intents,
            lower,
        };
        let mut covers_needed = vec![2; lattice.lower.len()];
        for row in rows.iter() {
            let concept = lattice.find(row).ok_or(UpdateError::NotItsLattice)?;
            covers_needed[concept as usize] = 1;
            lattice.concept_of_row.push(concept);
        }
        let lacks_covers = |(covers, needed): (&[u32], usize)| covers.len() < needed;
        if lattice
            .lower
            .iter()
            .zip(covers_needed)
            .skip(1)
            .any(lacks_covers)
        {
            return Err(UpdateError::NotItsLattice);
        }
        Ok(lattice)
    }

    /// The lattice of a context that starts with this lattice's rows and attributes.
    /// It equals the one that [`Self::build`] gives.
    pub fn add_rows(self, context: &Context, limit: Limit) -> Result<Self, UpdateError> {
        let old_rows = self.concept_of_row.len();
        let mut growth = Growth::new(self, context.attributes().len() as u32);
        for row in old_rows..context.rows().len() {
            growth.add(context.rows(), row as u32, limit)?;
            limit.admit(growth.size())?;
        }
        let lattice = growth.finish();
        limit.admit(Size {
            concepts: lattice.lower.len() as u64,
            edges: lattice.lower.total() as u64,
            intents: lattice.intents.total() as u64,
        })?;
        Ok(lattice)
    }

    /// Whether so many of the context's rows are new that [`Self::build`] beats [`Self::add_rows`].
    pub fn is_quicker_to_rebuild(&self, context: &Context) -> bool {
        let new_rows = context.rows().len() - self.concept_of_row.len();
        // An addition reads every row once. Building costs about as much for 20 cells as for an edge.
        new_rows * context.rows().total() > 20 * self.lower.total() + 10_000_000
    }
}

/// A lattice and the changes to it. New concepts are numbered after the old ones.
struct Growth {
    old: Lattice,
    attributes: u32,
    new_intents: DistinctSets,
    /// The lower covers of new concepts, and of old ones where they changed.
    new_lower: HashMap<u32, Vec<u32>>,
}

impl Growth {
    /// New attributes go to the bottom, or to a new one if a row labels the old.
    fn new(old: Lattice, attributes: u32) -> Self {
        let mut growth = Self {
            old,
            attributes,
            new_intents: DistinctSets::default(),
            new_lower: HashMap::default(),
        };
        let all: Vec<u32> = (0..attributes).collect();
        if growth.old.intents[0] == *all {
            return growth;
        }
        if growth.old.concept_of_row.contains(&0) {
            let bottom = growth.insert(&all, Vec::new());
            growth.new_lower.insert(0, vec![bottom]);
        } else {
            let above = growth.old.intents.iter().skip(1);
            let intents = std::iter::once(&all[..]).chain(above);
            growth.old.intents = intents.map(|intent| intent.iter().copied()).collect();
        }
        growth
    }

    fn old_concepts(&self) -> u32 {
        self.old.intents.len() as u32
    }

    /// At most the true size, since edges are left out.
    fn size(&self) -> Size {
        let new = self.new_intents.sets();
        Size {
            concepts: (self.old.intents.len() + new.len()) as u64,
            edges: 0,
            intents: (self.old.intents.total() + new.total()) as u64,
        }
    }

    fn find(&self, intent: &[u32]) -> Option<u32> {
        let new = || Some(self.old_concepts() + self.new_intents.number(intent)?);
        self.old.find(intent).or_else(new)
    }

    fn insert(&mut self, intent: &[u32], lower: Vec<u32>) -> u32 {
        let concept = self.old_concepts() + self.new_intents.intern(intent);
        self.new_lower.insert(concept, lower);
        concept
    }

    fn add(&mut self, rows: &Sets, row: u32, limit: Limit) -> Result<(), UpdateError> {
        let attributes = &rows[row];
        let (within, closures) = lattice_within(rows, row, self.attributes, limit)?;
        // For each concept within the row, its number and its generator's: equal for an old one.
        let mut placed: Vec<(u32, u32)> = Vec::with_capacity(closures.len());
        for (local, closure) in (0..).zip(closures) {
            let generator = self.find(&closure).ok_or(UpdateError::NotItsLattice)?;
            let below = within.lower[local]
                .iter()
                .map(|&cover| placed[cover as usize]);
            let new_below = below.filter(|(concept, generator)| concept != generator);
            let (mut covers, mut bypassed): (Vec<u32>, Vec<u32>) = new_below.unzip();
            let mut concept = generator;
            if closure.len() > within.intents[local].len() {
                let places = within.intents[local].iter();
                let intent: Vec<u32> = places.map(|&place| attributes[place as usize]).collect();
                covers.push(generator);
                concept = self.insert(&intent, covers);
            } else if !covers.is_empty() {
                bypassed.sort_unstable();
                let lower = self.new_lower.entry(concept);
                let lower = lower.or_insert_with(|| self.old.lower[concept].to_vec());
                lower.retain(|cover| bypassed.binary_search(cover).is_err());
                lower.append(&mut covers);
            }
            placed.push((concept, generator));
        }
        self.old.concept_of_row.push(placed[0].0);
        Ok(())
    }

    /// Merges the new concepts into the old ones' order.
    fn finish(self) -> Lattice {
        let (old, new, first_new) = (&self.old, self.new_intents.sets(), self.old_concepts());
        let order = self.merged_order();
        let numbers = places(&order);
        let number = |&concept: &u32| numbers[concept as usize];
        let mut changed = vec![false; order.len()];
        for &concept in self.new_lower.keys() {
            changed[concept as usize] = true;
        }
        // Old concepts that stay neighbours and keep their covers are copied in bulk.
        let is_run =
            |&a: &u32, &b: &u32| b == a + 1 && !changed[a as usize] && !changed[b as usize];
        let runs = order
            .chunk_by(is_run)
            .map(|run| run[0]..run[0] + run.len() as u32);
        let runs: Vec<_> = runs.collect();
        let intents = || {
            let mut intents = Sets::with_capacity(order.len(), old.intents.total() + new.total());
            for run in runs.iter().cloned() {
                match run.start.checked_sub(first_new) {
                    Some(place) => intents.copy_from(new, place..place + 1, |&same| same),
                    None => intents.copy_from(&old.intents, run, |&same| same),
                }
            }
            intents
        };
        let lower_and_levels = || {
            let new_edges: usize = self.new_lower.values().map(Vec::len).sum();
            let mut lower = Sets::with_capacity(order.len(), old.lower.total() + new_edges);
            for run in runs.iter().cloned() {
                match self.new_lower.get(&run.start) {
                    Some(covers) => lower.push_sorted(covers.iter().map(number)),
                    None => lower.copy_from(&old.lower, run, number),
                }
            }
            (highest_levels(&lower), lower)
        };
        let ((levels, lower), intents) = rayon::join(lower_and_levels, intents);
        Lattice {
            intents,
            lower,
            levels,
            concept_of_row: old.concept_of_row.iter().map(number).collect(),
        }
    }

    fn merged_order(&self) -> Vec<u32> {
        let new = self.new_intents.sets();
        let mut sorted: Vec<u32> = (0..new.len() as u32).collect();
        sorted.sort_unstable_by(|&a, &b| compare(&new[a], &new[b]));
        let mut order = Vec::with_capacity(self.old.intents.len() + new.len());
        let mut next_old = 0;
        for concept in sorted {
            let place = self.old.place_of(&new[concept]);
            order.extend(next_old..place);
            order.push(self.old_concepts() + concept);
            next_old = place;
        }
        order.extend(next_old..self.old_concepts());
        order
    }
}

/// The lattice of the rows up to `row`, cut down to its attributes and numbered by their
/// places in it. With it, for each concept, the least intent before `row` that holds its own.
fn lattice_within(
    rows: &Sets,
    row: u32,
    attributes: u32,
    limit: Limit,
) -> Result<(Lattice, Vec<Vec<u32>>), TooLarge> {
    let mut places = vec![None; attributes as usize];
    for (place, &attribute) in (0..).zip(&rows[row]) {
        places[attribute as usize] = Some(place);
    }
    // The distinct cuts, each with what the rows that give it share. The bottom gives the whole row.
    let mut cuts = DistinctSets::default();
    let mut cut: Vec<u32> = (0..rows[row].len() as u32).collect();
    cuts.intern(&cut);
    let mut shared: Vec<Vec<u32>> = vec![(0..attributes).collect()];
    for earlier in rows.iter().take(row as usize) {
        cut.clear();
        cut.extend(
            earlier
                .iter()
                .filter_map(|&attribute| places[attribute as usize]),
        );
        match shared.get_mut(cuts.intern(&cut) as usize) {
            Some(shared) if shared.len() > cut.len() => *shared = common(shared, earlier),
            Some(_) => {}
            None => shared.push(earlier.to_vec()),
        }
    }

    let within = Lattice::of_rows(cuts.sets(), rows[row].len(), limit, &|_| {})?;
    let mut own = vec![None; within.lower.len()];
    for (&concept, shared) in within.concept_of_row.iter().zip(shared) {
        own[concept as usize] = Some(shared);
    }
    let mut closures: Vec<Vec<u32>> = Vec::with_capacity(own.len());
    for (covers, own) in within.lower.iter().zip(own) {
        let mut below = covers.iter().map(|&cover| &closures[cover as usize]);
        let first = own.or_else(|| below.next().cloned()).unwrap_or_default();
        closures.push(below.fold(first, |closure, other| common(&closure, other)));
    }
    Ok((within, closures))
}

fn common(a: &[u32], b: &[u32]) -> Vec<u32> {
    let mut common = Vec::new();
    intersect(a, b, &mut common);
    common
}
