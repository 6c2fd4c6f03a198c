//! The ids that a response shows.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use session_needs::{Distance, Key, Shown, ShownValue, Step, key};
use suite_records::{Capture, Offered};
use suite_redaction::{Sensitivity, is_secret_name, sensitivity};

use super::Sent;
use super::keys::{Kinds, MAX_NAMES_REMEMBERED, kind_at_end, text_key};
use crate::fields::name_of;
use crate::shape::{is_id_name, label};

/// What a place's name says of its values.
#[derive(Clone)]
struct Meaning {
    kinds: Option<Kinds>,
    untitled: u16,
    is_slug: bool,
}

thread_local! {
    /// An application has few places, and each response repeats them. None for one that holds no id.
    static MEANINGS: RefCell<HashMap<Box<str>, Option<Meaning>>> = RefCell::default();
}

impl Meaning {
    fn of(place: &str) -> Option<Self> {
        let (sort, detail) = place.split_once(':')?;
        let name = name_of(place);
        let holds_ids = match sort {
            _ if sensitivity(name) == Some(Sensitivity::Token) => false,
            "link" | "location" | "json" | "xml" | "body" | "choice" => true,
            "input" | "name" => !name.contains('*'),
            "field" | "attribute" | "script" | "header" | "meta" => {
                is_id_name(name) || (sort == "field" && is_secret_name(name))
            }
            _ => false,
        };
        // The label of a link's value starts as that of the link's shape.
        let untitled = match (sort, detail.split_once('>')) {
            ("link", Some((path, address))) if address.starts_with("path:") => label([path]),
            ("link", Some((path, _))) => label([&*format!("{path}?{name}=*")]),
            _ => 0,
        };
        (holds_ids && place != "header:etag").then(|| Self {
            // A page's scripts number their own widgets, which are not of the page's kind.
            kinds: Kinds::of_place(place)
                .or_else(|| (sort == "script").then(|| Kinds::only(text_key(place)))),
            untitled,
            is_slug: name == "slug" && !detail.contains('*'),
        })
    }
}

/// What a session has been shown so far.
pub(super) struct Showings<'a> {
    entries: &'a [Capture],
    values: HashSet<Key>,
    /// The latest request for each page, and the latest before the latest write.
    pages: HashMap<Key, (u32, Option<u32>)>,
}

impl<'a> Showings<'a> {
    pub fn new(entries: &'a [Capture]) -> Self {
        Self {
            entries,
            values: HashSet::default(),
            pages: HashMap::default(),
        }
    }

    pub fn read(&mut self, sent: &Sent, step: &mut Step) {
        step.page = key(step.action, text_key(&sent.entry.request.target));
        let write = step.after.map(|(write, _)| write);
        let is_before_write = |showing: &u32| write.is_some_and(|write| *showing < write);
        let earlier = self.pages.get(&step.page);
        let before = earlier.and_then(|&(last, older)| {
            [Some(last), older]
                .into_iter()
                .flatten()
                .find(is_before_write)
        });
        self.pages.insert(step.page, (step.request, before));
        step.shows_page_again = before.is_some() && step.change.is_none();
        let mut request_kind = None;
        let mut new = Vec::new();
        MEANINGS.with_borrow_mut(|meanings| {
            for (place, offered) in &sent.entry.offers {
                if !meanings.contains_key(place.as_str()) {
                    if meanings.len() == MAX_NAMES_REMEMBERED {
                        meanings.clear();
                    }
                    meanings.insert(place.as_str().into(), Meaning::of(place));
                }
                let (Some(meaning), Some(first)) = (&meanings[place.as_str()], offered.first())
                else {
                    continue;
                };
                let listed = offered.iter().any(|other| other.0 != first.0);
                if meaning.is_slug && !listed {
                    step.slug = Some(sent.keys.of_tag(&first.0));
                }
                let of_request =
                    || kind_at_end(sent.action.operation.as_deref().unwrap_or(&sent.path));
                let kind = meaning.kinds.as_ref().map_or_else(
                    || *request_kind.get_or_insert_with(of_request),
                    |kinds| kinds.own,
                );
                // An id may be given out again once its thing is gone.
                let is_answer = !listed && matches!(step.after, Some((_, Distance::Answer)));
                let finest = meaning
                    .kinds
                    .as_ref()
                    .and_then(Kinds::of_path)
                    .unwrap_or(kind);
                let is_new = |value: Key| is_answer || !self.values.contains(&key(value, finest));
                let values = values_in(
                    offered,
                    |tag| Some(sent.keys.of_tag(tag)).filter(|&value| is_new(value)),
                    write.is_some(),
                );
                if values.is_empty() {
                    continue;
                }
                new.extend(values.iter().map(|value| key(value.value, finest)));
                step.shown.push(Shown {
                    place: write.map(|_| place.clone()).unwrap_or_default(),
                    kind,
                    path_kind: meaning.kinds.as_ref().and_then(Kinds::of_path),
                    outer_kinds: meaning
                        .kinds
                        .as_ref()
                        .map(|kinds| kinds.outer.clone())
                        .unwrap_or_default(),
                    listed,
                    untitled: meaning.untitled,
                    before: before.filter(|&at| {
                        self.entries[at as usize].request.status == sent.entry.request.status
                    }),
                    values,
                });
            }
        });
        self.values.extend(new);
    }
}

/// The values that `wanted` gives a key for. Their positions are counted only if `with_positions`.
fn values_in(
    offered: &[Offered],
    wanted: impl Fn(&str) -> Option<Key>,
    with_positions: bool,
) -> Vec<ShownValue> {
    let mut counts: HashMap<u16, u16> = HashMap::default();
    let mut values = Vec::new();
    for &Offered(ref tag, label) in offered {
        let mut position = 0;
        if with_positions && offered.len() > 1 {
            let count = counts.entry(label).or_default();
            position = std::mem::replace(count, count.saturating_add(1));
        }
        values.extend(wanted(tag).map(|value| ShownValue {
            value,
            label,
            position,
            others: 0,
        }));
    }
    for value in &mut values {
        value.others = counts.get(&value.label).map_or(0, |count| count - 1);
    }
    values
}
