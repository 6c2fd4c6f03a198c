//! What the chosen sessions need.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use session_needs::{Graph, Kept, Size, needed_first};

use super::Suite;
use crate::{Cost, Entry, Table};

/// The chosen sessions and all that they need.
pub struct Needs<'a> {
    graph: Graph<'a>,
    kept: Kept,
    /// If no session needs another, each costs what it costs.
    is_idle: bool,
    chosen: HashSet<Box<str>>,
    awaited: Vec<&'a str>,
}

/// One line of a suite.
pub enum Line<'a> {
    /// By its place among the members.
    Member(usize),
    Needed(&'a str),
}

impl<'a> Needs<'a> {
    pub fn new(graph: Graph<'a>) -> Self {
        Self {
            graph,
            kept: Kept::default(),
            is_idle: false,
            chosen: HashSet::default(),
            awaited: Vec::new(),
        }
    }

    pub(crate) fn in_table(table: &'a Table) -> Self {
        let has_needs = table.linked.has_needs();
        let entries = table
            .representatives
            .iter()
            .chain(&table.singled_out)
            .filter(|_| has_needs);
        let places: HashMap<&str, _> = entries.map(|entry| (&*entry.id, entry.place)).collect();
        let graph = Graph::new(move |id, record| {
            match table.linked.place_of(id).or(places.get(id).copied()) {
                Some(place) => table.spool.read(place, record).map(|()| true),
                None => Ok(false),
            }
        });
        Self {
            is_idle: !has_needs,
            ..Self::new(graph)
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.is_idle
    }

    /// What a session would add to the suite, with what it needs. Past `most`, it may be told as less than it is.
    pub(crate) fn size_of(&mut self, entry: &Entry, most: u64) -> Result<Size> {
        if self.is_idle || self.chosen.contains(&entry.id) {
            return Ok(Size {
                sessions: 1,
                requests: entry.requests.max(1).into(),
            });
        }
        Ok(self
            .graph
            .beyond(&self.kept, &entry.id, most)?
            .size_beyond(&self.kept))
    }

    pub(crate) fn cost_of(&mut self, entry: &Entry, cost: Cost, most: u64) -> Result<u64> {
        self.size_of(entry, most).map(|size| cost.of_size(size))
    }

    pub fn choose(&mut self, entry: &Entry) -> Result<()> {
        if !self.is_idle {
            self.graph.keep(&mut self.kept, &entry.id)?;
            self.chosen.insert(entry.id.clone());
        }
        Ok(())
    }

    /// Keeps a session for those that need it and are not in this input.
    pub(crate) fn await_others(&mut self, id: &'a str) -> Result<()> {
        self.awaited.push(id);
        self.graph.keep(&mut self.kept, id)
    }

    pub(crate) fn awaited(&self) -> usize {
        self.awaited.len()
    }

    /// How many sessions are needed and not in the input.
    pub fn missing(&self) -> usize {
        self.kept.missing()
    }

    /// The sessions that are in the suite only because others need them.
    pub fn added_to(&self, suite: &Suite) -> Size {
        let mut size = Size::default();
        for id in self.only_needed(suite) {
            size.sessions += 1;
            size.requests += self.kept.requests_of(id).unwrap_or(0) as u64;
        }
        size
    }

    fn only_needed(&self, suite: &Suite) -> Vec<&str> {
        if self.kept.ids().next().is_none() {
            return Vec::new();
        }
        let members: HashSet<&str> = suite
            .members()
            .iter()
            .map(|member| &*member.entry.id)
            .collect();
        self.kept.ids().filter(|id| !members.contains(id)).collect()
    }

    /// Visits the lines of the suite: the members in their order, but each session before the first that needs it.
    pub fn each_line(
        &mut self,
        suite: &Suite,
        mut visit: impl FnMut(Line) -> Result<()>,
    ) -> Result<()> {
        let members = suite.members().len();
        if self.kept.ids().next().is_none() {
            return (0..members).try_for_each(|index| visit(Line::Member(index)));
        }
        let others: Vec<String> = self
            .only_needed(suite)
            .into_iter()
            .map(str::to_owned)
            .collect();
        let ids = suite.members().iter().map(|member| &*member.entry.id);
        let ids: Vec<&str> = ids.chain(others.iter().map(String::as_str)).collect();
        let numbers: HashMap<&str, usize> = ids.iter().copied().zip(0..ids.len()).rev().collect();
        let mut needs = Vec::with_capacity(ids.len());
        for id in &ids {
            let needed = self.graph.needs_of(&self.kept, id)?;
            needs.push(Vec::from_iter(
                needed.iter().filter_map(|id| numbers.get(&**id).copied()),
            ));
        }
        for number in needed_first(0..ids.len(), ids.len(), |number| {
            needs[number].iter().copied()
        }) {
            match number < members {
                true => visit(Line::Member(number))?,
                false => visit(Line::Needed(str::from_utf8(
                    &self.graph.cut_down(&self.kept, ids[number])?,
                )?))?,
            }
        }
        Ok(())
    }
}
