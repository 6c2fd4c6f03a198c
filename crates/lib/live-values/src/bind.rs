//! From the entries of one session to its requests, each live field tied to its source.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use request_fields::rewrite_request;
use suite_records::{Capture, LiveValue, Offered, Request};
use suite_redaction::{Placeholder, Role, cookies, split_credentials};

use crate::activity::link_to_the_same;
use crate::affinity::{Affinity, Source, Use, affinity};
use crate::fields::{OWN_TARGET, each_field, is_token_name, name_of};
use crate::refusal::is_password;
use crate::shape::{is_number, may_be_token, may_vary, path_shape};
use crate::stand_ins::stand_ins;
use crate::{Activity, Addresses, REFERER};

/// How many of the latest offers of one value are weighed.
const MAX_CANDIDATES: usize = 200;

/// How many earlier showings of a list are compared with it.
const MAX_SHOWINGS: usize = 8;

/// The requests of one session, given its entries in time order.
///
/// Only the made-up e-mail addresses in the result depend on the key that the entries were hashed
/// with, until [`suite_redaction::renumber_emails`] meets them.
pub fn requests_of(mut entries: Vec<Capture>) -> Vec<Request> {
    bind(&mut entries);
    entries.into_iter().map(|entry| entry.request).collect()
}

/// [`requests_of`], and what the session does to the application's data.
pub fn requests_and_activity(mut entries: Vec<Capture>) -> (Vec<Request>, Activity) {
    let uses = bind(&mut entries);
    let activity = Activity::of(&entries, &uses);
    (
        entries.into_iter().map(|entry| entry.request).collect(),
        activity,
    )
}

/// Finishes each entry's request, and gives its fields with the placeholders that they have then.
fn bind(entries: &mut [Capture]) -> Vec<Vec<Use>> {
    let mut uses: Vec<Vec<Use>> = entries.iter().map(uses_of).collect();
    let mut binder = Binder::new(entries, &uses);
    let live: Vec<Vec<LiveValue>> = uses
        .iter()
        .enumerate()
        .map(|(index, uses)| binder.bind(index, uses))
        .collect();
    let mut stand_ins = stand_ins(entries, &uses, &live);
    for ((stand_ins, uses), live) in stand_ins.iter_mut().zip(&uses).zip(&live) {
        stand_ins.extend(unnamed_tokens(uses, live));
    }
    // An e-mail address that logs in somewhere in a session is kept throughout it.
    let accounts = entries.iter().flat_map(|entry| entry.accounts.clone());
    let accounts: HashMap<String, String> = accounts.collect();
    let mut cookies_set = HashSet::new();
    for (index, (live, stand_ins)) in live.into_iter().zip(stand_ins).enumerate() {
        let Capture {
            request,
            cookies_set: set,
            ..
        } = &mut entries[index];
        request.live = live;
        drop_cookies(request, &cookies_set);
        cookies_set.extend(set.iter().map(|(name, _)| name.clone()));
        if !stand_ins.is_empty() || !accounts.is_empty() {
            replace_values(request, &stand_ins, &accounts);
        }
        for field in uses[index].iter_mut().filter(|_| !stand_ins.is_empty()) {
            if let Some(placeholder) = stand_ins.get(&field.address) {
                field.value = placeholder.to_string();
            }
        }
    }
    uses
}

fn uses_of(entry: &Capture) -> Vec<Use> {
    let tags: HashMap<&str, &str> = entry
        .fields
        .iter()
        .map(|(address, tag)| (address.as_str(), tag.as_str()))
        .collect();
    let mut uses = Vec::new();
    each_field(&entry.request, |address, field, value| {
        if let Some(&tag) = tags.get(address.as_str()) {
            uses.push(Use::new(address, field, value, tag.to_owned()));
        }
    });
    uses
}

/// A random value that a response handed out is a token, whatever it is called. One that was
/// picked from a list is kept, since it may be what tells the entries apart.
fn unnamed_tokens(uses: &[Use], live: &[LiveValue]) -> Vec<(String, Placeholder)> {
    let handed_out: HashSet<&String> = live
        .iter()
        .filter(|value| !value.listed && value.field != REFERER)
        .map(|value| &value.field)
        .collect();
    let tokens = uses.iter().filter(|field| {
        handed_out.contains(&field.address) && may_be_token(field.part, &field.key, &field.value)
    });
    tokens
        .map(|field| {
            let name = if is_token_name(&field.key) {
                "token"
            } else {
                &field.key
            };
            (field.address.clone(), Placeholder::new(Role::Token, name))
        })
        .collect()
}

