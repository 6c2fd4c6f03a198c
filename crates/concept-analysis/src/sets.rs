//! Many short lists of numbers in one allocation.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// A list of lists of numbers, indexed by `u32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sets {
    members: Vec<u32>,
    /// Set `n` lies between `bounds[n]` and `bounds[n + 1]`.
    bounds: Vec<usize>,
}

impl Default for Sets {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            bounds: vec![0],
        }
    }
}

impl Sets {
    /// Appends a set and returns its number.
    #[inline]
    pub fn push(&mut self, members: impl IntoIterator<Item = u32>) -> u32 {
        self.members.extend(members);
        self.bounds.push(self.members.len());
        self.len() as u32 - 1
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The sum of the sets' sizes.
    pub fn total(&self) -> usize {
        self.members.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + DoubleEndedIterator + Clone {
        let bounds = self.bounds.windows(2);
        bounds.map(|pair| &self.members[pair[0]..pair[1]])
    }

    /// For each number below `universe`, the sets that hold it, in rising order.
    pub fn transposed(&self, universe: usize) -> Self {
        // Each set's start serves as its write position, one place further on,
        // and so ends up as the start of the next set.
        let mut bounds = vec![0; universe + 2];
        for &member in &self.members {
            bounds[member as usize + 2] += 1;
        }
        for index in 2..bounds.len() {
            bounds[index] += bounds[index - 1];
        }
        let mut members = vec![0; self.members.len()];
        for (number, set) in (0..).zip(self.iter()) {
            for &member in set {
                let next = &mut bounds[member as usize + 1];
                members[*next] = number;
                *next += 1;
            }
        }
        bounds.pop();
        Self { members, bounds }
    }
}

impl Index<u32> for Sets {
    type Output = [u32];

    #[inline]
    fn index(&self, number: u32) -> &[u32] {
        let number = number as usize;
        &self.members[self.bounds[number]..self.bounds[number + 1]]
    }
}

impl<S: IntoIterator<Item = u32>> FromIterator<S> for Sets {
    fn from_iter<I: IntoIterator<Item = S>>(sets: I) -> Self {
        let mut all = Self::default();
        for set in sets {
            all.push(set);
        }
        all
    }
}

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
