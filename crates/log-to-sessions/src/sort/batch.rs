//! As many values as are sorted at a time.

use std::hint::black_box;
use std::{io, mem};

use super::Key;
use super::run::{RunStore, group_header};

const CACHE_LINE_BYTES: usize = 64;

/// Values that were pushed in a row with one key. In a log that is a whole second.
#[derive(Clone, Copy)]
struct Stretch {
    key: Key,
    start: u32,
    end: u32,
}

#[derive(Default)]
pub struct Batch {
    values: Vec<u8>,
    stretches: Vec<Stretch>,
    /// Kept only for their memory.
    numbers: Vec<u128>,
    unsorted: Vec<Stretch>,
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

    /// Plain numbers sort twice as fast as stretches. Each holds a stretch's time within the
    /// batch, its tie and its place, unless the batch spans years.
    fn sort(&mut self) {
        let times = self.stretches.iter().map(|stretch| stretch.key.time);
        let (first, last) = (times.clone().min().unwrap_or(0), times.max().unwrap_or(0));
        let place_bits = usize::BITS - self.stretches.len().leading_zeros();
        if last.abs_diff(first).leading_zeros() < place_bits {
            return self.stretches.sort_by_key(|stretch| stretch.key);
        }
        let least = Key {
            time: first,
            tie: i64::MIN,
        }
        .as_number();
        let number = |(stretch, place): (&Stretch, u128)| {
            ((stretch.key.as_number() - least) as u128) << place_bits | place
        };
        self.numbers.clear();
        self.numbers
            .extend(self.stretches.iter().zip(0..).map(number));
        self.numbers.sort_unstable();
        mem::swap(&mut self.stretches, &mut self.unsorted);
        let stretch = |number: &u128| self.unsorted[*number as usize & ((1 << place_bits) - 1)];
        self.stretches.clear();
        self.stretches.extend(self.numbers.iter().map(stretch));
    }

    /// Stores the values as one sorted run, and leaves the batch empty.
    pub fn drain_into(&mut self, store: &mut RunStore) -> io::Result<()> {
        self.sort();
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
