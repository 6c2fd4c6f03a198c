//! Which routes the traffic uses, and which of them the suite reaches.

use std::cmp::Reverse;

use foldhash::HashMap;
use lattice_picture::Objects;
use suite_records::is_base_attribute;

use super::{Notice, Nouns, Tone};
use crate::input::{Group, Uncovered};
use crate::text::{self, Count, Share};

const LISTED_ROUTES: usize = 10_000;

pub(crate) struct Routes {
    /// Those that the suite misses first, then the most used.
    pub listed: Vec<Route>,
    pub total: Count,
    /// Whether the traffic's use of each route is known.
    pub has_traffic: bool,
    pub has_suite: bool,
    pub missed: Count,
    reached: Count,
    /// The sessions of the traffic, and those of them that use a missed route.
    sessions: Count,
    affected: Count,
    /// The suite's sessions whose routes cannot be named as the traffic's are.
    strangers: Count,
    nouns: Nouns,
}

#[derive(Default)]
pub(crate) struct Route {
    pub name: String,
    pub traffic: Count,
    pub suite: Count,
    pub is_missed: bool,
}

/// For each attribute, the sessions of the traffic and of the suite that have it.
type Uses<'a> = HashMap<&'a str, [Count; 2]>;
const TRAFFIC: usize = 0;
const SUITE: usize = 1;

impl Routes {
    pub(crate) fn new(
        traffic: Option<&Group>,
        suite: Option<&Group>,
        uncovered: &[Uncovered],
        nouns: Nouns,
    ) -> Option<Self> {
        let mut uses = Uses::default();
        for Uncovered { attr, sessions } in uncovered {
            uses.entry(attr).or_default()[TRAFFIC] = Count(*sessions);
        }
        if let Some(objects) = traffic.map(Group::objects) {
            for (name, support) in objects.attributes().iter().zip(objects.supports()) {
                uses.entry(name).or_default()[TRAFFIC] = Count(support);
            }
        }
        let strangers = suite.map_or(Count(0), |suite| count_suite(&mut uses, suite, traffic));
        if uses.keys().any(|name| is_base_attribute(name)) {
            uses.retain(|name, _| is_base_attribute(name));
        }

        let has_suite = suite.is_some() || !uncovered.is_empty();
        let is_missed =
            |counts: &[Count; 2]| has_suite && counts[TRAFFIC].any() && !counts[SUITE].any();
        let is_reached = |counts: &&[Count; 2]| {
            counts[SUITE].any() && (counts[TRAFFIC].any() || traffic.is_none())
        };
        let mut sorted: Vec<_> = uses.iter().collect();
        sorted
            .sort_unstable_by_key(|&(name, counts)| (Reverse((is_missed(counts), *counts)), name));
        let route = |&(name, counts): &(&&str, &[Count; 2])| Route {
            name: text::line(name),
            traffic: counts[TRAFFIC],
            suite: counts[SUITE],
            is_missed: is_missed(counts),
        };
        let affected = |traffic: &Group| {
            objects_with(traffic.objects(), |name| {
                uses.get(name).is_some_and(is_missed)
            })
        };
        (!uses.is_empty()).then(|| Self {
            listed: sorted.iter().take(LISTED_ROUTES).map(route).collect(),
            total: uses.len().into(),
            has_traffic: traffic.is_some(),
            has_suite,
            missed: uses
                .values()
                .filter(|counts| is_missed(counts))
                .count()
                .into(),
            reached: uses.values().filter(is_reached).count().into(),
            sessions: traffic.map_or(Count(0), Group::size),
            affected: traffic.map_or(Count(0), affected),
            strangers,
            nouns,
        })
    }

    pub(crate) fn share(&self, route: &Route) -> Share {
        Share::new(route.traffic.0, self.sessions.0)
    }

    pub(crate) fn notice(&self) -> Option<Notice> {
        let Nouns { session, route, .. } = self.nouns;
        let all = Count(self.missed.0 + self.reached.0).of(route);
        let (tone, headline, mut detail) = match (self.missed.any(), self.has_traffic) {
            (true, true) => (
                Tone::Doubtful,
                format!("{} of {all} not reached", self.missed),
                format!(
                    "{} of all {session}s use one of them.",
                    Share::new(self.affected.0, self.sessions.0)
                ),
            ),
            (true, false) => (
                Tone::Doubtful,
                format!("{} not reached", self.missed.of(route)),
                "The budget left them out.".to_owned(),
            ),
            (false, true) => (
                Tone::Good,
                format!("Every {route} is reached"),
                format!("The suite has all {all}."),
            ),
            (false, false) => (
                Tone::Plain,
                format!("The suite reaches {all}"),
                String::new(),
            ),
        };
        if self.strangers.any() {
            detail += &format!(
                " Not counted: {} of the suite that this traffic lacks. Pass the suite through ctx with the same flags.",
                self.strangers.of(session),
            );
        }
        self.has_suite
            .then(|| Notice::new(tone, "routes", headline, detail))
    }
}

/// Prefers a session's row in the traffic, which follows whatever rules `ctx` was given.
/// Returns the number of sessions that had to be left out.
fn count_suite<'a>(uses: &mut Uses<'a>, suite: &'a Group, traffic: Option<&'a Group>) -> Count {
    let own = suite.objects();
    let mut in_traffic: HashMap<&str, Option<(&Objects, u32)>> =
        own.iter().map(|(name, _)| (name, None)).collect();
    if let Some(objects) = traffic
        .map(Group::objects)
        .filter(|_| suite.given.is_empty())
    {
        for (name, row) in objects.iter() {
            if let Some(found) = in_traffic.get_mut(name) {
                *found = Some((objects, row));
            }
        }
    }
    let own_rows_agree =
        !suite.given.is_empty() || traffic.is_none_or(|traffic| !traffic.has_own_rules);
    let mut strangers = Count(0);
    for (name, own_row) in own.iter() {
        let Some((objects, row)) = in_traffic[name].or(own_rows_agree.then_some((own, own_row)))
        else {
            strangers.add(1);
            continue;
        };
        for &attribute in &objects.rows()[row] {
            uses.entry(&objects.attributes()[attribute]).or_default()[SUITE].add(1);
        }
    }
    strangers
}

fn objects_with(objects: &Objects, is_wanted: impl Fn(&str) -> bool) -> Count {
    let wanted: Vec<bool> = objects.attributes().iter().map(is_wanted).collect();
    let has_wanted = |row: u32| {
        objects.rows()[row]
            .iter()
            .any(|&attribute| wanted[attribute as usize])
    };
    objects
        .iter()
        .filter(|&(_, row)| has_wanted(row))
        .count()
        .into()
}
