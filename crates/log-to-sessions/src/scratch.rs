//! Temporary files. They have no name, so nothing is left behind however the program ends.

use std::fs::File;
use std::io::{BufWriter, Seek};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::{env, io};

const BUFFER_BYTES: usize = 128 << 10;

pub struct Scratch(File);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self).map_err(explain)
    }

    /// Gives the place of what `write` wrote.
    pub fn append(
        &mut self,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> io::Result<Range<u64>> {
        let append = || {
            let start = (&self.0).stream_position()?;
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, &self.0);
            write(&mut out)?;
            Ok(start..out.stream_position()?)
        };
        append().map_err(explain)
    }

    pub fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.0.write_all_at(bytes, offset).map_err(explain)
    }

    pub fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        self.0.read_exact_at(bytes, offset).map_err(explain)
    }
}

fn explain(error: io::Error) -> io::Error {
    let folder = env::temp_dir();
    let message = format!(
        "cannot use a temporary file in {} (TMPDIR names another folder): {error}",
        folder.display()
    );
    io::Error::new(error.kind(), message)
}
