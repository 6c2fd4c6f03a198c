//! What a store holds.

use anyhow::{Context as _, Result, ensure};
use concept_analysis::{Context, ContextBuilder};
use foldhash::HashSet;
use lattice_reduce::{Entry, Totals};
use rusqlite::{OptionalExtension, Row, Statement};
use suite_records::{Place, rank};

use super::Store;
use crate::Depth;
use crate::settings::Settings;

const DAMAGED: &str = "it is damaged";

/// All of a store but the sessions' records. `C` is the context, or its builder.
#[derive(Default)]
pub struct Contents<C = Context> {
    /// It has every attribute ever fed, by its number in the store.
    pub context: C,
    /// By attribute: the sessions fed that had it.
    pub traffic: Vec<u64>,
    /// By row. A place's offset is the key of the record.
    pub entries: Vec<Entry>,
    /// By row. A one-per-node store has none.
    pub levels: Vec<Option<u32>>,
}

impl Contents<ContextBuilder> {
    pub fn finish(self) -> Contents {
        Contents {
            context: self.context.finish(),
            traffic: self.traffic,
            entries: self.entries,
            levels: self.levels,
        }
    }

    fn add_attribute(&mut self, row: &Row) -> Result<()> {
        let number = self.context.declare(row.get_ref(1)?.as_str()?);
        ensure!(number == row.get::<_, u32>(0)?, DAMAGED);
        self.traffic.push(row.get::<_, i64>(2)? as u64);
        Ok(())
    }

    fn add_kept(&mut self, row: &Row, seed: u64, needing: &HashSet<String>) -> Result<()> {
        let (numbers, _) = row.get_ref(5)?.as_blob()?.as_chunks();
        let attributes = numbers.iter().map(|&bytes| u32::from_le_bytes(bytes));
        let is_known = |attribute: u32| (attribute as usize) < self.traffic.len();
        ensure!(attributes.clone().all(is_known), DAMAGED);
        let number = self.context.add_numbers(attributes);
        ensure!(number as usize == self.entries.len(), DAMAGED);

        let id = row.get_ref(1)?.as_str()?;
        self.levels.push(row.get(2)?);
        self.entries.push(Entry {
            id: id.into(),
            rank: rank(seed, id),
            row: number,
            requests: row.get(3)?,
            needs: needing.contains(id).into(),
            place: Place {
                offset: row.get::<_, i64>(0)? as u64,
                length: row.get(4)?,
            },
        });
        Ok(())
    }
}

impl Store {
    /// `None` if the store has not been fed yet.
    pub fn settings(&self) -> Result<Option<Settings>> {
        if !self.is_set_up()? {
            return Ok(None);
        }
        let sql = "SELECT k, seed, attributes, bare FROM settings";
        let (k, seed, attributes, bare): (Option<u32>, String, String, bool) =
            (self.connection.query_row(sql, [], |row| row.try_into())).context(DAMAGED)?;
        Ok(Some(Settings {
            depth: k.map_or(Depth::OnePerNode, Depth::Levels),
            seed: seed.parse().context(DAMAGED)?,
            attributes: serde_json::from_str(&attributes).context(DAMAGED)?,
            bare,
        }))
    }

    pub fn has_batch(&self, digest: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM batches WHERE digest = ?";
        let found = self.connection.query_row(sql, [digest], |_| Ok(()));
        Ok(found.optional()?.is_some())
    }

    /// Of all batches together.
    pub fn totals(&self) -> Result<Totals> {
        let sql = "SELECT total(sessions), total(requests), total(bytes) FROM batches";
        let (sessions, requests, bytes): (f64, f64, f64) =
            self.connection.query_row(sql, [], |row| row.try_into())?;
        Ok(Totals {
            sessions: sessions as u64,
            requests: requests as u64,
            bytes: bytes as u64,
        })
    }

    pub fn contents(&self, seed: u64) -> Result<Contents<ContextBuilder>> {
        let mut contents = Contents::<ContextBuilder>::default();
        let sql = "SELECT number, name, sessions FROM attributes ORDER BY number";
        self.for_each_row(sql, |row| contents.add_attribute(row))?;
        let sql = "SELECT key, id, level, requests, bytes, attributes FROM kept";
        let needing = self.needing()?;
        self.for_each_row(sql, |row| contents.add_kept(row, seed, &needing))?;
        Ok(contents)
    }

    pub fn records(&self) -> Result<Records<'_>> {
        let sql = "SELECT record FROM records WHERE key = ?";
        Ok(Records(self.connection.prepare(sql)?))
    }

    fn for_each_row(&self, sql: &str, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = self.connection.prepare(sql)?;
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }
}

/// Fetches the kept sessions' records.
pub struct Records<'a>(Statement<'a>);

impl Records<'_> {
    /// Appends a record to `buffer`.
    pub fn read(&mut self, place: Place, buffer: &mut Vec<u8>) -> Result<()> {
        let mut rows = self.0.query([place.offset as i64])?;
        let row = rows
            .next()?
            .context("the store is damaged: it lacks a session")?;
        let record = row.get_ref(0)?.as_bytes()?;
        let is_whole = record.len() == place.bytes() && record.ends_with(b"}");
        ensure!(is_whole, "the store is damaged: a session is not whole");
        buffer.extend_from_slice(record);
        Ok(())
    }
}
