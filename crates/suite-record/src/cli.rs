use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use hyper::Uri;
use live_values::{Capturer, Keep};
use suite_cli::{Console, Outcome, Tool};
use suite_redaction::Key;

use crate::output::Output;
use crate::proxy::Proxy;
use crate::recorder::Recorder;
use crate::server::{Listener, Server};
use crate::upstream::{Upstream, origin_of, parse_upstream};

const EXAMPLES: &str = "\
Examples:
  suite-record --listen 127.0.0.1:8081 --upstream http://127.0.0.1:8080 --output capture.ndjson
  log2sess capture.ndjson | ctx | lattice | reduce > suite.ndjson

It runs until SIGINT or SIGTERM.";

/// Record the traffic of a web application, as a reverse proxy in front of it.
///
/// Traffic passes unchanged. The capture holds requests without their secrets, and no response.
#[derive(clap::Parser)]
#[command(name = "suite-record", after_help = EXAMPLES)]
pub struct Cli {
    /// Where visitors connect; port 0 takes a free one
    #[arg(long, value_name = "HOST:PORT")]
    listen: String,

    /// The application's scheme, host and port
    #[arg(long, value_name = "URL", value_parser = parse_upstream)]
    upstream: Uri,

    /// Append the capture to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The key for hashes of visitors and values, made if it is not there
    /// [default: ~/.local/state/session-suite/key]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,

    /// Send the upstream's own name as Host, not the name that the visitor used
    #[arg(long)]
    rewrite_host: bool,

    /// Trust the certificates in this PEM file, and no others, for an https upstream
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,

    /// Give up on a request that gets no response and makes no progress for this long
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = parse_patience)]
    timeout: Duration,

    /// Keep each visitor's address
    #[arg(long)]
    keep_client: bool,

    /// Keep passwords, keys, cookies and personal data as they were sent
    #[arg(long)]
    keep_secrets: bool,
}

fn parse_patience(text: &str) -> Result<Duration> {
    let time: Duration = text.parse::<jiff::SignedDuration>()?.try_into()?;
    ensure!(
        (1..=86_400_000).contains(&time.as_millis()),
        "it must be from 1ms to 24h"
    );
    Ok(time)
}

impl Cli {
    /// Takes the port, and opens the key and the capture.
    pub fn bind(self) -> Result<Server> {
        let upstream = Upstream::new(self.upstream, self.rewrite_host, self.ca_cert.as_deref())?;
        let listener = Listener::bind(&self.listen)?;
        let key = Key::load_or_create(&self.key_file.map_or_else(Key::default_path, Ok)?)?;
        let keep = Keep {
            client: self.keep_client,
            secrets: self.keep_secrets,
        };
        let output = Output::open(self.output.as_deref())?;
        let (recorder, writer) = Recorder::start(Capturer::new(key, keep), output);
        Ok(listener.serving(Proxy::new(upstream, recorder, self.timeout), writer))
    }
}

impl Tool for Cli {
    const APPENDS: bool = true;

    fn run(self, console: &mut Console) -> Result<Outcome> {
        let upstream = origin_of(&self.upstream);
        let server = self.bind()?;
        let address = server.address()?;
        console.summary(format_args!(
            "listening on http://{address}, in front of {upstream}"
        ))?;
        let counts = server.run_until(std::future::pending(), |warning| console.warn(warning));
        if counts.is_complete() {
            console.summary(&counts)?;
        } else {
            console.warn(&counts);
        }
        if counts.has_failed_output() {
            // An error would append an `error` record, and make what was recorded unreadable.
            std::process::exit(2);
        }
        Ok(Outcome::Done)
    }
}
