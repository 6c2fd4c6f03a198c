//! Groups differences into findings, in bounded memory.
//!
//! One value that changed in one way is one finding, wherever it shows. One spot of a template
//! that changed in many ways is one finding too.

use std::collections::HashMap;
use std::sync::Arc;

use suite_records::{Finding, Sighting};

use crate::difference::Difference;
use crate::replay::Run;

/// With more distinct changes than this, the spot is at fault and not the values.
const MOST_VALUES_A_SPOT: usize = 4;
const MOST_SPOTS: usize = 5_000;
const MORE_SIGHTINGS: usize = 5;

/// The differences of one exchange.
pub(crate) struct Differing {
    pub sighting: Sighting,
    pub session_hash: u64,
    /// The run that the command to replay it repeats.
    pub run: Arc<Run>,
    pub differences: Vec<Difference>,
}

#[derive(Default)]
pub(crate) struct Findings {
    spots: Vec<Spot>,
    by_place: HashMap<u64, usize>,
    /// Indexes of a spot and of a value in it.
    by_value: HashMap<u64, (usize, usize)>,
    exchanges: u64,
    tallies: u64,
    pub unlisted: u64,
}

struct Spot {
    all: Tally,
    values: Vec<Tally>,
}

#[derive(Clone)]
struct Tally {
    finding: Finding,
    /// Its place in the output.
    rank: u64,
    last_exchange: u64,
    last_session: u64,
}

impl Findings {
    pub(crate) fn add(&mut self, exchange: &Differing) {
        self.exchanges += 1;
        for difference in &exchange.differences {
            match self.home_of(difference, exchange) {
                Some((spot, value)) => {
                    let Spot { all, values } = &mut self.spots[spot];
                    for tally in [Some(all), value.map(|value| &mut values[value])]
                        .into_iter()
                        .flatten()
                    {
                        tally.count(exchange, self.exchanges);
                    }
                }
                None => self.unlisted += 1,
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.spots.is_empty()
    }

    /// The spot and the value that a difference counts for, made if there is room.
    fn home_of(
        &mut self,
        difference: &Difference,
        exchange: &Differing,
    ) -> Option<(usize, Option<usize>)> {
        if let Some((spot, value)) = self.by_value.get(&difference.value_key) {
            return Some((*spot, Some(*value)));
        }
        let spot = match self.by_place.get(&difference.place_key) {
            Some(spot) => *spot,
            None if self.spots.len() == MOST_SPOTS => return None,
            None => {
                let all = self.new_tally(difference, exchange);
                self.by_place.insert(difference.place_key, self.spots.len());
                self.spots.push(Spot {
                    all,
                    values: Vec::new(),
                });
                self.spots.len() - 1
            }
        };
        let value = self.spots[spot].values.len();
        if value == MOST_VALUES_A_SPOT {
            self.spots[spot].all.finding.varies = true;
            return Some((spot, None));
        }
        let tally = self.new_tally(difference, exchange);
        self.spots[spot].values.push(tally);
        self.by_value.insert(difference.value_key, (spot, value));
        Some((spot, Some(value)))
    }

    fn new_tally(&mut self, difference: &Difference, exchange: &Differing) -> Tally {
        self.tallies += 1;
        let finding = Finding {
            kind: difference.kind.to_owned(),
            first: exchange.sighting.clone(),
            place: difference.place.clone(),
            expected: difference.expected.clone(),
            actual: difference.actual.clone(),
            count: 1,
            sessions: 1,
            varies: false,
            also: Vec::new(),
            replay: replay_command(&exchange.run, &exchange.sighting),
        };
        Tally {
            finding,
            rank: self.tallies,
            last_exchange: self.exchanges,
            last_session: exchange.session_hash,
        }
    }

    /// In the order in which they first showed.
    pub(crate) fn into_list(self) -> Vec<Finding> {
        let mut tallies: Vec<_> = self
            .spots
            .into_iter()
            .flat_map(Spot::into_tallies)
            .collect();
        tallies.sort_by_key(|tally| tally.rank);
        tallies.into_iter().map(|tally| tally.finding).collect()
    }
}

impl Spot {
    fn into_tallies(mut self) -> Vec<Tally> {
        // Several values that all became one and the same were not changed one by one.
        let outcome = &self.all.finding.actual.changed;
        let became_one = self.values.len() > 1
            && !outcome.is_empty()
            && !self.all.finding.expected.changed.is_empty()
            && self
                .values
                .iter()
                .all(|value| value.finding.actual.changed == *outcome);
        self.all.finding.varies |= became_one;
        if self.all.finding.varies {
            vec![self.all]
        } else {
            self.values
        }
    }
}

impl Tally {
    fn count(&mut self, exchange: &Differing, number: u64) {
        if self.last_exchange == number {
            return;
        }
        let finding = &mut self.finding;
        finding.count += 1;
        finding.sessions += u64::from(self.last_session != exchange.session_hash);
        (self.last_exchange, self.last_session) = (number, exchange.session_hash);
        // Other pages tell more than other visits of the same one, unless whole sessions differ.
        let by_session = finding.kind.ends_with("-session");
        let is_repeat = |known: &Sighting| {
            if by_session {
                known.session == exchange.sighting.session
            } else {
                known.target == exchange.sighting.target
            }
        };
        if finding.also.len() < MORE_SIGHTINGS
            && !is_repeat(&finding.first)
            && !finding.also.iter().any(is_repeat)
        {
            finding.also.push(exchange.sighting.clone());
        }
    }
}

/// As `suite-replay --session` takes it.
pub(crate) fn session_name(sighting: &Sighting) -> String {
    format!("{}:{}", sighting.session, sighting.occurrence)
}

/// What the replay does not name is left to the shell variables `TARGET` and `SUITE`.
fn replay_command(run: &Run, sighting: &Sighting) -> String {
    let word = |text: Option<&str>, variable: &str| {
        let quoted = text.and_then(|text| shlex::try_quote(text).ok());
        quoted.map_or_else(|| format!("\"${variable}\""), Into::into)
    };
    format!(
        "suite-replay --target {} --session {} < {}",
        word(run.target.as_deref(), "TARGET"),
        word(Some(&session_name(sighting)), "SESSION"),
        word(run.suite.as_deref().filter(|suite| *suite != "-"), "SUITE"),
    )
}
