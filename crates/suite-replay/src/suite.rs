//! The whole suite is read and checked before its first request is sent.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, Result, bail, ensure};
use live_values::Addresses;
use request_fields::visit_request;
use suite_records::{Kind, Line, Reader, Request, Session, header};
use suite_redaction::{Placeholder, Role};
use tempfile::SpooledTempFile;

use crate::fill::{Recorded, drop_replaced_headers, is_in_referer};
use crate::rules::Source;
use crate::run::Replay;

/// Past this, the checked sessions wait in a temporary file.
const MAX_BYTES_IN_MEMORY: usize = 4 << 20;
const MAX_NAMED: usize = 20;

pub const NO_ROOM: &str = "cannot write to a temporary file";

/// Which sessions to replay, and what they may do.
pub struct Selection {
    pub sessions: Vec<String>,
    pub host: Option<String>,
    pub allow_writes: bool,
}

pub struct Numbered {
    pub session: Session,
    /// Tells sessions with one id apart.
    pub occurrence: u32,
}

/// The sessions that will run.
pub struct Suite {
    lines: SpooledTempFile,
    occurrences: Vec<u32>,
    pub requests: u64,
}

/// What the check has met so far.
struct Check<'a> {
    selection: &'a Selection,
    replay: &'a Replay,
    /// How often each id has come, by its hash.
    seen: HashMap<u64, u32>,
    wanted: BTreeSet<&'a str>,
    unmatched: BTreeSet<&'a str>,
    unused_rules: BTreeSet<usize>,
    hosts: BTreeSet<String>,
    /// For each secret that is not given, the accounts that need it.
    missing: BTreeMap<String, BTreeSet<String>>,
}

impl Suite {
    pub fn check(records: Reader, selection: &Selection, replay: &Replay) -> Result<Self> {
        let wanted: BTreeSet<_> = selection.sessions.iter().map(String::as_str).collect();
        let mut check = Check {
            selection,
            replay,
            seen: HashMap::new(),
            unmatched: wanted.clone(),
            wanted,
            unused_rules: (0..replay.rules.list.len()).collect(),
            hosts: BTreeSet::new(),
            missing: BTreeMap::new(),
        };
        let mut lines = BufWriter::new(SpooledTempFile::new(MAX_BYTES_IN_MEMORY));
        let (mut occurrences, mut requests, mut other_type) = (Vec::new(), 0, None);
        records.for_each(|line| {
            if line.kind != Kind::Session {
                let name = line.type_name()?;
                if ["capture", "exchange", "row"].contains(&&*name) {
                    other_type.get_or_insert_with(|| name.to_string());
                }
                return line.check();
            }
            let session: Session = line.parse()?;
            let length = session.requests.len() as u64;
            if let Some(occurrence) = check.session(session, &line)? {
                writeln!(lines, "{}", line.text).context(NO_ROOM)?;
                occurrences.push(occurrence);
                requests += length;
            }
            Ok(())
        })?;
        if let Some(name) = other_type.filter(|_| check.seen.is_empty()) {
            bail!(
                "the input holds {name} records and no session (a capture goes through log2sess first)"
            );
        }
        ensure!(
            !check.seen.is_empty(),
            "the input holds no session, so nothing would be tested"
        );
        check.finish(occurrences.is_empty())?;
        let mut lines = lines
            .into_inner()
            .map_err(|error| error.into_error())
            .context(NO_ROOM)?;
        lines.rewind()?;
        Ok(Self {
            lines,
            occurrences,
            requests,
        })
    }

    pub fn into_sessions(self) -> impl Iterator<Item = Result<Numbered>> {
        let lines = BufReader::new(self.lines).lines();
        lines.zip(self.occurrences).map(|(line, occurrence)| {
            Ok(Numbered {
                session: serde_json::from_str(&line?)?,
                occurrence,
            })
        })
    }
}

