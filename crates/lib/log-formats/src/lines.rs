//! Cuts a log into runs of lines, each with the state that its first line needs.

use std::io::{self, Read};

use anyhow::Result;
use jiff::tz::TimeZone;
use suite_records::LineChunks;

use crate::clock::Clock;
use crate::compression::Input;
use crate::escapes::Escapes;
use crate::formats::w3c::Directives;
use crate::reader::{Place, Reader};
use crate::source::Fault;
use crate::split_lines::Joiner;
use crate::{json, scan, wrapper};

pub(crate) struct Lines {
    pub first_line: u64,
    pub text: Vec<u8>,
    directives: Directives,
}

impl Lines {
    pub(crate) fn parse(&self, reader: &mut Reader) -> Result<()> {
        reader.directives = self.directives.clone();
        let (mut number, mut start) = (self.first_line, 0);
        // A crash or a truncation leaves NUL bytes where a line broke off.
        for end in memchr::memchr3_iter(b'\n', b'\r', 0, &self.text).chain([self.text.len()]) {
            let text = &self.text[start..end];
            if !text.trim_ascii_start().is_empty() {
                reader.read(text, Place::new(number, text))?;
            }
            number += u64::from(self.text.get(end) == Some(&b'\n'));
            start = end + 1;
        }
        Ok(())
    }
}

pub(crate) struct LineCutter {
    chunks: LineChunks<WithoutHoles>,
    next_line: u64,
    last_line: u64,
    joiner: Joiner,
    directives: Directives,
}

impl LineCutter {
    pub(crate) fn new(input: Input, limit: usize) -> Self {
        Self {
            chunks: LineChunks::new(WithoutHoles(input), limit),
            next_line: 1,
            last_line: 1,
            joiner: Joiner::default(),
            directives: Directives::default(),
        }
    }

    pub(crate) fn cut(&mut self) -> Result<Option<Lines>, Fault> {
        let first_line = self.next_line;
        let directives = self.directives.clone();
        let Some(text) = self.chunks.next() else {
            let first_line = self.last_line;
            return Ok(self.joiner.finish().map(|text| Lines {
                first_line,
                text,
                directives,
            }));
        };
        let text = text.map_err(|error| Fault::new(first_line, error))?;
        self.next_line += memchr::memchr_iter(b'\n', &text).count() as u64;
        self.last_line = self.next_line - u64::from(text.ends_with(b"\n"));
        let text = self
            .joiner
            .join(text)
            .map_err(|(before, error)| Fault::new(first_line + before, error))?;
        self.read_directives(&text);
        Ok(Some(Lines {
            first_line,
            text,
            directives,
        }))
    }

    /// Follows the W3C directives of a chunk, for the sake of the next.
    fn read_directives(&mut self, mut text: &[u8]) {
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r' | 0);
        let mut from = 0;
        while let Some(found) = memchr::memchr(b'#', &text[from..]) {
            let at = from + found;
            from = at + 1;
            // HAProxy's escapes are frequent, and no directive starts with a digit.
            if text.get(from).is_some_and(u8::is_ascii_digit) {
                continue;
            }
            let start = text[..at]
                .iter()
                .rposition(is_line_end)
                .map_or(0, |end| end + 1);
            let end = memchr::memchr3(b'\n', b'\r', 0, &text[at..])
                .map_or(text.len(), |length| at + length);
            self.read_directive(&text[start..end], &mut Clock::new(TimeZone::UTC), 0);
            (text, from) = (&text[end..], 0);
        }
    }

    fn read_directive(&mut self, line: &[u8], clock: &mut Clock, wrappers: usize) {
        let line = scan::trimmed(line);
        if line.starts_with(b"#") {
            self.directives.read(line, clock);
        } else if wrappers < 3
            && let Some(wrapped) =
                json::docker::line(line, clock).or_else(|| wrapper::peel(line, clock))
        {
            let mut inner = Vec::new();
            Escapes::undo(wrapped.escapes, wrapped.text, &mut inner);
            self.read_directive(&inner, clock, wrappers + 1);
        }
    }
}

/// Shrinks the long runs of NUL bytes that `copytruncate` leaves, which would pass for one endless line.
struct WithoutHoles(Input);

impl Read for WithoutHoles {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let is_hole = buffer[..count]
            .chunks(64)
            .all(|block| block == &[0; 64][..block.len()]);
        Ok(if is_hole { count.min(1) } else { count })
    }
}
