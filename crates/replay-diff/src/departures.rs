//! Two replays that fail alike agree, and prove nothing.

use suite_records::Finding;

use crate::difference::Difference;
use crate::findings::{Differing, Findings};
use crate::replay::Record;
use crate::{hash, mix};

pub(crate) const KIND: &str = "departure";
/// It voids the rest of its session.
const LOGIN: &str = "login";
/// These follow from the suite, whatever the target does.
const NEVER_SENT: [&str; 2] = ["body", "invalid"];

/// How an exchange left the recording, if it did.
pub(crate) fn of(record: &Record) -> Option<Difference> {
    let departure = record.departures.last().filter(|_| is_sent(record))?;
    let mut difference = Difference::whole(KIND, &departure.kind, "as recorded", &departure.detail);
    difference.place_key = mix(hash(KIND), hash(&departure.kind));
    difference.value_key = difference.place_key;
    Some(difference)
}

pub(crate) fn is_sent(record: &Record) -> bool {
    let mut kinds = record.departures.iter().map(|departure| &*departure.kind);
    !kinds.any(|kind| NEVER_SENT.contains(&kind))
}

pub(crate) fn is_logged_out(record: &Record) -> bool {
    let mut departures = record.departures.iter();
    departures.any(|departure| departure.kind == LOGIN)
}

/// The exchanges that left the recording and showed no difference.
#[derive(Default)]
pub(crate) struct Departures {
    by_kind: Findings,
    pub count: u64,
}

impl Departures {
    pub(crate) fn add(&mut self, departed: &Differing) {
        self.count += 1;
        self.by_kind.add(departed);
    }

    /// Test data is seldom the recording's, so the other kinds count only if they hit most requests.
    pub(crate) fn into_findings(self, sent: u64) -> Vec<Finding> {
        let mut findings = self.by_kind.into_list();
        findings.retain(|finding| self.count * 2 > sent || finding.place == LOGIN);
        findings
    }
}
