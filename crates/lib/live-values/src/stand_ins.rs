//! The placeholder of each secret and token, once its whole session is known.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use request_fields::Part;
use suite_records::{Capture, LiveValue};
use suite_redaction::{Placeholder, Role};

use crate::affinity::Use;
use crate::purpose::{Purpose, is_in_file, purposes};
use crate::refusal::is_refused;

/// Further values under one name share the first one's placeholder.
const MAX_NUMBERED: usize = 1000;

/// The fields of each request that hold a placeholder, with the one that they should hold.
///
/// A secret keeps the name that it first came under, so that it gets one value. A password that
/// comes without an account is that of the account which logged in last.
fn placeholders<'a>(
    uses: &'a [Vec<Use>],
    purposes: &[Purpose],
) -> Vec<Vec<(&'a Use, Placeholder)>> {
    let mut firsts: HashMap<&str, Vec<Placeholder>> = HashMap::new();
    let mut logged_in: Option<String> = None;
    let mut of_field = |field: &'a Use, purpose: Purpose| {
        let mut placeholder = Placeholder::whole(&field.value)
            .filter(|placeholder| placeholder.role != Role::Cookie)?;
        if !placeholder.is_secret() {
            return Some((field, placeholder));
        }
        let is_credential = purpose.takes_as_credential(&field.address, &placeholder);
        let firsts = firsts.entry(&field.tag).or_default();
        if !placeholder.is_password() {
            match firsts.first().filter(|_| !is_credential) {
                Some(first) if !first.is_password() => placeholder.name.clone_from(&first.name),
                _ => firsts.push(placeholder.clone()),
            }
            return Some((field, placeholder));
        }
        let own_account = placeholder
            .account
            .clone()
            .filter(|own| !own.is_empty() || field.part == Part::Header);
        if own_account.is_none() && logged_in.is_some() {
            placeholder.account.clone_from(&logged_in);
        }
        // A password that is stored for someone else, or in a file, is not the one that logged in.
        let is_the_same = |first: &&Placeholder| {
            let is_apart = is_in_file(&field.address)
                || own_account
                    .as_ref()
                    .is_some_and(|own| first.account.as_ref() != Some(own));
            first.is_password() && (!is_apart || (is_credential && first.name != placeholder.name))
        };
        match firsts.iter().find(is_the_same) {
            Some(first) => placeholder = first.clone(),
            None => firsts.push(placeholder.clone()),
        }
        if is_credential || logged_in.is_none() {
            logged_in = placeholder.account.clone().filter(|own| !own.is_empty());
        }
        Some((field, placeholder))
    };
    let of_request = |(uses, purpose): (&'a Vec<Use>, &Purpose)| {
        uses.iter()
            .filter_map(|field| of_field(field, *purpose))
            .collect()
    };
    uses.iter().zip(purposes).map(of_request).collect()
}

/// Numbers the names of different values that would share a placeholder, unless the user gives them.
fn keep_apart(hidden: &mut [Vec<(&Use, Placeholder)>], purposes: &[Purpose]) {
    let mut values: HashMap<Placeholder, (bool, Vec<&str>)> = HashMap::new();
    for (hidden, purpose) in hidden.iter().zip(purposes) {
        for (field, placeholder) in hidden
            .iter()
            .filter(|(_, placeholder)| placeholder.role != Role::Token)
        {
            let (has_given, numbered) = values
                .entry(placeholder.clone())
                .or_insert_with(|| (false, Vec::new()));
            let is_given = placeholder.role != Role::Wrong
                && purpose.takes_as_credential(&field.address, placeholder);
            if !numbered.contains(&&*field.tag) && numbered.len() < MAX_NUMBERED {
                // What the user gives keeps the plain name.
                if is_given && !std::mem::replace(has_given, true) {
                    numbered.insert(0, &field.tag);
                } else if !is_given {
                    numbered.push(&field.tag);
                }
            }
        }
    }
    for (field, placeholder) in hidden.iter_mut().flatten() {
        let numbered = values
            .get(placeholder)
            .map_or(&[][..], |(_, numbered)| numbered);
        if let Some(place @ 1..) = numbered.iter().position(|tag| *tag == field.tag) {
            placeholder.name += &format!("_{}", place + 1);
        }
    }
}

/// For each request, the placeholders of its fields now that the whole session is known.
pub(crate) fn stand_ins(
    entries: &[Capture],
    uses: &[Vec<Use>],
    live: &[Vec<LiveValue>],
) -> Vec<HashMap<String, Placeholder>> {
    let purposes = purposes(entries.iter().map(|entry| &entry.request));
    let mut hidden = placeholders(uses, &purposes);
    let mut accepted = HashSet::new();
    for (index, hidden) in hidden.iter().enumerate() {
        let taken = hidden.iter().filter(|(field, placeholder)| {
            !is_refused(
                entries,
                uses,
                index,
                purposes[index],
                &live[index],
                field,
                placeholder,
            )
        });
        accepted
            .extend(taken.map(|(field, placeholder)| (&field.tag, placeholder.account.clone())));
    }
    for (hidden, live) in hidden
        .iter_mut()
        .zip(live)
        .filter(|(hidden, _)| !hidden.is_empty())
    {
        let live: HashSet<&String> = live.iter().map(|value| &value.field).collect();
        for (field, placeholder) in hidden {
            if live.contains(&field.address) {
                placeholder.role = Role::Token;
            } else if !accepted.contains(&(&field.tag, placeholder.account.clone())) {
                placeholder.role = Role::Wrong;
            }
        }
    }
    keep_apart(&mut hidden, &purposes);
    let by_address = |hidden: Vec<(&Use, Placeholder)>| {
        hidden
            .into_iter()
            .map(|(field, placeholder)| (field.address.clone(), placeholder))
            .collect()
    };
    hidden.into_iter().map(by_address).collect()
}
