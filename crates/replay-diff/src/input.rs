//! A replay to read, perhaps twice.

use std::fs::File;
use std::io::{self, Read, Seek};

use anyhow::{Context, Result};
use suite_records::Reader;

use crate::replay::Replay;

/// The bytes of a replay, and their name for errors.
pub struct Input {
    source: String,
    bytes: Bytes,
}

enum Bytes {
    File(File),
    Stream(Box<dyn Read + Send>),
}

impl Input {
    /// A stream that can be read only once. `--noise` copies it to a temporary file.
    pub fn stream(input: impl Read + Send + 'static, source: &str) -> Self {
        Self {
            source: source.to_owned(),
            bytes: Bytes::Stream(Box::new(input)),
        }
    }

    /// A regular file, which is read from its start as often as needed.
    pub(crate) fn file(file: File, source: &str) -> Self {
        Self {
            source: source.to_owned(),
            bytes: Bytes::File(file),
        }
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn replay(self) -> Result<Replay> {
        let reader = match self.bytes {
            Bytes::File(mut file) => {
                file.rewind()?;
                Reader::new(file, &self.source)
            }
            Bytes::Stream(stream) => Reader::new(stream, &self.source),
        };
        Ok(Replay::start(reader, &self.source))
    }

    /// Two inputs with the same bytes. The first must be read to its end before the second.
    pub(crate) fn twice(self) -> Result<(Self, Self)> {
        let file = match self.bytes {
            Bytes::File(file) => file,
            Bytes::Stream(mut stream) => {
                let copied = tempfile::tempfile()
                    .and_then(|mut copy| io::copy(&mut stream, &mut copy).map(|_| copy));
                copied
                    .with_context(|| format!("cannot copy {} to a temporary file", self.source))?
            }
        };
        Ok((
            Self::file(file.try_clone()?, &self.source),
            Self::file(file, &self.source),
        ))
    }
}
