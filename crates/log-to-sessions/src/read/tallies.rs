//! Counting lines log by log, and refusing input that is mostly in no known format.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Error, Result, bail};
use log_formats::{Chunk, Tally};
use suite_cli::{counted, grouped};

use crate::Summary;

const NAMES_SHOWN: usize = 3;
/// Input that starts with so many unreadable lines is refused without reading it to its end.
const MOST_LINES_IN_VAIN: u64 = 100_000;
/// A log that has no request in so many lines or bytes in a row is taken to go on like that.
const MOST_IDLE_LINES: u64 = 10_000_000;
const MOST_IDLE_BYTES: u64 = 1 << 30;

pub struct LogName {
    name: String,
    found_in_folder: bool,
    given_up: AtomicBool,
}

impl LogName {
    pub fn new(name: String, found_in_folder: bool) -> Self {
        Self {
            name,
            found_in_folder,
            given_up: AtomicBool::new(false),
        }
    }

    /// Whether this file of a folder has proved to be no log, so that its rest need not be read.
    pub fn is_given_up(&self) -> bool {
        self.given_up.load(Ordering::Relaxed)
    }
}

/// Where a chunk comes in its log.
#[derive(PartialEq)]
pub enum Turn {
    First,
    Later,
    /// It was read ahead in a file that has been given up since, and does not count.
    TooLate,
}

/// What became of the lines of one chunk.
#[derive(Default)]
pub struct Counts {
    pub tally: Tally,
    pub filtered: u64,
    pub unattributed: u64,
    /// The numbers of capture records that end too soon, as after a crash.
    pub cut_records: Vec<u64>,
    size: Stretch,
}

impl Counts {
    pub fn of(chunk: &Chunk) -> Self {
        let size = Stretch {
            first_line: chunk.first_line(),
            bytes: chunk.bytes() as u64,
        };
        Self {
            size,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    first_line: u64,
    bytes: u64,
}

pub struct Tallies<'a> {
    summary: &'a mut Summary,
    current: Option<(Arc<LogName>, Tally)>,
    /// The last chunks of the current log, if they had no request.
    idle: Option<Stretch>,
    requests: u64,
    /// Files in folders that hold no request at all.
    passed_over: Vec<String>,
    /// Their lines and the first one's error. Error logs, which lie beside most access logs, aside.
    unknown_lines: u64,
    first_unknown: Option<Error>,
}

impl<'a> Tallies<'a> {
    pub fn new(summary: &'a mut Summary) -> Self {
        Self {
            summary,
            current: None,
            idle: None,
            requests: 0,
            passed_over: Vec::new(),
            unknown_lines: 0,
            first_unknown: None,
        }
    }

    pub fn add(&mut self, log: Arc<LogName>, counts: Counts) -> Result<Turn> {
        if log.is_given_up() {
            return Ok(Turn::TooLate);
        }
        let is_first = self
            .current
            .as_ref()
            .is_none_or(|(current, _)| !Arc::ptr_eq(current, &log));
        if is_first {
            self.end_log()?;
        }
        self.summary.filtered += counts.filtered;
        self.summary.unattributed += counts.unattributed;
        self.summary.reject(
            &log.name,
            counts.cut_records.len() as u64,
            &counts.cut_records,
        );
        let (log, tally) = self.current.get_or_insert((log, Tally::default()));
        self.idle.take_if(|_| is_first || counts.tally.logged() > 0);
        let is_idle = counts.tally.logged() == 0;
        tally.add(counts.tally);
        if tally.requests == 0 && tally.rejected > MOST_LINES_IN_VAIN && !log.found_in_folder {
            tally.check(&log.name)?;
        }
        if is_idle {
            let idle = self.idle.get_or_insert(Stretch {
                bytes: 0,
                ..counts.size
            });
            idle.bytes += counts.size.bytes;
            let lines = counts.size.first_line - idle.first_line;
            if lines > MOST_IDLE_LINES || idle.bytes > MOST_IDLE_BYTES {
                give_up(log, tally, idle.first_line)?;
            }
        }
        Ok(if is_first { Turn::First } else { Turn::Later })
    }

    pub fn finish(mut self) -> Result<()> {
        self.end_log()?;
        if let Some(error) = self
            .first_unknown
            .filter(|_| self.unknown_lines > self.requests)
        {
            return Err(error);
        }
        if !self.passed_over.is_empty() {
            let files = counted(self.passed_over.len() as u64, "file");
            let more = if self.passed_over.len() > NAMES_SHOWN {
                ", ..."
            } else {
                ""
            };
            self.passed_over.truncate(NAMES_SHOWN);
            let names = self.passed_over.join(", ");
            self.summary.warnings.push(format!(
                "passed over {files} in no known format: {names}{more}"
            ));
        }
        if self.requests > 0 && self.summary.filtered == self.requests {
            self.summary
                .warnings
                .push("the filters let no request through".to_owned());
        }
        Ok(())
    }

    fn end_log(&mut self) -> Result<()> {
        let Some((log, tally)) = self.current.take() else {
            return Ok(());
        };
        if let Err(error) = tally.check(&log.name) {
            if !log.found_in_folder || tally.requests > 0 {
                return Err(error);
            }
            self.passed_over.push(log.name.clone());
            if !is_error_log(&log.name) {
                self.unknown_lines += tally.rejected + tally.other_output;
                self.first_unknown.get_or_insert(error);
            }
            return Ok(());
        }
        if log.is_given_up() {
            self.passed_over.push(log.name.clone());
            return Ok(());
        }
        self.requests += tally.requests;
        self.summary.other_sites += tally.other_sites;
        self.summary.skipped += tally.no_path;
        self.summary.notices += tally.notices + tally.other_output;
        self.summary
            .reject(&log.name, tally.rejected, &tally.first_rejected);
        Ok(())
    }
}

/// Only a file that happens to lie in a folder may be left without an error.
fn give_up(log: &LogName, tally: &Tally, idle_from: u64) -> Result<()> {
    if log.found_in_folder && tally.requests == 0 {
        log.given_up.store(true, Ordering::Relaxed);
        return Ok(());
    }
    tally.check(&log.name)?;
    bail!(
        "{}: line {idle_from}: no request follows within the limit of {} lines or {} GiB",
        log.name,
        grouped(MOST_IDLE_LINES),
        MOST_IDLE_BYTES >> 30
    )
}

fn is_error_log(path: &str) -> bool {
    Path::new(path)
        .file_name()
        .is_some_and(|name| name.to_string_lossy().contains("error"))
}
