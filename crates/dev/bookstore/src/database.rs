//! The SQLite file: books, accounts and uploads.

use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::Serialize;

use crate::{GRACE_PASSWORD, PASSWORD};

const FILE_NAME: &str = "bookstore.db";

#[derive(Serialize)]
pub struct Book {
    pub id: i64,
    pub title: String,
    pub shelf: String,
    pub cents: i64,
    pub published: String,
    pub stock: i64,
}

pub struct Upload {
    pub caption: String,
    pub content: Vec<u8>,
}

pub struct Database(pub Connection);

impl Database {
    /// Each request opens the file anew, so that it can be restored under a running server.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let failed = || format!("cannot open {}", path.display());
        let connection = Connection::open(&path).with_context(failed)?;
        // Nothing here is worth waiting for the disk.
        connection.pragma_update(None, "synchronous", "OFF")?;
        Ok(Self(connection))
    }

    pub fn create_if_missing(folder: &Path) -> Result<()> {
        if folder.join(FILE_NAME).exists() {
            return Ok(());
        }
        let failed = || format!("cannot make {}", folder.display());
        std::fs::create_dir_all(folder).with_context(failed)?;
        let database = Self::open(folder)?;
        // The old orders come before their accounts.
        database.0.pragma_update(None, "foreign_keys", "OFF")?;
        database.0.execute_batch(include_str!("schema.sql"))?;
        for (name, password, joined) in [
            ("ada", PASSWORD, "2019-03-14"),
            ("ben", PASSWORD, "2021-10-05"),
            ("cleo", PASSWORD, "2023-12-24"),
            ("grace", GRACE_PASSWORD, "2018-06-30"),
        ] {
            database.add_account(name, &format!("{name}@example.org"), password, joined)?;
        }
        Ok(())
    }

    pub fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.0.prepare(query)?;
        let rows = statement.query_map(values, read)?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    pub fn books(&self) -> Result<Vec<Book>> {
        let query = "SELECT id, title, shelf, cents, published, stock FROM books ORDER BY id";
        self.rows(query, [], |row| {
            Ok(Book {
                id: row.get(0)?,
                title: row.get(1)?,
                shelf: row.get(2)?,
                cents: row.get(3)?,
                published: row.get(4)?,
                stock: row.get(5)?,
            })
        })
    }

    pub fn book(&self, id: &str) -> Result<Option<Book>> {
        let mut books = self.books()?.into_iter();
        Ok(books.find(|book| id.parse() == Ok(book.id)))
    }

    /// False if the name is taken.
    pub fn add_account(&self, name: &str, email: &str, password: &str, day: &str) -> Result<bool> {
        let insert = "INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, ?)";
        let values = [name, email, &password_hash(name, password), day];
        Ok(self.0.execute(insert, values)? == 1)
    }

    pub fn password_is_right(&self, name: &str, password: &str) -> Result<bool> {
        let query = "SELECT count(*) FROM accounts WHERE name = ? AND password_hash = ?";
        let values = [name, &password_hash(name, password)];
        Ok(self.0.query_row(query, values, |row| row.get(0))?)
    }

    pub fn joined(&self, account: &str) -> Result<Option<String>> {
        let query = "SELECT joined FROM accounts WHERE name = ?";
        let found = self.0.query_row(query, [account], |row| row.get(0));
        Ok(found.optional()?)
    }

    /// Gives the book's likes so far.
    pub fn add_like(&self, book: &Book) -> Result<i64> {
        let update = "UPDATE books SET likes = likes + 1 WHERE id = ? RETURNING likes";
        Ok(self.0.query_row(update, [book.id], |row| row.get(0))?)
    }

    pub fn add_upload(&self, id: &str, account: &str, upload: &Upload) -> Result<()> {
        let values = params![id, account, upload.caption, upload.content];
        let insert = "INSERT INTO uploads VALUES (?, ?, ?, ?)";
        self.0.execute(insert, values)?;
        Ok(())
    }

    pub fn upload(&self, id: &str) -> Result<Option<Upload>> {
        let query = "SELECT caption, content FROM uploads WHERE id = ?";
        let found = self.0.query_row(query, [id], |row| {
            Ok(Upload {
                caption: row.get(0)?,
                content: row.get(1)?,
            })
        });
        Ok(found.optional()?)
    }
}

/// Far too cheap a hash for a real shop.
fn password_hash(name: &str, password: &str) -> String {
    blake3::hash(format!("{name}:{password}").as_bytes()).to_string()
}
