//! How many lines of each kind a source had.

use anyhow::{Result, bail};

use crate::{Entry, Line, Skip};

const LINES_SHOWN: usize = 5;
const SAMPLE_BYTES: usize = 200;

const KNOWN_FORMATS: &str = "common and combined logs (Apache, nginx, Tomcat, Jetty, Traefik), \
    W3C extended (IIS, CloudFront), AWS ALB and ELB, HAProxy, Envoy, JSON lines (Caddy, Traefik, nginx), \
    HAR, GoReplay and suite-record captures";

/// The lines of a chunk or a source, by kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Hits and capture records.
    pub requests: u64,
    pub no_path: u64,
    pub notices: u64,
    pub other_output: u64,
    pub other_sites: u64,
    pub rejected: u64,
    /// The numbers of the first few rejected lines.
    pub first_rejected: Vec<u64>,
    /// The number and the start of the first line that was not understood.
    sample: Option<(u64, String)>,
    /// What the `error` record of a recorder says.
    pub(crate) failed_start: Option<String>,
}

impl Tally {
    #[inline]
    pub(crate) fn count(&mut self, line: &Line) {
        match line.entry {
            Entry::Hit(_) | Entry::Capture(_) => self.requests += 1,
            Entry::Skipped(Skip::NoPath) => self.no_path += 1,
            Entry::Skipped(Skip::Notice) => self.notices += 1,
            Entry::Skipped(Skip::OtherSite) => self.other_sites += 1,
            Entry::Skipped(Skip::OtherOutput) => {
                self.other_output += 1;
                self.keep_sample(line);
            }
            Entry::Rejected => {
                self.rejected += 1;
                self.keep_sample(line);
                if self.first_rejected.len() < LINES_SHOWN {
                    self.first_rejected.push(line.number);
                }
            }
        }
    }

    fn keep_sample(&mut self, line: &Line) {
        self.sample.get_or_insert_with(|| {
            let start = &line.text[..line.text.len().min(SAMPLE_BYTES)];
            (line.number, String::from_utf8_lossy(start).into_owned())
        });
    }

    /// Adds the lines that come next.
    pub fn add(&mut self, next: Self) {
        self.requests += next.requests;
        self.no_path += next.no_path;
        self.notices += next.notices;
        self.other_output += next.other_output;
        self.other_sites += next.other_sites;
        self.rejected += next.rejected;
        self.failed_start = next.failed_start.or(self.failed_start.take());
        self.first_rejected.extend(next.first_rejected);
        self.first_rejected.truncate(LINES_SHOWN);
        self.sample = self.sample.take().or(next.sample);
    }

    /// The lines that tell of a request, whether or not it is kept.
    pub fn logged(&self) -> u64 {
        self.requests + self.no_path + self.other_sites
    }

    /// The lines that were understood and gave no request.
    pub fn skipped(&self) -> u64 {
        self.no_path + self.notices + self.other_output + self.other_sites
    }

    /// Fails if most of `source` is in no known format.
    pub fn check(&self, source: &str) -> Result<()> {
        let logged = self.logged();
        // A program may say much beside its access log, but a wrapper with no request at all hides an unknown format.
        let unknown = self.rejected + if logged == 0 { self.other_output } else { 0 };
        if let Some(failure) = self.failed_start.as_ref().filter(|_| logged == 0) {
            bail!("{failure}");
        }
        match &self.sample {
            Some((number, text)) if unknown > logged + self.notices => bail!(
                "{source}: line {number}: most of the input is in no known format, like this line:\n  {text}\n\
                 These are read: {KNOWN_FORMATS}.\nDescribe any other with --log-format or --json-keys."
            ),
            _ => Ok(()),
        }
    }
}
