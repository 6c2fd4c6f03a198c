//! The capture's file or pipe.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};

const PRIVATE: u32 = 0o600;

pub struct Output {
    file: File,
    /// Whether a kill or a failed write may have left a line without its end.
    is_mid_line: bool,
}

impl Output {
    /// Appends to a file, or writes to standard output. A regular file is made private.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let file = match path {
            Some(path) => {
                let opened = OpenOptions::new()
                    .append(true)
                    .create(true)
                    .mode(PRIVATE)
                    .open(path);
                opened.with_context(|| format!("cannot open {}", path.display()))?
            }
            None => io::stdout().as_fd().try_clone_to_owned()?.into(),
        };
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.permissions().mode() & 0o077 != 0 {
            file.set_permissions(Permissions::from_mode(PRIVATE))
                .context("cannot make the capture private")?;
        }
        // Where the last byte cannot be read, a blank line does no harm.
        let mut last = [0];
        let is_mid_line = metadata.is_file()
            && metadata.len() > 0
            && !path.is_some_and(|path| {
                File::open(path)
                    .and_then(|file| file.read_exact_at(&mut last, metadata.len() - 1))
                    .is_ok()
                    && last == *b"\n"
            });
        Ok(Self { file, is_mid_line })
    }

    /// Writes whole lines with one call and no buffer, so that a kill loses none of them.
    pub fn write_lines(&mut self, lines: &[u8]) -> io::Result<()> {
        if std::mem::replace(&mut self.is_mid_line, true) {
            self.file.write_all(b"\n")?;
        }
        self.file.write_all(lines)?;
        self.is_mid_line = false;
        Ok(())
    }
}
