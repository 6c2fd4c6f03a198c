//! A file or a pipe, cut into chunks.

use std::fmt::Display;
use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use suite_records::{MAX_RECORD_BYTES, decode_text};

use crate::chunk::Content;
use crate::compression::{decompress, peek};
use crate::endless::{PATIENCE_BYTES, Watch};
use crate::lines::LineCutter;
use crate::{Chunk, MAX_LINE_BYTES, Options, goreplay, har, json};

/// Enough to tell a file's kind, with room for blank lines before it.
const HEAD_BYTES: u64 = 512;

/// What all chunks of a source share.
pub(crate) struct Origin {
    pub name: String,
    pub options: Options,
    pub learnt_keys: json::LearntKeys,
}

/// Why a source cannot be read past a line.
pub(crate) struct Fault {
    line: u64,
    cause: String,
}

impl Fault {
    pub(crate) fn new(line: u64, cause: impl Display) -> Self {
        Self {
            line,
            cause: cause.to_string(),
        }
    }
}

enum Cutter {
    Lines(LineCutter),
    Har(har::Cutter),
    GoReplay(goreplay::Cutter),
    Failed,
}

/// The chunks of one log, in order. Every error names the log and the line.
pub struct Source {
    origin: Arc<Origin>,
    cutter: Cutter,
    watch: Watch,
}

impl Source {
    /// `name` stands for the input in messages.
    pub fn new(name: &str, input: impl Read + Send + 'static, options: &Options) -> Result<Self> {
        Self::of_file(name, input, 0, options)
    }

    /// Like [`Self::new`], for a file of known size. It will end, so a hole may take up all of it.
    pub fn of_file(
        name: &str,
        input: impl Read + Send + 'static,
        bytes: u64,
        options: &Options,
    ) -> Result<Self> {
        Self::watched(name, input, Watch::new(bytes.max(PATIENCE_BYTES)), options)
    }

    pub(crate) fn watched(
        name: &str,
        input: impl Read + Send + 'static,
        watch: Watch,
        options: &Options,
    ) -> Result<Self> {
        let input = decompress(watch.stored(input)).with_context(|| name.to_owned())?;
        let input = watch.expanded(input);
        let (head, input) = peek(Box::new(decode_text(input)), HEAD_BYTES);
        let cutter = if har::starts(&head) {
            Cutter::Har(har::Cutter::new(input, options.site.as_deref()))
        } else if goreplay::starts(&head) {
            Cutter::GoReplay(goreplay::Cutter::new(input))
        } else if head.starts_with(json::CAPTURE_START) {
            Cutter::Lines(LineCutter::new(input, MAX_RECORD_BYTES))
        } else {
            Cutter::Lines(LineCutter::new(input, MAX_LINE_BYTES))
        };
        let origin = Origin {
            name: name.to_owned(),
            options: options.clone(),
            learnt_keys: json::LearntKeys::default(),
        };
        Ok(Self {
            origin: Arc::new(origin),
            cutter,
            watch,
        })
    }

    fn cut(&mut self) -> Result<Option<Content>, Fault> {
        self.watch.cut();
        Ok(match &mut self.cutter {
            Cutter::Lines(cutter) => cutter.cut()?.map(Content::Lines),
            Cutter::Har(cutter) => cutter.cut()?.map(Content::Har),
            Cutter::GoReplay(cutter) => cutter.cut()?.map(Content::GoReplay),
            Cutter::Failed => None,
        })
    }
}

impl Iterator for Source {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.cut().transpose()? {
            Ok(content) => Ok(Chunk {
                origin: self.origin.clone(),
                content,
            }),
            Err(Fault { line, cause }) => {
                self.cutter = Cutter::Failed;
                Err(anyhow!("{}: line {line}: {cause}", self.origin.name))
            }
        })
    }
}
