//! The things that were made or changed, and all keys that were ever seen.

use std::collections::VecDeque;

use fastbloom::BloomFilter;
use foldhash::HashMap;

use super::{Source, Write};
use crate::Key;

/// Past this many keys of things, the older half of the things is forgotten.
pub const MAX_KEYS: usize = 800_000;
const LATE_KEYS: usize = 1 << 15;
const FILTER_BITS_A_KEY: u64 = 64;
const LEAST_FILTER_BITS: u64 = 1 << 20;
const MOST_FILTER_BITS: u64 = 1 << 28;

/// What a key leads to.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub thing: u32,
    pub source: Option<Source>,
}

#[derive(Default)]
pub(super) struct Thing {
    /// None if it is older than the input, and several if any of them may have made it.
    pub makers: Box<[Write]>,
    /// The latest change that cannot be repeated, and the first of each action since.
    changes: Vec<(Key, Write)>,
    /// With its action.
    pub last_change: Option<(Key, Write)>,
    /// For a name that a change brought along, the thing that has it since.
    pub name_of: Option<u32>,
    pub is_renamed: bool,
    /// The latest write that did either. A wiki takes an empty page for none.
    pub emptied_or_refilled: Option<Write>,
    pub is_empty: bool,
    pub is_removed: bool,
    pub may_be_file: bool,
}

impl Thing {
    /// Each change needs the one before, so the latest stands for all.
    pub fn latest_change(&self, except: Option<Key>) -> Option<Write> {
        let mut changes = self.changes.iter().rev();
        changes.find_map(|&(action, write)| (Some(action) != except).then_some(write))
    }

    /// A second comment leaves a thing as usable as the first did. A second approval follows a second request.
    pub fn change(&mut self, write: Write, action: Key, repeats: bool) {
        self.last_change = Some((action, write));
        if !repeats {
            self.changes.clear();
        }
        if self.changes.iter().all(|(known, _)| *known != action) {
            self.changes.reserve_exact(1);
            self.changes.push((action, write));
        }
    }
}

pub(super) struct Things {
    by_key: HashMap<Key, Known>,
    things: VecDeque<Thing>,
    /// The number of the first that is remembered.
    first: u32,
    seen: BloomFilter,
    /// Most keys come again and again, and the filter is too large for the processor's cache.
    seen_lately: Box<[Key]>,
}

impl Things {
    pub fn new(keys: u64) -> Self {
        let bits = (keys * FILTER_BITS_A_KEY).clamp(LEAST_FILTER_BITS, MOST_FILTER_BITS);
        Self {
            by_key: HashMap::default(),
            things: VecDeque::new(),
            first: 0,
            seen: BloomFilter::with_num_bits(bits as usize).seed(&0).hashes(4),
            seen_lately: vec![0; LATE_KEYS].into(),
        }
    }

    pub fn clear(&mut self) {
        self.by_key.clear();
        self.things.clear();
        self.first = 0;
        self.seen.clear();
        self.seen_lately.fill(0);
    }

    pub fn has_forgotten(&self) -> bool {
        self.first > 0
    }

    #[inline]
    pub fn see(&mut self, key: Key) {
        if std::mem::replace(&mut self.seen_lately[key as usize % LATE_KEYS], key) != key {
            self.seen.insert_hash(key);
        }
    }

    #[inline]
    pub fn has_seen(&self, key: Key) -> bool {
        self.seen_lately[key as usize % LATE_KEYS] == key || self.seen.contains_hash(key)
    }

    /// Whether a new thing could have this key.
    pub fn is_free(&self, key: Key) -> bool {
        match self.find(key) {
            Some(known) => self.get(known.thing).is_removed,
            None => !self.has_seen(key),
        }
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<Known> {
        self.by_key.get(&key).copied()
    }

    pub fn remembers(&self, thing: u32) -> bool {
        thing >= self.first
    }

    pub fn get(&self, thing: u32) -> &Thing {
        &self.things[(thing - self.first) as usize]
    }

    pub fn get_mut(&mut self, thing: u32) -> &mut Thing {
        &mut self.things[(thing - self.first) as usize]
    }

    pub fn add(&mut self, makers: Box<[Write]>, may_be_file: bool) -> u32 {
        self.things.push_back(Thing {
            makers,
            may_be_file,
            ..Thing::default()
        });
        self.first + self.things.len() as u32 - 1
    }

    /// Adds a thing that is older than the input.
    pub fn add_old(&mut self, key: Key) -> u32 {
        let thing = self.add(Box::default(), true);
        self.name(
            key,
            Known {
                thing,
                source: None,
            },
        );
        thing
    }

    pub fn name(&mut self, key: Key, known: Known) {
        self.see(key);
        self.by_key.insert(key, known);
    }

    /// Numbers of things that were held before may be forgotten afterwards.
    pub fn make_room(&mut self) {
        if self.by_key.len().max(self.things.len()) < MAX_KEYS {
            return;
        }
        let forgotten = self.things.len().div_ceil(2);
        self.things.drain(..forgotten);
        self.first += forgotten as u32;
        // Entries that are only removed would still make the table grow.
        let kept = self
            .by_key
            .drain()
            .filter(|(_, known)| known.thing >= self.first);
        let kept: Vec<_> = kept.collect();
        self.by_key.extend(kept);
    }
}
