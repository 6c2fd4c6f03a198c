//! What a user can say about a log.

use anyhow::{Context, Result};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

use crate::json::KeyMap;
use crate::layout::Layout;

/// The flags of a tool that reads logs.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Flags {
    /// An Apache LogFormat or nginx log_format string, for a layout that is not recognised (repeatable)
    ///
    /// The whole directive may be pasted. Text lines must then fit one of the formats given;
    /// `--log-format auto` lets the usual ones in again.
    #[arg(long, value_name = "FORMAT", allow_hyphen_values = true)]
    pub log_format: Vec<String>,

    /// Keys of a JSON log that are not the usual ones, as in time=when,client=peer.ip
    ///
    /// The fields are time, client, forwarded, request, method, target, path, query, status, host,
    /// agent, cookies, body, set-cookie, cookie.NAME and header.NAME.
    #[arg(long, value_name = "FIELD=KEY", value_delimiter = ',')]
    pub json_keys: Vec<String>,

    /// Zone of logged times that have no offset: Europe/Berlin, +02:00 or local [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub time_zone: Option<String>,
}

impl Flags {
    pub fn check(&self) -> Result<Options> {
        let is_known = |format: &&String| ["auto", "common", "combined"].contains(&format.trim());
        let (known, own): (Vec<_>, Vec<_>) = self.log_format.iter().partition(is_known);
        let layouts = own
            .iter()
            .map(|format| Layout::new(format))
            .collect::<Result<_>>();
        Ok(Options {
            zone: self
                .time_zone
                .as_deref()
                .map_or(Ok(TimeZone::UTC), time_zone)
                .context("--time-zone")?,
            layouts: layouts.context("--log-format")?,
            detects_formats: own.is_empty() || !known.is_empty(),
            keys: KeyMap::new(&self.json_keys).context("--json-keys")?,
            site: None,
        })
    }
}

fn time_zone(name: &str) -> Result<TimeZone> {
    if name.eq_ignore_ascii_case("local") {
        return TimeZone::try_system().context("this machine names no zone");
    }
    let zone = DateTimeParser::new().parse_time_zone(name.trim()).ok();
    zone.with_context(|| {
        format!("{name:?} is neither a zone such as Europe/Berlin nor an offset such as +02:00")
    })
}

/// Checked [`Flags`].
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) zone: TimeZone,
    pub(crate) layouts: Vec<Layout>,
    /// Whether text lines that fit no layout are tried as the known formats.
    pub(crate) detects_formats: bool,
    pub(crate) keys: KeyMap,
    pub(crate) site: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            zone: TimeZone::UTC,
            layouts: Vec::new(),
            detects_formats: true,
            keys: KeyMap::default(),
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
