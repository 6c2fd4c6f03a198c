use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::{HeaderName, HeaderValue};
use session_needs::Order;
use suite_cli::{Console, Outcome, Tool};
use suite_records::{Open, Reader};
use suite_state::StateFlags;
use url::Url;

use crate::rules::Rules;
use crate::run::{Replay, TOOL};
use crate::scrub::Scrubber;
use crate::secrets::Secrets;
use crate::send::{Sender, SenderSettings};
use crate::suite::{Selection, Suite};
use crate::tally::Tally;

const EXAMPLES: &str = "\
Examples:
  suite-replay --target http://127.0.0.1:8080 < suite.ndjson > replay.ndjson
  suite-replay --target http://127.0.0.1:8080 --secrets secrets.txt --jobs 8 suite.ndjson
  suite-replay --target https://staging.test --allow-writes --rate 20 suite.ndjson

Exit status: 0 if it ran as recorded, 1 if it left the recording, 2 if it could not run.";

/// Replay sessions against a running application.
///
/// Writes one exchange record for each request. Cookies, tokens and created ids come from the
/// live responses.
#[derive(clap::Parser)]
#[command(name = "suite-replay", after_help = EXAMPLES)]
pub struct Cli {
    /// The sessions [default: standard input]
    suite: Option<PathBuf>,

    /// The application's scheme, host and port. Nothing is sent anywhere else
    #[arg(long, value_name = "URL", value_parser = parse_target)]
    target: Url,

    /// Sessions to run side by side
    #[arg(long, short, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,

    /// The order of the sessions [default: recorded, unless the suite only reads]
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    order: Option<Order>,

    /// Lines of `name=value` or `name:account=value` that fill the suite's placeholders
    #[arg(long, value_name = "FILE")]
    secrets: Option<PathBuf>,

    /// Send more than GET, HEAD and OPTIONS to a target that is not loopback
    #[arg(long)]
    allow_writes: bool,

    /// Replay only this session, and what it needs; ID:N is its occurrence N, from 0. May be repeated
    #[arg(long, value_name = "ID")]
    session: Vec<String>,

    /// Replay only the sessions of this host, where the suite has several
    #[arg(long, value_name = "NAME")]
    host: Option<String>,

    /// A TOML file that says where values come from, for those not found without it
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,

    /// Send this header with every request, in place of a recorded one. May be repeated
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// The time for one request and its whole response, such as 500ms or 2m
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse_time)]
    timeout: Duration,

    /// The most requests a second, over all jobs [default: no limit]
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    rate: Option<Duration>,

    /// Keep the recorded pauses between a session's requests, each up to this long [default: only
    /// before a form that holds the time at which it was served]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pauses: Option<Duration>,

    /// Send an empty body where the recorded one is unknown. It still counts as a departure
    #[arg(long)]
    send_without_body: bool,

    /// Trust the certificates in this PEM file too
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,

    /// Accept any certificate from the target
    #[arg(long, conflicts_with = "ca_cert")]
    insecure: bool,

    #[command(flatten)]
    state: StateFlags,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let records = console.records(self.suite.as_deref())?;
        let bar = console.progress(Some(0), "requests");
        let tally = self.replay(records, &mut console.out, |done, all| {
            bar.set_length(all);
            bar.set_position(done);
        })?;
        drop(bar);
        console.summary(&tally)?;
        Ok(if tally.left_the_recording() {
            Outcome::Differences
        } else {
            Outcome::Done
        })
    }
}

impl Cli {
    /// Replays a suite as the flags say. `progress` hears how many requests are done, and of how many.
    ///
    /// It takes over SIGINT and SIGTERM, which end the replay with an error.
    pub fn replay(
        self,
        suite: Reader,
        output: &mut impl Write,
        progress: impl FnMut(u64, u64),
    ) -> Result<Tally> {
        let jobs = self.jobs.get();
        ensure!(jobs <= 10_000, "--jobs can be 10,000 at most");
        let state = self.state.open(jobs)?;
        let sender = Sender::new(SenderSettings {
            target: self.target,
            headers: self
                .header
                .iter()
                .map(|line| parse_header(line))
                .collect::<Result<_>>()?,
            timeout: self.timeout,
            interval: self.rate,
            ca_cert: self.ca_cert,
            insecure: self.insecure,
            // A command between sessions may restart the server.
            keeps_connections: state.is_idle(),
        })?;
        let secrets = self.secrets.as_deref().map(Secrets::open).transpose()?;
        let secrets = secrets.unwrap_or_default();
        let rules = self.rules.as_deref().map(Rules::open).transpose()?;
        let replay = Replay {
            scrubber: Scrubber::of_given(secrets.iter(), sender.extra_headers()),
            secrets,
            rules: rules.unwrap_or_default(),
            longest_pause: self.pauses,
            send_without_body: self.send_without_body,
            jobs,
            sender,
            state,
        };
        let selection = Selection {
            sessions: self.session,
            host: self.host,
            order: self.order,
            allow_writes: self.allow_writes,
        };
        let suite = Suite::check(suite, &selection, &replay)?;
        let mut open = Open::new(TOOL).with("target", replay.sender.origin());
        if let Some(path) = &self.suite {
            open = open.with("suite", path.display().to_string());
        }
        Arc::new(replay).run(suite, &open, output, progress)
    }
}

/// The value of `--target`: a scheme, a host and a port, and nothing more.
pub fn parse_target(text: &str) -> Result<Url> {
    ensure!(
        text.starts_with("http://") || text.starts_with("https://"),
        "it must start with http:// or https://"
    );
    let url = Url::parse(text)?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "give a login with --header, not in the URL"
    );
    ensure!(
        url.path() == "/" && url.query().is_none(),
        "sessions hold whole paths, so give only {}",
        url.origin().ascii_serialization()
    );
    Ok(url)
}

/// Its errors leave the value out, which may be a secret.
fn parse_header(line: &str) -> Result<(HeaderName, HeaderValue)> {
    let (name, value) = line
        .split_once(':')
        .context("--header takes `Name: value`")?;
    let name: HeaderName = name
        .trim()
        .parse()
        .context("--header takes `Name: value`")?;
    if ["content-length", "transfer-encoding"].contains(&name.as_str()) {
        bail!("--header cannot set {name}, which follows from each body");
    }
    let value = value
        .trim()
        .parse()
        .with_context(|| format!("--header {name}"))?;
    Ok((name, value))
}

fn parse_time(text: &str) -> Result<Duration> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => text.parse::<jiff::SignedDuration>()?.try_into()?,
    };
    ensure!(
        !time.is_zero() && time.as_secs() <= 86_400,
        "it must be above zero, and a day at most"
    );
    Ok(time)
}

/// The time between two requests.
fn parse_rate(text: &str) -> Result<Duration> {
    let rate: f64 = text.parse()?;
    ensure!(rate >= 0.001, "it must be 0.001 or more");
    Ok(Duration::from_secs_f64(1.0 / rate))
}
