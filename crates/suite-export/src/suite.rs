//! The sessions of one host, each converted on any thread and handed on in order.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use live_values::keep_replayable_headers;
use suite_cli::counted;
use suite_records::{Block, Kind, Reader, Request, Session, header, map_in_order};
use suite_redaction::{cookies, is_placeholder};
use suite_replay::conduct::listed;

#[derive(Default)]
pub struct Size {
    pub sessions: u64,
    pub requests: u64,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sessions = counted(self.sessions, "session");
        write!(f, "{sessions} with {}", counted(self.requests, "request"))
    }
}

/// What one block of records held.
struct Batch<T> {
    converted: Vec<T>,
    requests: u64,
    hosts: BTreeSet<String>,
    /// The type of a record that belongs to another stage.
    stray: Option<String>,
}

pub struct Suite {
    pub records: Reader<'static>,
    pub host: Option<String>,
}

impl Suite {
    pub fn export<T: Send>(
        self,
        convert: impl Fn(Session) -> Result<T> + Sync,
        mut write: impl FnMut(T) -> Result<()>,
    ) -> Result<Size> {
        let wanted = self.host.as_deref();
        let (mut size, mut hosts, mut stray) = (Size::default(), BTreeSet::new(), None);
        let choose_a_host = |hosts: &BTreeSet<String>| {
            format!(
                "the sessions are of {}: choose one with --host",
                listed(hosts)
            )
        };
        map_in_order(
            self.records,
            |block| batch(&block, wanted, &convert),
            |batch| {
                hosts.extend(batch.hosts);
                ensure!(wanted.is_some() || hosts.len() < 2, choose_a_host(&hosts));
                stray = stray.take().or(batch.stray);
                size.sessions += batch.converted.len() as u64;
                size.requests += batch.requests;
                batch.converted.into_iter().try_for_each(&mut write)
            },
        )?;
        if size.sessions == 0 {
            ensure!(hosts.is_empty(), choose_a_host(&hosts));
            if let Some(name) = stray {
                bail!(
                    "the input holds {name} records and no session (a capture goes through log2sess first)"
                );
            }
            // A stage that was killed looks like this, and must not empty a folder.
            bail!("the input holds no session");
        }
        Ok(size)
    }
}

fn batch<T>(
    block: &Block,
    wanted: Option<&str>,
    convert: impl Fn(Session) -> Result<T>,
) -> Result<Batch<T>> {
    let mut batch = Batch {
        converted: Vec::new(),
        requests: 0,
        hosts: BTreeSet::new(),
        stray: None,
    };
    for line in block.lines() {
        if line.kind != Kind::Session {
            line.check()?;
            let name = line.type_name()?;
            if ["capture", "exchange", "row"].contains(&&*name) {
                batch.stray.get_or_insert_with(|| name.to_string());
            }
            continue;
        }
        let session: Session = line.parse()?;
        if let Some(host) = &session.host {
            batch.hosts.insert(host.to_ascii_lowercase());
            if wanted.is_some_and(|wanted| !wanted.eq_ignore_ascii_case(host)) {
                continue;
            }
        }
        batch.requests += session.requests.len() as u64;
        let converted = convert(session).map_err(|error| line.error(format!("{error:#}")))?;
        batch.converted.push(converted);
    }
    Ok(batch)
}

/// A request that a script wrote may have no time.
pub fn time_of(request: &Request) -> Result<Timestamp> {
    if request.time.is_empty() {
        return Ok(Timestamp::UNIX_EPOCH);
    }
    let time = request.time.parse().ok();
    time.filter(|&time| time >= Timestamp::UNIX_EPOCH)
        .context("a request's time is not RFC 3339, or is before 1970")
}

/// The cookies that a request brought from before the recording.
#[derive(Default)]
pub struct Brought {
    pub kept: Vec<(String, String)>,
    /// The names of those whose values are placeholders.
    pub unknown: Vec<String>,
}

/// Leaves the headers that a replay sends, the session's agent among them, and takes the cookies out.
pub fn prepare_headers(request: &mut Request, agent: Option<&str>) -> Brought {
    let headers = &mut request.headers;
    keep_replayable_headers(headers);
    if let Some(agent) = agent.filter(|_| header(headers, "user-agent").is_none()) {
        let agent = agent.replace(char::is_control, " ");
        headers.push(("User-Agent".to_owned(), agent));
    }
    let mut brought = Brought::default();
    for (_, line) in headers.extract_if(.., |(name, _)| name.eq_ignore_ascii_case("cookie")) {
        for (name, value) in cookies(&line) {
            if is_placeholder(value) {
                brought.unknown.push(name.to_owned());
            } else {
                brought.kept.push((name.to_owned(), value.to_owned()));
            }
        }
    }
    brought
}
