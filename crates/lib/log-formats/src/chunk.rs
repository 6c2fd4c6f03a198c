//! A part of a source that one thread parses.

use std::sync::Arc;

use anyhow::Result;

use crate::lines::Lines;
use crate::reader::Reader;
use crate::source::Origin;
use crate::{Line, Tally, goreplay, har};

/// How much text a chunk of a recording holds, unless one request is larger.
pub(crate) const CHUNK_BYTES: usize = 256 << 10;

/// Whole lines of a source, with all that is needed to read them.
pub struct Chunk {
    pub(crate) origin: Arc<Origin>,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Lines(Lines),
    Har(har::Entries),
    GoReplay(goreplay::Exchanges),
}

impl Chunk {
    /// The name of the source.
    pub fn source(&self) -> &str {
        &self.origin.name
    }

    /// Whether the source is a HAR or GoReplay file, which has whole requests and may have their responses.
    pub fn is_recording(&self) -> bool {
        !matches!(self.content, Content::Lines(_))
    }

    /// The number of the line on which the chunk starts.
    pub fn first_line(&self) -> u64 {
        match &self.content {
            Content::Lines(lines) => lines.first_line,
            Content::Har(entries) => entries.first_line(),
            Content::GoReplay(exchanges) => exchanges.first_line(),
        }
    }

    /// The size of the text, in bytes.
    pub fn bytes(&self) -> usize {
        match &self.content {
            Content::Lines(lines) => lines.text.len(),
            Content::Har(entries) => entries.bytes(),
            Content::GoReplay(exchanges) => exchanges.bytes(),
        }
    }

    /// Shows each line to `visit`, in order, and counts what they were.
    pub fn parse(&self, mut visit: impl FnMut(Line) -> Result<()>) -> Result<Tally> {
        self.parse_into(&mut visit)
    }

    fn parse_into(&self, visit: &mut dyn FnMut(Line) -> Result<()>) -> Result<Tally> {
        let text = match &self.content {
            Content::Lines(lines) => lines.text.as_slice(),
            _ => &[],
        };
        let mut reader = Reader::new(&self.origin, text, visit);
        match &self.content {
            Content::Lines(lines) => lines.parse(&mut reader)?,
            Content::Har(entries) => entries.parse(&mut reader)?,
            Content::GoReplay(exchanges) => exchanges.parse(&mut reader)?,
        }
        Ok(reader.tally)
    }
}
