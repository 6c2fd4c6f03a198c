//! The sessions of one host, each converted on any thread and handed on in order.

use std::fmt;

use anyhow::{Context, Result};
use jiff::Timestamp;
use live_values::{SecretOrigins, SecretPlan, keep_replayable_headers};
use session_needs::{Order, Sessions};
use suite_cli::counted;
use suite_records::{Reader, Request, Session, header, map_in_order};
use suite_redaction::{cookies, is_placeholder};
use suite_replay::conduct::check_hosts;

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

pub struct Suite {
    pub records: Reader<'static>,
    pub host: Option<String>,
    pub order: Option<Order>,
}

/// Sessions of about this size are converted together.
const BATCH_BYTES: usize = 256 << 10;

impl Suite {
    pub fn export<T: Send>(
        self,
        convert: impl Fn(Session, Placing) -> Result<T> + Sync,
        mut write: impl FnMut(T) -> Result<()>,
    ) -> Result<Size> {
        let sessions = Sessions::read(self.records, self.host.as_deref(), |_| Ok(()))?;
        check_hosts(&sessions, self.host.is_some())?;
        let listed = sessions.listed();
        let order = sessions.in_order(self.order.unwrap_or_else(|| sessions.usual_order()));
        let (mut plan, mut rest) = (SecretPlan::default(), order.iter().copied().peekable());
        let mut name_after = None;
        let mut next_batch = || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some(number) = rest.next_if(|_| bytes < BATCH_BYTES) {
                bytes += listed[number].bytes();
                let origins = match listed[number].may_have_secrets {
                    true => plan.add(&sessions.session(number)?),
                    false => SecretOrigins::default(),
                };
                let start = listed[number].start().unwrap_or(0) / 1000;
                let is_bound =
                    self.order == Some(Order::Suite) || !listed[number].needs().is_empty();
                let named = name_after
                    .filter(|&after| is_bound && start <= after)
                    .map(|after| after + 1);
                name_after = name_after.max(named.or(Some(start)));
                batch.push((
                    number,
                    Placing {
                        origins,
                        named_millisecond: named,
                    },
                ));
            }
            Ok((!batch.is_empty()).then_some(batch))
        };
        let convert_batch = |batch: Vec<(usize, Placing)>| {
            let converted = batch.into_iter().map(|(number, placing)| {
                convert(sessions.session(number)?, placing)
                    .map_err(|error| listed[number].error(format!("{error:#}")))
            });
            converted.collect::<Result<Vec<T>>>()
        };
        map_in_order(
            std::iter::from_fn(|| next_batch().transpose()),
            convert_batch,
            |batch| batch.into_iter().try_for_each(&mut write),
        )?;
        Ok(Size {
            sessions: listed.len() as u64,
            requests: listed.iter().map(|listed| listed.requests() as u64).sum(),
        })
    }
}

/// What follows for a session from those before it in the export.
#[derive(Default)]
pub struct Placing {
    pub origins: SecretOrigins,
    /// The time in its file's name, where its own start would sort it before a session that must come first.
    pub named_millisecond: Option<i64>,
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
