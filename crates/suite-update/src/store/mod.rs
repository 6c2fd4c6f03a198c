//! The SQLite file: opening it, knowing it for ours, and its transactions.

mod needs;
mod read;
mod write;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use self::read::{Contents, Records};

/// "SSui", in the file's header.
const APPLICATION_ID: i32 = 0x5353_7569;
const FORMAT_VERSION: i32 = 1;
/// How long to wait for another run that has the store.
const PATIENCE: Duration = Duration::from_secs(3600);
const NOT_OURS: &str = "it is not a store of suite-update, and was left as it is";

/// Dropping it takes back whatever was not committed.
pub struct Store {
    connection: Connection,
}

impl Store {
    /// `None` if there is no such file.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let exists = path.try_exists()?;
        exists
            .then(|| Self::connect(path, OpenFlags::empty()))
            .transpose()
    }

    pub fn create(path: &Path) -> Result<Self> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        if let Ok(file) = fs::metadata(path) {
            // SQLite would take a file of one byte for an empty one.
            ensure!(file.is_file() && file.len() != 1, NOT_OURS);
        }
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        // With a folder in front, no name has a special meaning, as `:memory:` would.
        let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
        connection.busy_timeout(PATIENCE)?;
        Ok(Self { connection })
    }

    /// Until [`Self::commit`], all that is read is of one state of the store.
    pub fn begin_reading(&self) -> Result<()> {
        Ok(self.connection.execute_batch("BEGIN")?)
    }

    /// Waits for other writers to finish, and keeps them out until [`Self::commit`].
    pub fn begin_writing(&self) -> Result<()> {
        if self.pragma("page_count")? == 0 {
            // It makes the file shrink when sessions leave, and can only be set on an empty one.
            self.connection.execute_batch("PRAGMA auto_vacuum = FULL")?;
        }
        Ok(self.connection.execute_batch("BEGIN IMMEDIATE")?)
    }

    pub fn commit(&self) -> Result<()> {
        Ok(self.connection.execute_batch("COMMIT")?)
    }

    /// A number that changes whenever another run has written to the store.
    pub fn generation(&self) -> Result<i64> {
        self.pragma("data_version")
    }

    pub fn file_bytes(&self) -> Result<u64> {
        Ok((self.pragma("page_count")? * self.pragma("page_size")?) as u64)
    }

    /// Whether the file has a store's tables. If not, it is empty, or else refused.
    fn is_set_up(&self) -> Result<bool> {
        let id = self.pragma("application_id")?;
        if id == 0 && self.pragma("schema_version")? == 0 {
            // A first run that was stopped leaves nothing, or the header with its one setting.
            let is_ours = self.pragma("page_count")? == 0 || self.pragma("auto_vacuum")? == 1;
            ensure!(is_ours, NOT_OURS);
            return Ok(false);
        }
        ensure!(id == i64::from(APPLICATION_ID), NOT_OURS);
        let version = self.pragma("user_version")?;
        ensure!(
            version <= i64::from(FORMAT_VERSION),
            "it has format {version}, and this release reads up to {FORMAT_VERSION}: use a newer release"
        );
        Ok(true)
    }

    fn pragma(&self, name: &str) -> Result<i64> {
        match (self.connection).pragma_query_value(None, name, |row| row.get(0)) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
                bail!(NOT_OURS)
            }
            value => value.context("cannot read it"),
        }
    }
}
