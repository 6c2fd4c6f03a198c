use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Distinct strings, numbered in the order in which they first came.
#[derive(Clone, Debug, Default)]
pub struct Names {
    names: Vec<Box<str>>,
    table: HashTable<u32>,
    hasher: RandomState,
}

impl Names {
    /// The name's number, which is a new one if the name is.
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        self.number(name).unwrap_or_else(|| self.insert(name))
    }

    #[inline]
    pub fn number(&self, name: &str) -> Option<u32> {
        let hash = self.hasher.hash_one(name);
        let found = self.table.find(hash, |&number| self[number] == *name);
        found.copied()
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    fn insert(&mut self, name: &str) -> u32 {
        let number = self.names.len() as u32;
        self.names.push(name.into());
        let hash = |&number: &u32| self.hasher.hash_one(&*self.names[number as usize]);
        self.table.insert_unique(hash(&number), number, hash);
        number
    }
}

impl Index<u32> for Names {
    type Output = str;

    #[inline]
    fn index(&self, number: u32) -> &str {
        &self.names[number as usize]
    }
}
