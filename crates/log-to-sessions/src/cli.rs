//! The command line.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, civil};
use log_formats::{Options, Source};
use suite_cli::{Console, Outcome, Tool, counted};

use crate::inputs::{FileId, Input, Log, file_id, find_inputs};
use crate::partition::write_partition_keys;
use crate::{CarrySettings, Filter, Limits, Settings, VisitorKey, carry, make_sessions};

/// Turn access logs, HAR files and captures into user sessions.
///
/// Formats and compression are recognised file by file. Requests are grouped by session cookie where
/// the log has one, and else by client address. Addresses, cookie values and secrets are left out.
#[derive(clap::Parser)]
#[command(name = "log-to-sessions", after_help = EXAMPLES)]
pub struct Cli {
    /// Logs, or folders of logs, in any order [default: standard input]
    #[arg(value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,

    /// A pause this long or longer ends a session: 90s, 45m, 2h, 1d
    #[arg(long, value_name = "TIME", default_value = "45m", value_parser = gap)]
    gap: Duration,

    /// A session cookie besides the known ones; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    cookie: Vec<String>,

    /// Group by --key alone, even where the log has cookies
    #[arg(long, conflicts_with = "cookie")]
    ignore_cookies: bool,

    /// What tells visitors apart where no cookie does
    #[arg(long, value_enum, default_value_t)]
    key: VisitorKey,

    /// Write each session's client address
    #[arg(long)]
    keep_client: bool,

    /// Write passwords, tokens, e-mail addresses and the like as they were logged
    #[arg(long)]
    keep_secrets: bool,

    /// Hold sessions that are still open in FILE, for the next run to continue
    #[arg(long, value_name = "FILE")]
    carry: Option<PathBuf>,

    /// End the sessions in the carry file too. Reads standard input only if `-` is named
    #[arg(long, requires = "carry")]
    flush: bool,

    /// Write unreadable lines to FILE, as they are
    #[arg(long, value_name = "FILE")]
    rejected: Option<PathBuf>,

    /// Write no sessions, but each line after its address key and cookie keys, separated by tabs
    #[arg(long, conflicts_with_all = ["carry", "rejected"])]
    partition_keys: bool,

    #[command(flatten, next_help_heading = "Filters")]
    filter: FilterFlags,

    #[command(flatten, next_help_heading = "Formats")]
    formats: log_formats::Flags,
}

#[derive(clap::Args)]
struct FilterFlags {
    /// Only this virtual host, or this site of a HAR file
    #[arg(long, value_name = "NAME")]
    host: Option<String>,

    /// Only requests from this time on: 2025-03-10, 2025-03-10T08:00, 2025-03-10T08:00+01:00
    #[arg(long, value_name = "TIME")]
    since: Option<String>,

    /// Only requests before this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,

    /// Only this path and all below it, or paths like '/api/*/orders'; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = path_pattern)]
    path: Vec<String>,

    /// Not these paths; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = path_pattern)]
    exclude_path: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  log2sess < access.log | ctx | lattice | reduce -k 3 > suite.ndjson
  log2sess /var/log/nginx --host shop.example --since 2025-03-01 --exclude-path /admin
  log2sess --cookie shop_visit capture.ndjson
  log2sess --carry open.ndjson today.log | ctx | suite-update --store suite.db -k 2";

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        crate::limits::return_large_blocks();
        let mut options = self.formats.check()?;
        let settings = self.settings(options.time_zone())?;
        if let Some(host) = &settings.filter.host {
            options = options.with_site(host);
        }
        let inputs = self.inputs()?;
        let logs = open_logs(inputs, &options, console)?;
        let summary;
        if self.partition_keys {
            summary = write_partition_keys(logs, &settings, &mut console.out)?;
            console.summary(format_args!(
                "{} keyed{}",
                counted(summary.requests, "line"),
                summary.left_out()
            ))?;
        } else {
            summary = make_sessions(logs, &settings, &mut console.out)?;
            console.summary(&summary)?;
        }
        summary
            .warnings
            .iter()
            .for_each(|warning| console.warn(warning));
        Ok(Outcome::Done)
    }
}

impl Cli {
    fn settings(&self, zone: &TimeZone) -> Result<Settings> {
        Ok(Settings {
            gap: self.gap,
            key: self.key,
            cookies: self
                .cookie
                .iter()
                .map(|name| name.trim().to_owned())
                .collect(),
            ignore_cookies: self.ignore_cookies,
            keep_client: self.keep_client,
            keep_secrets: self.keep_secrets,
            filter: self.filter.check(zone)?,
            rejected: self.rejected.clone(),
            carry: self.carry.clone().map(|path| CarrySettings {
                path,
                flush: self.flush,
            }),
            limits: Limits::default(),
        })
    }

