//! The present values of what the recording's writes made: note 113 may be note 501 now.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use live_values::{Found, LivePages, sent_value};
use session_needs::Listed;
use suite_records::{Links, LiveValue, Request, Use};

/// A session's id, and where that session learns a value.
type Source = (String, LiveValue);

/// What all sessions of a run share.
#[derive(Default)]
pub struct Made {
    /// For each session, the places that any session takes a value from.
    wanted: HashMap<String, HashSet<LiveValue>>,
    values: Mutex<HashMap<Source, String>>,
}

/// What one session has to find for others, by the place of each response in the session.
#[derive(Default)]
pub struct Duties(HashMap<usize, Vec<(Source, LiveValue)>>);

/// Several fields may take one value.
fn source_of(own: &str, it: &Use) -> Option<Source> {
    let value = LiveValue {
        field: String::new(),
        ..it.value.clone()?
    };
    Some((it.session.as_deref().unwrap_or(own).to_owned(), value))
}

impl Made {
    /// Unless sessions `share_data`, each takes values only from its own writes.
    pub fn among(sessions: &[Listed], share_data: bool) -> Self {
        let mut wanted: HashMap<String, HashSet<LiveValue>> = HashMap::new();
        for listed in sessions {
            let uses = listed.links.iter().flat_map(|links| links.uses());
            let uses = uses.filter(|it| share_data || it.session.is_none());
            for (session, value) in uses.filter_map(|it| source_of(&listed.id, it)) {
                wanted.entry(session).or_default().insert(value);
            }
        }
        Self {
            wanted,
            values: Mutex::default(),
        }
    }

    /// Tells `pages` what to keep for the sessions that use this one's writes.
    pub fn duties_of(&self, id: &str, links: &Links, pages: &mut LivePages) -> Duties {
        let mut duties = Duties::default();
        for value in self.wanted.get(id).into_iter().flatten() {
            let place_of = |number| links.place_of(number).map(|place| place as u32);
            let Some(from) = place_of(value.from) else {
                continue;
            };
            let here = LiveValue {
                from,
                new_since: value.new_since.and_then(place_of),
                ..value.clone()
            };
            pages.want(&here);
            duties
                .0
                .entry(from as usize)
                .or_default()
                .push(((id.to_owned(), value.clone()), here));
        }
        duties
    }

    /// Notes what a request itself holds, such as the stand-in for an account's e-mail address.
    pub fn note_request(&self, duties: &Duties, index: usize, request: &Request) {
        self.note(duties, index, |value| sent_value(request, &value.place));
    }

    pub fn note_response(&self, duties: &Duties, index: usize, pages: &LivePages) {
        self.note(duties, index, |value| pages.made(value).map(str::to_owned));
    }

    fn note(&self, duties: &Duties, index: usize, find: impl Fn(&LiveValue) -> Option<String>) {
        for (source, here) in duties.0.get(&index).into_iter().flatten() {
            let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
            values.extend(find(here).map(|value| (source.clone(), value)));
        }
    }

    /// The fields of a request that name something which a session makes, each with its value so far.
    pub fn values_for(&self, id: &str, links: &Links, index: usize) -> Found {
        let (uses, number) = (links.uses(), links.number_of(index));
        let own = uses[uses.partition_point(|it| it.request < number)..].iter();
        let mut found = Found::default();
        for it in own.take_while(|it| it.request == number) {
            let (Some(source), Some(value)) = (source_of(id, it), &it.value) else {
                continue;
            };
            if self
                .wanted
                .get(&source.0)
                .is_some_and(|wanted| wanted.contains(&source.1))
            {
                let values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
                let known = found.entry(value.field.clone()).or_default();
                *known = known.take().or_else(|| values.get(&source).cloned());
            }
        }
        found
    }
}
