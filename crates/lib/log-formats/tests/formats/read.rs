//! Reads a log into values that are easy to compare.

use std::io::Cursor;

use anyhow::Result;
use log_formats::{Entry, Flags, Hit, Options, Source, Tally};
use suite_records::{Body, Headers};

/// The start of a combined line, at 10:00:00 in UTC.
pub const START: &str = "192.0.2.1 - - [10/Mar/2025:12:00:00 +0200]";
pub const LINE: &str =
    r#"192.0.2.1 - - [10/Mar/2025:12:00:00 +0200] "GET /a HTTP/1.1" 200 12 "-" "UA/1""#;
/// [`Request::brief`] of [`LINE`].
pub const BRIEF: &str = "192.0.2.1 2025-03-10T10:00:00Z GET /a 200";

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub line: u64,
    pub client: String,
    pub time: String,
    pub method: String,
    pub target: String,
    pub status: Option<u16>,
    pub host: String,
    pub agent: String,
    pub cookies: String,
    pub headers: Headers,
    pub body: Option<Body>,
    pub response_headers: Headers,
    pub response_body: Option<Body>,
}

impl Request {
    fn new(line: u64, hit: &Hit) -> Self {
        Self {
            line,
            client: hit.client.to_owned(),
            time: jiff::Timestamp::from_microsecond(hit.time)
                .unwrap()
                .to_string(),
            method: hit.method.to_owned(),
            target: hit.target.to_owned(),
            status: hit.status,
            host: hit.host.to_owned(),
            agent: hit.agent.to_owned(),
            cookies: hit.cookies.to_owned(),
            headers: hit.headers.to_vec(),
            body: hit.body.cloned(),
            response_headers: hit.response_headers.to_vec(),
            response_body: hit.response_body.cloned(),
        }
    }

    pub fn brief(&self) -> String {
        let Self {
            client,
            time,
            method,
            target,
            ..
        } = self;
        let status = self
            .status
            .map_or("-".to_owned(), |status| status.to_string());
        format!("{client} {time} {method} {target} {status}")
    }

    /// Host, agent and cookies.
    pub fn visitor(&self) -> [&str; 3] {
        [&self.host, &self.agent, &self.cookies]
    }
}

#[derive(Debug, Default)]
pub struct Log {
    pub requests: Vec<Request>,
    pub captures: Vec<String>,
    pub tally: Tally,
}

impl Log {
    pub fn briefs(&self) -> Vec<String> {
        self.requests.iter().map(Request::brief).collect()
    }

    pub fn targets(&self) -> Vec<&str> {
        self.requests
            .iter()
            .map(|request| request.target.as_str())
            .collect()
    }

    /// The request of a log that has one, and no rejected line.
    #[track_caller]
    pub fn only(mut self) -> Request {
        assert_eq!(
            (self.requests.len(), self.tally.rejected),
            (1, 0),
            "{self:?}"
        );
        self.requests.remove(0)
    }
}

pub fn try_read(input: impl AsRef<[u8]>, options: &Options) -> Result<Log> {
    read_source(Source::new(
        "log",
        Cursor::new(input.as_ref().to_vec()),
        options,
    )?)
}

pub fn read_source(source: Source) -> Result<Log> {
    let mut log = Log::default();
    for chunk in source {
        let tally = chunk?.parse(|line| {
            match line.entry {
                Entry::Hit(hit) => log.requests.push(Request::new(line.number, hit)),
                Entry::Capture(record) => log.captures.push(record.to_owned()),
                Entry::Skipped(_) | Entry::Rejected => {}
            }
            Ok(())
        })?;
        log.tally.add(tally);
    }
    Ok(log)
}

pub fn read(input: impl AsRef<[u8]>) -> Log {
    try_read(input, &Options::default()).unwrap()
}

#[track_caller]
pub fn one(input: impl AsRef<[u8]>) -> Request {
    read(input).only()
}

pub fn error(input: impl AsRef<[u8]>) -> String {
    let checked = try_read(input, &Options::default()).and_then(|log| log.tally.check("log"));
    format!("{:#}", checked.unwrap_err())
}

pub fn options(flags: &[&str]) -> Result<Options> {
    #[derive(clap::Parser)]
    struct Cli {
        #[command(flatten)]
        flags: Flags,
    }

    <Cli as clap::Parser>::try_parse_from(["tool"].iter().chain(flags))?
        .flags
        .check()
}

pub fn read_with(flags: &[&str], input: impl AsRef<[u8]>) -> Log {
    try_read(input, &options(flags).unwrap()).unwrap()
}

pub fn pairs(headers: &[(&str, &str)]) -> Headers {
    headers
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect()
}

pub fn text(body: &str) -> Option<Body> {
    Some(Body::Text(body.to_owned()))
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/../../../testdata/formats/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}
