//! A map that forgets old entries, and overflows to a temporary file.

mod spilled;

use std::hash::BuildHasher;
use std::hint::black_box;
use std::{io, mem};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use spilled::Spilled;

/// Maps hashes to `N` numbers. An entry lasts for at least `span` after it was written.
pub struct Recent<const N: usize> {
    current: Generation<N>,
    previous: Generation<N>,
    current_ends: i64,
    span: i64,
    most_in_memory: usize,
}

/// The table holds only places in `entries`, so that it stays in the cache, and entries of
/// one time lie together.
#[derive(Default)]
struct Generation<const N: usize> {
    entries: Vec<(u64, [i64; N])>,
    places: HashTable<u32>,
    hasher: RandomState,
    overflow: Option<Spilled<N>>,
}

impl<const N: usize> Recent<N> {
    pub fn new(span: i64, most_in_memory: usize) -> Self {
        Self {
            current: Generation::default(),
            previous: Generation::default(),
            current_ends: i64::MIN,
            span,
            most_in_memory: most_in_memory.max(1),
        }
    }

    /// Moves the clock forward.
    #[inline]
    pub fn advance(&mut self, now: i64) {
        if now >= self.current_ends {
            mem::swap(&mut self.previous, &mut self.current);
            self.current.renew(self.previous.entries.len());
            self.current_ends = now + self.span;
        }
    }

    /// Brings these keys' places into the cache. In so tight a loop, many are fetched at once.
    #[inline]
    pub fn prefetch(&self, keys: impl Iterator<Item = u64>) {
        for key in keys {
            black_box((self.current.place(key), self.previous.place(key)));
        }
    }

    #[inline(always)]
    pub fn get(&mut self, key: u64) -> io::Result<Option<[i64; N]>> {
        match self.current.get(key)? {
            None => self.previous.get(key),
            found => Ok(found),
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, key: u64, value: [i64; N]) -> io::Result<()> {
        if self.current.entries.len() >= self.most_in_memory {
            self.current.spill()?;
        }
        self.current.insert(key, value);
        Ok(())
    }
}

impl<const N: usize> Generation<N> {
    /// Memory that was used before costs no page faults. After a rush it is cut back.
    fn renew(&mut self, expected: usize) {
        self.overflow = None;
        self.entries.clear();
        self.entries.shrink_to(2 * expected);
        if (expected..=4 * expected).contains(&self.places.capacity()) {
            self.places.clear();
        } else {
            self.places = HashTable::with_capacity(expected);
        }
    }

    #[inline]
    fn place(&self, key: u64) -> Option<usize> {
        let has_key = |place: &u32| self.entries[*place as usize].0 == key;
        let found = self.places.find(self.hasher.hash_one(key), has_key);
        found.map(|place| *place as usize)
    }

    #[inline]
    fn get(&mut self, key: u64) -> io::Result<Option<[i64; N]>> {
        match (self.place(key), &mut self.overflow) {
            (None, Some(overflow)) => overflow.get(key),
            (found, _) => Ok(found.map(|place| self.entries[place].1)),
        }
    }

    #[inline]
    fn insert(&mut self, key: u64, value: [i64; N]) {
        let key_at = |place: &u32| self.entries[*place as usize].0;
        let rehash = |place: &u32| self.hasher.hash_one(key_at(place));
        let hash = self.hasher.hash_one(key);
        match self
            .places
            .entry(hash, |place| key_at(place) == key, rehash)
        {
            Entry::Occupied(known) => self.entries[*known.get() as usize].1 = value,
            Entry::Vacant(free) => {
                free.insert(self.entries.len() as u32);
                self.entries.push((key, value));
            }
        }
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let overflow = self.overflow.take().map_or_else(Spilled::new, Ok)?;
        self.overflow.insert(overflow).add(&mut self.entries)?;
        self.entries.clear();
        self.places.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_beyond_memory_are_kept_and_replaced() {
        let mut map = Recent::<2>::new(10, 100);
        for round in 0..2 {
            for key in 0..3000 {
                map.insert(key, [key as i64, round]).unwrap();
            }
        }
        for key in 0..3000 {
            assert_eq!(map.get(key).unwrap(), Some([key as i64, 1]));
        }
        assert_eq!(map.get(3000).unwrap(), None);
    }

    #[test]
    fn an_entry_lasts_its_span_and_then_goes() {
        let mut map = Recent::<1>::new(10, 100);
        map.advance(0);
        map.advance(9);
        map.insert(7, [1]).unwrap();
        map.advance(10);
        map.advance(19);
        assert_eq!(map.get(7).unwrap(), Some([1]));
        map.advance(20);
        assert_eq!(map.get(7).unwrap(), None);
    }
}
