//! Compares two whole replays.

use std::collections::BTreeSet;
use std::iter;

use anyhow::{Result, ensure};
use suite_records::{Comparison, Finding, map_in_order};

use crate::departures::{self, Departures};
use crate::difference::Difference;
use crate::findings::{Differing, Findings, session_name};
use crate::judge::{self, Judge, Precedents};
use crate::noise::Habits;
use crate::partner::{Found, Partner};
use crate::replay::{Replay, Replayed};
use crate::{Input, Settings, mix};

/// How much is handed to a thread at once.
const BATCH_BYTES: usize = 512 << 10;
const BYTES_BESIDE_BODY: usize = 512;

/// What a comparison found.
#[derive(Debug)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub totals: Comparison,
    /// Each as `ID:OCCURRENCE`, if the settings ask for them.
    pub differing_sessions: BTreeSet<String>,
    /// Exchanges that got no response in either replay, and so were not compared.
    pub unanswered: u64,
    /// Exchanges that left the recording and showed no difference.
    pub departed: u64,
    /// Exchanges that the second replay of the expected version lacks.
    pub unrepeated: u64,
}

/// An expected exchange with its counterparts.
struct Case {
    expected: Replayed,
    actual: Found,
    repeated: Option<Replayed>,
}

/// `noise` is a second replay of the expected version. `progress` hears of each batch of exchanges.
pub fn compare(
    mut expected: Input,
    actual: Input,
    mut noise: Option<Input>,
    settings: &Settings,
    mut progress: impl FnMut(u64),
) -> Result<Report> {
    let mut habits = Habits::default();
    if let Some(repeated) = noise.take() {
        let (expected_first, repeated_first);
        (expected_first, expected) = expected.twice()?;
        (repeated_first, noise) = repeated
            .twice()
            .map(|(first, second)| (first, Some(second)))?;
        habits = learn_habits(expected_first, repeated_first, settings)?;
    }
    let judge = Judge {
        settings,
        habits: &habits,
    };
    let (expected_source, actual_source) =
        (expected.source().to_owned(), actual.source().to_owned());
    let mut actual = Partner::new(actual.replay()?);
    let mut repeated = noise.map(Input::replay).transpose()?.map(Partner::new);
    let mut count = Count {
        sessions: settings.list_sessions.then(BTreeSet::new),
        ..Count::default()
    };
    map_in_order(
        batches(expected.replay()?, &mut actual, repeated.as_mut()),
        |batch| {
            // Of one batch, so that no result depends on the threads.
            let mut precedents = Precedents::new();
            batch
                .iter()
                .map(|case| verdict(&judge, case, &mut precedents))
                .collect::<Result<Vec<_>>>()
        },
        |verdicts| {
            progress(verdicts.len() as u64);
            verdicts.into_iter().for_each(|verdict| count.add(verdict));
            Ok(())
        },
    )?;
    ensure!(
        count.expected > 0,
        "{expected_source} holds no exchange: give what suite-replay wrote"
    );
    actual.for_each_left(|extra, has_session| {
        if has_session || !settings.shared_sessions {
            count.note(&unmatched(&extra, has_session, Side::Actual));
        }
    })?;
    ensure!(
        count.totals.exchanges > 0 || !settings.shared_sessions,
        "{expected_source} and {actual_source} share no session"
    );
    ensure!(
        count.unanswered < count.totals.exchanges || !count.findings.is_empty(),
        "no request got a response in {expected_source} or {actual_source}, so nothing was compared"
    );
    Ok(count.into_report(repeated.is_some(), settings))
}

/// A second replay that failed to log in would pass off whole pages as noise.
fn can_teach(repeated: &Replayed, expected: &Replayed) -> bool {
    departures::is_logged_out(&repeated.record) == departures::is_logged_out(&expected.record)
}

fn learn_habits(expected: Input, repeated: Input, settings: &Settings) -> Result<Habits> {
    let judge = Judge {
        settings,
        habits: &Habits::default(),
    };
    let mut habits = Habits::default();
    let mut repeated = Partner::new(repeated.replay()?);
    let samples_of = |case: &Case| match &case.actual {
        Found::Exchange(again) if can_teach(again, &case.expected) => {
            judge.samples(&case.expected, again)
        }
        _ => Ok(Vec::new()),
    };
    map_in_order(
        batches(expected.replay()?, &mut repeated, None),
        |batch| batch.iter().map(samples_of).collect::<Result<Vec<_>>>(),
        |samples| {
            samples
                .iter()
                .flatten()
                .for_each(|sample| habits.learn(sample));
            Ok(())
        },
    )?;
    repeated.finish()?;
    Ok(habits)
}

