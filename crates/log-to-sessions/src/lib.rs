//! Turn access logs, HAR files and captures into user sessions.
//!
//! Requests are read on all threads and sorted by time, given to sessions in one pass, sorted by
//! session, and written on all threads. Both sorts spill to temporary files. Where writes were recorded,
//! the sessions wait until it is known which need which.
//!
//! ```
//! use log_formats::{Options, Source};
//! use log_to_sessions::{Log, Settings, make_sessions};
//!
//! let text = r#"192.0.2.1 - - [10/Mar/2025:10:00:00 +0000] "GET / HTTP/1.1" 200 12
//! 192.0.2.1 - - [10/Mar/2025:10:44:59 +0000] "GET /books HTTP/1.1" 200 12
//! 192.0.2.1 - - [10/Mar/2025:11:29:59 +0000] "GET /cart HTTP/1.1" 200 12"#;
//! let log = Log::new("example", Source::new("example", text.as_bytes(), &Options::default())?);
//! let mut sessions = Vec::new();
//! let summary = make_sessions([Ok(log)].into_iter(), &Settings::default(), &mut sessions)?;
//! assert_eq!((summary.requests, summary.sessions), (3, 2));
//! # anyhow::Ok(())
//! ```

mod carry;
mod cli;
mod dictionary;
mod event;
mod filter;
mod inputs;
mod limits;
mod needs;
mod partition;
mod read;
mod recent;
mod scratch;
mod settings;
mod sort;
mod summary;
mod track;
mod write;

use std::io::Write;

use anyhow::Result;

pub use cli::Cli;
pub use filter::Filter;
pub use inputs::Log;
pub use limits::Limits;
pub use settings::{CarrySettings, Settings, VisitorKey};
pub use summary::Summary;

use carry::Carry;
use dictionary::Dictionary;
use sort::Sorter;
use track::Tracker;

/// Each thread costs memory, and more than these would only wait for the one that reads.
const MOST_THREADS: usize = 16;

/// Writes the sessions of `logs` to `out`, one record a line, in order of their start.
pub fn make_sessions(
    logs: impl Iterator<Item = Result<Log>> + Send,
    settings: &Settings,
    out: &mut (impl Write + Send),
) -> Result<Summary> {
    if rayon::current_num_threads() <= MOST_THREADS {
        return run_steps(logs, settings, out);
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(MOST_THREADS)
        .build()?;
    pool.install(|| run_steps(logs, settings, out))
}

fn run_steps(
    logs: impl Iterator<Item = Result<Log>> + Send,
    settings: &Settings,
    out: &mut impl Write,
) -> Result<Summary> {
    let carry = settings
        .carry
        .as_ref()
        .map(|carry| Carry::open(carry, settings))
        .transpose()?;
    let dictionary = Dictionary::new(settings.limits.dictionary_bytes);
    let mut by_time = Sorter::new(settings.limits)?;
    let mut summary = Summary::default();

    let mut intake = read::read_logs(
        logs,
        settings,
        carry.as_ref(),
        &dictionary,
        &mut by_time,
        &mut summary,
    )?;

    let mut night = None;
    if let Some(carry) = carry {
        let Some(begun) =
            carry.begin_night(&mut intake, &dictionary, &mut by_time, &mut summary)?
        else {
            return Ok(summary);
        };
        night = Some(begun);
    }

    let texts = dictionary.finish();
    let open_from = night.as_ref().map_or(i64::MAX, |night| night.open_from());
    let tracker = Tracker {
        settings,
        texts: &texts,
        has_cookies: intake.has_cookies,
        open_from,
    };
    let by_session = tracker.group(by_time.finish()?)?;
    summary.by_cookie = intake.has_cookies;
    if !settings.cookies.is_empty() && !intake.has_cookies && !settings.ignore_cookies {
        let warning = "--cookie had no effect: no request has a cookie of that name";
        summary.warnings.push(warning.to_owned());
    }

    write::write_sessions(
        by_session,
        &texts,
        settings,
        night.as_mut(),
        out,
        &mut summary,
    )?;
    // Only sessions that have reached the output may leave the carry file.
    out.flush()?;
    night.map_or(Ok(()), |night| night.commit())?;
    Ok(summary)
}
