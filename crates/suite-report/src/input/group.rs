//! Sessions that belong together: a suite, or the traffic that it stands for.

use anyhow::Result;
use lattice_picture::Objects;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use suite_records::{Line, Text};

use crate::text::{self, Count};

/// A page lists this many sessions, this many requests of each, and this many requests in all.
const LISTED_SESSIONS: usize = 20_000;
const LISTED_REQUESTS_EACH: usize = 200;
const LISTED_REQUESTS: usize = 300_000;
/// Every listed session shows this many, even after the page's share is spent.
const LISTED_REQUESTS_LEAST: usize = 5;
/// The attributes that are named as a session's own.
const LISTED_ONLY: usize = 50;

#[derive(Default)]
pub(crate) struct Group {
    /// The rows that came with the sessions, or without any.
    pub given: Objects,
    /// The default attributes of sessions that came outside a stream of `ctx`.
    pub derived: Objects,
    pub sessions: Count,
    pub requests: Count,
    /// The sessions that say why they were chosen.
    pub chosen: Count,
    /// The sessions that are there only because others need them, and their requests. They count in nothing else.
    pub needed: (Count, Count),
    /// The sessions and requests before `ctx` dropped any.
    pub sessions_in: Count,
    pub requests_in: Count,
    /// Whether `given` names routes otherwise than `ctx` does by default.
    pub has_own_rules: bool,
    pub listed: Vec<Listed>,
    listed_requests: usize,
}

/// A session, or a row of a bare context, as the page lists it.
#[derive(Default)]
pub(crate) struct Listed {
    pub id: String,
    pub host: Option<String>,
    pub agent: Option<String>,
    pub time: Option<String>,
    /// Each request, or each attribute of a bare row.
    pub lines: Vec<String>,
    /// How many there are in all.
    pub length: usize,
    pub why: Option<Why>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Why {
    pub reason: String,
    pub level: Option<u32>,
    pub adds: u64,
    pub only: Vec<String>,
    #[serde(skip)]
    pub only_count: usize,
}

impl Why {
    /// A reason from a user's own script is shown as it is.
    pub(crate) fn from_value(value: Value) -> Self {
        let foreign = || Self {
            reason: value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
            ..Self::default()
        };
        let mut why = Self::deserialize(&value).unwrap_or_else(|_| foreign());
        why.reason = text::line(&why.reason);
        why.only_count = why.only.len();
        why.only = why
            .only
            .iter()
            .take(LISTED_ONLY)
            .map(|name| text::line(name))
            .collect();
        why
    }
}

/// What is needed of every session.
#[derive(Deserialize)]
pub(super) struct Head<'a> {
    #[serde(borrow)]
    pub id: Text<'a>,
    requests: Vec<IgnoredAny>,
    #[serde(borrow)]
    pub why: Option<&'a RawValue>,
}

/// What is needed of a listed session. Headers and bodies never reach a report.
#[derive(Deserialize)]
struct Detail<'a> {
    host: Option<String>,
    agent: Option<String>,
    #[serde(borrow)]
    requests: Vec<RequestLine<'a>>,
    why: Option<Value>,
}

#[derive(Deserialize)]
struct RequestLine<'a> {
    #[serde(borrow)]
    time: Option<Text<'a>>,
    #[serde(borrow)]
    method: Text<'a>,
    #[serde(borrow)]
    target: Text<'a>,
    status: Option<u16>,
}

impl RequestLine<'_> {
    fn shown(&self) -> String {
        let status = self
            .status
            .map_or("  -".to_owned(), |status| status.to_string());
        text::line(&format!("{status}  {} {}", &*self.method, &*self.target))
    }
}

impl Group {
    pub(crate) fn objects(&self) -> &Objects {
        if self.given.is_empty() {
            &self.derived
        } else {
            &self.given
        }
    }

    /// The sessions, or the objects of a bare context.
    pub(crate) fn size(&self) -> Count {
        self.sessions.max(self.given.len().into())
    }

    pub(super) fn add_session(&mut self, head: &Head, line: &Line) -> Result<()> {
        self.sessions.add(1);
        self.requests.add(head.requests.len() as u64);
        self.chosen.add(head.why.is_some().into());
        if let Some(room) = self.room() {
            let detail: Detail = line.parse()?;
            let first = detail.requests.first();
            self.list(Listed {
                id: head.id.to_string(),
                host: detail.host.as_deref().map(text::line),
                agent: detail.agent.as_deref().map(text::line),
                time: first
                    .and_then(|request| request.time.as_deref())
                    .map(text::line),
                lines: detail
                    .requests
                    .iter()
                    .take(room)
                    .map(RequestLine::shown)
                    .collect(),
                length: detail.requests.len(),
                why: detail.why.map(Why::from_value),
            });
        }
        Ok(())
    }

    pub(super) fn add_needed(&mut self, head: &Head) {
        self.needed.0.add(1);
        self.needed.1.add(head.requests.len() as u64);
    }

    /// Lists a chosen row of a bare context.
    pub(super) fn add_chosen_row(&mut self, name: &str, attributes: &[Text], why: Value) {
        if let Some(room) = self.room() {
            self.list(Listed {
                id: name.to_owned(),
                lines: attributes
                    .iter()
                    .take(room)
                    .map(|name| text::line(name))
                    .collect(),
                length: attributes.len(),
                why: Some(Why::from_value(why)),
                ..Listed::default()
            });
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.given.append(&other.given);
        self.derived.append(&other.derived);
        self.sessions.add(other.sessions.0);
        self.requests.add(other.requests.0);
        self.chosen.add(other.chosen.0);
        self.needed.0.add(other.needed.0.0);
        self.needed.1.add(other.needed.1.0);
        self.sessions_in.add(other.sessions_in.0);
        self.requests_in.add(other.requests_in.0);
        self.has_own_rules |= other.has_own_rules;
        for mut session in other.listed {
            let Some(room) = self.room() else { break };
            session.lines.truncate(room);
            self.list(session);
        }
    }

    /// How many lines the next session may have, if it is listed at all.
    fn room(&self) -> Option<usize> {
        let left = LISTED_REQUESTS.saturating_sub(self.listed_requests);
        (self.listed.len() < LISTED_SESSIONS)
            .then(|| left.clamp(LISTED_REQUESTS_LEAST, LISTED_REQUESTS_EACH))
    }

    fn list(&mut self, session: Listed) {
        self.listed_requests += session.lines.len();
        self.listed.push(session);
    }
}
