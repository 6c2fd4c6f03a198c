use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use suite_records::{Reader, Writer};

use crate::wording::{bounded, printable};

/// Standard output.
pub type Output = Writer<File>;

/// A tool's three standard streams.
pub struct Console {
    pub out: Output,
    pub(crate) name: String,
    pub(crate) quiet: bool,
}

impl Console {
    pub(crate) fn new(name: String) -> io::Result<Self> {
        // `io::Stdout` would cut every large write at its last line end.
        let stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        // Fewer, larger hand-overs between stages. It fails, harmlessly, on anything but a pipe.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&stdout, 1 << 20);
        Ok(Self {
            out: Writer::new(stdout, "standard output"),
            name,
            quiet: false,
        })
    }

    /// A file's bytes, or standard input's for no path or `-`, with the name for errors.
    pub fn input(&self, path: Option<&Path>) -> Result<(Box<dyn Read + Send>, String)> {
        if let Some(path) = path.filter(|path| *path != Path::new("-")) {
            let source = path.display().to_string();
            let file = File::open(path).with_context(|| format!("cannot open {source}"))?;
            return Ok((Box::new(file), source));
        }
        if path.is_none() && io::stdin().is_terminal() {
            bail!(
                "nothing to read: pipe the input in, or see `{} --help`",
                self.name
            );
        }
        Ok((Box::new(io::stdin()), "standard input".to_owned()))
    }

    /// The records of [`Self::input`].
    pub fn records(&self, path: Option<&Path>) -> Result<Reader<'static>> {
        let (input, source) = self.input(path)?;
        Ok(Reader::new(input, &source))
    }

    pub fn out_is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    pub(crate) fn out_is_file(&self) -> bool {
        let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
        stdout
            .and_then(|file| file.metadata())
            .is_ok_and(|metadata| metadata.is_file())
    }

    /// Says how the work went, unless `--quiet`. The output is flushed first, so that
    /// no summary reports data that could not be written.
    pub fn summary(&mut self, message: impl Display) -> Result<()> {
        self.out.flush()?;
        if !self.quiet {
            self.warn(message);
        }
        Ok(())
    }

    /// Says what the user must hear, even with `--quiet`.
    pub fn warn(&self, message: impl Display) {
        let message = Vec::from_iter(message.to_string().split('\n').map(bounded)).join("\n");
        // One write, since the stages of a pipe share stderr.
        let line = format!("{}: {}\n", self.name, printable(&message));
        let _ = io::stderr().write_all(line.as_bytes());
    }

    /// A bar, or a counter if there is no total. It shows only on a terminal, and clears itself.
    pub fn progress(&self, total: Option<u64>, unit: &'static str) -> ProgressBar {
        if self.quiet {
            return ProgressBar::hidden();
        }
        let (bar, template) = match total {
            Some(total) => (
                ProgressBar::new(total),
                "{prefix}: {bar:30} {percent}% of {human_len} {msg}",
            ),
            None => (
                ProgressBar::no_length(),
                "{prefix}: {human_pos} {msg} ({elapsed})",
            ),
        };
        let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
        bar.with_style(style)
            .with_prefix(self.name.clone())
            .with_message(unit)
            .with_finish(ProgressFinish::AndClear)
    }
}
