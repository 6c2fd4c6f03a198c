//! From bytes to lines of text that may be a context.

use std::fmt::Display;
use std::io::{self, Read};

use anyhow::{Error, Result, anyhow, bail};
use memchr::{memchr, memchr_iter, memmem};
use suite_records::{LineChunks, MAX_RECORD_BYTES, Reader, decode_text};

/// The largest file that is held in memory. FIMI is streamed and has no such limit.
const MAX_TEXT_BYTES: usize = 2 << 30;

/// The input's name in errors.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a>(pub &'a str);

impl Source<'_> {
    pub(crate) fn error(self, line: usize, cause: impl Display) -> Error {
        anyhow!("{}: line {line}: {cause}", self.0)
    }

    /// Visits runs of whole lines, each with the number of its first. Lines end in `\n` alone.
    pub(crate) fn for_each_chunk(
        self,
        input: impl Read,
        mut visit: impl FnMut(&str, usize) -> Result<()>,
    ) -> Result<()> {
        let mut line = 1;
        for chunk in LineChunks::new(decode_text(input), MAX_RECORD_BYTES) {
            let text = self.decode(chunk.map_err(|error| self.error(line, error))?, line)?;
            self.refuse_records(&text, line)?;
            visit(&text, line)?;
            line += line_ends(text.as_bytes());
        }
        Ok(())
    }

    pub(crate) fn whole_text(self, input: impl Read) -> Result<String> {
        let mut text = String::new();
        self.for_each_chunk(input, |chunk, line| {
            if text.len() + chunk.len() > MAX_TEXT_BYTES {
                let limit = MAX_TEXT_BYTES >> 30;
                bail!(self.error(
                    line,
                    format_args!("larger than the limit of {limit} GiB; FIMI has no limit")
                ));
            }
            text.push_str(chunk);
            Ok(())
        })?;
        Ok(text)
    }

    fn decode(self, bytes: Vec<u8>, line: usize) -> Result<String> {
        let not_text = |before: &[u8]| {
            let cause = "the bytes are not UTF-8 text, or hold a NUL: save the file as plain UTF-8";
            self.error(line + line_ends(before), cause)
        };
        if let Some(zero) = memchr(0, &bytes) {
            return Err(not_text(&bytes[..zero]));
        }
        let mut text = String::from_utf8(bytes)
            .map_err(|error| not_text(&error.as_bytes()[..error.utf8_error().valid_up_to()]))?;
        // Text that was copied from a web page has no-break spaces.
        for (unusual, usual) in [("\r\n", "\n"), ("\r", "\n"), ("\u{a0}", " ")] {
            if text.contains(unusual) {
                text = text.replace(unusual, usual);
            }
        }
        Ok(text)
    }

    /// A failed stage leaves an `error` record where its context should be.
    fn refuse_records(self, text: &str, first_line: usize) -> Result<()> {
        let mut starts = memmem::find_iter(text.as_bytes(), br#"{"type":"#);
        let Some(start) = starts.find(|&at| at == 0 || text[..at].ends_with('\n')) else {
            return Ok(());
        };
        let line = first_line + line_ends(&text.as_bytes()[..start]);
        let record = text[start..].lines().next().unwrap_or_default();
        if record.starts_with(r#"{"type":"error""#) {
            // The records' own reader passes the failure on; blank lines keep its line number.
            let in_place = io::repeat(b'\n')
                .take(line as u64 - 1)
                .chain(record.as_bytes());
            Reader::new(in_place, self.0).for_each(|_| Ok(()))?;
        }
        Err(self.error(line, "this is a stream of records, not a context file"))
    }
}

fn line_ends(bytes: &[u8]) -> usize {
    memchr_iter(b'\n', bytes).count()
}

/// A piece of the input, short enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
