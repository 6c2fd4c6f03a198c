use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Distinct strings, numbered in the order in which they first came.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// All names in one allocation, since a reader makes new `Names` for each piece of input.
    text: String,
    entries: Vec<Entry>,
    table: HashTable<u32>,
    hasher: RandomState,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: usize,
    end: usize,
    hash: u64,
}

impl Names {
    /// The name's number, which is a new one if the name is.
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        let hash = self.hasher.hash_one(name);
        let known = self.find(name, hash);
        known.unwrap_or_else(|| self.insert(name, hash))
    }

    #[inline]
    pub fn number(&self, name: &str) -> Option<u32> {
        self.find(name, self.hasher.hash_one(name))
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as u32).map(|number| &self[number])
    }

    #[inline]
    fn find(&self, name: &str, hash: u64) -> Option<u32> {
        let found = self.table.find(hash, |&number| self[number] == *name);
        found.copied()
    }

    fn insert(&mut self, name: &str, hash: u64) -> u32 {
        let (number, start) = (self.entries.len() as u32, self.text.len());
        self.text.push_str(name);
        let end = self.text.len();
        self.entries.push(Entry { start, end, hash });
        let hash_of = |&number: &u32| self.entries[number as usize].hash;
        self.table.insert_unique(hash, number, hash_of);
        number
    }
}

impl Index<u32> for Names {
    type Output = str;

    #[inline]
    fn index(&self, number: u32) -> &str {
        let Entry { start, end, .. } = self.entries[number as usize];
        &self.text[start..end]
    }
}
