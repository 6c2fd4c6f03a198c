//! How a replay went, whatever it is compared with.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use suite_records::{Departure, Line, Text};

use super::{Notice, Tone};
use crate::text::{self, Count};

/// The requests that are listed for each of the three sorts of trouble.
const LISTED_TROUBLES: usize = 200;

/// An exchange without the headers and bodies, which never reach a report.
#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(borrow)]
    session: Text<'a>,
    index: u32,
    #[serde(borrow)]
    method: Text<'a>,
    #[serde(borrow)]
    target: Text<'a>,
    #[serde(default)]
    departures: Vec<Departure>,
    failure: Option<String>,
    response: Option<Status>,
}

#[derive(Deserialize)]
struct Status {
    status: u16,
}

/// The most pressing comes first.
#[derive(Clone, Copy)]
enum Sort {
    Unanswered,
    ServerError,
    Departure,
}

/// One thing that went wrong with one path, however often.
pub(crate) struct Trouble {
    pub what: String,
    /// The first request that shows it.
    pub request: String,
    pub detail: String,
    pub session: String,
    pub count: Count,
}

#[derive(Default)]
pub(crate) struct Replay {
    pub source: String,
    pub target: Option<String>,
    pub sessions: Count,
    pub requests: Count,
    /// The responses with a status of 2xx, 3xx, 4xx and 5xx.
    pub statuses: [Count; 4],
    pub unanswered: Count,
    /// The requests that left the recording.
    pub departed: Count,
    /// For each [`Sort`], by what went wrong and the path.
    troubles: [BTreeMap<(String, String), Trouble>; 3],
    pub unlisted: Count,
}

impl Replay {
    pub(crate) fn new(source: &str, target: Option<&str>) -> Self {
        Self {
            source: source.to_owned(),
            target: target.map(text::line),
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, line: &Line) -> Result<()> {
        let exchange: Outline = line.parse()?;
        self.requests.add(1);
        self.sessions.add((exchange.index == 0).into());
        self.departed.add((!exchange.departures.is_empty()).into());
        if let Some(Status { status }) = exchange.response {
            self.statuses[usize::from(status / 100).clamp(2, 5) - 2].add(1);
            if status >= 500 {
                self.note(
                    Sort::ServerError,
                    &format!("status {status}"),
                    "",
                    &exchange,
                );
            }
        } else {
            self.unanswered.add(1);
            let cause = exchange.failure.as_deref().unwrap_or_default();
            self.note(Sort::Unanswered, "no response", cause, &exchange);
        }
        for Departure { kind, detail } in &exchange.departures {
            self.note(
                Sort::Departure,
                &format!("departure: {kind}"),
                detail,
                &exchange,
            );
        }
        Ok(())
    }

    fn note(&mut self, sort: Sort, what: &str, detail: &str, exchange: &Outline) {
        let request = text::line(&format!("{} {}", &*exchange.method, &*exchange.target));
        let path = request.split('?').next().unwrap_or_default();
        let key = (text::line(what), path.to_owned());
        let troubles = &mut self.troubles[sort as usize];
        if let Some(known) = troubles.get_mut(&key) {
            known.count.add(1);
        } else if troubles.len() < LISTED_TROUBLES {
            let trouble = Trouble {
                what: key.0.clone(),
                request,
                detail: text::line(detail),
                session: text::line(&exchange.session),
                count: Count(1),
            };
            troubles.insert(key, trouble);
        } else {
            self.unlisted.add(1);
        }
    }

    /// The worst and most frequent first.
    pub(crate) fn troubles(&self) -> Vec<&Trouble> {
        let mut all = Vec::new();
        for troubles in &self.troubles {
            let first = all.len();
            all.extend(troubles.values());
            all[first..].sort_by_key(|trouble| Reverse(trouble.count));
        }
        all
    }

    pub(crate) fn notice(&self) -> Notice {
        let server_errors = self.statuses[3];
        let troubles = [
            (
                self.unanswered,
                Tone::Bad,
                format!("{} got no response", self.unanswered.of("request")),
            ),
            (
                server_errors,
                Tone::Doubtful,
                server_errors.of("server error"),
            ),
            (
                self.departed,
                Tone::Doubtful,
                format!("{} left the recording", self.departed.of("request")),
            ),
        ];
        let troubles: Vec<_> = troubles
            .into_iter()
            .filter(|(count, ..)| count.any())
            .collect();
        let headlines: Vec<&str> = troubles
            .iter()
            .map(|(.., headline)| headline.as_str())
            .collect();
        let (tone, headline) = match troubles.first() {
            Some((_, tone, _)) => (*tone, headlines.join(", ")),
            None if self.requests.any() => (Tone::Good, "Every request was answered".to_owned()),
            None => (Tone::Doubtful, "Nothing was replayed".to_owned()),
        };
        let detail = format!(
            "Replayed {} in {}.",
            self.requests.of("request"),
            self.sessions.of("session")
        );
        Notice {
            source: Some(self.source.clone()),
            ..Notice::new(tone, "replays", headline, detail)
        }
    }
}