    /// `None` stands for standard input where nothing was named.
    fn inputs(&self) -> Result<Option<Vec<Input>>> {
        let id_of = |path: &Path| {
            fs::metadata(path)
                .ok()
                .filter(|file| file.is_file())
                .map(|file| file_id(&file))
        };
        let mut written: Vec<_> = self.rejected.iter().chain(&self.carry).cloned().collect();
        written.extend(self.carry.as_deref().map(carry::key_path));
        written.push("/dev/stdout".into());
        let own_files: HashSet<FileId> = written.iter().filter_map(|path| id_of(path)).collect();

        let rejected = self.rejected.as_deref().and_then(id_of);
        let carried = self
            .carry
            .iter()
            .flat_map(|path| [path.clone(), carry::key_path(path)]);
        for path in carried {
            let is_shared = rejected.is_some() && id_of(&path) == rejected;
            ensure!(!is_shared, "--rejected would overwrite {}", path.display());
        }

        let named = self
            .inputs
            .iter()
            .filter(|path| *path != Path::new("-"))
            .map(PathBuf::as_path);
        for path in named.chain([Path::new("/dev/stdin")]) {
            let is_written = id_of(path).is_some_and(|id| own_files.contains(&id));
            ensure!(!is_written, "{} is both read and written", path.display());
        }
        if self.inputs.is_empty() && !self.flush {
            return Ok(None);
        }
        find_inputs(&self.inputs, &own_files).map(Some)
    }
}

/// Opens each log when its turn comes, since a folder may hold more than can be open at once.
fn open_logs(
    inputs: Option<Vec<Input>>,
    options: &Options,
    console: &Console,
) -> Result<impl Iterator<Item = Result<Log>> + Send + use<>> {
    let dash = Path::new("-");
    let mut stdin = Some(console.input(inputs.as_ref().map(|_| dash))?);
    let inputs = inputs.unwrap_or_else(|| {
        vec![Input {
            path: dash.into(),
            found_in_folder: false,
        }]
    });
    let size = |path: &Path| Some(fs::metadata(path).ok().filter(|file| file.is_file())?.len());
    let sizes = inputs.iter().map(|input| size(&input.path));
    let progress = console.progress(sizes.sum(), "bytes");
    let options = options.clone();
    Ok(inputs.into_iter().map(
        move |Input {
                  path,
                  found_in_folder,
              }| {
            let file_bytes = size(if path == dash {
                Path::new("/dev/stdin")
            } else {
                &path
            });
            let (bytes, name) = match stdin.take_if(|_| path == dash) {
                Some(stdin) => stdin,
                None => {
                    let name = path.display().to_string();
                    let file =
                        fs::File::open(&path).with_context(|| format!("cannot open {name}"))?;
                    (Box::new(file) as _, name)
                }
            };
            let bytes = progress.wrap_read(bytes);
            let source = Source::of_file(&name, bytes, file_bytes.unwrap_or(0), &options)?;
            Ok(Log {
                name,
                source,
                found_in_folder,
            })
        },
    ))
}

impl FilterFlags {
    fn check(&self, zone: &TimeZone) -> Result<Filter> {
        let mut filter = Filter::default().with_paths(&self.path, &self.exclude_path);
        filter.host = self.host.as_deref().map(crate::read::bare_host);
        filter.since = self
            .since
            .as_deref()
            .map(|time| micros("--since", time, zone))
            .transpose()?;
        filter.until = self
            .until
            .as_deref()
            .map(|time| micros("--until", time, zone))
            .transpose()?;
        let is_empty = filter
            .since
            .zip(filter.until)
            .is_some_and(|(since, until)| since >= until);
        ensure!(!is_empty, "--since must be before --until");
        Ok(filter)
    }
}

fn micros(flag: &str, text: &str, zone: &TimeZone) -> Result<i64> {
    let in_zone = |_| zone.to_timestamp(text.parse::<civil::DateTime>()?);
    let time = text.parse::<Timestamp>().or_else(in_zone).map_err(|_| {
        anyhow!("{flag}: {text:?} is not a time such as 2025-03-10, 2025-03-10T08:00 or 2025-03-10T08:00+01:00")
    })?;
    Ok(time.as_microsecond())
}

fn gap(text: &str) -> Result<Duration> {
    let span = text.trim().parse::<Span>().ok();
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let positive = duration.filter(|duration| duration.is_positive());
    positive
        .map(|duration| duration.unsigned_abs())
        .context("expected a positive time with its unit, such as 90s, 45m, 2h or 1d")
}

fn path_pattern(text: &str) -> Result<String> {
    ensure!(text.starts_with(['/', '*']), "a pattern starts with / or *");
    ensure!(
        !text.contains('?'),
        "a pattern matches the path alone, without the query"
    );
    Ok(text.to_owned())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn rejected_lines_never_replace_the_carry_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().to_str().unwrap();
        let cli = Cli::parse_from(["log2sess", "--carry", path, "--rejected", path]);
        let error = cli.inputs().err().unwrap();
        assert!(error.to_string().contains("would overwrite"), "{error}");
    }
}
