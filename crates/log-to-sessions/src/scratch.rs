//! Temporary files. They have no name, so nothing is left behind however the program ends.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::{env, io};

pub struct Scratch(File);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self).map_err(explain)
    }

    pub fn zeroed(bytes: u64) -> io::Result<Self> {
        let scratch = Self::new()?;
        scratch.0.set_len(bytes).map_err(explain)?;
        Ok(scratch)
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
