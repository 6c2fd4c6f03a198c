//! As many values as are sorted at a time.

use std::hint::black_box;
use std::io;

use super::Key;
use super::run::{RunStore, group_header};

const CACHE_LINE_BYTES: usize = 64;

/// Values that were pushed in a row with one key. In a log that is a whole second.
struct Stretch {
    key: Key,
    start: u32,
    end: u32,
}

#[derive(Default)]
pub struct Batch {
    values: Vec<u8>,
    stretches: Vec<Stretch>,
}

impl Batch {
    #[inline]
    pub fn push(&mut self, key: Key, value: &[u8]) {
        let start = self.values.len() as u32;
        self.values.extend_from_slice(value);
        let end = self.values.len() as u32;
        match self.stretches.last_mut() {
            Some(last) if last.key == key => last.end = end,
            _ => self.stretches.push(Stretch { key, start, end }),
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.values.len()
    }

    /// Stores the values as one sorted run, and leaves the batch empty.
    pub fn drain_into(&mut self, store: &mut RunStore) -> io::Result<()> {
        self.stretches
            .sort_by_key(|stretch| stretch.key.as_number());
        // Another core wrote the values. Fetching them in order is much faster than on demand.
        black_box(self.values.iter().step_by(CACHE_LINE_BYTES).max());
        let run = store.buffer();
        for group in self.stretches.chunk_by(|a, b| a.key == b.key) {
            let bytes = group
                .iter()
                .map(|stretch| stretch.end - stretch.start)
                .sum();
            run.extend_from_slice(&group_header(group[0].key, bytes));
            for stretch in group {
                run.extend_from_slice(&self.values[stretch.start as usize..stretch.end as usize]);
            }
        }
        self.stretches.clear();
        self.values.clear();
        self.values.shrink_to(super::run::KEPT_CAPACITY);
        store.end_run()
    }
}
