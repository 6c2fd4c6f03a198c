//! The distinct rows of the input, each with the session that stands for it.

use std::iter::zip;

use concept_analysis::{Context, Names};
use rayon::slice::ParallelSliceMut;

use suite_records::{Place, Spool};

use crate::Linked;

/// A session that a suite may take, or a row of a bare context.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: Box<str>,
    /// [`suite_records::rank`] of the id.
    pub rank: u64,
    pub row: u32,
    /// For a bare row, its attributes.
    pub requests: u32,
    /// How many sessions it needs directly. A store only tells whether it needs any.
    pub needs: u32,
    /// Its record, without `why`.
    pub place: Place,
}

/// The sessions that have one row.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowUse {
    pub sessions: u64,
    /// The wrapping sum of their ranks, which tells one batch from another in any order.
    pub rank_sum: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub sessions: u64,
    pub requests: u64,
    /// Of their records without `why`, line ends included.
    pub bytes: u64,
}

impl Totals {
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut totals = Self::default();
        for entry in entries {
            totals.count(entry.requests, entry.place.bytes());
        }
        totals
    }

    pub(crate) fn count(&mut self, requests: u32, record_bytes: usize) {
        self.sessions += 1;
        self.requests += u64::from(requests);
        self.bytes += record_bytes as u64 + 1;
    }
}

pub struct Table {
    pub context: Context,
    /// By row.
    pub representatives: Vec<Entry>,
    /// By row.
    pub uses: Vec<RowUse>,
    /// The sessions that [`Reading`](crate::Reading) asked for by name, twins included.
    pub singled_out: Vec<Entry>,
    /// The sessions that need others, if [`Reading`](crate::Reading) asked for those that need least.
    pub rivals: Vec<Entry>,
    pub linked: Linked,
    pub totals: Totals,
    /// Whether the entries are rows without sessions.
    pub bare: bool,
    pub spool: Spool,
}

impl Table {
    /// For each attribute, the sessions that have it.
    pub fn sessions_by_attribute(&self) -> Vec<u64> {
        let mut counts = vec![0; self.context.attributes().len()];
        for (row, used) in zip(self.context.rows().iter(), &self.uses) {
            for &attribute in row {
                counts[attribute as usize] += used.sessions;
            }
        }
        counts
    }

    /// What the entries are called in messages.
    pub fn noun(&self) -> &'static str {
        if self.bare { "row" } else { "session" }
    }
}

/// Each attribute's place in the order of names, which no order of the input can change.
pub(crate) fn places_by_name(names: &Names) -> Vec<u32> {
    let mut sorted: Vec<(&str, usize)> = names.iter().zip(0..).collect();
    sorted.par_sort_unstable();
    let mut places = vec![0; names.len()];
    for (place, (_, attribute)) in (0..).zip(sorted) {
        places[attribute] = place;
    }
    places
}

/// A row's attributes by name, in order.
pub fn sorted_names<'a>(context: &'a Context, attributes: &[u32]) -> Vec<&'a str> {
    let mut names: Vec<_> = attributes
        .iter()
        .map(|&a| &context.attributes()[a])
        .collect();
    names.sort_unstable();
    names
}
