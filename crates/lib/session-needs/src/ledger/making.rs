//! Which write made a value that is seen for the first time, if any did.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::things::Known;
use super::{Ledger, Link, Source, Write};
use crate::{Change, Distance, Key, Shown, ShownValue, Step, key};

/// How many writes of one kind may wait for a list to show what they made.
const MAX_WAITING: usize = 32;
const MAX_KINDS: usize = 10_000;
const MAX_COPIES: usize = 32;

/// An accepted write.
#[derive(Clone)]
struct Recent {
    write: Write,
    titles: Vec<u16>,
    kinds: Vec<Key>,
    uploads: bool,
    /// What it is known to have made.
    thing: Option<u32>,
    /// The kinds of the ids among that.
    made_kinds: Vec<Key>,
}

#[derive(Default)]
pub(super) struct Writes {
    /// By session.
    latest: HashMap<u32, Recent>,
    /// Those that have shown no id so far, under each kind that their path names.
    waiting: HashMap<Key, VecDeque<Recent>>,
}

impl Writes {
    pub fn end_session(&mut self, session: u32) {
        self.latest.remove(&session);
    }

    /// The thing for the new names of a write that made no id.
    pub fn names_of(&self, write: Write) -> Option<u32> {
        let recent = self.latest.get(&write.session)?;
        recent
            .thing
            .filter(|_| recent.write == write && recent.made_kinds.is_empty())
    }

    fn waiting(&self, kind: Key) -> impl Iterator<Item = &Recent> {
        self.waiting.get(&kind).into_iter().flatten()
    }

    fn stop_waiting(&mut self, write: Write, kinds: &[Key]) {
        for kind in kinds {
            if let Some(waiting) = self.waiting.get_mut(kind) {
                waiting.retain(|recent| recent.write != write);
            }
        }
    }
}

enum Maker {
    /// The session's own latest write, with how easily a replay finds the value again.
    Own(u8),
    OneOf(Vec<Recent>),
}

impl Ledger {
    /// A name that is taken is refused, and one that was given up is free only since then.
    pub(super) fn need_what_held_the_names(
        &self,
        change: &Change,
        step: &Step,
        is_accepted: bool,
        links: &mut Vec<Link>,
    ) {
        for known in change
            .names
            .iter()
            .filter_map(|name| self.things.find(name.key))
        {
            let thing = self.things.get(known.thing);
            if !is_accepted || thing.is_removed {
                let writes = thing.latest_change(None).or(thing.makers.first().copied());
                links.extend(writes.map(|write| Link::Use {
                    request: step.request,
                    write,
                    value: None,
                }));
            }
        }
    }

    /// Notes the names and accounts that a write brings into being.
    pub(super) fn begin_write(&mut self, write: Write, change: &Change, is_accepted: bool) {
        if !is_accepted {
            return self.writes.end_session(write.session);
        }
        let mut recent = Recent {
            write,
            titles: change.titles.clone(),
            kinds: change.kinds.clone(),
            uploads: !change.uploads.is_empty(),
            thing: None,
            made_kinds: Vec::new(),
        };
        for name in &change.names {
            if name
                .offered
                .is_some_and(|offered| self.things.has_seen(offered))
            {
                self.things.see(name.key);
            }
        }
        change
            .uploads
            .iter()
            .for_each(|&stem| self.note_copy(write, stem));
        let names = change.names.iter().map(|name| (name.key, None));
        let accounts =
            (change.accounts.iter()).map(|account| (account.key, account.place.as_deref()));
        for (own, place) in accounts.chain(names) {
            if self.things.is_free(own) {
                let source = place.map(|place| Source {
                    from: write.request,
                    place: self.place_number(place),
                    ..Source::default()
                });
                let thing = self.thing_of(&mut recent);
                self.things.name(own, Known { thing, source });
            }
        }
        if self.writes.waiting.len() < MAX_KINDS && !change.removes {
            for &kind in &change.kinds {
                let waiting = self.writes.waiting.entry(kind).or_default();
                waiting.drain(..(waiting.len() + 1).saturating_sub(MAX_WAITING));
                waiting.push_back(recent.clone());
            }
        }
        self.writes.latest.insert(write.session, recent);
    }

