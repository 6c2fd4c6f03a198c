//! Changes to a store, all within the caller's transaction.

use anyhow::Result;
use lattice_reduce::{Entry, Totals};
use rusqlite::params;
use suite_records::Place;

use super::{APPLICATION_ID, FORMAT_VERSION, Store};
use crate::Depth;
use crate::settings::Settings;

/// Records have a table of their own, so that reading all the rest is quick.
const TABLES: &str = "
    CREATE TABLE settings (k INTEGER, seed TEXT NOT NULL, attributes TEXT NOT NULL, bare INTEGER NOT NULL) STRICT;
    CREATE TABLE batches (digest TEXT PRIMARY KEY, sessions INTEGER NOT NULL, requests INTEGER NOT NULL, bytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
    CREATE TABLE attributes (number INTEGER PRIMARY KEY, name TEXT NOT NULL, sessions INTEGER NOT NULL) STRICT;
    CREATE TABLE kept (key INTEGER PRIMARY KEY, id TEXT NOT NULL, level INTEGER, requests INTEGER NOT NULL, bytes INTEGER NOT NULL, attributes BLOB NOT NULL) STRICT;
    CREATE TABLE records (key INTEGER PRIMARY KEY, record TEXT NOT NULL) STRICT;
";

impl Store {
    pub fn set_up(&self, settings: &Settings) -> Result<()> {
        let connection = &self.connection;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", FORMAT_VERSION)?;
        connection.execute_batch(TABLES)?;
        let k = match settings.depth {
            Depth::Levels(k) => Some(k),
            Depth::OnePerNode => None,
        };
        let attributes = serde_json::to_string(&settings.attributes)?;
        let values = params![k, settings.seed.to_string(), attributes, settings.bare];
        self.execute("INSERT INTO settings VALUES (?, ?, ?, ?)", values)
    }

    pub fn add_batch(&self, digest: &str, totals: Totals) -> Result<()> {
        let [sessions, requests, bytes] =
            [totals.sessions, totals.requests, totals.bytes].map(|n| n as i64);
        let values = params![digest, sessions, requests, bytes];
        self.execute("INSERT INTO batches VALUES (?, ?, ?, ?)", values)
    }

    pub fn set_attribute(&self, number: u32, name: &str, sessions: u64) -> Result<()> {
        let values = params![number, name, sessions as i64];
        self.execute("INSERT OR REPLACE INTO attributes VALUES (?, ?, ?)", values)
    }

    /// Returns the record's place in the store.
    pub fn keep(
        &self,
        entry: &Entry,
        attributes: &[u32],
        level: Option<u32>,
        record: &str,
    ) -> Result<Place> {
        let attributes: Vec<u8> = attributes.iter().flat_map(|a| a.to_le_bytes()).collect();
        let length = entry.place.length;
        let values = params![entry.id, level, entry.requests, length, attributes];
        self.execute("INSERT INTO kept VALUES (NULL, ?, ?, ?, ?, ?)", values)?;
        let key = self.connection.last_insert_rowid();
        self.execute("INSERT INTO records VALUES (?, ?)", params![key, record])?;
        let offset = key as u64;
        Ok(Place { offset, length })
    }

    pub fn set_level(&self, place: Place, level: Option<u32>) -> Result<()> {
        let values = params![level, place.offset as i64];
        self.execute("UPDATE kept SET level = ? WHERE key = ?", values)
    }

    pub fn remove(&self, place: Place) -> Result<()> {
        let key = params![place.offset as i64];
        self.execute("DELETE FROM kept WHERE key = ?", key)?;
        self.execute("DELETE FROM records WHERE key = ?", key)
    }

    pub(super) fn execute(&self, sql: &str, values: &[&dyn rusqlite::ToSql]) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }
}
