//! The relation table.

use crate::distinct_sets::DistinctSets;
use crate::{Names, Sets};

/// The distinct rows of a relation table. Each of them labels one concept.
#[derive(Clone, Debug, Default)]
pub struct Context {
    rows: Sets,
    attributes: Names,
}

impl Context {
    /// Each row's attributes, in rising order. Rows are numbered as they first came.
    pub fn rows(&self) -> &Sets {
        &self.rows
    }

    /// The attributes' names, numbered as they first came.
    pub fn attributes(&self) -> &Names {
        &self.attributes
    }
}

/// Collects objects' rows, and keeps one copy of each.
///
/// To read on several threads, fill one builder for each piece of the input and
/// [`merge`](Self::merge) them in order: the numbers are those that one builder would give.
#[derive(Clone, Debug, Default)]
pub struct ContextBuilder {
    rows: DistinctSets,
    attributes: Names,
    row: Vec<u32>,
}

impl ContextBuilder {
    /// Adds an object, and returns its row's number. The order of attributes and repeats
    /// do not matter. A row that is new gets the next number.
    pub fn add(&mut self, attributes: impl IntoIterator<Item = impl AsRef<str>>) -> u32 {
        self.row.clear();
        for name in attributes {
            self.row.push(self.attributes.intern(name.as_ref()));
        }
        self.intern_row()
    }

    /// Like [`Self::add`], with the numbers of attributes that are already declared.
    pub fn add_numbers(&mut self, attributes: impl IntoIterator<Item = u32>) -> u32 {
        self.row.clear();
        self.row.extend(attributes);
        let is_declared = |&attribute: &u32| (attribute as usize) < self.attributes.len();
        assert!(self.row.iter().all(is_declared), "undeclared attribute");
        self.intern_row()
    }

    /// Adds an attribute that perhaps no object has, and returns its number.
    pub fn declare(&mut self, attribute: &str) -> u32 {
        self.attributes.intern(attribute)
    }

    /// Adds all of `other`, and returns the number that each of its rows has here.
    pub fn merge(&mut self, other: &Self) -> Vec<u32> {
        let names = other.attributes.iter();
        let renumbered: Vec<u32> = names.map(|name| self.declare(name)).collect();
        let number = |&attribute: &u32| renumbered[attribute as usize];
        let add = |row: &[u32]| self.add_numbers(row.iter().map(number));
        other.rows().iter().map(add).collect()
    }

    /// The distinct rows so far.
    pub fn rows(&self) -> &Sets {
        self.rows.sets()
    }

    pub fn attributes(&self) -> &Names {
        &self.attributes
    }

    pub fn finish(self) -> Context {
        Context {
            rows: self.rows.into_sets(),
            attributes: self.attributes,
        }
    }

    fn intern_row(&mut self) -> u32 {
        self.row.sort_unstable();
        self.row.dedup();
        self.rows.intern(&self.row)
    }
}

impl<R: IntoIterator<Item: AsRef<str>>> FromIterator<R> for Context {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut builder = ContextBuilder::default();
        for row in rows {
            builder.add(row);
        }
        builder.finish()
    }
}
