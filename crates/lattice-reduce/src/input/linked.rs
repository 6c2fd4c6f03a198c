//! The sessions that may be needed, whether or not they stand for a row.

use anyhow::Result;
use foldhash::HashMap;
use suite_records::{Place, Spool};

use super::parse::Ties;

#[derive(Default)]
pub struct Linked {
    /// By id: the record, and how many requests it has.
    records: HashMap<Box<str>, (Place, u32)>,
    /// By id: the sessions that need it by its own count, less those that were met.
    awaiting: HashMap<Box<str>, i64>,
    only_needed: Vec<Box<str>>,
    has_needs: bool,
}

impl Linked {
    pub(super) fn see(
        &mut self,
        id: &str,
        requests: u32,
        ties: &Ties,
        record: &[u8],
        spool: &mut Spool,
    ) -> Result<()> {
        self.has_needs |= !ties.needs.is_empty();
        for needed in &ties.needs {
            *self.awaiting.entry(needed.as_str().into()).or_default() -= 1;
        }
        if ties.needed_by > 0 {
            *self.awaiting.entry(id.into()).or_default() +=
                ties.needed_by.min(u32::MAX.into()) as i64;
        }
        self.only_needed
            .extend(ties.is_only_needed.then(|| id.into()));
        // Joined suites may hold one session cut in two ways.
        let is_better = match self.records.get(id) {
            Some(&(place, known)) if known == requests => *record < *spool.record(place)?,
            known => known.is_none_or(|&(_, known)| known < requests),
        };
        if is_better {
            self.records
                .insert(id.into(), (spool.push(record)?, requests));
        }
        Ok(())
    }

    /// Whether any session needs another.
    pub fn has_needs(&self) -> bool {
        self.has_needs
    }

    /// Whether any session is needed by one that the input may lack.
    pub fn is_needed_elsewhere(&self) -> bool {
        !self.only_needed.is_empty() || self.awaiting.values().any(|count| *count > 0)
    }

    pub fn place_of(&self, id: &str) -> Option<Place> {
        self.records.get(id).map(|(place, _)| *place)
    }

    /// The sessions that are needed by some which the input lacks, as in one shard of several.
    pub fn awaited(&self) -> Vec<&str> {
        let awaited = self.awaiting.iter().filter(|(_, count)| **count > 0);
        let mut ids: Vec<&str> = awaited.map(|(id, _)| &**id).collect();
        ids.sort_unstable();
        ids
    }

    /// The sessions that an earlier reduction kept only because others need them.
    pub fn only_needed(&self) -> impl Iterator<Item = &str> {
        self.only_needed.iter().map(|id| &**id)
    }
}
