use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::Sets;

/// [`Sets`] without repeats. Equal sets must list their members in the same order.
#[derive(Clone, Debug, Default)]
pub(crate) struct DistinctSets {
    sets: Sets,
    /// Each set's number and hash. With the hash at hand, growing reads no set again.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl DistinctSets {
    /// The set's number, which is a new one if the set is.
    pub(crate) fn intern(&mut self, set: &[u32]) -> u32 {
        let hash = self.hasher.hash_one(set) as u32;
        let same = |&(number, other): &(u32, u32)| other == hash && self.sets[number] == *set;
        match self.table.entry(widen(hash), same, |entry| widen(entry.1)) {
            Entry::Occupied(entry) => entry.get().0,
            Entry::Vacant(entry) => {
                let number = self.sets.push(set.iter().copied());
                entry.insert((number, hash));
                number
            }
        }
    }

    pub(crate) fn number(&self, set: &[u32]) -> Option<u32> {
        let hash = self.hasher.hash_one(set) as u32;
        let same = |&(number, other): &(u32, u32)| other == hash && self.sets[number] == *set;
        self.table.find(widen(hash), same).map(|entry| entry.0)
    }

    pub(crate) fn sets(&self) -> &Sets {
        &self.sets
    }

    pub(crate) fn into_sets(self) -> Sets {
        self.sets
    }
}

/// The table reads both ends of a 64-bit hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
