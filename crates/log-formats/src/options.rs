//! What a user can say about a log.

use anyhow::{Context, Result};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

/// The flags of a tool that reads logs.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Flags {
    /// Zone of logged times that have no offset: Europe/Berlin, +02:00 or local [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub time_zone: Option<String>,
}

impl Flags {
    pub fn check(&self) -> Result<Options> {
        let zone = self
            .time_zone
            .as_deref()
            .map_or(Ok(TimeZone::UTC), time_zone)?;
        Ok(Options { zone, site: None })
    }
}

fn time_zone(name: &str) -> Result<TimeZone> {
    if name.eq_ignore_ascii_case("local") {
        return TimeZone::try_system().context("--time-zone: this machine names no zone");
    }
    let zone = DateTimeParser::new().parse_time_zone(name.trim()).ok();
    zone.with_context(|| format!("--time-zone: {name:?} is neither a zone such as Europe/Berlin nor an offset such as +02:00"))
}

/// Checked [`Flags`].
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) zone: TimeZone,
    pub(crate) site: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            zone: TimeZone::UTC,
            site: None,
        }
    }
}

impl Options {
    /// Names the host whose requests are taken from a HAR file.
    pub fn with_site(mut self, host: &str) -> Self {
        self.site = Some(host.to_ascii_lowercase());
        self
    }

    /// The zone of times that have no offset.
    pub fn time_zone(&self) -> &TimeZone {
        &self.zone
    }
}
