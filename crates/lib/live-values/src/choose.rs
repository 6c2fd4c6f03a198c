//! Which of a live place's values is the one that the visitor took.

use std::sync::Arc;

use foldhash::{HashSet, HashSetExt};
use suite_records::LiveValue;

use crate::page::Offer;
use crate::shape::{is_number, may_vary};

/// What is known of the wanted value beyond its place.
pub(crate) struct Clues<'a> {
    /// None for a token, whose recorded value was not kept.
    pub recorded: Option<&'a str>,
    /// What the place held in the response that [`LiveValue::new_since`] names.
    pub before: Option<&'a [Offer]>,
    /// The forms of this response that the request's other fields were found in.
    pub groups: &'a [u32],
    /// The links of this response that hold a value which another field must have.
    pub links: &'a [&'a Arc<str>],
}

/// The value that a write has just made. The recorded one may well belong to something else now.
pub(crate) fn choose_made<'a>(
    live: &LiveValue,
    offers: &'a [Offer],
    before: Option<&[Offer]>,
) -> Option<&'a Offer> {
    let labelled = distinct(offers.iter().filter(|offer| offer.label == live.label));
    let number = |offer: &&Offer| offer.value.parse::<u64>().ok();
    let by_position = labelled.get(live.position as usize).copied();
    (before.and_then(|before| only_new(offers, before)))
        .or(by_position.filter(|_| labelled.len() == live.others as usize + 1))
        .or_else(|| {
            labelled
                .iter()
                .copied()
                .max_by_key(number)
                .filter(|last| labelled.len() == 1 || number(last).is_some())
        })
        .or_else(|| only_one(live, offers))
}

/// `photo_x7Kq2Zp.png` has another suffix in each run, which its label may or may not show.
fn copy_of<'a>(recorded: &str, live: &LiveValue, offers: &'a [Offer]) -> Option<&'a Offer> {
    fn around_suffix(name: &str) -> Option<(&str, &str)> {
        let (stem, ending) = name.split_once('.')?;
        let (start, suffix) = stem.rsplit_once('_')?;
        let is_random = suffix.len() >= 6
            && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !is_number(suffix);
        is_random.then_some((start, ending))
    }
    let original = around_suffix(recorded).filter(|_| may_vary(recorded))?;
    let is_copy = |offer: &&Offer| {
        around_suffix(&offer.value) == Some(original)
            || offer.value.split_once('.') == Some(original)
    };
    let copies = distinct(offers.iter().filter(is_copy));
    copies
        .get(live.position as usize)
        .or(copies.last())
        .copied()
}

fn only_new<'a>(offers: &'a [Offer], before: &[Offer]) -> Option<&'a Offer> {
    let old: HashSet<&str> = before.iter().map(|offer| offer.value.as_str()).collect();
    match distinct(
        offers
            .iter()
            .filter(|offer| !old.contains(offer.value.as_str())),
    )[..]
    {
        [new] => Some(new),
        _ => None,
    }
}

fn only_one<'a>(live: &LiveValue, offers: &'a [Offer]) -> Option<&'a Offer> {
    match distinct(offers.iter())[..] {
        [only] if !live.listed => Some(only),
        _ => None,
    }
}

pub(crate) fn choose<'a>(
    live: &LiveValue,
    offers: &'a [Offer],
    clues: &Clues,
) -> Option<&'a Offer> {
    let is_in_same_link = |offer: &&Offer| {
        let link = offer.link.as_ref();
        link.is_some_and(|link| clues.links.iter().any(|other| Arc::ptr_eq(link, other)))
    };
    if !clues.links.is_empty()
        && let [only] = distinct(offers.iter().filter(is_in_same_link))[..]
    {
        return Some(only);
    }
    if let Some(new) = clues.before.and_then(|before| only_new(offers, before)) {
        return Some(new);
    }
    let labelled = distinct(offers.iter().filter(|offer| offer.label == live.label));
    let by_position = labelled.get(live.position as usize).copied();
    let Some(recorded) = clues.recorded else {
        let is_in_same_form = |offer: &&Offer| clues.groups.contains(&offer.group);
        return by_position
            .filter(is_in_same_form)
            .or(offers.iter().find(is_in_same_form))
            .or(by_position)
            .or(labelled.first().copied())
            .or(offers.first());
    };
    let is_recorded = |offer: &&Offer| offer.value == recorded;
    if !offers.iter().any(|offer| offer.value == recorded)
        && let Some(copy) = copy_of(recorded, live, offers)
    {
        return Some(copy);
    }
    // A list of another length has lost or gained something, so a position in it means nothing.
    (labelled.iter().copied().find(is_recorded))
        .or(by_position.filter(|_| labelled.len() == live.others as usize + 1))
        .or_else(|| offers.iter().find(is_recorded))
        .or_else(|| only_one(live, offers))
}

pub(crate) fn distinct<'a>(offers: impl Iterator<Item = &'a Offer>) -> Vec<&'a Offer> {
    let mut seen = HashSet::new();
    offers.filter(|offer| seen.insert(&offer.value)).collect()
}
