//! What the live responses of one session have offered so far.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};
use request_fields::{Part, Syntax};
use suite_records::{LiveValue, Request};
use suite_redaction::{Placeholder, Role, Sensitivity, sensitivity, words};

use crate::choose::{Clues, choose, choose_made, distinct};
use crate::fields::{OWN_TARGET, each_field, name_of};
use crate::page::Offer;
use crate::shape::{may_be_token, may_vary, path_shape, target_shape};
use crate::{Focus, Page, REFERER};

/// Stands for every name of a token against forgery: a header seldom has its input's name.
const ANY_FORGERY_TOKEN: &str = "csrf*";

/// Keeps of each response only what a later request of the session will want.
#[derive(Default)]
pub struct LivePages {
    /// For each request, the places of its response that are wanted.
    wanted_places: HashMap<u32, HashSet<String>>,
    /// Those of them that hold tokens, with the token's name.
    token_places: HashMap<(u32, String), String>,
    /// The names that fields with no recorded source go by, and whether those are tokens.
    wanted_names: HashMap<String, bool>,
    /// No request after this one has such a field.
    last_by_name: usize,
    by_place: HashMap<(u32, String), Vec<Offer>>,
    /// From the latest response that had each name.
    by_name: HashMap<String, Vec<Offer>>,
    /// Where the latest response redirected to.
    redirect: Vec<(String, Offer)>,
}

/// What was found for the fields of one request, by address.
pub type Found = HashMap<String, Option<String>>;

impl LivePages {
    pub fn new(requests: &[Request]) -> Self {
        let mut pages = Self::default();
        for (index, request) in requests.iter().enumerate() {
            request.live.iter().for_each(|live| pages.want(live));
            if may_have_live_fields(request) {
                pages.note_fields(index, request);
            }
        }
        pages
    }

    /// Keeps what this value is found in, once its response comes.
    pub fn want(&mut self, live: &LiveValue) {
        for from in [Some(live.from), live.new_since].into_iter().flatten() {
            self.wanted_places
                .entry(from)
                .or_default()
                .insert(live.place.clone());
        }
    }

    /// The value that one of the session's writes made, if it was [wanted](Self::want).
    pub fn made(&self, live: &LiveValue) -> Option<&str> {
        let before = live.new_since.and_then(|since| self.offers(since, live));
        Some(&choose_made(live, self.offers(live.from, live)?, before)?.value)
    }

    fn offers(&self, index: u32, live: &LiveValue) -> Option<&[Offer]> {
        self.by_place
            .get(&(index, live.place.clone()))
            .map(Vec::as_slice)
    }

    fn note_fields(&mut self, index: usize, request: &Request) {
        let sources = sources_of(request);
        each_field(request, |address, field, value| {
            let token =
                Placeholder::whole(value).filter(|placeholder| placeholder.role == Role::Token);
            match (sources.get(address.as_str()), token) {
                (Some(live), Some(token)) => drop(
                    self.token_places
                        .insert((live.from, live.place.clone()), token.name),
                ),
                (None, token)
                    if token.is_some()
                        || (request.expect.is_none()
                            && may_be_token(field.part, field.key, value)) =>
                {
                    for name in lookup_names(field.key) {
                        *self.wanted_names.entry(name).or_default() |= token.is_some();
                    }
                    self.last_by_name = index;
                }
                _ => {}
            }
        });
    }

    /// How much [`Self::take_in`] needs of this request's response, if anything but a redirect.
    pub fn focus(&self, index: usize) -> Option<Focus> {
        let places = self
            .wanted_places
            .get(&(index as u32))
            .into_iter()
            .flatten();
        let by_name = (index < self.last_by_name).then_some(Focus::Names);
        places
            .map(|place| Focus::of_place(place))
            .chain(by_name)
            .max()
    }

    /// Notes a response, and gives the tokens in it that later requests will carry, with their names.
    pub fn take_in(
        &mut self,
        index: usize,
        sent_target: &str,
        mut page: Page,
    ) -> Vec<(String, String)> {
        page.add(OWN_TARGET, sent_target, 0, 0);
        let wanted = self
            .wanted_places
            .remove(&(index as u32))
            .unwrap_or_default();
        // A list that is empty here still tells what is new in a later response.
        for place in wanted
            .iter()
            .filter(|place| !page.offers.contains_key(*place))
        {
            self.by_place
                .insert((index as u32, place.clone()), Vec::new());
        }
        let mut places: Vec<_> = page.offers.into_iter().collect();
        places.sort_by(|a, b| a.0.cmp(&b.0));
        let mut tokens = Vec::new();
        let mut named: HashMap<String, Vec<Offer>> = HashMap::new();
        for (place, offers) in places {
            let mut token_name = self
                .token_places
                .get(&(index as u32, place.clone()))
                .map(String::as_str);
            if index < self.last_by_name {
                for name in lookup_names(name_of(&place)) {
                    if let Some(&is_token) = self.wanted_names.get(&name) {
                        token_name = token_name.or(is_token.then(|| name_of(&place)));
                        named
                            .entry(name)
                            .or_default()
                            .extend(offers.iter().cloned());
                    }
                }
            }
            tokens.extend(token_name.into_iter().flat_map(|name| {
                offers
                    .iter()
                    .map(|offer| (name.to_owned(), offer.value.clone()))
            }));
            if let Some(spot) = place.strip_prefix("location:") {
                self.redirect.push((spot.to_owned(), offers[0].clone()));
            }
            if wanted.contains(&place) {
                self.by_place.insert((index as u32, place), offers);
            }
        }
        self.by_name.extend(named);
        tokens
    }

    /// The live value of each field that should have one, or none where it was not found.
    pub fn find(&mut self, request: &Request) -> Found {
        self.find_with(request, Found::new())
    }

