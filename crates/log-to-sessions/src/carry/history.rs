//! The first record of a carry file: the nights that it has seen.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use suite_records::{Kind, Open, Reader};

use super::night::LATEST_LINE;
use crate::read::{Fingerprint, Intake};

pub const TOOL: &str = "log-to-sessions";
const VERSION: u32 = 1;

/// So many of the last nights can be run again.
const REPEATABLE_NIGHTS: u64 = 3;
/// So many are recognised when their logs come a second time.
const REMEMBERED_NIGHTS: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// The version of the file's format.
    carry: u32,
    /// Tells whether a key is the one that the file's hashes were made with.
    pub key_check: String,
    pub has_secrets: bool,
    /// Oldest first.
    nights: Vec<Seen>,
    /// The times and hashes of the last night's last requests, unless it left nothing open.
    #[serde(default)]
    ending: Vec<(i64, String)>,
}

/// One run, and what tells its logs from others.
#[derive(Serialize, Deserialize)]
struct Seen {
    /// From 1.
    number: u64,
    flushed: bool,
    digest: String,
    /// The hash of the first request.
    start: Option<String>,
    /// Whether the logs were long enough for their start to tell them from the next.
    #[serde(default)]
    is_long: bool,
}

pub enum Plan {
    /// No request and no flush.
    Nothing,
    /// Logs of a night that can no longer be repeated.
    Forgotten,
    /// Logs that were fed before, among others. Requests that are held would come twice.
    Overlap,
    /// An earlier night than the last. It gives its sessions again, and the file stays as it is.
    Repeat(u64),
    /// A new night, or the last one again.
    Run(u64),
}

impl Header {
    pub fn new(key_check: String) -> Self {
        Self {
            carry: VERSION,
            key_check,
            has_secrets: false,
            nights: Vec::new(),
            ending: Vec::new(),
        }
    }

    /// `None` if the file holds nothing yet.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if super::is_unused(path) {
            return Ok(None);
        }
        let not_ours = || {
            format!(
                "{}: line 1: this is not a carry file, so it is left alone",
                path.display()
            )
        };
        let block = Reader::open(path)?
            .next()
            .transpose()
            .map_err(|error| error.context(not_ours()))?;
        let first = block.as_ref().and_then(|block| block.lines().next());
        let Some(line) = first.filter(|line| line.kind == Kind::Open) else {
            bail!(not_ours());
        };
        let open: Open = line.parse()?;
        let Some(version) = open.settings.get("carry").and_then(Value::as_u64) else {
            bail!(not_ours());
        };
        ensure!(
            version <= VERSION.into(),
            line.error(format_args!(
                "a carry file of version {version}, and this release reads up to {VERSION}"
            ))
        );
        let header = serde_json::from_value(open.settings.into());
        header
            .map(Some)
            .map_err(|error| line.error(format_args!("broken record: {error}")))
    }

    pub fn to_record(&self) -> Result<Open> {
        let settings = serde_json::from_value(serde_json::to_value(self)?)?;
        Ok(Open {
            settings,
            ..Open::new(TOOL)
        })
    }

    /// Decides which night these logs are, and notes it.
    pub fn plan(&mut self, intake: &Intake, flush: bool) -> Plan {
        let digest = intake
            .span
            .map(|span| format!("{:016x}", span.digest))
            .unwrap_or_default();
        let first = intake.span.map(|span| format!("{:016x}", span.first.1));
        let last = self.nights.last().map_or(0, |night| night.number);

        // The last night's log may have grown since, or have come again together with the next.
        let is_last_again = self.nights.last().is_some_and(|night| {
            let is_telling = night.is_long || intake.repeats_last_ending();
            night.digest == digest || (is_telling && night.start == first)
        });
        let earlier = self
            .nights
            .iter()
            .find(|night| night.digest == digest && intake.span.is_some());
        let number = match earlier {
            _ if intake.span.is_none() && !flush => return Plan::Nothing,
            _ if is_last_again => last,
            Some(night) if night.number + REPEATABLE_NIGHTS > last => {
                return Plan::Repeat(night.number);
            }
            Some(_) => return Plan::Forgotten,
            None if intake.repeats_last_ending() => return Plan::Overlap,
            None => last + 1,
        };
        let is_long = intake
            .span
            .is_some_and(|span| span.last.0 - span.first.0 > LATEST_LINE);
        self.nights.retain(|night| night.number < number);
        self.nights.push(Seen {
            number,
            flushed: flush,
            digest,
            start: first,
            is_long,
        });
        let ending = intake.ending.iter().filter(|_| !flush);
        self.ending = ending
            .map(|(time, hash)| (*time, format!("{hash:016x}")))
            .collect();
        self.nights
            .drain(..self.nights.len().saturating_sub(REMEMBERED_NIGHTS));
        Plan::Run(number)
    }

    pub fn ending(&self) -> Vec<Fingerprint> {
        let read =
            |(time, hash): &(i64, String)| Some((*time, u64::from_str_radix(hash, 16).ok()?));
        self.ending.iter().filter_map(read).collect()
    }

    pub fn was_flushed(&self, number: u64) -> bool {
        self.nights
            .iter()
            .any(|night| night.number == number && night.flushed)
    }

    /// Whether the next file still needs the requests that were held after this night.
    pub fn keeps_state(&self, after: u64) -> bool {
        let current = self.nights.last().map_or(0, |night| night.number);
        (current.saturating_sub(REPEATABLE_NIGHTS)..current).contains(&after)
    }
}
