use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::scan::first_to_escape;

const BUFFER_BYTES: usize = 128 << 10;

/// The `}` and line end that a full buffer keeps back. A tool that is killed thus
/// leaves a broken record, which no reader takes for the end of a stream.
const HELD_BACK: usize = 2;

/// Appends one record and its line end, for threads that prepare output in memory.
pub fn append_record(buffer: &mut Vec<u8>, record: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *buffer, record)?;
    buffer.push(b'\n');
    Ok(())
}

/// Appends the inside of a JSON string, as `serde_json` would. `text` is UTF-8.
#[inline]
pub fn append_escaped(buffer: &mut Vec<u8>, text: &[u8]) {
    if first_to_escape(text).is_none() {
        return buffer.extend_from_slice(text);
    }
    let quoted = Value::from(String::from_utf8_lossy(text)).to_string();
    buffer.extend_from_slice(&quoted.as_bytes()[1..quoted.len() - 1]);
}

/// Buffered output whose errors name it. Nothing is flushed on drop.
pub struct Writer<W> {
    output: W,
    name: String,
    buffer: Vec<u8>,
    reader_left: bool,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W, name: &str) -> Self {
        Self {
            output,
            name: name.to_owned(),
            buffer: Vec::new(),
            reader_left: false,
        }
    }

    pub fn record(&mut self, record: &impl Serialize) -> io::Result<()> {
        append_record(&mut self.buffer, record)?;
        self.drain_if_full()
    }

    /// Writes text and a line end, such as a record that is passed along.
    pub fn line(&mut self, text: impl AsRef<[u8]>) -> io::Result<()> {
        self.write_all(text.as_ref())?;
        self.write_all(b"\n")
    }

    /// Whether a write failed because the other end of a pipe was closed.
    pub fn reader_left(&self) -> bool {
        self.reader_left
    }

    pub fn into_inner(mut self) -> io::Result<W> {
        self.flush()?;
        Ok(self.output)
    }

    fn drain_if_full(&mut self) -> io::Result<()> {
        if self.buffer.len() < BUFFER_BYTES {
            return Ok(());
        }
        self.drain(self.buffer.len() - HELD_BACK)
    }

    fn drain(&mut self, bytes: usize) -> io::Result<()> {
        let result = self.output.write_all(&self.buffer[..bytes]);
        self.buffer.drain(..bytes);
        self.explain(result)
    }

    fn explain(&mut self, result: io::Result<()>) -> io::Result<()> {
        result.map_err(|error| {
            self.reader_left |= error.kind() == io::ErrorKind::BrokenPipe;
            io::Error::new(
                error.kind(),
                format!("cannot write to {}: {error}", self.name),
            )
        })
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() < BUFFER_BYTES / 2 {
            self.buffer.extend_from_slice(bytes);
            self.drain_if_full()?;
        } else {
            let (now, later) = bytes.split_at(bytes.len() - HELD_BACK);
            self.drain(self.buffer.len())?;
            let result = self.output.write_all(now);
            self.explain(result)?;
            self.buffer.extend_from_slice(later);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.drain(self.buffer.len())?;
        let result = self.output.flush();
        self.explain(result)
    }
}