fn replace_values(
    request: &mut Request,
    by_address: &HashMap<String, Placeholder>,
    accounts: &HashMap<String, String>,
) {
    let mut addresses = Addresses::default();
    rewrite_request(request, |address, field| {
        let stand_in = addresses
            .next(address, field)
            .and_then(|own| by_address.get(&own));
        let new = stand_in.map(|placeholder| {
            format!(
                "{}{placeholder}",
                split_credentials(field.key, field.value).0
            )
        });
        new.or_else(|| accounts.get(field.value).cloned())
            .map(Into::into)
    });
}

/// The jar will supply the cookies that the session was given. Only the others are noted.
fn drop_cookies(request: &mut Request, given: &HashSet<String>) {
    request.headers.retain_mut(|(name, line)| {
        if !name.eq_ignore_ascii_case("cookie") {
            return true;
        }
        let brought = cookies(line).filter(|(name, _)| !given.contains(*name));
        *line = brought
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join("; ");
        !line.is_empty()
    });
}

/// One place of one response.
#[derive(Clone, Copy)]
struct Spot<'a> {
    index: usize,
    place: &'a str,
    offered: &'a [Offered],
    listed: bool,
}

struct Binder<'a> {
    entries: &'a [Capture],
    wanted: HashSet<&'a str>,
    /// Where each value was offered so far, by its hash.
    spots: HashMap<&'a str, Vec<Spot<'a>>>,
    /// The responses so far that had each place.
    showings: HashMap<&'a str, Vec<usize>>,
    /// The fields whose value came from no response, by its hash.
    typed: HashMap<&'a str, Vec<(usize, &'a Use)>>,
    /// What was picked from a list once stays picked, by hash and by what the field is called.
    picked: HashMap<(&'a str, &'a str), LiveValue>,
}

impl<'a> Binder<'a> {
    fn new(entries: &'a [Capture], uses: &'a [Vec<Use>]) -> Self {
        let wanted = uses
            .iter()
            .flatten()
            .map(|field| field.tag.as_str())
            .collect();
        Self {
            entries,
            wanted,
            spots: HashMap::new(),
            showings: HashMap::new(),
            typed: HashMap::new(),
            picked: HashMap::new(),
        }
    }

    fn bind(&mut self, index: usize, uses: &'a [Use]) -> Vec<LiveValue> {
        let path = path_shape(&self.entries[index].request.target);
        let mut live: Vec<LiveValue> = Vec::new();
        for field in uses {
            let Some(value) = self.source_of(field, &path) else {
                self.typed
                    .entry(&field.tag)
                    .or_default()
                    .push((index, field));
                continue;
            };
            // A field that is live as a whole takes its inner fields with it.
            let inside = format!("{}>", field.address);
            while live
                .pop_if(|inner| inner.field.starts_with(&inside))
                .is_some()
            {}
            live.push(value);
        }
        self.note_offers(index);
        live
    }

    fn note_offers(&mut self, index: usize) {
        for (place, offered) in &self.entries[index].offers {
            let listed = offered.iter().any(|other| other.0 != offered[0].0);
            for Offered(tag, _) in offered
                .iter()
                .filter(|offered| self.wanted.contains(offered.0.as_str()))
            {
                self.spots.entry(tag).or_default().push(Spot {
                    index,
                    place,
                    offered,
                    listed,
                });
            }
            self.showings.entry(place).or_default().push(index);
        }
    }

    fn source_of(&mut self, field: &'a Use, path: &str) -> Option<LiveValue> {
        let spots = self.spots.get(field.tag.as_str())?;
        // The first offer is the one that tells of a creation.
        let candidates = spots
            .iter()
            .rev()
            .take(MAX_CANDIDATES)
            .chain(spots.iter().take(8));
        let weighed = candidates.filter_map(|spot| Some((self.weigh(field, path, spot)?, spot)));
        let (_, &spot) =
            weighed.max_by_key(|(affinity, spot)| (*affinity, spot.index, !spot.listed))?;
        let value = self.describe(field, spot);
        let value = self.by_title(field, spot, &value).unwrap_or(value);
        if !spot.listed
            || Placeholder::whole(&field.value).is_some()
            || spot.place.starts_with("input:")
        {
            return Some(value);
        }
        let first = self
            .picked
            .entry((&field.tag, &field.key))
            .or_insert_with(|| value.clone());
        Some(if first.new_since.is_some() {
            LiveValue {
                field: value.field,
                ..first.clone()
            }
        } else {
            value
        })
    }