    /// A second `photo.png` is stored under a name with a random suffix, and only its place among the others tells which it is.
    fn note_copy(&mut self, write: Write, own: Key) {
        let earlier = self
            .things
            .find(own)
            .map_or(&[][..], |known| &self.things.get(known.thing).makers);
        let latest = &earlier[earlier.len().saturating_sub(MAX_COPIES - 1)..];
        let thing = self.things.add([latest, &[write]].concat().into(), true);
        self.things.name(
            own,
            Known {
                thing,
                source: None,
            },
        );
    }

    fn thing_of(&mut self, recent: &mut Recent) -> u32 {
        let known = recent.thing.filter(|&thing| self.things.remembers(thing));
        let thing = known.unwrap_or_else(|| self.things.add([recent.write].into(), recent.uploads));
        *recent.thing.insert(thing)
    }

    /// Notes what a response shows, and gives the kinds of what it shows its own request to have made.
    pub(super) fn read_response(&mut self, session: u32, step: &Step) -> Vec<Key> {
        self.take_outer_kinds(step);
        let is_own = |recent: &&Recent| {
            step.after
                .is_some_and(|(write, _)| write == recent.write.request)
        };
        let own = self.writes.latest.get(&session).filter(is_own);
        let is_answer = own.is_some() && matches!(step.after, Some((_, Distance::Answer)));
        let mut made = Vec::new();
        for shown in &step.shown {
            let is_new = |value: &&ShownValue| {
                let own = key(value.value, shown.kind);
                let in_path = shown.path_kind.map(|kind| key(value.value, kind));
                let is_sent = || {
                    step.change
                        .as_ref()
                        .is_some_and(|change| change.sent.contains(&value.value))
                };
                match is_answer && !shown.listed {
                    true if in_path.is_some_and(|own| !self.things.is_free(own)) => false,
                    true => self.things.is_free(own) || (in_path.is_some() && !is_sent()),
                    false => {
                        !self.things.has_seen(own)
                            && in_path.is_none_or(|own| !self.things.has_seen(own))
                    }
                }
            };
            let new: Vec<_> = shown.values.iter().filter(is_new).collect();
            let first = new.first().map(|value| value.value);
            let is_alone = new.iter().all(|value| Some(value.value) == first);
            for &value in &new {
                let maker = self.maker_of(step, own, shown, value, is_alone);
                made.extend(maker.map(|maker| (maker, shown, value)));
            }
        }
        made.sort_by_key(|(maker, ..)| match maker {
            Maker::Own(difficulty) => *difficulty,
            Maker::OneOf(_) => u8::MAX,
        });
        let made_kinds = self.note_made(session, step, made);
        if !made_kinds.is_empty() {
            self.take_outer_kinds(step);
        }
        for shown in &step.shown {
            for value in &shown.values {
                self.things.see(value.value);
                for kind in shown.path_kind.into_iter().chain([shown.kind]) {
                    self.things.see(key(value.value, kind));
                }
            }
        }
        self.things.see(step.page);
        made_kinds
    }

    fn take_outer_kinds(&mut self, step: &Step) {
        for shown in &step.shown {
            let Some(path_kind) = shown.path_kind else {
                continue;
            };
            for value in &shown.values {
                let key_as = |kind: &Key| key(value.value, *kind);
                if self.things.find(key_as(&shown.kind)).is_none() {
                    self.take_outer_kind(key_as(&path_kind), shown.outer_kinds.iter().map(key_as));
                }
            }
        }
    }

