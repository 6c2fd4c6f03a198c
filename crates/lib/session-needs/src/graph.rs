//! All that a choice of sessions needs, request by request.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use suite_records::{REFERER, Setup};

use crate::Outline;
use crate::cut::cut;

/// A request by its recorded number, or else all of a session.
type Wanted = (Rc<str>, Option<u32>);

/// Appends the record of the session with an id, without `why`, and tells whether there is one.
type Fetch<'a> = Box<dyn FnMut(&str, &mut Vec<u8>) -> Result<bool> + 'a>;

struct Node {
    /// By recorded number: the requests that it takes values from or uses.
    requests: BTreeMap<u32, Vec<Wanted>>,
    /// Sessions that it needs without saying what for.
    whole_needs: Vec<Rc<str>>,
    /// Without this, nobody knows which requests can go.
    setup: Option<Vec<Setup>>,
}

/// Reads sessions as they are asked for.
pub struct Graph<'a> {
    fetch: Fetch<'a>,
    nodes: HashMap<Rc<str>, Option<Rc<Node>>>,
}

/// Sessions and their requests.
#[derive(Clone, Default)]
pub struct Kept {
    requests: BTreeMap<Rc<str>, BTreeSet<u32>>,
    /// Sessions that are needed and not in the input.
    missing: BTreeSet<Rc<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub sessions: u64,
    pub requests: u64,
}

impl Kept {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.requests.keys().map(|id| &**id)
    }

    /// How many requests of a session are kept, if the session is.
    pub fn requests_of(&self, id: &str) -> Option<usize> {
        self.requests.get(id).map(BTreeSet::len)
    }

    pub fn missing(&self) -> usize {
        self.missing.len()
    }

    /// Adds what [`Graph::beyond`] found.
    pub fn absorb(&mut self, more: Self) {
        for (id, numbers) in more.requests {
            self.requests.entry(id).or_default().extend(numbers);
        }
        self.missing.extend(more.missing);
    }

    /// What this adds to `kept`, with which it shares no request.
    pub fn size_beyond(&self, kept: &Self) -> Size {
        Size {
            sessions: self
                .ids()
                .filter(|id| kept.requests_of(id).is_none())
                .count() as u64,
            requests: self
                .requests
                .values()
                .map(|numbers| numbers.len() as u64)
                .sum(),
        }
    }

    fn has(&self, id: &str, number: u32) -> bool {
        self.requests
            .get(id)
            .is_some_and(|numbers| numbers.contains(&number))
    }
}

impl<'a> Graph<'a> {
    pub fn new(fetch: impl FnMut(&str, &mut Vec<u8>) -> Result<bool> + 'a) -> Self {
        Self {
            fetch: Box::new(fetch),
            nodes: HashMap::default(),
        }
    }

    /// Keeps all of a session, and what it needs.
    pub fn keep(&mut self, kept: &mut Kept, id: &str) -> Result<()> {
        let more = self.beyond(kept, id, u64::MAX)?;
        kept.absorb(more);
        Ok(())
    }

    /// What [`Self::keep`] would add. The search ends once it has passed `most_sessions` new ones.
    pub fn beyond(&mut self, kept: &Kept, id: &str, most_sessions: u64) -> Result<Kept> {
        let mut more = Kept::default();
        let mut new_sessions = 0;
        let mut pending: Vec<Wanted> = vec![(id.into(), None)];
        let mut whole: HashSet<Rc<str>> = HashSet::default();
        while new_sessions <= most_sessions
            && let Some((id, number)) = pending.pop()
        {
            let Some(node) = self.node(&id)? else {
                more.missing.insert(id);
                continue;
            };
            let own = |number: u32| (id.clone(), Some(number));
            let Some(number) = number else {
                if whole.insert(id.clone()) {
                    more.requests.entry(id.clone()).or_default();
                    pending.extend(node.requests.keys().copied().map(own));
                }
                continue;
            };
            let Some(sources) = node.requests.get(&number) else {
                continue;
            };
            if kept.has(&id, number) || more.has(&id, number) {
                continue;
            }
            let numbers = more.requests.entry(id.clone()).or_default();
            if numbers.is_empty() {
                new_sessions += u64::from(kept.requests_of(&id).is_none());
                pending.extend(node.whole_needs.iter().map(|id| (id.clone(), None)));
            }
            numbers.insert(number);
            pending.extend(sources.iter().cloned());
            match &node.setup {
                _ if whole.contains(&id) => {}
                Some(setup) => {
                    let earlier = setup.iter().take_while(|it| it.request < number);
                    let built_on = earlier.filter(|it| it.until.is_none_or(|until| number < until));
                    pending.extend(built_on.map(|it| own(it.request)));
                }
                None => pending.push((id.clone(), None)),
            }
        }
        Ok(more)
    }

