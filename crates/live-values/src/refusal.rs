//! Which secrets of a session the application refused, so that a replay is refused too.

use std::collections::{HashMap, HashSet};

use redaction::{Placeholder, Role, Sensitivity, sensitivity};
use request_fields::Part;
use suite_records::{Capture, LiveValue};

use crate::affinity::Use;
use crate::shape::{path_shape, target_shape};

/// How many requests may pass between a redirect and the request that follows it.
const MAX_REDIRECT_GAP: usize = 8;
const MAX_REDIRECTS: usize = 5;

pub(crate) fn is_password(field: &Use) -> bool {
    Placeholder::whole(&field.value).is_some_and(|placeholder| {
        placeholder.is_secret()
            && (placeholder.account.is_some()
                || sensitivity(&placeholder.name) == Some(Sensitivity::Password))
    })
}

/// For each request, the placeholders that change now that the whole session is known.
pub(crate) fn stand_ins(
    entries: &[Capture],
    uses: &[Vec<Use>],
    live: &[Vec<LiveValue>],
) -> Vec<HashMap<String, Placeholder>> {
    let hidden = |index: usize| {
        uses[index]
            .iter()
            .filter_map(|field| Some((field, Placeholder::whole(&field.value)?)))
    };
    let mut accepted = HashSet::new();
    for index in 0..entries.len() {
        let taken = hidden(index)
            .filter(|(field, placeholder)| !is_refused(entries, uses, index, field, placeholder));
        accepted.extend(taken.map(|(field, placeholder)| (&field.tag, placeholder.account)));
    }
    // One value has one name, that of the first field to carry it.
    let mut names = HashMap::new();
    let mut changes = vec![HashMap::new(); entries.len()];
    for (index, changes) in changes.iter_mut().enumerate() {
        for (field, recorded) in
            hidden(index).filter(|(_, placeholder)| placeholder.role != Role::Cookie)
        {
            let identity = (&field.tag, recorded.account.clone());
            let mut placeholder = recorded.clone();
            if live[index].iter().any(|value| value.field == field.address) {
                placeholder.role = Role::Token;
            } else if !accepted.contains(&identity) {
                placeholder.role = Role::Wrong;
            }
            if is_password(field) {
                placeholder.name = names.entry(identity).or_insert(placeholder.name).clone();
            }
            if placeholder != recorded {
                changes.insert(field.address.clone(), placeholder);
            }
        }
    }
    changes
}

fn is_refused(
    entries: &[Capture],
    uses: &[Vec<Use>],
    index: usize,
    field: &Use,
    placeholder: &Placeholder,
) -> bool {
    let status = entries[index].request.status.unwrap_or_default();
    if placeholder.role == Role::Token {
        return [400, 403, 419, 422].contains(&status);
    }
    if field.part == Part::Header || !is_password(field) {
        return status == 401;
    }
    let is_login = uses[index]
        .iter()
        .filter(|other| is_password(other))
        .all(|other| other.tag == field.tag);
    [400, 401, 403, 422].contains(&status)
        || is_asked_again(entries, index)
        || (is_login && is_tried_again(entries, uses, index, field))
}

/// Whether the response, or the page that it leads to, wants the same form filled in again.
fn is_asked_again(entries: &[Capture], index: usize) -> bool {
    let action = path_shape(&entries[index].request.target);
    let mut at = index;
    for _ in 0..MAX_REDIRECTS {
        let expected = entries[at].request.expect.as_deref();
        let Some(redirect) = expected.and_then(|expected| expected.redirect.as_ref()) else {
            return entries[at].password_forms.contains(&action)
                || (at == index && expected.is_some_and(|expected| expected.reports_error));
        };
        let follows = |entry: &Capture| {
            entry.request.method == "GET" && target_shape(&entry.request.target) == *redirect
        };
        match entries[at + 1..]
            .iter()
            .take(MAX_REDIRECT_GAP)
            .position(follows)
        {
            Some(gap) => at += gap + 1,
            None => return names_a_failure(redirect, &action),
        }
    }
    false
}

/// For a redirect that the client did not follow.
fn names_a_failure(redirect: &str, action: &str) -> bool {
    let redirect = redirect.to_ascii_lowercase();
    let (path, query) = redirect.split_once('?').unwrap_or((&redirect, ""));
    let is_back_at_login = path.eq_ignore_ascii_case(action)
        && ["login", "signin", "sign_in", "sign-in"]
            .iter()
            .any(|word| path.contains(word));
    is_back_at_login
        || ["error", "fail", "invalid"]
            .iter()
            .any(|word| query.contains(word))
}

/// Whether the next password goes to the same form for the same account, and is another.
fn is_tried_again(entries: &[Capture], uses: &[Vec<Use>], index: usize, field: &Use) -> bool {
    let mut later = uses.iter().enumerate().skip(index + 1);
    let next =
        later.find_map(|(at, uses)| Some((at, uses.iter().find(|other| is_password(other))?)));
    next.is_some_and(|(at, other)| {
        let is_same_form =
            path_shape(&entries[at].request.target) == path_shape(&entries[index].request.target);
        is_same_form && other.value == field.value && other.tag != field.tag
    })
}
