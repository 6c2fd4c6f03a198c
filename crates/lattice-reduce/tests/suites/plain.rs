//! Generated sessions, the definitions at their plainest, and a way to run a plan.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use concept_analysis::LevelRule;
use lattice_reduce::{Heuristic, Input, Plan};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use suite_records::Reader;

/// A session with its attributes as bits. Those from 6 up are richer ones.
#[derive(Clone, Debug)]
pub struct Visit {
    pub id: String,
    pub attributes: u32,
    pub requests: usize,
}

pub fn names(attributes: u32) -> Vec<String> {
    let name = |bit| format!("{}GET /{bit}", if bit < 6 { "" } else { "name: " });
    (0..32)
        .filter(|bit| attributes >> bit & 1 == 1)
        .map(name)
        .collect()
}

impl Visit {
    pub fn session(&self) -> String {
        let requests = vec![json!({"method": "GET", "target": "/"}); self.requests];
        format!(
            r#"{{"type":"session","id":"{}","requests":{}}}"#,
            self.id,
            json!(requests)
        )
    }

    pub fn row(&self) -> String {
        json!({"type": "row", "session": self.id, "attrs": names(self.attributes)}).to_string()
    }
}

/// Up to 25 sessions over up to 9 attributes, with twins among them.
pub fn visits(seed: u64) -> Vec<Visit> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (attributes, density) = (random.random_range(1..=9), random.random_range(0.15..0.8));
    let mut visits: Vec<Visit> = Vec::new();
    for number in 0..random.random_range(1..=25) {
        let twin = visits.last().filter(|_| random.random_bool(0.1)).cloned();
        let bits = (0..attributes).filter(|_| random.random_bool(density));
        let attributes = bits.map(|bit| 1 << bit).sum();
        visits.push(twin.unwrap_or(Visit {
            id: format!("s{number}"),
            attributes,
            requests: random.random_range(1..8),
        }));
    }
    visits
}

pub fn stream<'a>(visits: impl IntoIterator<Item = &'a Visit>) -> String {
    let lines = |visit: &Visit| format!("{}\n{}\n", visit.session(), visit.row());
    visits.into_iter().map(lines).collect()
}

pub fn union<'a>(visits: impl IntoIterator<Item = &'a Visit>) -> u32 {
    visits
        .into_iter()
        .fold(0, |all, visit| all | visit.attributes)
}

/// Each intent with those directly below it.
pub struct Lattice(BTreeMap<u32, Vec<u32>>);

impl Lattice {
    pub fn new(visits: &[Visit]) -> Self {
        let mut intents = BTreeSet::from([union(visits)]);
        for visit in visits {
            intents.extend(
                intents
                    .clone()
                    .iter()
                    .map(|intent| intent & visit.attributes),
            );
        }
        let is_below = |lower: u32, upper: u32| lower != upper && lower & upper == upper;
        let covers = |&intent: &u32| {
            let below: Vec<u32> = intents
                .iter()
                .copied()
                .filter(|&i| is_below(i, intent))
                .collect();
            let is_direct = |&one: &u32| !below.iter().any(|&other| is_below(one, other));
            (intent, below.iter().copied().filter(is_direct).collect())
        };
        Self(intents.iter().map(covers).collect())
    }

    pub fn levels(&self, rule: LevelRule) -> BTreeMap<u32, u32> {
        let mut levels = BTreeMap::new();
        // A superset is the larger number, so this goes from the bottom up.
        for (&intent, lower) in self.0.iter().rev() {
            let fewest = lower.iter().map(|i| i.count_ones()).min();
            let counts = |i: &&u32| rule != LevelRule::Closest || Some(i.count_ones()) == fewest;
            let above = lower.iter().filter(counts).map(|i| levels[i] + 1);
            let level = if rule == LevelRule::Lowest {
                above.min()
            } else {
                above.max()
            };
            levels.insert(intent, level.unwrap_or(0));
        }
        levels
    }

    pub fn records(&self, visits: &[Visit]) -> String {
        let record = |(&intent, lower): (&u32, &Vec<u32>)| {
            let labels = visits.iter().filter(|visit| visit.attributes == intent);
            let sessions: Vec<&str> = labels.map(|visit| &*visit.id).collect();
            let concept = json!({"type": "concept", "id": intent, "lower": lower, "sessions": sessions, "intent": names(intent)});
            format!("{concept}\n")
        };
        self.0.iter().map(record).collect()
    }
}

pub fn up_to(k: u32) -> Plan {
    let rule = LevelRule::Highest;
    Plan::new(Heuristic::KLimited { k, rule })
}

pub fn try_reduce(stream: &str, plan: &Plan) -> Result<String> {
    let input = Input::read(Reader::new(stream.as_bytes(), "test"), &plan.reading())?;
    let mut out = Vec::new();
    plan.select(&input)?.write(&input.table, &mut out)?;
    Ok(String::from_utf8(out)?)
}

pub fn reduce(stream: &str, plan: &Plan) -> String {
    try_reduce(stream, plan).unwrap()
}

/// A suite's sessions in order, each with its `why`.
pub fn members<'a>(suite: &str, visits: &'a [Visit]) -> Vec<(&'a Visit, Value)> {
    let member = |line: &str| {
        let mut session: Value = serde_json::from_str(line).unwrap();
        let visit = visits
            .iter()
            .find(|visit| session["id"] == visit.id)
            .unwrap();
        (visit, session["why"].take())
    };
    suite.lines().map(member).collect()
}

pub fn chosen<'a>(visits: &'a [Visit], plan: &Plan) -> Vec<&'a Visit> {
    let members = members(&reduce(&stream(visits), plan), visits);
    members.into_iter().map(|(visit, _)| visit).collect()
}
