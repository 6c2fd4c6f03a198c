//! A part of a source that one thread parses.

use std::sync::Arc;

use anyhow::Result;
use suite_records::Reader;

use crate::clock::Clock;
use crate::fields::{Cleaner, Fields};
use crate::source::Origin;
use crate::{Entry, Line, Skip, Tally, combined};

/// Whole lines of a source, with all that is needed to read them.
pub struct Chunk {
    pub(crate) origin: Arc<Origin>,
    pub(crate) first_line: u64,
    pub(crate) text: Vec<u8>,
}

impl Chunk {
    /// The name of the source.
    pub fn source(&self) -> &str {
        &self.origin.name
    }

    /// The size of the text, in bytes.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Shows each line to `visit`, in order, and counts what they were.
    pub fn parse(&self, mut visit: impl FnMut(Line) -> Result<()>) -> Result<Tally> {
        let mut clock = Clock::new(self.origin.options.zone.clone());
        let mut cleaner = Cleaner::new(&self.text);
        let mut tally = Tally::default();
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', &self.text).chain([self.text.len()]);
        for (number, end) in (self.first_line..).zip(ends) {
            let text = self.text[start..end].trim_ascii();
            start = end + 1;
            if text.is_empty() {
                continue;
            }
            let mut fields = Fields::default();
            let hit;
            let entry = if text.starts_with(b"{\"type\":") {
                Reader::new(text, self.source()).for_each(|_| Ok(()))?;
                str::from_utf8(text).map_or(Entry::Rejected, Entry::Capture)
            } else if combined::parse_plain(text, &mut clock, &mut fields)
                .or_else(|| combined::parse(text, &mut clock, &mut fields))
                .is_some()
            {
                hit = cleaner.hit(&fields);
                hit.as_ref()
                    .map_or(Entry::Skipped(Skip::NoPath), Entry::Hit)
            } else {
                Entry::Rejected
            };
            let line = Line {
                number,
                text,
                entry,
            };
            tally.count(&line);
            visit(line)?;
        }
        Ok(tally)
    }
}