    /// The same, where `made` has the present values of things that earlier writes made.
    pub fn find_with(&mut self, request: &Request, made: Found) -> Found {
        let redirect = std::mem::take(&mut self.redirect);
        let mut found = Found::new();
        if !may_have_live_fields(request) && redirect.is_empty() {
            return made;
        }
        let sources = sources_of(request);
        let mut groups: HashMap<u32, Vec<u32>> = HashMap::new();
        let mut tokens = Vec::new();
        let mut links = Vec::new();
        let mut made_and_shown = HashMap::new();
        for (address, value) in &made {
            let (Some(value), Some(live)) = (value, sources.get(address.as_str())) else {
                continue;
            };
            let offers = self.offers(live.from, live).unwrap_or_default();
            let shown: Vec<_> = offers
                .iter()
                .filter(|offer| offer.value == *value)
                .collect();
            links.extend(shown.iter().filter_map(|offer| offer.link.as_ref()));
            groups.entry(live.from).or_default().extend(
                shown
                    .iter()
                    .map(|offer| offer.group)
                    .filter(|&group| live.listed && group > 0),
            );
            // What a page offers alone is right even if it is not what was made.
            if live.listed || !shown.is_empty() {
                made_and_shown.insert(address, value);
            }
        }
        each_field(request, |address, field, value| {
            if let Some(&value) = made_and_shown.get(&address) {
                return drop(found.insert(address, Some(value.clone())));
            }
            let placeholder = Placeholder::whole(value);
            match (sources.get(address.as_str()), &placeholder) {
                (Some(&live), Some(_)) => tokens.push((address, live)),
                (Some(&live), None) => {
                    let offer =
                        self.offer_for(live, (address != REFERER).then_some(value), &[], &links);
                    groups.entry(live.from).or_default().extend(
                        offer
                            .filter(|offer| live.listed && offer.group > 0)
                            .map(|offer| offer.group),
                    );
                    found.insert(address, offer.map(|offer| offer.value.clone()));
                }
                (None, Some(token)) if token.role == Role::Token => {
                    drop(found.insert(address, self.token_named(field.key, request)))
                }
                (None, None) if request.expect.is_none() => {
                    let guess = follow(&redirect, request, &address)
                        .or_else(|| self.random_named(field.part, field.key, value));
                    found.extend(guess.map(|guess| (address, Some(guess))));
                }
                _ => {}
            }
        });
        for (address, live) in tokens {
            let offer = self.offer_for(
                live,
                None,
                groups.get(&live.from).map_or(&[], Vec::as_slice),
                &links,
            );
            found.insert(address, offer.map(|offer| offer.value.clone()));
        }
        for (address, value) in made {
            let is_tied = sources.contains_key(address.as_str());
            let own = found.entry(address).or_default();
            if value.is_some() && (own.is_none() || !is_tied) {
                *own = value;
            }
        }
        found
    }

    fn offer_for(
        &self,
        live: &LiveValue,
        recorded: Option<&str>,
        groups: &[u32],
        links: &[&Arc<str>],
    ) -> Option<&Offer> {
        let before = live.new_since.and_then(|since| self.offers(since, live));
        choose(
            live,
            self.offers(live.from, live)?,
            &Clues {
                recorded,
                before,
                groups,
                links,
            },
        )
    }

    fn token_named(&self, key: &str, request: &Request) -> Option<String> {
        let offers = lookup_names(key).find_map(|name| self.by_name.get(&name))?;
        let shape = target_shape(&request.target);
        let offer = offers
            .iter()
            .find(|offer| offer.link.as_deref() == Some(&shape))
            .or(offers.first())?;
        Some(offer.value.clone())
    }

    /// A random value under an unknown name is replaced only if the page leaves no choice.
    fn random_named(&self, part: Part, key: &str, value: &str) -> Option<String> {
        let offers = self
            .by_name
            .get(&words(key).concat())
            .filter(|_| may_be_token(part, key, value))?;
        match distinct(offers.iter())[..] {
            [only] if only.value.len().abs_diff(value.len()) <= 2 => Some(only.value.clone()),
            _ => None,
        }
    }
}

fn sources_of(request: &Request) -> HashMap<&str, &LiveValue> {
    request
        .live
        .iter()
        .map(|live| (live.field.as_str(), live))
        .collect()
}

/// A logged request that has the shape of the redirect before it follows that redirect.
fn follow(redirect: &[(String, Offer)], request: &Request, address: &str) -> Option<String> {
    let spot =
        (!redirect.is_empty()).then(|| format!("{}>{address}", path_shape(&request.target)))?;
    let (_, offer) = redirect.iter().find(|(known, _)| *known == spot)?;
    (request.method == "GET"
        && offer.link.as_deref() == Some(&target_shape(&request.target))
        && may_vary(&offer.value))
    .then(|| offer.value.clone())
}

/// A quick test that spares most logged requests a closer look.
fn may_have_live_fields(request: &Request) -> bool {
    let mut has_long_value = false;
    if request.target.contains("{{") {
        return true;
    }
    if request.target.contains('=') {
        Syntax::Target.scan(request.target.as_bytes(), |field| {
            has_long_value |= field.value.len() >= 10
        });
    }
    has_long_value
        || !request.live.is_empty()
        || request.body.is_some()
        || !request.headers.is_empty()
}

/// The names to look a field up by, the likeliest first.
fn lookup_names(key: &str) -> impl Iterator<Item = String> {
    let name = words(key).concat();
    let guards_forgery = sensitivity(key) == Some(Sensitivity::Token) && !name.contains("sess");
    [
        Some(name),
        guards_forgery.then(|| ANY_FORGERY_TOKEN.to_owned()),
    ]
    .into_iter()
    .flatten()
}