    /// The sessions that the kept requests of a session need directly.
    pub fn needs_of(&mut self, kept: &Kept, id: &str) -> Result<Vec<Rc<str>>> {
        let (Some(node), Some(numbers)) = (self.node(id)?, kept.requests.get(id)) else {
            return Ok(Vec::new());
        };
        let sources = numbers
            .iter()
            .filter_map(|number| node.requests.get(number))
            .flatten();
        let mut seen = HashSet::default();
        let ids = sources.map(|(other, _)| other).chain(&node.whole_needs);
        Ok(ids
            .filter(|other| ***other != *id && seen.insert(*other))
            .cloned()
            .collect())
    }

    /// The record of a session, with only its kept requests.
    pub fn cut_down(&mut self, kept: &Kept, id: &str) -> Result<Vec<u8>> {
        let mut record = Vec::new();
        (self.fetch)(id, &mut record)?;
        let can_be_cut = self.node(id)?.is_some_and(|node| node.setup.is_some());
        match kept.requests.get(id).filter(|_| can_be_cut) {
            Some(numbers) => cut(&record, numbers).with_context(|| broken(id)),
            None => Ok(record),
        }
    }

    fn node(&mut self, id: &str) -> Result<Option<Rc<Node>>> {
        if let Some(node) = self.nodes.get(id) {
            return Ok(node.clone());
        }
        let mut record = Vec::new();
        let node = match (self.fetch)(id, &mut record)? {
            true => Some(Rc::new(Node::of(
                serde_json::from_slice(&record).with_context(|| broken(id))?,
            ))),
            false => None,
        };
        self.nodes.insert(id.into(), node.clone());
        Ok(node)
    }
}

fn broken(id: &str) -> String {
    format!("the record of session {id} is broken")
}

impl Node {
    fn of(
        Outline {
            id,
            requests,
            links,
            ..
        }: Outline,
    ) -> Self {
        let id: Rc<str> = (*id).into();
        let mut sources: BTreeMap<u32, Vec<Wanted>> = BTreeMap::new();
        for (place, request) in requests.iter().enumerate() {
            let ties = request.live.iter().filter(|tie| *tie.field != *REFERER);
            let places = ties
                .flat_map(|tie| [Some(tie.from), tie.new_since])
                .flatten();
            let wanted = places.map(|from| (id.clone(), Some(links.number_of(from as usize))));
            sources.insert(links.number_of(place), wanted.collect());
        }
        let mut told = HashSet::default();
        for it in links.uses() {
            told.extend(it.session.as_deref());
            let maker = it.session.as_deref().map_or_else(|| id.clone(), Rc::from);
            let value = it
                .value
                .iter()
                .flat_map(|value| [Some(value.from), value.new_since]);
            let numbers = value.flatten().chain([it.write]);
            if let Some(sources) = sources.get_mut(&it.request) {
                sources.extend(numbers.map(|number| (maker.clone(), Some(number))));
            }
        }
        let untold = links.needs.iter().filter(|id| !told.contains(id.as_str()));
        Self {
            requests: sources,
            whole_needs: untold.map(|id| id.as_str().into()).collect(),
            setup: links.setup,
        }
    }
}
