//! Tells a suite from traffic, and one stretch of traffic from the same one given again.

use std::collections::BTreeMap;
use std::mem::take;

use anyhow::Result;
use foldhash::HashSet;
use serde::Deserialize;
use serde_json::Value;
use sessions_to_context::Rules;
use suite_records::{Close, Concept, Line, Open, Text, is_only_needed};
use xxhash_rust::xxh3::Xxh3Default;

use super::group::{Group, Head};
use crate::text::Count;

const CTX: &str = "sessions-to-context";
const LATTICE: &str = "context-to-lattice";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    /// Sessions or rows with a `why`, as `reduce` writes them.
    Suite,
    /// The same after `ctx`: a suite with its rows, or the input of a second reduction.
    SuiteWithRows,
    Rows,
    /// Sessions as `log2sess` writes them.
    Sessions,
}

#[derive(Default)]
pub(crate) struct Groups {
    by_kind: BTreeMap<Kind, Group>,
    seen: HashSet<(Kind, u64)>,
}

pub(crate) struct Roles {
    pub traffic: Option<Group>,
    pub suite: Option<Group>,
}

impl Groups {
    /// The outputs of `ctx` and of `lattice` hold the same sessions, which must count once.
    fn add(&mut self, kind: Kind, mut group: Group) {
        let mut names = Xxh3Default::new();
        for (name, _) in group.objects().iter() {
            names.update(name.as_bytes());
            names.update(b"\n");
        }
        if !self.seen.insert((kind, names.digest())) {
            return;
        }
        group.sessions_in = group.sessions_in.max(group.size());
        group.requests_in = group.requests_in.max(group.requests);
        match self.by_kind.get_mut(&kind) {
            Some(earlier) => earlier.absorb(group),
            None => self.by_kind.extend([(kind, group)]),
        }
    }

    pub(crate) fn into_roles(mut self) -> Roles {
        let mut take = |kind| self.by_kind.remove(&kind);
        let (suite, suite_with_rows) = (take(Kind::Suite), take(Kind::SuiteWithRows));
        let traffic = take(Kind::Rows).or(take(Kind::Sessions));
        match (traffic, suite) {
            (None, Some(suite)) => Roles {
                traffic: suite_with_rows,
                suite: Some(suite),
            },
            (traffic, suite) => Roles {
                traffic,
                suite: suite_with_rows.or(suite),
            },
        }
    }
}

#[derive(Deserialize)]
struct RowWithReason<'a> {
    #[serde(borrow)]
    session: Text<'a>,
    #[serde(borrow)]
    attrs: Vec<Text<'a>>,
    why: Option<Value>,
}

/// The sessions, rows and concepts of one input.
#[derive(Default)]
pub(super) struct SessionStream {
    rules: Rules,
    /// How many streams of `ctx` and `lattice` are open.
    depth: usize,
    /// What is inside those.
    framed: Group,
    /// The sessions and requests that `ctx` gave rows. It passes on others too, if they may be needed.
    rowed: (Count, Count),
    suite: Group,
    traffic: Group,
    /// Whether concepts stand in for rows, which a script has filtered out.
    reads_concepts: bool,
}

impl SessionStream {
    pub(super) fn session(&mut self, line: &Line) -> Result<()> {
        let head: Head = line.parse()?;
        if head.why.is_some_and(is_only_needed) {
            let group = if self.depth > 0 {
                &mut self.framed
            } else {
                &mut self.suite
            };
            group.add_needed(&head);
            return Ok(());
        }
        if self.depth > 0 {
            return self.framed.add_session(&head, line);
        }
        let group = if head.why.is_some() {
            &mut self.suite
        } else {
            &mut self.traffic
        };
        group.derived.add(&head.id, self.rules.attributes_of(line)?);
        group.add_session(&head, line)
    }

    pub(super) fn row(&mut self, line: &Line) -> Result<()> {
        let RowWithReason {
            session,
            attrs,
            why,
        } = line.parse()?;
        let group = match why {
            Some(why) if self.depth == 0 => {
                self.suite.add_chosen_row(&session, &attrs, why);
                &mut self.suite
            }
            _ => self.rows(),
        };
        group.given.add(&session, attrs.iter().map(|name| &**name));
        Ok(())
    }

    /// The picture is drawn from the rows, so that both forms of a lattice give the same.
    pub(super) fn concept(&mut self, line: &Line) -> Result<()> {
        self.reads_concepts |= self.rows().given.is_empty();
        if !self.reads_concepts {
            return line.check();
        }
        let concept: Concept = line.parse()?;
        let objects = &mut self.rows().given;
        concept.intent.iter().for_each(|name| objects.declare(name));
        for name in &concept.sessions {
            objects.add(name, concept.intent.iter().map(|name| &**name));
        }
        Ok(())
    }

    pub(super) fn open(&mut self, open: &Open) {
        let Open { tool, settings, .. } = open;
        if ![CTX, LATTICE].contains(&tool.as_str()) {
            return;
        }
        self.depth += 1;
        let is_set = |name| {
            settings
                .get(name)
                .is_some_and(|value| !value.is_null() && *value != false)
        };
        let kinds = settings.get("attrs").and_then(Value::as_array);
        let lacks_base = kinds.is_some_and(|kinds| !kinds.contains(&"base".into()));
        self.framed.has_own_rules |= is_set("literal") || is_set("routes") || lacks_base;
        for name in open.unused_attributes() {
            self.framed.given.declare(name);
        }
    }

    pub(super) fn close(&mut self, Close { tool, counts }: &Close, groups: &mut Groups) {
        if ![CTX, LATTICE].contains(&tool.as_str()) {
            return;
        }
        let count = |name| counts.get(name).and_then(Value::as_u64).unwrap_or(0);
        self.framed.sessions_in.add(count("sessions_in"));
        self.framed.requests_in.add(count("requests_in"));
        if tool == CTX && counts.contains_key("sessions_in") {
            self.rowed.0.add(count("sessions"));
            self.rowed.1.add(count("requests"));
        }
        self.depth = self.depth.saturating_sub(1);
        if self.depth == 0 {
            let (mut group, rowed) = (take(&mut self.framed), take(&mut self.rowed));
            if rowed.0.any() && rowed.0 < group.sessions {
                (group.sessions, group.requests) = rowed;
            }
            let all_chosen = group.sessions.any() && group.chosen == group.sessions;
            groups.add(
                if all_chosen {
                    Kind::SuiteWithRows
                } else {
                    Kind::Rows
                },
                group,
            );
            self.reads_concepts = false;
        }
    }

    pub(super) fn finish(self, groups: &mut Groups) {
        let traffic_kind = if self.traffic.given.is_empty() {
            Kind::Sessions
        } else {
            Kind::Rows
        };
        for (kind, group) in [(Kind::Suite, self.suite), (traffic_kind, self.traffic)] {
            if group.size().any() {
                groups.add(kind, group);
            }
        }
    }

    fn rows(&mut self) -> &mut Group {
        if self.depth > 0 {
            &mut self.framed
        } else {
            &mut self.traffic
        }
    }
}
