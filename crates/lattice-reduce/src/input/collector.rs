//! Keeps, of all the sessions that pass, the one that stands for each row.

use std::cmp::Ordering;

use anyhow::Result;
use concept_analysis::ContextBuilder;
use suite_records::Spool;

use super::Reading;
use super::parse::Head;
use crate::{Entry, Linked, RowUse, Table, Totals};

pub struct Collector<'a> {
    pub reading: &'a Reading,
    pub builder: ContextBuilder,
    pub spool: Spool,
    pub linked: Linked,
    rivals: Vec<Entry>,
    representatives: Vec<Option<Entry>>,
    uses: Vec<RowUse>,
    singled_out: Vec<Entry>,
    totals: Totals,
}

impl<'a> Collector<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Self {
            reading,
            builder: ContextBuilder::default(),
            spool: Spool::default(),
            linked: Linked::default(),
            rivals: Vec::new(),
            representatives: Vec::new(),
            uses: Vec::new(),
            singled_out: Vec::new(),
            totals: Totals::default(),
        }
    }

    /// Counts one session of a row that `builder` has, and keeps it if it may be needed.
    pub fn offer(&mut self, row: u32, head: Head, record: &[u8]) -> Result<()> {
        let rows = self.builder.rows().len();
        self.representatives.resize(rows, None);
        self.uses.resize(rows, RowUse::default());
        let used = &mut self.uses[row as usize];
        used.sessions += 1;
        used.rank_sum = used.rank_sum.wrapping_add(head.rank);
        self.totals.count(head.requests, record.len());

        let stands_for_row = self.beats_holder(row, &head, record)?;
        let is_wanted = self.reading.every_session || self.reading.named.contains(&*head.id);
        let is_rival = self.reading.least_needing && head.needs > 0;
        if !stands_for_row && !is_wanted && !is_rival {
            return Ok(());
        }
        let entry = Entry {
            id: head.id,
            rank: head.rank,
            row,
            requests: head.requests,
            needs: head.needs,
            place: self.spool.push(record)?,
        };
        if is_rival {
            self.rivals.push(entry.clone());
        }
        if is_wanted {
            self.singled_out.push(entry.clone());
        }
        if stands_for_row {
            self.representatives[row as usize] = Some(entry);
        }
        Ok(())
    }

    /// Every row must have been offered a session.
    pub fn finish(self, bare: bool) -> Table {
        Table {
            context: self.builder.finish(),
            representatives: self
                .representatives
                .into_iter()
                .map_while(|entry| entry)
                .collect(),
            uses: self.uses,
            singled_out: self.singled_out,
            rivals: self.rivals,
            linked: self.linked,
            totals: self.totals,
            bare,
            spool: self.spool,
        }
    }

    fn beats_holder(&self, row: u32, head: &Head, record: &[u8]) -> Result<bool> {
        let Some(holder) = &self.representatives[row as usize] else {
            return Ok(true);
        };
        let by_length = match self.reading.shortest {
            true => head.requests.cmp(&holder.requests),
            false => Ordering::Equal,
        };
        let by_needs = match self.reading.least_needing {
            true => (head.needs > 0).cmp(&(holder.needs > 0)),
            false => Ordering::Equal,
        };
        let order = (by_needs.then(by_length).then(head.rank.cmp(&holder.rank)))
            .then_with(|| head.id.cmp(&holder.id));
        Ok(match order {
            // Twins may differ in what their id leaves out, such as `client`.
            Ordering::Equal => *record < *self.spool.record(holder.place)?,
            order => order.is_lt(),
        })
    }
}
