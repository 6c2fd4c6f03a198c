//! A stable sort of byte strings in bounded memory.
//!
//! Values must tell their own length: those with equal keys may come back joined.

mod batch;
mod merge;
mod run;

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::{io, mem};

use crate::Limits;
use batch::Batch;
pub use merge::Cursor;
use run::{Run, RunStore};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub time: i64,
    pub tie: i64,
}

impl Key {
    pub fn to_bytes(self) -> [u8; 16] {
        self.as_number().to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let number = i128::from_le_bytes(bytes);
        Self {
            time: (number >> 64) as i64,
            tie: number as i64 ^ i64::MIN,
        }
    }

    /// Orders as the key does, and compares without a branch.
    #[inline]
    fn as_number(self) -> i128 {
        i128::from(self.time) << 64 | i128::from((self.tie ^ i64::MIN) as u64)
    }
}

/// Collects values while a thread of its own sorts and stores the full batches.
pub struct Sorter {
    batch: Batch,
    batch_bytes: usize,
    full: SyncSender<Batch>,
    emptied: Receiver<Batch>,
    helper: Option<JoinHandle<io::Result<Sorted>>>,
}

/// The outcome of a sort. Clones share the data.
#[derive(Clone)]
pub struct Sorted(Vec<Run>);

impl Sorter {
    pub fn new(limits: Limits) -> io::Result<Self> {
        let (full, to_sort) = mpsc::sync_channel::<Batch>(1);
        let (recycle, emptied) = mpsc::channel();
        let helper = thread::Builder::new().spawn(move || {
            let mut store = RunStore::new(limits.resident_bytes);
            for mut batch in to_sort {
                batch.drain_into(&mut store)?;
                let _ = recycle.send(batch);
            }
            merge::narrow(store.into_runs(), limits).map(Sorted)
        })?;
        Ok(Self {
            batch: Batch::default(),
            batch_bytes: limits.batch_bytes,
            full,
            emptied,
            helper: Some(helper),
        })
    }

    #[inline]
    pub fn push(&mut self, key: Key, value: &[u8]) -> io::Result<()> {
        self.batch.push(key, value);
        if self.batch.bytes() < self.batch_bytes {
            return Ok(());
        }
        self.hand_over()
    }

    pub fn finish(mut self) -> io::Result<Sorted> {
        self.hand_over()?;
        drop(self.full);
        join(self.helper)
    }

    fn hand_over(&mut self) -> io::Result<()> {
        if self.full.send(mem::take(&mut self.batch)).is_err() {
            // The helper only leaves early with an error.
            join(self.helper.take())?;
        }
        self.batch = self.emptied.try_recv().unwrap_or_default();
        Ok(())
    }
}

fn join(helper: Option<JoinHandle<io::Result<Sorted>>>) -> io::Result<Sorted> {
    let outcome = helper.and_then(|helper| helper.join().ok());
    outcome.unwrap_or_else(|| Err(io::Error::other("the sorting thread stopped")))
}

impl Sorted {
    pub fn into_cursor(self) -> io::Result<Cursor> {
        Cursor::new(self.0)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn it_is_a_stable_sort_in_memory_on_disk_and_over_several_rounds() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for (batch_bytes, resident_bytes, fan_in) in
            [(1 << 20, 1 << 20, 9), (300, 900, 99), (64, 0, 3)]
        {
            let limits = Limits {
                batch_bytes,
                resident_bytes,
                fan_in,
                ..Limits::default()
            };
            let mut sorter = Sorter::new(limits).unwrap();
            let mut expected = Vec::new();
            for value in 0..2000u32 {
                let key = Key {
                    // Some batches span too much time for the quick way of sorting.
                    time: random.random_range(-9..9) << if value % 500 == 0 { 59 } else { 0 },
                    tie: random.random_range(-2..2),
                };
                sorter.push(key, &value.to_le_bytes()).unwrap();
                expected.push((key, value));
            }
            expected.sort_by_key(|(key, _)| *key);

            let mut cursor = sorter.finish().unwrap().into_cursor().unwrap();
            let mut actual = Vec::new();
            while let Some(key) = cursor.peek() {
                let mut values = Vec::new();
                cursor.pop_into(&mut values).unwrap();
                let values = values.as_chunks().0.iter();
                actual.extend(values.map(|value| (key, u32::from_le_bytes(*value))));
            }
            assert_eq!(actual, expected);
        }
    }
}