    fn maker_of(
        &self,
        step: &Step,
        own: Option<&Recent>,
        shown: &Shown,
        value: &ShownValue,
        is_alone: bool,
    ) -> Option<Maker> {
        let title = (value.label ^ shown.untitled).rotate_right(1);
        let has_title = |recent: &Recent| recent.titles.contains(&title);
        let distance = step.after.map_or(Distance::Later, |(_, distance)| distance);
        let difficulty = u8::from(shown.listed) + u8::from(value.others > 0);
        if own.is_some_and(|own| has_title(own) || (distance == Distance::Answer && !shown.listed))
        {
            return Some(Maker::Own(difficulty));
        }
        let waiting = || self.writes.waiting(shown.kind);
        let titled: Vec<_> = waiting()
            .filter(|recent| has_title(recent))
            .cloned()
            .collect();
        if !titled.is_empty() {
            return Some(Maker::OneOf(titled));
        }
        // A list that is opened for the first time shows old things.
        let was_shown = self.things.has_seen(step.page);
        if let Some(own) = own
            && !own.made_kinds.contains(&shown.kind)
            && (step.shows_page_again
                || (distance < Distance::Later && is_alone && (was_shown || !shown.listed)))
        {
            return Some(Maker::Own(difficulty));
        }
        let adding: Vec<_> = waiting().cloned().collect();
        (was_shown && !adding.is_empty()).then_some(Maker::OneOf(adding))
    }

    fn note_made(
        &mut self,
        session: u32,
        step: &Step,
        made: Vec<(Maker, &Shown, &ShownValue)>,
    ) -> Vec<Key> {
        if made.is_empty() {
            return Vec::new();
        }
        let mut own = self.writes.latest.remove(&session);
        // A value that stands in several places is taken from the first.
        let mut settled: HashMap<Key, Known> = HashMap::default();
        let mut ids_by_kind: HashMap<Key, Key> = HashMap::default();
        for (maker, shown, value) in made {
            let mut keys = shown
                .outer_kinds
                .iter()
                .chain([&shown.kind])
                .map(|&kind| key(value.value, kind));
            let is_of_outer_kind = keys
                .clone()
                .take(shown.outer_kinds.len())
                .any(|key| settled.contains_key(&key));
            let known = match (keys.find_map(|key| settled.get(&key)), maker, &mut own) {
                (Some(known), ..) => *known,
                (None, Maker::Own(_), Some(own)) => {
                    // Two ids of one kind are two things.
                    if ids_by_kind.insert(shown.kind, value.value).is_some() {
                        own.thing = None;
                    }
                    own.made_kinds.push(shown.kind);
                    self.writes.stop_waiting(own.write, &own.kinds);
                    let thing = self.thing_of(own);
                    self.things.get_mut(thing).may_be_file |= step.request == own.write.request;
                    let source = Some(self.source(step, shown, value));
                    Known { thing, source }
                }
                (None, Maker::OneOf(makers), _) => Known {
                    thing: self.thing_of_any(makers),
                    source: None,
                },
                (None, Maker::Own(_), None) => continue,
            };
            settled.insert(key(value.value, shown.kind), known);
            if self.things.is_free(value.value) {
                self.things.name(value.value, known);
            }
            let own = key(value.value, shown.kind);
            if !is_of_outer_kind && self.things.is_free(own) {
                self.things.name(own, known);
            }
            if let Some(kind) = shown.path_kind.filter(|_| {
                self.things
                    .find(own)
                    .is_none_or(|other| other.thing != known.thing)
            }) {
                self.things.name(key(value.value, kind), known);
            }
        }
        let made_kinds = own.iter().flat_map(|own| own.made_kinds.clone()).collect();
        self.writes.latest.extend(own.map(|own| (session, own)));
        made_kinds
    }

    fn thing_of_any(&mut self, mut makers: Vec<Recent>) -> u32 {
        for maker in &makers {
            self.writes.stop_waiting(maker.write, &maker.kinds);
        }
        if let [only] = &mut makers[..] {
            return self.thing_of(only);
        }
        let uploads = makers.iter().any(|maker| maker.uploads);
        self.things
            .add(makers.iter().map(|maker| maker.write).collect(), uploads)
    }

    fn source(&mut self, step: &Step, shown: &Shown, value: &ShownValue) -> Source {
        Source {
            from: step.request,
            place: self.place_number(&shown.place),
            label: value.label,
            position: value.position,
            others: value.others,
            listed: shown.listed,
            new_since: shown.before.filter(|_| value.others > 0),
        }
    }
}
