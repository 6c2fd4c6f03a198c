//! Which of a live place's values is the one that the visitor took.

use foldhash::{HashSet, HashSetExt};
use suite_records::LiveValue;

use crate::page::Offer;

/// What is known of the wanted value beyond its place.
pub(crate) struct Clues<'a> {
    /// None for a token, whose recorded value was not kept.
    pub recorded: Option<&'a str>,
    /// What the place held in the response that [`LiveValue::new_since`] names.
    pub before: Option<&'a [Offer]>,
    /// The forms of this response that the request's other fields were found in.
    pub groups: &'a [u32],
}

pub(crate) fn choose<'a>(
    live: &LiveValue,
    offers: &'a [Offer],
    clues: &Clues,
) -> Option<&'a Offer> {
    if let Some(before) = clues.before {
        let old: HashSet<&str> = before.iter().map(|offer| offer.value.as_str()).collect();
        if let [new] = distinct(
            offers
                .iter()
                .filter(|offer| !old.contains(offer.value.as_str())),
        )[..]
        {
            return Some(new);
        }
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
    let only_one = || match distinct(offers.iter())[..] {
        [only] if !live.listed => Some(only),
        _ => None,
    };
    // A list of another length has lost or gained something, so a position in it means nothing.
    (labelled.iter().copied().find(is_recorded))
        .or(by_position.filter(|_| labelled.len() == live.others as usize + 1))
        .or_else(|| offers.iter().find(is_recorded))
        .or_else(only_one)
}

pub(crate) fn distinct<'a>(offers: impl Iterator<Item = &'a Offer>) -> Vec<&'a Offer> {
    let mut seen = HashSet::new();
    offers.filter(|offer| seen.insert(&offer.value)).collect()
}