fn batches(
    mut expected: Replay,
    actual: &mut Partner,
    mut repeated: Option<&mut Partner>,
) -> impl Iterator<Item = Result<Vec<Case>>> + Send {
    let mut next_batch = move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(expected) = expected.next()?
        {
            let actual = actual.find(&expected.record)?;
            let repeated = repeated
                .as_mut()
                .map(|partner| partner.find(&expected.record));
            let repeated = repeated.transpose()?.and_then(Found::into_exchange);
            let repeated = repeated.filter(|repeated| can_teach(repeated, &expected));
            bytes += BYTES_BESIDE_BODY + expected.record.raw_body().map_or(0, str::len);
            batch.push(Case {
                expected,
                actual,
                repeated,
            });
        }
        Ok((!batch.is_empty()).then_some(batch))
    };
    iter::from_fn(move || next_batch().transpose())
}

/// What became of one expected exchange.
struct Verdict {
    session_hash: u64,
    is_compared: bool,
    is_unanswered: bool,
    is_repeated: bool,
    is_sent: bool,
    differing: Option<Differing>,
    departed: Option<Differing>,
}

fn verdict(judge: &Judge, case: &Case, precedents: &mut Precedents) -> Result<Verdict> {
    let expected = &case.expected;
    let is_compared = matches!(case.actual, Found::Exchange(_));
    let mut departed = None;
    let differing = match &case.actual {
        Found::Exchange(actual) => {
            let differences =
                judge.differences(expected, actual, case.repeated.as_ref(), precedents)?;
            let departure = departures::of(&actual.record).filter(|_| differences.is_empty());
            departed = departure.map(|departure| differing(actual, vec![departure]));
            (!differences.is_empty()).then(|| differing(actual, differences))
        }
        Found::SessionOnly => Some(unmatched(expected, true, Side::Expected)),
        Found::Nothing if judge.settings.shared_sessions => None,
        Found::Nothing => Some(unmatched(expected, false, Side::Expected)),
    };
    Ok(Verdict {
        session_hash: expected.record.session_hash(),
        is_compared,
        is_unanswered: is_compared && differing.is_none() && expected.record.response.is_none(),
        is_repeated: case.repeated.is_some(),
        is_sent: departures::is_sent(&expected.record),
        differing,
        departed,
    })
}

#[derive(Clone, Copy)]
enum Side {
    Expected,
    Actual,
}

/// An exchange that only one side holds. Those of one session make one finding.
fn unmatched(exchange: &Replayed, other_has_session: bool, side: Side) -> Differing {
    let record = &exchange.record;
    let shown = format!(
        "{} {} → {}",
        record.method,
        record.target,
        judge::described(record)
    );
    let mut difference = match (side, other_has_session) {
        (Side::Expected, true) => Difference::whole("missing-exchange", "exchange", &shown, ""),
        (Side::Expected, false) => Difference::whole("missing-session", "session", &shown, ""),
        (Side::Actual, true) => Difference::whole("extra-exchange", "exchange", "", &shown),
        (Side::Actual, false) => Difference::whole("extra-session", "session", "", &shown),
    };
    difference.value_key = mix(difference.place_key, record.session_hash());
    differing(exchange, vec![difference])
}

fn differing(exchange: &Replayed, differences: Vec<Difference>) -> Differing {
    Differing {
        sighting: exchange.record.sighting(),
        session_hash: exchange.record.session_hash(),
        run: exchange.position.run.clone(),
        differences,
    }
}

#[derive(Default)]
struct Count {
    findings: Findings,
    sessions: Option<BTreeSet<String>>,
    totals: Comparison,
    departures: Departures,
    expected: u64,
    sent: u64,
    unanswered: u64,
    unrepeated: u64,
    last_session: Option<u64>,
}

impl Count {
    fn add(&mut self, verdict: Verdict) {
        self.expected += 1;
        if verdict.is_compared {
            let is_new =
                self.last_session.replace(verdict.session_hash) != Some(verdict.session_hash);
            self.totals.sessions += u64::from(is_new);
            self.totals.exchanges += 1;
            self.totals.differing += u64::from(verdict.differing.is_some());
            self.unanswered += u64::from(verdict.is_unanswered);
            self.sent += u64::from(verdict.is_sent);
            self.unrepeated += u64::from(!verdict.is_repeated);
        }
        if let Some(departed) = &verdict.departed {
            self.departures.add(departed);
        }
        if let Some(differing) = &verdict.differing {
            self.note(differing);
        }
    }

    fn note(&mut self, differing: &Differing) {
        self.findings.add(differing);
        if let Some(sessions) = &mut self.sessions {
            sessions.insert(session_name(&differing.sighting));
        }
    }

    fn into_report(mut self, has_noise: bool, settings: &Settings) -> Report {
        self.totals.unlisted = self.findings.unlisted;
        let departed = self.departures.count;
        let mut findings = Vec::new();
        if !settings.allow_departures {
            findings = self.departures.into_findings(self.sent);
        }
        findings.extend(self.findings.into_list());
        self.totals.findings = findings.len() as u64;
        Report {
            findings,
            totals: self.totals,
            differing_sessions: self.sessions.unwrap_or_default(),
            unanswered: self.unanswered,
            departed,
            unrepeated: if has_noise { self.unrepeated } else { 0 },
        }
    }
}
