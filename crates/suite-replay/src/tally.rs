//! What a replay did, for its summary and its closing record.

use std::collections::BTreeMap;
use std::fmt;

use suite_cli::{counted, grouped, start_of};
use suite_records::{Close, Exchange};

use crate::run::TOOL;

/// How many sessions have their first departure spelled out.
const MAX_SHOWN: usize = 5;
const MAX_SHOWN_CHARACTERS: usize = 100;

/// What a replay did. It displays as the summary.
#[derive(Default)]
pub struct Tally {
    sessions: u64,
    /// Those that run only because others need them.
    needed: u64,
    pub(crate) made_up: u64,
    /// Sessions that are needed and not in the suite.
    pub(crate) missing: u64,
    requests: u64,
    responses: u64,
    rebound: u64,
    departed_sessions: u64,
    departed_requests: u64,
    departures: BTreeMap<String, u64>,
    shown: Vec<String>,
    /// What was saved and restored.
    pub(crate) states: Option<String>,
}

impl Tally {
    pub(crate) fn of_one_session(is_only_needed: bool) -> Self {
        Self {
            sessions: 1,
            needed: is_only_needed.into(),
            ..Self::default()
        }
    }

    /// Counts an exchange of the one session that this tally is of.
    pub(crate) fn count(&mut self, exchange: &Exchange) {
        self.requests += 1;
        self.responses += u64::from(exchange.response.is_some());
        self.rebound += exchange.rebound.len() as u64;
        if exchange.departures.is_empty() {
            return;
        }
        self.departed_requests += 1;
        for departure in &exchange.departures {
            *self.departures.entry(departure.kind.clone()).or_default() += 1;
        }
        if std::mem::replace(&mut self.departed_sessions, 1) == 0 {
            let Exchange {
                session,
                index,
                method,
                target,
                ..
            } = exchange;
            let target = start_of(target, MAX_SHOWN_CHARACTERS);
            let details: Vec<&str> = exchange
                .departures
                .iter()
                .take(3)
                .map(|departure| departure.detail.as_str())
                .collect();
            self.shown.push(format!(
                "session {session}, request {index}, {method} {target}: {}",
                details.join("; ")
            ));
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.sessions += other.sessions;
        self.needed += other.needed;
        self.requests += other.requests;
        self.responses += other.responses;
        self.rebound += other.rebound;
        self.departed_sessions += other.departed_sessions;
        self.departed_requests += other.departed_requests;
        for (kind, count) in other.departures {
            *self.departures.entry(kind).or_default() += count;
        }
        self.shown.extend(other.shown);
        self.shown.truncate(MAX_SHOWN);
    }

    pub(crate) fn requests(&self) -> u64 {
        self.requests
    }

    /// Whether any request did not run as it was recorded.
    pub fn left_the_recording(&self) -> bool {
        self.departed_requests > 0
    }

    pub(crate) fn close(&self) -> Close {
        Close::new(TOOL)
            .with("sessions", self.sessions)
            .with("requests", self.requests)
            .with("responses", self.responses)
            .with("rebound", self.rebound)
            .with("needed_sessions", self.needed)
            .with("made_up_secrets", self.made_up)
            .with("departed_sessions", self.departed_sessions)
            .with("departed_requests", self.departed_requests)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(states) = &self.states {
            write!(f, "{states}; ")?;
        }
        f.write_str(&counted(self.sessions, "session"))?;
        if self.needed > 0 {
            write!(f, " ({} only needed)", grouped(self.needed))?;
        }
        write!(
            f,
            ", {}, {}",
            counted(self.requests, "request"),
            counted(self.rebound, "live value")
        )?;
        if self.made_up > 0 {
            write!(f, ", {}", counted(self.made_up, "made-up secret"))?;
        }
        if self.missing > 0 {
            write!(
                f,
                "; the suite lacks {}",
                counted(self.missing, "needed session")
            )?;
        }
        f.write_str("; ")?;
        if !self.left_the_recording() {
            return f.write_str("all ran as recorded");
        }
        let kinds: Vec<String> = self
            .departures
            .iter()
            .map(|(kind, count)| format!("{kind} {}", grouped(*count)))
            .collect();
        let (requests, sessions) = (
            counted(self.departed_requests, "request"),
            counted(self.departed_sessions, "session"),
        );
        write!(
            f,
            "{requests} in {sessions} left the recording ({}), first at:",
            kinds.join(", ")
        )?;
        self.shown
            .iter()
            .try_for_each(|line| write!(f, "\n  {line}"))
    }
}
