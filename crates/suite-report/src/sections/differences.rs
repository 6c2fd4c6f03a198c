//! What `replay-diff` found.

use suite_records::{Comparison, Excerpt, Finding, Sighting};

use super::{Notice, Tone};
use crate::text::{self, Count};

const LISTED_FINDINGS: usize = 2_000;
const LISTED_SIGHTINGS: usize = 10;
/// The characters shown of a change, and on each side of it.
const CHANGE: usize = 4_000;
const SURROUNDINGS: usize = 400;

#[derive(Default)]
pub(crate) struct Differences {
    pub listed: Vec<ShownFinding>,
    pub findings: Count,
    /// Absent if the stream lacks its last record.
    pub totals: Option<Totals>,
}

#[derive(Default)]
pub(crate) struct Totals {
    sessions: Count,
    exchanges: Count,
    differing: Count,
    findings: Count,
    unlisted: Count,
}

pub(crate) struct ShownFinding {
    pub title: &'static str,
    pub place: String,
    pub expected: Excerpt,
    pub actual: Excerpt,
    pub count: Count,
    pub sessions: Count,
    /// Whether the other requests show other values in the same place.
    varies: bool,
    pub first: ShownRequest,
    pub also: Vec<ShownRequest>,
    pub replay: String,
}

pub(crate) struct ShownRequest {
    pub session: String,
    /// From 1.
    pub number: u64,
    pub request: String,
}

impl From<&Sighting> for ShownRequest {
    fn from(sighting: &Sighting) -> Self {
        Self {
            session: text::line(&sighting.session),
            number: u64::from(sighting.index),
            request: text::line(&format!("{} {}", sighting.method, sighting.target)),
        }
    }
}

impl ShownFinding {
    pub(crate) fn extent(&self) -> String {
        let (requests, sessions) = (self.count.of("request"), self.sessions.of("session"));
        let values = if self.varies {
            ", with varying values"
        } else {
            ""
        };
        format!("{requests} in {sessions}{values}")
    }
}

impl Differences {
    pub(crate) fn add(&mut self, finding: Finding) {
        self.findings.add(1);
        if self.listed.len() < LISTED_FINDINGS {
            self.listed.push(ShownFinding {
                title: title(&finding.kind),
                place: text::line(&finding.place),
                expected: clipped(&finding.expected),
                actual: clipped(&finding.actual),
                count: Count(finding.count),
                sessions: Count(finding.sessions),
                varies: finding.varies,
                first: (&finding.first).into(),
                also: finding
                    .also
                    .iter()
                    .take(LISTED_SIGHTINGS)
                    .map(Into::into)
                    .collect(),
                replay: finding.replay,
            });
        }
    }

    pub(crate) fn end(&mut self, comparison: &Comparison) {
        let totals = self.totals.get_or_insert_default();
        totals.sessions.add(comparison.sessions);
        totals.exchanges.add(comparison.exchanges);
        totals.differing.add(comparison.differing);
        totals.findings.add(comparison.findings);
        totals.unlisted.add(comparison.unlisted);
    }

    /// A script may have filtered findings out, and left the totals.
    pub(crate) fn total(&self) -> Count {
        self.findings.max(
            self.totals
                .as_ref()
                .map_or(Count(0), |totals| totals.findings),
        )
    }

    pub(crate) fn notice(&self) -> Notice {
        let notice = |tone, headline: &str, detail| {
            Notice::new(tone, "differences", headline.to_owned(), detail)
        };
        let found = self.total().of("difference");
        let Some(Totals {
            sessions,
            exchanges,
            differing,
            unlisted,
            ..
        }) = self.totals
        else {
            return notice(
                Tone::Bad,
                &found,
                "The comparison's totals are missing, so there may be more.".to_owned(),
            );
        };
        let compared = format!("{} in {}", exchanges.of("response"), sessions.of("session"));
        if unlisted.any() {
            let detail = format!(
                "{differing} of {compared} changed; replay-diff left {unlisted} more unlisted."
            );
            notice(Tone::Bad, &found, detail)
        } else if self.total().any() || differing.any() {
            notice(
                Tone::Bad,
                &found,
                format!("{differing} of {compared} changed."),
            )
        } else if exchanges.any() {
            notice(
                Tone::Good,
                "No differences",
                format!("Compared {compared}."),
            )
        } else {
            notice(
                Tone::Doubtful,
                "Nothing was compared",
                "The two replays hold no request.".to_owned(),
            )
        }
    }
}

fn clipped(excerpt: &Excerpt) -> Excerpt {
    Excerpt {
        before: suite_cli::end_of(&excerpt.before, SURROUNDINGS),
        changed: suite_cli::start_of(&excerpt.changed, CHANGE),
        after: suite_cli::start_of(&excerpt.after, SURROUNDINGS),
    }
}

fn title(kind: &str) -> &'static str {
    match kind {
        "status" => "Status changed",
        "failure" => "Request failed",
        "redirect" => "Redirect changed",
        "header" => "Header changed",
        "text" => "Text changed",
        "attribute" => "Attribute changed",
        "structure" => "Structure changed",
        "json" => "JSON changed",
        "body" => "Body changed",
        "departure" => "Replay left the recording",
        "missing-session" => "Session missing",
        "extra-session" => "Session not expected",
        "missing-exchange" => "Request missing",
        "extra-exchange" => "Request not expected",
        _ => "Response changed",
    }
}