impl Check<'_> {
    /// The session's occurrence, if it is to run.
    fn session(&mut self, session: Session, line: &Line) -> Result<Option<u32>> {
        let Session {
            id, host, requests, ..
        } = session;
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&id);
        let count = self.seen.entry(hash).or_default();
        let occurrence = std::mem::replace(count, *count + 1);
        // Sessions that are left out count too, so that one rules file serves any selection.
        requests.iter().for_each(|request| self.note_rules(request));
        if !self.wanted.is_empty() {
            let names =
                [&id, &format!("{id}:{occurrence}")].map(|name| self.wanted.get(name.as_str()));
            if names == [None; 2] {
                return Ok(None);
            }
            for name in names.into_iter().flatten() {
                self.unmatched.remove(name);
            }
        }
        if let Some(host) = host {
            let is_other = self
                .selection
                .host
                .as_ref()
                .is_some_and(|wanted| !wanted.eq_ignore_ascii_case(&host));
            self.hosts.insert(host);
            if is_other {
                return Ok(None);
            }
        }
        self.replay.state.check(&id, occurrence)?;
        // Spares a closer look at the many sessions that have no placeholder, plain or escaped.
        let may_need_secrets = line.text.contains("secret") || line.text.contains("\"base64\"");
        for mut request in requests {
            self.permit(&request).map_err(|error| line.error(error))?;
            if may_need_secrets {
                self.note_missing_secrets(&mut request);
            }
        }
        Ok(Some(occurrence))
    }

    fn note_rules(&mut self, request: &Request) {
        if self.unused_rules.is_empty() {
            return;
        }
        let mut addresses = Addresses::default();
        visit_request(request, |address, field| {
            let own = addresses.next(address, field);
            let address = own.as_deref().unwrap_or(address);
            let rule = self.replay.rules.find(&request.target, address, field);
            if let Some((number, _)) = rule.filter(|_| !is_in_referer(address)) {
                self.unused_rules.remove(&number);
            }
        });
    }

    fn permit(&self, request: &Request) -> Result<()> {
        let write = write_method(request);
        match write.filter(|_| !self.selection.allow_writes && !self.replay.sender.is_loopback()) {
            Some(method) => bail!(
                "this session sends {method}, and {} is not loopback: nothing was sent. Give --allow-writes if its data may be changed",
                self.replay.sender.origin()
            ),
            None => Ok(()),
        }
    }

    fn note_missing_secrets(&mut self, request: &mut Request) {
        if crate::departures::missing_body(request).is_some() && !self.replay.send_without_body {
            return;
        }
        drop_replaced_headers(request, self.replay);
        let recorded = Recorded::of(request);
        visit_request(request, |address, field| {
            let rule = self.replay.rules.find(&request.target, address, field);
            if is_in_referer(address)
                || rule.is_some_and(|(_, rule)| !matches!(rule.source, Source::Keep))
            {
                return;
            }
            for (_, placeholder) in Placeholder::find_all(field.value) {
                if placeholder.is_secret()
                    && recorded.role_of(&placeholder) != Role::Wrong
                    && self.replay.secrets.get(&placeholder).is_none()
                {
                    self.missing
                        .entry(placeholder.name)
                        .or_default()
                        .extend(placeholder.account.filter(|account| !account.is_empty()));
                }
            }
        });
    }

    fn finish(self, is_empty: bool) -> Result<()> {
        ensure!(
            self.unmatched.is_empty(),
            "the suite has no session {}",
            listed(self.unmatched)
        );
        if let Some(&number) = self.unused_rules.first() {
            return Err(self.replay.rules.unused(number));
        }
        let is_settled = if self.selection.host.is_some() {
            !is_empty || self.hosts.is_empty()
        } else {
            self.hosts.len() <= 1
        };
        ensure!(
            is_settled,
            "the sessions are of {}: choose one with --host",
            listed(self.hosts)
        );
        let described = self
            .missing
            .iter()
            .map(|(name, accounts)| match accounts.len() {
                0 => name.clone(),
                _ => format!("{name} (for {})", listed(accounts)),
            });
        ensure!(
            self.missing.is_empty(),
            "nothing was sent, since secrets are missing: {}. Give --secrets FILE with a line NAME=value for each, or NAME:ACCOUNT=value for one account",
            listed(described)
        );
        Ok(())
    }
}

/// The method that makes a request a write, if it is one.
pub fn write_method(request: &Request) -> Option<&str> {
    let overriding = header(&request.headers, "x-http-method-override");
    let mut methods = overriding.into_iter().chain([request.method.as_str()]);
    methods.find(|method| !["GET", "HEAD", "OPTIONS"].contains(method))
}

/// The first names, and how many more there are.
pub fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let names: Vec<T> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(MAX_NAMED).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
