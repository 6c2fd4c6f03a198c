//! Counting lines log by log, and refusing input that is mostly in no known format.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Error, Result};
use log_formats::Tally;
use suite_cli::counted;

use crate::Summary;

const NAMES_SHOWN: usize = 3;
/// Input that starts with so many unreadable lines is refused without reading it to its end.
const MOST_LINES_IN_VAIN: u64 = 100_000;

pub struct LogName {
    pub name: String,
    pub found_in_folder: bool,
}

/// What became of the lines of one chunk.
#[derive(Default)]
pub struct Counts {
    pub tally: Tally,
    pub filtered: u64,
    pub unattributed: u64,
    /// The numbers of capture records that end too soon, as after a crash.
    pub cut_records: Vec<u64>,
}

pub struct Tallies<'a> {
    summary: &'a mut Summary,
    current: Option<(Arc<LogName>, Tally)>,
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
            requests: 0,
            passed_over: Vec::new(),
            unknown_lines: 0,
            first_unknown: None,
        }
    }

    /// Tells whether the chunk is the first of its log.
    pub fn add(&mut self, log: Arc<LogName>, counts: Counts) -> Result<bool> {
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
        tally.add(counts.tally);
        if tally.requests == 0 && tally.rejected > MOST_LINES_IN_VAIN && !log.found_in_folder {
            tally.check(&log.name)?;
        }
        Ok(is_first)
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
        self.requests += tally.requests;
        self.summary.other_sites += tally.other_sites;
        self.summary.skipped += tally.no_path;
        self.summary.notices += tally.notices + tally.other_output;
        self.summary
            .reject(&log.name, tally.rejected, &tally.first_rejected);
        Ok(())
    }
}

fn is_error_log(path: &str) -> bool {
    Path::new(path)
        .file_name()
        .is_some_and(|name| name.to_string_lossy().contains("error"))
}
