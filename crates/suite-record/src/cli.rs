use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use hyper::Uri;
use live_values::{Capturer, Keep};
use redaction::Key;
use suite_cli::{Console, Outcome, Tool};
use tokio::net::TcpListener;

use crate::output::Output;
use crate::proxy::Proxy;
use crate::recorder::Recorder;
use crate::server::{Signals, serve};
use crate::upstream::{Upstream, parse_upstream};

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

    /// Keep each visitor's address
    #[arg(long)]
    keep_client: bool,

    /// Keep passwords, keys, cookies and personal data as they were sent
    #[arg(long)]
    keep_secrets: bool,
}

impl Tool for Cli {
    const APPENDS: bool = true;

    fn run(self, console: &mut Console) -> Result<Outcome> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let upstream = Upstream::new(self.upstream, self.rewrite_host, self.ca_cert.as_deref())?;
        let listener = runtime
            .block_on(TcpListener::bind(&self.listen))
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        let key = Key::load_or_create(&self.key_file.map_or_else(Key::default_path, Ok)?)?;
        let capturer = Capturer::new(
            key,
            Keep {
                client: self.keep_client,
                secrets: self.keep_secrets,
            },
        );
        let (recorder, mut writer) =
            Recorder::start(capturer, Output::open(self.output.as_deref())?);
        let signals = runtime.block_on(async { Signals::new() })?;
        console.summary(format_args!(
            "listening on http://{}, in front of {}",
            listener.local_addr()?,
            upstream.origin()
        ))?;
        let proxy = Arc::new(Proxy::new(upstream, recorder));
        runtime.block_on(serve(
            listener,
            proxy,
            signals,
            &mut writer.warnings,
            console,
        ));
        // Cuts the exchanges that are still open, and so hands them to the writer.
        drop(runtime);
        let counts = writer.finish(console);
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
