//! A file or a pipe, cut into chunks.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use suite_records::{LineChunks, MAX_RECORD_BYTES, decode_text};

use crate::compression::{Input, decompress, peek};
use crate::{Chunk, MAX_LINE_BYTES, Options};

/// What all chunks of a source share.
pub(crate) struct Origin {
    pub name: String,
    pub options: Options,
}

/// The chunks of one log, in order. Every error names the log and the line.
pub struct Source {
    origin: Arc<Origin>,
    chunks: LineChunks<Input>,
    next_line: u64,
}

impl Source {
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
        Self::new(&name, file, options)
    }

    pub fn new(name: &str, input: impl Read + Send + 'static, options: &Options) -> Result<Self> {
        let input = decompress(Box::new(input)).with_context(|| name.to_owned())?;
        let (head, input) = peek(Box::new(decode_text(input)), 64);
        let is_records = head.starts_with(b"{\"type\":");
        let limit = if is_records {
            MAX_RECORD_BYTES
        } else {
            MAX_LINE_BYTES
        };
        Ok(Self {
            origin: Arc::new(Origin {
                name: name.to_owned(),
                options: options.clone(),
            }),
            chunks: LineChunks::new(input, limit),
            next_line: 1,
        })
    }
}

impl Iterator for Source {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let first_line = self.next_line;
        let text = match self.chunks.next()? {
            Ok(text) => text,
            Err(error) => {
                return Some(Err(anyhow!(
                    "{}: line {first_line}: {error}",
                    self.origin.name
                )));
            }
        };
        self.next_line += memchr::memchr_iter(b'\n', &text).count() as u64;
        Some(Ok(Chunk {
            origin: self.origin.clone(),
            first_line,
            text,
        }))
    }
}
