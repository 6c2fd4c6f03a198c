//! A replay as a stream of exchanges, read on a thread of its own.

use std::sync::{Arc, mpsc};
use std::{thread, vec};

use anyhow::{Error, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use suite_records::{Block, Departure, Headers, Kind, Line, Open, Reader, Sighting, header};

use crate::masks::{Clock, Origin};

/// An exchange whose body is still JSON text, so that equal bodies are never decoded.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub session: String,
    #[serde(default)]
    pub occurrence: u32,
    pub index: u32,
    #[serde(default)]
    time: String,
    pub method: String,
    pub target: String,
    #[serde(default)]
    pub departures: Vec<Departure>,
    pub failure: Option<String>,
    pub response: Option<RawResponse>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RawResponse {
    pub status: u16,
    #[serde(default)]
    pub headers: Headers,
    pub body: Option<Box<RawValue>>,
}

/// What the `open` record of a replay says.
pub(crate) struct Run {
    pub source: String,
    pub target: Option<String>,
    pub suite: Option<String>,
    pub origin: Origin,
}

/// Where an exchange stands in its stream. Times are Unix seconds.
#[derive(Clone)]
pub(crate) struct Position {
    pub run: Arc<Run>,
    line: u64,
    clock: Option<Clock>,
}

pub(crate) struct Replayed {
    pub record: Record,
    pub position: Position,
}

impl Record {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        header(&self.response.as_ref()?.headers, name)
    }

    pub(crate) fn raw_body(&self) -> Option<&str> {
        Some(self.response.as_ref()?.body.as_ref()?.get())
    }

    pub(crate) fn sighting(&self) -> Sighting {
        Sighting {
            session: self.session.clone(),
            occurrence: self.occurrence,
            index: self.index,
            method: self.method.clone(),
            target: self.target.clone(),
        }
    }

    pub(crate) fn session_hash(&self) -> u64 {
        crate::mix(crate::hash(&self.session), self.occurrence.into())
    }

    fn server_time(&self) -> Option<i64> {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        Some(
            parser
                .parse_timestamp(self.header("date")?)
                .ok()?
                .as_second(),
        )
    }
}

impl Replayed {
    pub(crate) fn clock(&self) -> Option<Clock> {
        let mut clock = self.position.clock?;
        clock.server_lead = self.record.server_time().map_or(0, |time| time - clock.now);
        Some(clock)
    }

    /// An error that names this exchange's line.
    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        anyhow!(
            "{}: line {}: {cause}",
            self.position.run.source,
            self.position.line
        )
    }
}

pub(crate) struct Replay {
    batches: mpsc::IntoIter<Result<Vec<Replayed>>>,
    batch: vec::IntoIter<Replayed>,
}

impl Replay {
    pub(crate) fn start(reader: Reader<'static>, source: &str) -> Self {
        let mut scanner = Scanner::new(source, &Open::new(""));
        let (sender, batches) = mpsc::sync_channel(2);
        thread::spawn(move || {
            let mut batches = reader.map(|block| scanner.batch(&block?));
            batches.try_for_each(|batch| sender.send(batch).ok())
        });
        Self {
            batches: batches.into_iter(),
            batch: Vec::new().into_iter(),
        }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Replayed>> {
        loop {
            if let Some(exchange) = self.batch.next() {
                return Ok(Some(exchange));
            }
            match self.batches.next() {
                Some(batch) => self.batch = batch?.into_iter(),
                None => return Ok(None),
            }
        }
    }
}

/// Follows a stream's runs and sessions, to know when each began.
struct Scanner {
    run: Arc<Run>,
    run_start: Option<i64>,
    /// The current session's key and start.
    session: Option<(u64, i64)>,
}

impl Scanner {
    fn new(source: &str, open: &Open) -> Self {
        let setting = |name| Some(open.settings.get(name)?.as_str()?.to_owned());
        let target = setting("target");
        let run = Run {
            source: source.to_owned(),
            origin: Origin::new(target.as_deref()),
            suite: setting("suite"),
            target,
        };
        Self {
            run: Arc::new(run),
            run_start: None,
            session: None,
        }
    }

    fn batch(&mut self, block: &Block) -> Result<Vec<Replayed>> {
        let mut batch = Vec::new();
        for line in block.lines() {
            match line.kind {
                Kind::Exchange => batch.push(self.exchange(&line)?),
                Kind::Open => self.open(&line.parse()?),
                _ => line.check()?,
            }
        }
        Ok(batch)
    }

    /// Replays that were joined with `cat` count as one run while their target stays the same.
    fn open(&mut self, open: &Open) {
        let target = open
            .settings
            .get("target")
            .and_then(|target| target.as_str());
        if target.is_some() && target != self.run.target.as_deref() {
            *self = Self::new(&self.run.source, open);
        }
    }

    fn exchange(&mut self, line: &Line) -> Result<Replayed> {
        let mut record: Record = line.parse()?;
        for (name, _) in record
            .response
            .iter_mut()
            .flat_map(|response| &mut response.headers)
        {
            name.make_ascii_lowercase();
        }
        let now = match record.time.as_str() {
            "" => record.server_time(),
            time => {
                let time = time.parse::<jiff::Timestamp>();
                Some(
                    time.map_err(|_| line.error("`time` is not an RFC 3339 time"))?
                        .as_second(),
                )
            }
        };
        let position = Position {
            run: self.run.clone(),
            line: line.number,
            clock: now.map(|now| self.clock(record.session_hash(), now)),
        };
        Ok(Replayed { record, position })
    }

    fn clock(&mut self, session: u64, now: i64) -> Clock {
        let current = self.session.filter(|(known, _)| *known == session);
        let session_start = current.map_or(now, |(_, start)| start.min(now));
        let run_start = self.run_start.map_or(now, |start| start.min(now));
        (self.session, self.run_start) = (Some((session, session_start)), Some(run_start));
        Clock {
            now,
            session_start,
            run_start,
            server_lead: 0,
        }
    }
}
