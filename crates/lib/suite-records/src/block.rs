//! Runs of records whose type is known and whose fields are not yet parsed.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Text;

/// The `type` of a record, as far as more than one tool knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Session,
    Row,
    Concept,
    Exchange,
    Open,
    Close,
    Error,
    Other,
}

impl Kind {
    fn named(name: &str) -> Self {
        match name {
            "session" => Self::Session,
            "row" => Self::Row,
            "concept" => Self::Concept,
            "exchange" => Self::Exchange,
            "open" => Self::Open,
            "close" => Self::Close,
            "error" => Self::Error,
            _ => Self::Other,
        }
    }
}

/// One record, without its line end.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub kind: Kind,
    pub number: u64,
    pub text: &'a str,
    source: &'a str,
}

impl<'a> Line<'a> {
    /// A session that was read from this place earlier.
    pub fn of_session(text: &'a str, source: &'a str, number: u64) -> Self {
        Self {
            kind: Kind::Session,
            number,
            text,
            source,
        }
    }

    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T> {
        serde_json::from_str(self.text).map_err(|error| self.broken(&error))
    }

    /// Makes sure that a record which is only passed along is whole.
    pub fn check(&self) -> Result<()> {
        if self.is_plain() {
            return Ok(());
        }
        self.parse::<IgnoredAny>().map(drop)
    }

    /// The record's `type`, for those of [`Kind::Other`].
    pub fn type_name(&self) -> Result<Text<'a>> {
        #[derive(Deserialize)]
        struct Typed<'a> {
            #[serde(borrow)]
            r#type: Text<'a>,
        }

        if let Some(name) = leading_type(self.text) {
            return Ok(name.into());
        }
        if !self.text.starts_with('{') {
            return Err(self.error(
                "not a record: expected one JSON object a line (a log goes through log2sess first)",
            ));
        }
        Ok(self.parse::<Typed>()?.r#type)
    }

    /// An error that names this line.
    pub fn error(&self, cause: impl Display) -> Error {
        anyhow!("{}: {cause}", place(self.source, self.number))
    }

    pub(crate) fn broken(&self, error: &serde_json::Error) -> Error {
        // serde_json counts lines within the record, which would contradict ours.
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        self.error(format_args!(
            "broken record: {cause} (column {})",
            error.column()
        ))
    }
}

pub(crate) fn place(source: &str, line: u64) -> String {
    format!("{source}: line {line}")
}

/// The type of a record that names it first, as ours do.
fn leading_type(text: &str) -> Option<&str> {
    let rest = text
        .strip_prefix("{\"type\":")?
        .trim_ascii_start()
        .strip_prefix('"')?;
    let end = rest
        .bytes()
        .position(|byte| byte == b'"' || byte == b'\\')?;
    rest[end..].starts_with('"').then(|| &rest[..end])
}

/// Consecutive records of one stream, blank lines left out.
pub struct Block {
    source: Arc<str>,
    text: String,
    records: Vec<(Kind, u64, Range<usize>)>,
}

impl Block {
    /// Indexes whole lines that start at `next_line`, and moves that past them.
    pub(crate) fn new(source: Arc<str>, bytes: Vec<u8>, next_line: &mut u64) -> Result<Self> {
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let number = *next_line + memchr::memchr_iter(b'\n', valid).count() as u64;
            anyhow!(
                "{}: not a record: the bytes are not UTF-8 text",
                place(&source, number)
            )
        })?;
        let mut records = Vec::new();
        let mut start = 0;
        let unended = (!text.ends_with('\n')).then_some(text.len());
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain(unended) {
            let from_first_mark = text[start..end].trim_ascii_start();
            let line = Line {
                kind: Kind::Other,
                number: *next_line,
                text: from_first_mark.trim_ascii_end(),
                source: &source,
            };
            if !line.text.is_empty() {
                let first = end - from_first_mark.len();
                let kind = Kind::named(&line.type_name()?);
                records.push((kind, line.number, first..first + line.text.len()));
            }
            *next_line += 1;
            start = end + 1;
        }
        Ok(Self {
            source,
            text,
            records,
        })
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line<'_>> {
        self.records.iter().map(|(kind, number, range)| Line {
            kind: *kind,
            number: *number,
            text: &self.text[range.clone()],
            source: &self.source,
        })
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Every line as it was read, blank ones too.
    pub fn text(&self) -> &str {
        &self.text
    }
}
