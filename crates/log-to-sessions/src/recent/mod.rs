//! A map that forgets old entries, and overflows to a temporary file.

mod disk;

use std::{io, mem};

use foldhash::{HashMap, HashMapExt};

use disk::DiskMap;

/// Maps hashes to `N` numbers. An entry lasts for at least `span` after it was written.
pub struct Recent<const N: usize> {
    current: Generation<N>,
    previous: Generation<N>,
    current_ends: i64,
    span: i64,
    most_in_memory: usize,
}

#[derive(Default)]
struct Generation<const N: usize> {
    memory: HashMap<u64, [i64; N]>,
    overflow: Option<DiskMap<N>>,
}

impl<const N: usize> Recent<N> {
    pub fn new(span: i64, most_in_memory: usize) -> Self {
        Self {
            current: Generation::default(),
            previous: Generation::default(),
            current_ends: i64::MIN,
            span,
            most_in_memory,
        }
    }

    /// Moves the clock forward.
    #[inline]
    pub fn advance(&mut self, now: i64) {
        if now >= self.current_ends {
            self.previous = mem::take(&mut self.current);
            self.current.memory = HashMap::with_capacity(self.previous.memory.len());
            self.current_ends = now + self.span;
        }
    }

    #[inline]
    pub fn get(&mut self, key: u64) -> io::Result<Option<[i64; N]>> {
        match self.current.get(key)? {
            None => self.previous.get(key),
            found => Ok(found),
        }
    }

    #[inline]
    pub fn insert(&mut self, key: u64, value: [i64; N]) -> io::Result<()> {
        let Generation { memory, overflow } = &mut self.current;
        if let Some(known) = memory.get_mut(&key) {
            *known = value;
        } else if memory.len() < self.most_in_memory {
            memory.insert(key, value);
        } else if let Some(overflow) = overflow {
            overflow.insert(key, value)?;
        } else {
            overflow.insert(DiskMap::new()?).insert(key, value)?;
        }
        Ok(())
    }
}

impl<const N: usize> Generation<N> {
    #[inline]
    fn get(&mut self, key: u64) -> io::Result<Option<[i64; N]>> {
        match (self.memory.get(&key), &mut self.overflow) {
            (None, Some(overflow)) => overflow.get(key),
            (found, _) => Ok(found.copied()),
        }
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
