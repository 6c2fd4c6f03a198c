//! Sorted runs, in memory or in a temporary file.
//!
//! A run is a sequence of groups: a key, a length, and that many bytes of values.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use super::Key;
use crate::scratch::Scratch;

/// A buffer that a giant value has grown is cut back to this.
pub const KEPT_CAPACITY: usize = 4 << 20;
const KEY_BYTES: usize = 16;
const HEADER_BYTES: usize = KEY_BYTES + 4;

#[inline]
pub fn group_header(key: Key, bytes: u32) -> [u8; HEADER_BYTES] {
    let mut header = [0; HEADER_BYTES];
    header[..KEY_BYTES].copy_from_slice(&key.to_bytes());
    header[KEY_BYTES..].copy_from_slice(&bytes.to_le_bytes());
    header
}

#[derive(Clone)]
pub enum Run {
    Memory(Arc<[u8]>),
    Disk(Extent),
}

#[derive(Clone)]
pub struct Extent {
    file: Arc<Scratch>,
    range: Range<u64>,
}

impl Read for Extent {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = (self.range.end - self.range.start).min(buffer.len() as u64);
        self.file
            .read_at(&mut buffer[..bytes as usize], self.range.start)?;
        self.range.start += bytes;
        Ok(bytes as usize)
    }
}

/// Takes runs one after the other, and keeps the first few in memory.
pub struct RunStore {
    runs: Vec<Run>,
    buffer: Vec<u8>,
    memory_left: usize,
    /// What has been written of the current run.
    written: Option<Extent>,
}

impl RunStore {
    pub fn new(resident_bytes: usize) -> Self {
        Self {
            runs: Vec::new(),
            buffer: Vec::new(),
            memory_left: resident_bytes,
            written: None,
        }
    }

    /// Where the groups of the current run are appended.
    pub fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    /// Moves the buffer to the file, which then takes the rest of this run and all later ones.
    pub fn spill(&mut self) -> io::Result<&mut Extent> {
        let extent = match self.written.take() {
            Some(extent) => extent,
            None => Extent {
                file: Arc::new(Scratch::new()?),
                range: 0..0,
            },
        };
        let extent = self.written.insert(extent);
        extent.file.write_at(&self.buffer, extent.range.end)?;
        extent.range.end += self.buffer.len() as u64;
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_CAPACITY);
        Ok(extent)
    }

    pub fn end_run(&mut self) -> io::Result<()> {
        let run = if self.written.is_none() && self.buffer.len() <= self.memory_left {
            self.memory_left -= self.buffer.len();
            let run = Run::Memory(self.buffer.as_slice().into());
            self.buffer.clear();
            run
        } else {
            let extent = self.spill()?;
            let run = Run::Disk(extent.clone());
            extent.range.start = extent.range.end;
            run
        };
        self.runs.push(run);
        Ok(())
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.runs
    }
}

/// Reads a run group by group. Only the key is read ahead, however large the values are.
pub struct RunReader {
    input: Box<dyn BufRead + Send>,
    values_bytes: usize,
}

impl RunReader {
    pub fn new(run: Run, buffer_bytes: usize) -> Self {
        let input: Box<dyn BufRead + Send> = match run {
            Run::Memory(bytes) => Box::new(io::Cursor::new(bytes)),
            Run::Disk(extent) => Box::new(BufReader::with_capacity(buffer_bytes, extent)),
        };
        Self {
            input,
            values_bytes: 0,
        }
    }

    /// The key of the next group. A run that has ended gives its memory back.
    pub fn next_key(&mut self) -> io::Result<Option<Key>> {
        if self.input.fill_buf()?.is_empty() {
            self.input = Box::new(io::empty());
            return Ok(None);
        }
        let mut header = [0; HEADER_BYTES];
        self.input.read_exact(&mut header)?;
        let [key @ .., a, b, c, d] = header;
        self.values_bytes = u32::from_le_bytes([a, b, c, d]) as usize;
        Ok(Some(Key::from_bytes(key)))
    }

    /// Appends the values that belong to the last key.
    pub fn read_values(&mut self, values: &mut Vec<u8>) -> io::Result<()> {
        if let Some(buffered) = self.input.fill_buf()?.get(..self.values_bytes) {
            values.extend_from_slice(buffered);
            self.input.consume(self.values_bytes);
            return Ok(());
        }
        let start = values.len();
        values.resize(start + self.values_bytes, 0);
        self.input.read_exact(&mut values[start..])
    }
}
