//! Text in chunks of whole lines, the unit of work for a thread.

use std::io::{self, Read};
use std::{error, fmt};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Small enough to stay in a core's cache, large enough that handing it over costs nothing.
const CHUNK_BYTES: usize = 256 << 10;

/// Drops a byte order mark and turns UTF-16 into UTF-8. Other bytes pass unchanged.
pub fn decode_text(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input)
}

/// The cause inside the error that [`LineChunks`] gives for a line past its limit.
#[derive(Debug)]
pub struct LineTooLong {
    pub limit: usize,
}

impl fmt::Display for LineTooLong {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "longer than the limit of {} MiB", self.limit >> 20)
    }
}

impl error::Error for LineTooLong {}

/// Cuts a stream after line ends. Only the last chunk may lack one.
///
/// An error always concerns the line after the last chunk given.
pub struct LineChunks<R> {
    input: R,
    max_line: usize,
    unfinished: Vec<u8>,
    failure: Option<io::Error>,
    ended: bool,
}

impl<R: Read> LineChunks<R> {
    pub fn new(input: R, max_line: usize) -> Self {
        Self {
            input,
            max_line,
            unfinished: Vec::new(),
            failure: None,
            ended: false,
        }
    }

    fn read_chunk(&mut self) -> Vec<u8> {
        let mut chunk = std::mem::take(&mut self.unfinished);
        loop {
            let start = chunk.len();
            chunk.reserve(CHUNK_BYTES);
            match (&mut self.input)
                .take(CHUNK_BYTES as u64)
                .read_to_end(&mut chunk)
            {
                Ok(read) => self.ended = read < CHUNK_BYTES,
                Err(error) => self.fail(error),
            }
            let fresh = &chunk[start..];
            if start + memchr::memchr(b'\n', fresh).unwrap_or(fresh.len()) > self.max_line {
                let limit = self.max_line;
                self.fail(io::Error::new(
                    io::ErrorKind::InvalidData,
                    LineTooLong { limit },
                ));
                return Vec::new();
            }
            if self.ended && self.failure.is_none() {
                return chunk;
            }
            if let Some(last) = memchr::memrchr(b'\n', fresh) {
                self.unfinished = chunk.split_off(start + last + 1);
                return chunk;
            }
            if self.ended {
                return Vec::new();
            }
        }
    }

    fn fail(&mut self, error: io::Error) {
        self.failure = Some(error);
        self.ended = true;
    }
}

impl<R: Read> Iterator for LineChunks<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        if !self.ended {
            let chunk = self.read_chunk();
            if !chunk.is_empty() {
                return Some(Ok(chunk));
            }
        }
        self.failure.take().map(Err)
    }
}
