//! The checked form of the command line.

use std::path::PathBuf;
use std::time::Duration;

use crate::{Filter, Limits};

/// A longer gap joins nothing more, and would overflow the arithmetic on times.
const LONGEST_GAP: Duration = Duration::from_hours(24 * 366 * 20_000);

#[derive(Clone, Debug)]
pub struct Settings {
    /// A pause this long ends a session.
    pub gap: Duration,
    pub key: VisitorKey,
    /// Session cookies besides the known ones, and ahead of them.
    pub cookies: Vec<String>,
    pub ignore_cookies: bool,
    pub keep_client: bool,
    pub keep_secrets: bool,
    pub filter: Filter,
    /// The file that takes unreadable lines.
    pub rejected: Option<PathBuf>,
    pub carry: Option<CarrySettings>,
    pub limits: Limits,
}

/// What tells visitors apart where no cookie does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum VisitorKey {
    /// The client's address
    #[default]
    Address,
    /// Address and user agent, for sites behind a CDN or a proxy
    AddressAgent,
}

#[derive(Clone, Debug)]
pub struct CarrySettings {
    pub path: PathBuf,
    /// Whether to end all sessions instead of holding the open ones.
    pub flush: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gap: Duration::from_mins(45),
            key: VisitorKey::default(),
            cookies: Vec::new(),
            ignore_cookies: false,
            keep_client: false,
            keep_secrets: false,
            filter: Filter::default(),
            rejected: None,
            carry: None,
            limits: Limits::default(),
        }
    }
}

impl Settings {
    pub(crate) fn gap_micros(&self) -> i64 {
        self.gap.min(LONGEST_GAP).as_micros().max(1) as i64
    }
}
