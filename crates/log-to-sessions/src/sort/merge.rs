//! Merging sorted runs. Among equal keys the earlier run comes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io;

use super::Key;
use super::run::{Run, RunReader, RunStore, group_header};
use crate::Limits;

/// The runs on disk share this much memory, and none takes more than it can fill at full speed.
const ALL_BUFFERS_BYTES: usize = 12 << 20;
const LARGEST_BUFFER_BYTES: usize = 16 << 10;

/// Reads sorted values once, from the least key on.
pub struct Cursor {
    readers: Vec<RunReader>,
    next: BinaryHeap<Reverse<(Key, usize)>>,
}

impl Cursor {
    pub(super) fn new(runs: Vec<Run>) -> io::Result<Self> {
        let buffer_bytes = (ALL_BUFFERS_BYTES / runs.len().max(1)).min(LARGEST_BUFFER_BYTES);
        let mut readers: Vec<_> = runs
            .into_iter()
            .map(|run| RunReader::new(run, buffer_bytes))
            .collect();
        let mut next = BinaryHeap::new();
        for (index, reader) in readers.iter_mut().enumerate() {
            next.extend(reader.next_key()?.map(|key| Reverse((key, index))));
        }
        Ok(Self { readers, next })
    }

    #[inline]
    pub fn peek(&self) -> Option<Key> {
        self.next.peek().map(|Reverse((key, _))| *key)
    }

    /// Appends some of the values of the least key, at most a batch of them.
    pub fn pop_into(&mut self, values: &mut Vec<u8>) -> io::Result<()> {
        let Some(mut least) = self.next.peek_mut() else {
            return Ok(());
        };
        let Reverse((_, index)) = *least;
        let reader = &mut self.readers[index];
        reader.read_values(values)?;
        match reader.next_key()? {
            Some(key) => *least = Reverse((key, index)),
            None => drop(PeekMut::pop(least)),
        }
        Ok(())
    }
}

/// Merges neighbouring runs until one cursor can read them all.
pub fn narrow(mut runs: Vec<Run>, limits: Limits) -> io::Result<Vec<Run>> {
    let mut values = Vec::new();
    while runs.len() > limits.fan_in {
        let mut store = RunStore::new(0);
        for neighbours in runs.chunks(limits.fan_in) {
            let mut cursor = Cursor::new(neighbours.to_vec())?;
            while let Some(key) = cursor.peek() {
                values.clear();
                cursor.pop_into(&mut values)?;
                let buffer = store.buffer();
                buffer.extend_from_slice(&group_header(key, values.len() as u32));
                buffer.extend_from_slice(&values);
                if buffer.len() >= limits.batch_bytes {
                    store.spill()?;
                }
            }
            store.end_run()?;
        }
        runs = store.into_runs();
    }
    Ok(runs)
}
