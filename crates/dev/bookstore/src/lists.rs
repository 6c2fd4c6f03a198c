//! Reading lists, which one member starts and any member adds to.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use crate::database::{Book, Database};

pub struct ReadingList {
    pub slug: String,
    pub title: String,
}

pub struct Suggestion {
    pub book: i64,
    pub title: String,
    pub account: String,
    pub remark: String,
}

/// Empty if the title has no ASCII letter or digit.
pub fn slug_of(title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

impl Database {
    /// Gives the new list's slug, which ends in a number if the plain one is taken.
    pub fn add_list(&self, account: &str, title: &str) -> Result<String> {
        let insert = "INSERT OR IGNORE INTO lists VALUES (?, ?, ?)";
        let plain = slug_of(title);
        let (mut slug, mut number) = (plain.clone(), 1);
        while self.0.execute(insert, [&slug, title, account])? == 0 {
            number += 1;
            slug = format!("{plain}-{number}");
        }
        Ok(slug)
    }

    pub fn newest_lists(&self, count: u32) -> Result<Vec<ReadingList>> {
        let query = "SELECT slug, title FROM lists ORDER BY rowid DESC LIMIT ?";
        self.rows(query, [count], |row| {
            Ok(ReadingList {
                slug: row.get(0)?,
                title: row.get(1)?,
            })
        })
    }

    pub fn list_title(&self, slug: &str) -> Result<Option<String>> {
        let query = "SELECT title FROM lists WHERE slug = ?";
        let found = self.0.query_row(query, [slug], |row| row.get(0));
        Ok(found.optional()?)
    }

    pub fn suggest(&self, slug: &str, book: &Book, account: &str, remark: &str) -> Result<()> {
        let insert = "INSERT INTO suggestions VALUES (?, ?, ?, ?)";
        self.0
            .execute(insert, params![slug, book.id, account, remark])?;
        Ok(())
    }

    pub fn suggestions(&self, slug: &str) -> Result<Vec<Suggestion>> {
        let query = "
            SELECT book, title, account, remark FROM suggestions JOIN books ON books.id = book
            WHERE list = ? ORDER BY suggestions.rowid";
        self.rows(query, [slug], |row| {
            Ok(Suggestion {
                book: row.get(0)?,
                title: row.get(1)?,
                account: row.get(2)?,
                remark: row.get(3)?,
            })
        })
    }
}
