//! Takes the elements of `log.entries` from a stream of JSON, one at a time.

use std::io::{BufRead, BufReader};

use crate::compression::Input;
use crate::source::Fault;

/// A longer string, such as a video, is dropped.
const MAX_STRING_BYTES: usize = 8 << 20;
/// A request's strings are kept until its entry is this large: 50 MiB of a body in base64.
const MAX_REQUEST_BYTES: usize = 72 << 20;
const MAX_ENTRY_BYTES: usize = 96 << 20;

/// The depth inside the file's object and `log`, inside the list of entries, and inside one.
const IN_LOG: u64 = 2;
const IN_LIST: u64 = 3;
const IN_ENTRY: u64 = 4;

/// The JSON of one entry, without its indentation.
pub(super) struct RawEntry {
    pub line: u64,
    pub text: Vec<u8>,
}

pub(super) struct Splitter {
    input: BufReader<Input>,
    state: State,
}

#[derive(Default)]
struct State {
    lines_ended: u64,
    depth: u64,
    is_in_entries: bool,
    is_in_request: bool,
    /// Where the current entry began, if one is being read.
    entry_line: Option<u64>,
    /// The entry so far or, outside one, the last string.
    text: Vec<u8>,
    string: Option<OpenString>,
}

struct OpenString {
    start: usize,
    dropped: usize,
    is_after_backslash: bool,
}

impl Splitter {
    pub(super) fn new(input: Input) -> Self {
        Self {
            input: BufReader::with_capacity(128 << 10, input),
            state: State::default(),
        }
    }

    pub(super) fn next_entry(&mut self) -> Result<Option<RawEntry>, Fault> {
        loop {
            let state = &mut self.state;
            let block = self.input.fill_buf().map_err(|error| state.fault(error))?;
            if block.is_empty() {
                let is_whole = state.depth == 0;
                return if is_whole {
                    Ok(None)
                } else {
                    Err(state.fault("the HAR file is cut short"))
                };
            }
            let (used, entry) = state.feed(block)?;
            self.input.consume(used);
            if entry.is_some() {
                return Ok(entry);
            }
        }
    }
}

impl State {
    fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::new(self.lines_ended + 1, cause)
    }

    /// Reads to the end of an entry or of `block`, and says how far that was.
    fn feed(&mut self, block: &[u8]) -> Result<(usize, Option<RawEntry>), Fault> {
        let mut at = 0;
        while at < block.len() {
            if self.string.is_some() {
                at += self.feed_string(&block[at..]);
                continue;
            }
            at += 1;
            if let Some(entry) = self.feed_byte(block[at - 1])? {
                return Ok((at, Some(entry)));
            }
        }
        if self.text.len() > MAX_ENTRY_BYTES {
            return Err(self.fault(format_args!(
                "a HAR entry is larger than the limit of {} MiB",
                MAX_ENTRY_BYTES >> 20
            )));
        }
        Ok((at, None))
    }

    #[inline]
    fn feed_byte(&mut self, byte: u8) -> Result<Option<RawEntry>, Fault> {
        match byte {
            b' ' | b'\t' | b'\r' => return Ok(None),
            b'\n' => {
                self.lines_ended += 1;
                return Ok(None);
            }
            b'{' | b'[' => self.open(byte),
            b'}' | b']' => {
                self.depth = self
                    .depth
                    .checked_sub(1)
                    .ok_or_else(|| self.fault("a HAR file closes more than it opens"))?;
            }
            _ if self.depth == 0 => self.between_files(byte)?,
            b'"' => {
                if self.entry_line.is_none() {
                    self.text.clear();
                }
                self.string = Some(OpenString {
                    start: self.text.len(),
                    dropped: 0,
                    is_after_backslash: false,
                });
            }
            _ => {}
        }
        if self.entry_line.is_some() || byte == b'"' {
            self.text.push(byte);
        }
        let ended = self.entry_line.take_if(|_| self.depth == IN_LIST);
        Ok(ended.map(|line| RawEntry {
            line,
            text: std::mem::take(&mut self.text),
        }))
    }

    fn open(&mut self, bracket: u8) {
        if self.depth <= IN_LOG {
            self.is_in_entries =
                self.depth == IN_LOG && bracket == b'[' && self.text == b"\"entries\"";
        } else if self.depth == IN_LIST && self.is_in_entries {
            self.entry_line = Some(self.lines_ended + 1);
            self.text.clear();
        } else if self.depth == IN_ENTRY {
            self.is_in_request = self.entry_line.is_some() && self.text.ends_with(b"\"request\":");
        }
        self.depth += 1;
    }

    /// Files may be joined, each with its byte order mark.
    fn between_files(&self, byte: u8) -> Result<(), Fault> {
        let is_mark = "\u{feff}".as_bytes().contains(&byte);
        if is_mark {
            Ok(())
        } else {
            Err(self.fault("other text follows the HAR file"))
        }
    }

    /// Reads to the end of the open string or of `block`, and says how far that was.
    fn feed_string(&mut self, block: &[u8]) -> usize {
        let Some(mut string) = self.string.take() else {
            return 0;
        };
        let mut at = usize::from(string.is_after_backslash);
        let is_closed = loop {
            match block
                .get(at..)
                .and_then(|rest| crate::scan::find_either(rest, b'"', b'\\'))
            {
                Some(length) if block[at + length] == b'\\' => at += length + 2,
                Some(length) => {
                    at += length + 1;
                    break true;
                }
                None => break false,
            }
        };
        string.is_after_backslash = at > block.len();
        let used = if is_closed { at } else { block.len() };
        self.text.extend_from_slice(&block[..used]);
        let is_needed =
            self.is_in_request && self.depth > IN_ENTRY && self.text.len() <= MAX_REQUEST_BYTES;
        if string.dropped > 0 || self.text.len() - string.start > MAX_STRING_BYTES && !is_needed {
            string.dropped += self.text.len() - string.start;
            self.text.truncate(string.start);
        }
        if !is_closed {
            self.string = Some(string);
        } else if string.dropped > 0 {
            // A number tells that there was a body, and how long. A form's fields repeat its text.
            let is_repetition =
                string.start > MAX_STRING_BYTES && self.text.ends_with(b"\"value\":");
            let without_quotes = (string.dropped - 2).to_string();
            self.text.extend(
                if is_repetition {
                    "null"
                } else {
                    &without_quotes
                }
                .bytes(),
            );
        }
        used
    }
}