    /// All rows of a list have a button `Delete`, and only the link with a row's title tells which one was meant.
    fn by_title(&self, field: &Use, spot: Spot, value: &LiveValue) -> Option<LiveValue> {
        if value.others == 0 || value.new_since.is_some() || !is_number(&field.value) {
            return None;
        }
        let spots = self.spots.get(field.tag.as_str())?.iter().rev();
        spots
            .skip_while(|other| other.index > spot.index)
            .take_while(|other| other.index == spot.index)
            .filter(|other| other.listed && link_to_the_same(spot.place, other.place))
            .map(|&other| self.describe(field, other))
            .find(|other| other.others == 0)
    }

    fn weigh(&self, field: &Use, path: &str, spot: &Spot) -> Option<Affinity> {
        if field.address == REFERER || spot.place == OWN_TARGET {
            return (field.address == REFERER && spot.place == OWN_TARGET)
                .then_some(Affinity::Exact);
        }
        let role = Placeholder::whole(&field.value).map(|placeholder| placeholder.role);
        let is_in_jar = role == Some(Role::Cookie) && spot.place.starts_with("cookie:");
        let is_handed_out = matches!(role, Some(Role::Token | Role::Cookie));
        if is_in_jar || is_password(field) || (!is_handed_out && self.is_echo(field, spot)) {
            return None;
        }
        let source = Source {
            request: &self.entries[spot.index].request,
            place: spot.place,
            listed: spot.listed,
        };
        affinity(field, path, &source)
    }

    /// Whether the response only repeats what the visitor had sent.
    fn is_echo(&self, field: &Use, spot: &Spot) -> bool {
        let typed = self
            .typed
            .get(field.tag.as_str())
            .map_or(&[][..], Vec::as_slice);
        if field.is_distinctive {
            return typed.first().is_some_and(|(index, _)| *index <= spot.index);
        }
        let in_that_request = typed[typed.partition_point(|(index, _)| *index < spot.index)..]
            .iter()
            .take_while(|(index, _)| *index == spot.index);
        in_that_request
            .into_iter()
            .any(|(_, sent)| sent.key == name_of(spot.place))
    }

    fn describe(&self, field: &Use, spot: Spot) -> LiveValue {
        let with_label = |label: u16| {
            spot.offered
                .iter()
                .filter(move |offered| offered.1 == label)
        };
        let labels = spot
            .offered
            .iter()
            .filter(|offered| offered.0 == field.tag)
            .map(|offered| offered.1);
        let label = labels
            .take(8)
            .min_by_key(|&label| with_label(label).count())
            .unwrap_or_default();
        LiveValue {
            field: field.address.clone(),
            from: spot.index as u32,
            place: spot.place.to_owned(),
            position: with_label(label)
                .position(|offered| offered.0 == field.tag)
                .unwrap_or_default() as u32,
            others: with_label(label).count().saturating_sub(1) as u32,
            label,
            listed: spot.listed,
            new_since: self.new_since(field, spot).map(|index| index as u32),
        }
    }

    /// The last response before a write that showed the place with all its values but this one.
    fn new_since(&self, field: &Use, spot: Spot) -> Option<usize> {
        if !spot.listed || Placeholder::whole(&field.value).is_some() || !may_vary(&field.value) {
            return None;
        }
        let showings = self
            .showings
            .get(spot.place)?
            .iter()
            .rev()
            .filter(|&&index| index < spot.index);
        let lacks_only_this = |&&index: &&usize| {
            let before: HashSet<&str> = self.entries[index].offers[spot.place]
                .iter()
                .map(|offered| offered.0.as_str())
                .collect();
            spot.offered
                .iter()
                .all(|offered| before.contains(offered.0.as_str()) != (offered.0 == field.tag))
        };
        let since = *showings.take(MAX_SHOWINGS).find(lacks_only_this)?;
        let is_write = |entry: &Capture| !["GET", "HEAD"].contains(&entry.request.method.as_str());
        self.entries[since + 1..=spot.index]
            .iter()
            .any(is_write)
            .then_some(since)
    }
}
