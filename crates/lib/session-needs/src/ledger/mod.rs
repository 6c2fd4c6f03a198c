//! Which write made or changed each thing, and so which writes a request needs.

mod habits;
mod making;
mod passwords;
mod picks;
mod things;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Change, Key, Mention, Outcome, Step, key};
use habits::Habits;
use making::Writes;
use passwords::Passwords;
use picks::Picks;
pub use things::MAX_KEYS;
use things::{Known, Things};

/// A request, by the numbers of its session and of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Write {
    pub session: u32,
    pub request: u32,
}

/// Where the session of a write learns the value that it made. See [`suite_records::LiveValue`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub from: u32,
    /// See [`Ledger::into_places`].
    pub place: u32,
    pub label: u16,
    pub position: u16,
    pub others: u16,
    pub listed: bool,
    pub new_since: Option<u32>,
}

/// What the ledger finds for a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Link {
    Use {
        request: u32,
        write: Write,
        /// A field of the request, and where its value comes from.
        value: Option<(String, Source)>,
    },
    /// See [`suite_records::SameSecret`].
    SameSecret {
        secret: String,
        session: Option<u32>,
        other: String,
    },
    /// The application never accepted this secret.
    WrongSecret { secret: String },
}

/// It reads all steps twice: once to learn how the application behaves, and once to link them.
pub struct Ledger {
    things: Things,
    habits: Habits,
    writes: Writes,
    passwords: Passwords,
    picks: Picks,
    places: Vec<Box<str>>,
    place_numbers: HashMap<Box<str>, u32>,
}

/// Sets the keys of things that were answered 404 apart from those that were seen.
const MISSING: u64 = 404;

impl Ledger {
    /// `keys` is about how many keys the steps hold.
    pub fn new(keys: u64) -> Self {
        Self {
            things: Things::new(keys),
            habits: Habits::default(),
            writes: Writes::default(),
            passwords: Passwords::default(),
            picks: Picks::default(),
            places: Vec::new(),
            place_numbers: HashMap::default(),
        }
    }

    /// Ends the first reading.
    pub fn start_again(&mut self) {
        self.things.clear();
        self.habits.settle();
        self.writes = Writes::default();
        self.picks = Picks::default();
        self.passwords.start_again();
    }

    /// The places that each [`Source`] names by number.
    pub fn into_places(self) -> Vec<Box<str>> {
        self.places
    }

    /// Whether there were too many things to remember.
    pub fn has_forgotten(&self) -> bool {
        self.things.has_forgotten()
    }

    /// Takes the next step in order of time, and appends what it needs.
    pub fn read(&mut self, session: u32, step: &Step, links: &mut Vec<Link>) {
        let here = Write {
            session,
            request: step.request,
        };
        let is_accepted = self.habits.is_accepted(step);
        // A 404 is about the last thing that the request names.
        let is_named = |mention: &&Mention| {
            step.outcome == Outcome::Missing && (mention.is_subject || mention.is_file)
        };
        for &own in step
            .mentions
            .iter()
            .rfind(is_named)
            .iter()
            .flat_map(|missing| &missing.keys)
        {
            self.things.see(key(own, MISSING));
        }
        let mut subjects = Vec::new();
        for mention in &step.mentions {
            let found = self.resolve(mention, step, links);
            if mention.is_subject
                && (step.change.is_some() || step.slug.is_some() || !step.picks.is_empty())
            {
                subjects.push((mention, found));
            }
        }
        // A plain word is the subject only for want of a better one.
        let is_sure =
            |(mention, found): &(&Mention, Option<u32>)| !mention.is_word || found.is_some();
        let last = subjects.last().copied();
        subjects.retain(is_sure);
        subjects.extend(last.filter(|_| subjects.is_empty()));
        // The page of a part of the application, such as a cart, is not the same for all.
        let is_thing = |(mention, thing): &(&Mention, u32)| {
            !mention.is_word || !self.things.get(*thing).makers.is_empty()
        };
        let mut things = subjects
            .iter()
            .filter_map(|&(mention, found)| Some((mention, found?)));
        let shown = things.rfind(is_thing).map(|(_, thing)| thing);
        self.link_picks(session, step, shown, links);
        self.passwords
            .read(here, step, is_accepted, &mut self.things, links);
        if let Some(change) = &step.change {
            self.need_what_held_the_names(change, step, is_accepted, links);
            self.begin_write(here, change, is_accepted);
        }
        for &own in step
            .mentions
            .iter()
            .filter(|_| is_accepted)
            .flat_map(|mention| mention.keys.iter().chain(&mention.path_key))
        {
            self.things.see(own);
        }
        let made_kinds = self.read_response(session, step);
        for &subject in &subjects {
            let slug = step.slug.filter(|_| subjects.len() == 1);
            let change = step.change.as_ref().filter(|_| is_accepted);
            // A page that is added below another changes nothing of that one.
            let adds_its_like = made_kinds.iter().any(|kind| subject.0.kinds.contains(kind));
            let change = change.filter(|change| !change.creates && !adds_its_like);
            self.note_subject(here, step.action, subject, slug, change);
        }
        self.things.make_room();
        if step.is_last {
            self.writes.end_session(session);
            self.picks.end_session(session);
        }
    }

