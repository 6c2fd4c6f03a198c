//! Sessions that are still open at the end of a log, kept until the next run.
//!
//! The file holds their requests, which the next run sorts in with its own. It also keeps what the
//! last few nights started from, so that each of them can be run again with the same outcome.

mod history;
mod night;
mod records;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use suite_records::{Kind, Line, Reader};
use suite_redaction::Key;

use crate::dictionary::Dictionary;
use crate::event::events;
use crate::read::{Fingerprint, Intake};
use crate::sort::{self, Sorter};
use crate::{CarrySettings, Settings, Summary};
use history::{Header, Plan};
pub use night::Night;
use records::Held;

pub fn key_path(carry: &Path) -> PathBuf {
    carry.with_added_extension("key")
}

pub struct Carry<'a> {
    path: &'a Path,
    flush: bool,
    settings: &'a Settings,
    key: Key,
    header: Header,
    /// Makes a second run wait for this one. The key file is locked, since the other gets replaced.
    _lock: File,
}

impl<'a> Carry<'a> {
    pub fn open(
        CarrySettings { path, flush }: &'a CarrySettings,
        settings: &'a Settings,
    ) -> Result<Self> {
        let key_path = key_path(path);
        let (name, key_name) = (path.display(), key_path.display());
        for path in [path, &key_path] {
            let is_usable = path.is_file() || !path.exists();
            ensure!(
                is_usable,
                "{}: --carry needs a regular file",
                path.display()
            );
        }
        ensure!(
            Header::read(path)?.is_none() || key_path.exists(),
            "{name}: its key file {key_name} is missing, and its sessions cannot be continued without it"
        );
        let key = Key::load_or_create(&key_path)?;
        let lock = File::open(&key_path).and_then(|file| file.lock().map(|()| file));
        let lock = lock.with_context(|| format!("cannot lock {key_name}"))?;

        let key_check = key.tag("carry");
        let mut header = Header::read(path)?.unwrap_or_else(|| Header::new(key_check.clone()));
        ensure!(
            header.key_check == key_check,
            "{name} was written with another key than {key_name}"
        );
        ensure!(
            !header.has_secrets || settings.keep_secrets,
            "{name} holds requests that were read with --keep-secrets: give that flag again, or flush with it and delete the file"
        );
        header.has_secrets = settings.keep_secrets;
        Ok(Self {
            path,
            flush: *flush,
            settings,
            key,
            header,
            _lock: lock,
        })
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn last_ending(&self) -> Vec<Fingerprint> {
        self.header.ending()
    }

    /// Adds the held requests to those just read. `None` if there is nothing to do.
    pub fn begin_night(
        mut self,
        intake: &mut Intake,
        dictionary: &Dictionary,
        by_time: &mut Sorter,
        summary: &mut Summary,
    ) -> Result<Option<Night<'a>>> {
        let (night, replaces_file) = match self.header.plan(intake, self.flush) {
            Plan::Nothing => return Ok(None),
            Plan::Forgotten => {
                summary.warnings.push(format!(
                    "{} has seen this log before, too long ago to repeat that night; nothing is written",
                    self.path.display()
                ));
                return Ok(None);
            }
            Plan::Overlap => bail!(
                "{} has seen a part of these logs before, and would count its requests twice: \
                 give only the new logs, or those of the last night from their start",
                self.path.display()
            ),
            Plan::Repeat(night) => (night, false),
            Plan::Run(night) => (night, true),
        };
        let mut next = replaces_file
            .then(|| night::start_file(&self))
            .transpose()?;
        let mut event = Vec::new();
        self.for_each_held(|held, line| {
            if let Some(next) = &mut next
                && self.header.keeps_state(held.after)
            {
                next.line(line.text)?;
            }
            if held.after == night - 1 {
                event.clear();
                let appended = held.append_event(self.settings, dictionary, &mut event);
                appended.map_err(|error| line.error(format_args!("broken record: {error}")))?;
                intake.has_cookies |= events(&event).any(|event| event.has_cookies());
                // Held requests come from earlier logs than any other of their time.
                by_time.push(
                    sort::Key {
                        time: held.time,
                        tie: i64::MIN.wrapping_add_unsigned(held.position),
                    },
                    &event,
                )?;
            }
            Ok(())
        })?;
        summary.held = Some(0);
        Ok(Some(Night::new(self, night, intake, next)))
    }

    fn for_each_held(&self, mut visit: impl FnMut(&Held, &Line) -> Result<()>) -> Result<()> {
        if is_unused(self.path) {
            return Ok(());
        }
        Reader::open(self.path)?.for_each(|line| match line.kind {
            Kind::Open | Kind::Close => Ok(()),
            _ => visit(&line.parse()?, &line),
        })
    }
}

/// A missing file and an empty one, as `touch` or `mktemp` makes it, hold nothing.
fn is_unused(path: &Path) -> bool {
    fs::metadata(path).map_or_else(
        |error| error.kind() == std::io::ErrorKind::NotFound,
        |file| file.is_file() && file.len() == 0,
    )
}
