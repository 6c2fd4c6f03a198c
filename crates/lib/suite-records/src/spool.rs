//! Records that may be needed later: in memory at first, then in a temporary file.

use std::env;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};

/// Up to here, no file is made. Past it, a file is quicker than the page faults of fresh memory.
const MEMORY_BYTES: usize = 16 << 20;
/// Past that, the file grows in steps that fit a core's cache.
const STEP_BYTES: usize = 256 << 10;

/// Where a record lies in a [`Spool`], or in whatever else keeps it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub offset: u64,
    pub length: u32,
}

impl Place {
    pub fn bytes(&self) -> usize {
        self.length as usize
    }
}

/// The bytes of `memory`, then those of `file`, then those of `unwritten`.
pub struct Spool {
    memory: Vec<u8>,
    memory_limit: usize,
    file: Option<File>,
    written: u64,
    unwritten: Vec<u8>,
}

impl Default for Spool {
    fn default() -> Self {
        Self::with_memory(MEMORY_BYTES)
    }
}

impl Spool {
    pub fn with_memory(memory_limit: usize) -> Self {
        Self {
            memory: Vec::new(),
            memory_limit,
            file: None,
            written: 0,
            unwritten: Vec::new(),
        }
    }

    pub fn push(&mut self, record: &[u8]) -> Result<Place> {
        let past_memory = self.written + self.unwritten.len() as u64;
        let place = Place {
            offset: self.memory.len() as u64 + past_memory,
            length: record.len() as u32,
        };
        if past_memory == 0 && self.memory.len() + record.len() <= self.memory_limit {
            self.memory.extend_from_slice(record);
        } else if self.unwritten.len() + record.len() <= STEP_BYTES {
            self.unwritten.extend_from_slice(record);
        } else {
            self.write_through(record)
                .with_context(|| trouble("write"))?;
        }
        Ok(place)
    }

    /// Appends a record to `buffer`.
    pub fn read(&self, place: Place, buffer: &mut Vec<u8>) -> Result<()> {
        let Some(offset) = place.offset.checked_sub(self.memory.len() as u64) else {
            buffer.extend_from_slice(&self.memory[place.offset as usize..][..place.bytes()]);
            return Ok(());
        };
        if let Some(offset) = offset.checked_sub(self.written) {
            buffer.extend_from_slice(&self.unwritten[offset as usize..][..place.bytes()]);
        } else if let Some(file) = &self.file {
            let start = buffer.len();
            buffer.resize(start + place.bytes(), 0);
            file.read_exact_at(&mut buffer[start..], offset)
                .with_context(|| trouble("read"))?;
        }
        Ok(())
    }

    pub fn record(&self, place: Place) -> Result<Vec<u8>> {
        let mut record = Vec::new();
        self.read(place, &mut record)?;
        Ok(record)
    }

    fn write_through(&mut self, record: &[u8]) -> std::io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.write_all(&self.unwritten)?;
        file.write_all(record)?;
        self.written += (self.unwritten.len() + record.len()) as u64;
        self.unwritten.clear();
        Ok(())
    }
}

fn trouble(verb: &str) -> String {
    let folder = env::temp_dir();
    format!(
        "cannot {verb} a temporary file in {} (TMPDIR names the folder)",
        folder.display()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_from_memory_the_file_and_the_buffer() {
        let mut spool = Spool::with_memory(1000);
        let lengths = [600, 600, 10, STEP_BYTES, 70, 2 * STEP_BYTES, 5, 9];
        let records: Vec<_> = (0..).zip(lengths).map(|(n, len)| vec![n; len]).collect();
        let places: Vec<_> = records.iter().map(|r| spool.push(r).unwrap()).collect();

        assert_eq!((spool.memory.len(), spool.unwritten.len()), (600, 14));
        for (record, place) in records.iter().zip(places) {
            assert!(spool.record(place).unwrap() == *record);
        }
    }
}