    /// Links the step to the things that a field names, and gives the first.
    fn resolve(&mut self, mention: &Mention, step: &Step, links: &mut Vec<Link>) -> Option<u32> {
        if let Some(known) = mention.path_key.and_then(|own| self.things.find(own)) {
            self.link(mention, known, step, links);
            return Some(known.thing);
        }
        let mut first = None;
        for &own in &mention.keys {
            if let Some(known) = self
                .things
                .find(own)
                .filter(|known| self.fits(mention, known))
            {
                self.link(mention, known, step, links);
                first.get_or_insert(known.thing);
            }
        }
        if first.is_some() || mention.outer_keys.is_empty() {
            return first;
        }
        let known = match mention.is_file {
            true => mention
                .outer_keys
                .iter()
                .find_map(|&stem| self.things.find(stem))?,
            false => self.take_outer_kind(
                mention.path_key.unwrap_or(mention.keys[0]),
                mention.outer_keys.iter().copied(),
            )?,
        };
        self.link(mention, known, step, links);
        Some(known.thing)
    }

    /// In `/pages/history/8`, 8 is a page, unless something else was seen there as 8 before that page was known.
    fn take_outer_kind(
        &mut self,
        own: Key,
        mut outer_keys: impl Iterator<Item = Key>,
    ) -> Option<Known> {
        let known = outer_keys.find_map(|outer| self.things.find(outer))?;
        if self.things.has_seen(own) {
            return None;
        }
        self.things.name(own, known);
        Some(known)
    }

    /// A picture that a page shows for the first time is new only if the write brought one.
    fn fits(&self, mention: &Mention, known: &Known) -> bool {
        !mention.is_file || self.things.get(known.thing).may_be_file
    }

    fn link(&self, mention: &Mention, known: Known, step: &Step, links: &mut Vec<Link>) {
        let thing = self.things.get(known.thing);
        let need = |write, value| Link::Use {
            request: step.request,
            write,
            value,
        };
        let mut value = known
            .source
            .and_then(|source| Some((mention.field.clone()?, source)));
        links.extend(thing.makers.iter().map(|&maker| need(maker, value.take())));
        // A new slug may hold only once the change is approved.
        let renamed = thing.name_of.filter(|&named| self.things.remembers(named));
        let latest = renamed.and_then(|named| self.things.get(named).latest_change(None));
        links.extend(latest.map(|write| need(write, None)));
        if mention.is_subject && step.change.is_some() {
            links.extend(thing.emptied_or_refilled.map(|write| need(write, None)));
        }
        let was_missing =
            || (mention.keys.iter()).any(|&own| self.things.has_seen(key(own, MISSING)));
        // What is older than the input is there in any case, unless something shows that a change mattered.
        let needs_changes = !thing.makers.is_empty()
            || (!mention.is_word
                && mention.is_subject
                && step.change.is_some()
                && (thing.is_renamed || !self.habits.may_come_first(step.action)))
            || was_missing();
        if needs_changes {
            let repeated = self.habits.repeats(step.action).then_some(step.action);
            links.extend(thing.latest_change(repeated).map(|write| need(write, None)));
        }
    }

    /// Notes the slug of a thing that a request is about, and what a write does to that thing.
    fn note_subject(
        &mut self,
        here: Write,
        action: Key,
        (mention, found): (&Mention, Option<u32>),
        slug: Option<Key>,
        change: Option<&Change>,
    ) {
        let Some(&own) = mention
            .keys
            .first()
            .filter(|_| change.is_some() || slug.is_some())
        else {
            return;
        };
        // The write may have made it just now.
        let found = found.or_else(|| Some(self.things.find(own)?.thing));
        let thing = found.unwrap_or_else(|| self.things.add_old(own));
        if let Some(slug) = slug.filter(|&slug| {
            self.things
                .find(slug)
                .is_none_or(|known| known.thing != thing)
        }) {
            self.things.name(
                slug,
                Known {
                    thing,
                    source: None,
                },
            );
        }
        let (number, thing) = (thing, self.things.get_mut(thing));
        if let Some(change) = change.filter(|_| !thing.makers.contains(&here)) {
            self.picks.note_change(here, number, change);
            let action_before = thing.last_change.map(|(action, _)| action);
            self.habits
                .note_change(action, action_before, thing.makers.is_empty());
            thing.change(here, action, self.habits.repeats(action));
            thing.is_removed = change.removes;
            if std::mem::replace(&mut thing.is_empty, change.empties) || change.empties {
                thing.emptied_or_refilled = Some(here);
            }
            let may_rename = !mention.is_word && change.kinds.is_empty();
            if let Some(names) = self.writes.names_of(here).filter(|_| may_rename) {
                thing.is_renamed = true;
                self.things.get_mut(names).name_of = Some(number);
            }
        }
    }

    fn place_number(&mut self, place: &str) -> u32 {
        if let Some(&number) = self.place_numbers.get(place) {
            return number;
        }
        let number = self.places.len() as u32;
        self.places.push(place.into());
        self.place_numbers.insert(place.into(), number);
        number
    }
}
