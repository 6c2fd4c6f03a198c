//! Refuses input that would never end: a compression bomb, or bytes from which nothing can be cut.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::compression::Input;

/// Nothing is refused before this much has been read.
pub(crate) const PATIENCE_BYTES: u64 = 1 << 30;

/// Logs shrink ten to a hundred times.
const MOST_EXPANSION: u64 = 1000;

/// Watches one source on both sides of its decompression.
#[derive(Clone)]
pub(crate) struct Watch(Arc<Counts>);

#[derive(Default)]
struct Counts {
    patience: u64,
    stored: AtomicU64,
    expanded: AtomicU64,
    uncut: AtomicU64,
}

impl Watch {
    pub(crate) fn new(patience: u64) -> Self {
        Self(Arc::new(Counts {
            patience,
            ..Counts::default()
        }))
    }

    pub(crate) fn stored(&self, input: impl Read + Send + 'static) -> Input {
        let counts = self.0.clone();
        Box::new(Counted(input, move |bytes| {
            counts.stored.fetch_add(bytes, Relaxed);
            Ok(())
        }))
    }

    pub(crate) fn expanded(&self, input: Input) -> Input {
        let counts = self.0.clone();
        Box::new(Counted(input, move |bytes| counts.add_expanded(bytes)))
    }

    /// Notes that what was read has given a chunk.
    pub(crate) fn cut(&self) {
        self.0.uncut.store(0, Relaxed);
    }
}

impl Counts {
    fn add_expanded(&self, bytes: u64) -> io::Result<()> {
        let expanded = self.expanded.fetch_add(bytes, Relaxed);
        if expanded > self.patience && expanded / MOST_EXPANSION > self.stored.load(Relaxed) {
            return Err(io::Error::other(format!(
                "the compressed data expands more than {MOST_EXPANSION} times, which no log does"
            )));
        }
        if self.uncut.fetch_add(bytes, Relaxed) > self.patience {
            return Err(io::Error::other(format!(
                "no line or entry ends within the limit of {} GiB (`tr -s '\\0'` shrinks a hole of NUL bytes)",
                self.patience >> 30
            )));
        }
        Ok(())
    }
}

/// Tells its function how much each read gave.
struct Counted<R, F>(R, F);

impl<R: Read, F: Fn(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        self.1(bytes as u64).map(|()| bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Source};

    const PATIENCE: u64 = 2 << 20;

    fn outcome(input: impl Read + Send + 'static) -> Result<usize, String> {
        let source = Source::watched("log", input, Watch::new(PATIENCE), &Options::default());
        let sizes = source.unwrap().map(|chunk| Ok(chunk?.bytes()));
        let bytes: anyhow::Result<usize> = sizes.sum();
        bytes.map_err(|error| error.to_string())
    }

    #[test]
    fn endless_bytes_that_give_no_chunk_are_refused() {
        for (start, byte) in [
            ("", 0),
            (r#"{"log":{"#, b' '),
            (
                r#"{"log":{"entries":[{"response":{"content":{"text":""#,
                b'a',
            ),
            ("1 a1 1741600800000000000 0\n", b'a'),
        ] {
            let error = outcome(start.as_bytes().chain(io::repeat(byte))).unwrap_err();
            assert!(
                error.starts_with("log: line 1: no line or entry"),
                "{error}"
            );
        }
    }

    #[test]
    fn a_bomb_is_refused_and_its_text_is_not() {
        let text = "a line\n".repeat(PATIENCE as usize / 2);
        let bomb = zstd::encode_all(text.as_bytes(), 1).unwrap();
        let error = outcome(io::Cursor::new(bomb)).unwrap_err();
        assert!(error.contains("expands more than 1000 times"), "{error}");
        assert_eq!(outcome(io::Cursor::new(text.clone())), Ok(text.len()));
    }
}
