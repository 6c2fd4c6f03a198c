use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use ndjson_stream::engine::NdjsonEngine;
use serde::de::DeserializeOwned;

use crate::block::place;
use crate::frame::Frames;
use crate::{Block, Kind, Line, LineChunks, MAX_RECORD_BYTES, decode_text};

/// A stream of records, as an iterator of [`Block`]s.
///
/// It refuses `error` records and streams that were opened and not closed, so a
/// caller that reads to the end never takes a part for the whole.
pub struct Reader<'a> {
    source: Arc<str>,
    chunks: LineChunks<Box<dyn Read + Send + 'a>>,
    next_line: u64,
    frames: Frames,
    finished: bool,
}

impl<'a> Reader<'a> {
    /// `source` names the input in errors.
    pub fn new(input: impl Read + Send + 'a, source: &str) -> Self {
        Self {
            source: source.into(),
            chunks: LineChunks::new(Box::new(decode_text(input)), MAX_RECORD_BYTES),
            next_line: 1,
            frames: Frames::default(),
            finished: false,
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let source = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot open {source}"))?;
        Ok(Self::new(file, &source))
    }

    /// What errors call the input.
    pub fn source(&self) -> Arc<str> {
        self.source.clone()
    }

    /// Visits every record in order, on the calling thread.
    pub fn for_each(self, mut visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        self.into_iter()
            .try_for_each(|block| block?.lines().try_for_each(&mut visit))
    }

    /// Every record of one kind, owned. For streams as small as a suite.
    pub fn read_all<T: DeserializeOwned>(self, kind: Kind) -> Result<Vec<T>> {
        let mut engine = NdjsonEngine::new();
        let mut records = Vec::new();
        self.for_each(|line| {
            if line.kind != kind {
                return line.check();
            }
            engine.input(line.text);
            engine.input("\n");
            records.extend(
                engine
                    .pop()
                    .transpose()
                    .map_err(|error| line.broken(&error))?,
            );
            Ok(())
        })?;
        Ok(records)
    }

    fn read_block(&mut self) -> Result<Option<Block>> {
        let Some(chunk) = self.chunks.next() else {
            self.frames.end(&self.source, self.next_line - 1)?;
            return Ok(None);
        };
        let chunk = chunk.with_context(|| place(&self.source, self.next_line))?;
        let block = Block::new(self.source.clone(), chunk, &mut self.next_line)?;
        block
            .lines()
            .try_for_each(|line| self.frames.see(&self.source, &line))?;
        Ok(Some(block))
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.finished {
            return None;
        }
        let block = self.read_block().transpose();
        self.finished = !matches!(block, Some(Ok(_)));
        block
    }
}
