//! Values that a visitor takes from the page of a thing, and that an earlier write put there.

use foldhash::HashMap;

use super::{Ledger, Link, Write};
use crate::{Change, Key, Step, key};

/// Past this many, those so far are forgotten.
const MAX_REMEMBERED: usize = 400_000;

#[derive(Default)]
pub(super) struct Picks {
    /// By a thing and a value that was sent to it, and by a place of a page.
    writes: HashMap<Key, Write>,
    /// By session: the things that it has changed.
    changed: HashMap<u32, Vec<u32>>,
}

impl Picks {
    pub fn note_change(&mut self, write: Write, thing: u32, change: &Change) {
        for &value in &change.values {
            self.remember(key(thing.into(), value), write);
        }
        let changed = self.changed.entry(write.session).or_default();
        if let Err(place) = changed.binary_search(&thing) {
            changed.insert(place, thing);
        }
    }

    pub fn end_session(&mut self, session: u32) {
        self.changed.remove(&session);
    }

    fn remember(&mut self, key: Key, write: Write) {
        if self.writes.len() == MAX_REMEMBERED {
            self.writes.clear();
        }
        self.writes.insert(key, write);
    }
}

impl Ledger {
    /// A book on a list needs the write that sent it there. For any other value, the thing must be as it
    /// was when that was first taken from it, such as a wiki's page that has come to exist.
    pub(super) fn link_picks(
        &mut self,
        session: u32,
        step: &Step,
        thing: Option<u32>,
        links: &mut Vec<Link>,
    ) {
        let changed = thing.and_then(|thing| Some((thing, self.things.get(thing).last_change?.1)));
        for pick in &step.picks {
            let anywhere = key(pick.place, pick.value);
            let here = key(step.page, if pick.listed { anywhere } else { pick.place });
            let Some((thing, latest)) = changed else {
                self.things.see(anywhere);
                self.things.see(here);
                continue;
            };
            let sent = pick.is_link.then(|| key(thing.into(), pick.value));
            let known = sent
                .iter()
                .chain([&here])
                .find_map(|key| self.picks.writes.get(key).copied());
            let is_own = self
                .picks
                .changed
                .get(&session)
                .is_some_and(|changed| changed.binary_search(&thing).is_ok());
            let write = match known {
                None if is_own || self.things.has_seen(anywhere) || self.things.has_seen(here) => {
                    continue;
                }
                None => {
                    self.picks.remember(here, latest);
                    latest
                }
                Some(write) => write,
            };
            links.push(Link::Use {
                request: step.request,
                write,
                value: None,
            });
        }
    }
}
