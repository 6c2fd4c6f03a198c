//! The tables that a store gets with its first session that needs another or is needed.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::{OptionalExtension, params};

use super::Store;

const TABLES: &str = "
CREATE TABLE needing (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE needed (id TEXT NOT NULL UNIQUE, awaited INTEGER NOT NULL, record TEXT NOT NULL) STRICT;
";

impl Store {
    pub fn has_needs(&self) -> Result<bool> {
        Ok(self.connection.table_exists(None, "needed")?)
    }

    pub fn set_up_needs(&self) -> Result<()> {
        if !self.has_needs()? {
            self.connection.execute_batch(TABLES)?;
        }
        Ok(())
    }

    /// The kept sessions that need others.
    pub(super) fn needing(&self) -> Result<HashSet<String>> {
        if !self.has_needs()? {
            return Ok(HashSet::default());
        }
        let mut statement = self.connection.prepare("SELECT id FROM needing")?;
        Ok(statement
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }

    pub fn set_needing(&self, ids: &[&str]) -> Result<()> {
        self.execute("DELETE FROM needing", params![])?;
        ids.iter().try_for_each(|id| {
            self.execute("INSERT OR IGNORE INTO needing VALUES (?)", params![id])
        })
    }

    /// Each needed session, and whether it stays for good.
    pub fn needed(&self) -> Result<HashMap<String, bool>> {
        let mut statement = self.connection.prepare("SELECT id, awaited FROM needed")?;
        Ok(statement
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?)
    }

    /// Appends the record of a needed session, and tells whether there is one.
    pub fn read_needed(&self, id: &str, buffer: &mut Vec<u8>) -> Result<bool> {
        let mut statement = self
            .connection
            .prepare_cached("SELECT record FROM needed WHERE id = ?")?;
        let record: Option<String> = statement.query_row([id], |row| row.get(0)).optional()?;
        Ok(record
            .map(|record| buffer.extend(record.into_bytes()))
            .is_some())
    }

    pub fn keep_needed(&self, id: &str, is_awaited: bool, record: &str) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO needed VALUES (?, ?, ?)",
            params![id, is_awaited, record],
        )
    }

    pub fn remove_needed(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM needed WHERE id = ?", params![id])
    }
}
