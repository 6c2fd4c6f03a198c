//! Full tables in a temporary file, for the rare log with millions of visitors at once.

use std::io::{self, Write};

use fastbloom::BloomFilter;

use crate::event::bytes_at;
use crate::scratch::Scratch;

const WORD: usize = 8;
/// Entries that are read to find one.
const ENTRIES_A_PAGE: usize = 64;
/// One in a hundred absent keys is then looked for in the file.
const FILTER_BITS_AN_ENTRY: usize = 10;

/// An entry is a key and `N` numbers. Under a byte and a half of each stay in memory.
pub struct Spilled<const N: usize> {
    file: Scratch,
    /// Oldest first.
    tables: Vec<Table>,
    page: Vec<u8>,
}

/// Entries in order of their keys.
struct Table {
    offset: u64,
    entries: usize,
    first_key_of_page: Vec<u64>,
    filter: BloomFilter<foldhash::quality::RandomState>,
}

impl<const N: usize> Spilled<N> {
    const ENTRY_BYTES: usize = WORD * (1 + N);

    pub fn new() -> io::Result<Self> {
        Ok(Self {
            file: Scratch::new()?,
            tables: Vec::new(),
            page: Vec::new(),
        })
    }

    /// These entries hide earlier ones with their keys.
    pub fn add(&mut self, entries: &mut [(u64, [i64; N])]) -> io::Result<()> {
        entries.sort_unstable_by_key(|(key, _)| *key);
        let mut filter = BloomFilter::with_num_bits(FILTER_BITS_AN_ENTRY * entries.len().max(1))
            .hasher(Default::default())
            .hashes(4);
        let written = self.file.append(|out| {
            entries.iter().try_for_each(|(key, value)| {
                filter.insert(key);
                out.write_all(&key.to_le_bytes())?;
                out.write_all(value.map(i64::to_le_bytes).as_flattened())
            })
        })?;
        let firsts = entries.iter().step_by(ENTRIES_A_PAGE);
        self.tables.push(Table {
            offset: written.start,
            entries: entries.len(),
            first_key_of_page: firsts.map(|(key, _)| *key).collect(),
            filter,
        });
        Ok(())
    }

    pub fn get(&mut self, key: u64) -> io::Result<Option<[i64; N]>> {
        let likely = self.tables.iter().rev();
        for table in likely.filter(|table| table.filter.contains(&key)) {
            let after = table
                .first_key_of_page
                .partition_point(|first| *first <= key);
            let first = after.saturating_sub(1) * ENTRIES_A_PAGE;
            let entries = ENTRIES_A_PAGE.min(table.entries - first);
            self.page.resize(entries * Self::ENTRY_BYTES, 0);
            let offset = table.offset + (first * Self::ENTRY_BYTES) as u64;
            self.file.read_at(&mut self.page, offset)?;
            let mut entries = self.page.chunks(Self::ENTRY_BYTES);
            if let Some(entry) = entries.find(|entry| entry.starts_with(&key.to_le_bytes())) {
                let number = |index| i64::from_le_bytes(bytes_at(entry, WORD * (1 + index)));
                return Ok(Some(std::array::from_fn(number)));
            }
        }
        Ok(None)
    }
}
