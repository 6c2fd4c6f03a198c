//! Which secrets of a session the application refused, so that a replay is refused too.

use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use regex::bytes::Regex;
use request_fields::Part;
use suite_records::{Capture, LiveValue, Request};
use suite_redaction::{Placeholder, Role, Sensitivity, sensitivity};

use crate::Page;
use crate::affinity::Use;
use crate::shape::{path_shape, target_shape};

/// How many requests may pass between a redirect and the request that follows it.
const MAX_REDIRECT_GAP: usize = 8;
const MAX_REDIRECTS: usize = 5;

static LOGIN_FAILED: LazyLock<Regex> = LazyLock::new(|| {
    let wordings = [
        r"\b(?:invalid|incorrect|wrong|bad) (?:user|password|credential|login|e-?mail)",
        r"(?:login|sign.in|authentication) failed",
        r"password (?:is |was )?(?:incorrect|wrong|invalid)",
    ];
    Regex::new(&format!("(?i-u){}", wordings.join("|"))).expect("a valid pattern")
});

/// In an answer of a few words, one of these says it all.
static REFUSING_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:denied|refused|rejected|failed|invalid|incorrect|wrong|try again)\b")
        .expect("a valid pattern")
});

pub(crate) fn is_password(field: &Use) -> bool {
    Placeholder::whole(&field.value).is_some_and(|placeholder| {
        placeholder.is_secret()
            && (placeholder.account.is_some()
                || sensitivity(&placeholder.name) == Some(Sensitivity::Password))
    })
}

/// The shapes of the paths whose login a response asks for. An answer that says a login failed
/// asks as plainly as a form does.
pub(crate) fn password_forms(request: &Request, page: &Page, body: &[u8]) -> Vec<String> {
    let inputs = page.password_inputs.iter().filter(|_| !page.offers_logout);
    let mut actions: Vec<String> = inputs.map(|input| input.action.clone()).collect();
    let is_terse = body.len() <= 256 && !body.trim_ascii_start().starts_with(b"{");
    let says_so = || {
        (is_terse && REFUSING_WORD.is_match(body))
            || (body.len() <= 4096 && LOGIN_FAILED.is_match(body))
    };
    if request.body.is_some() && says_so() {
        actions.push(path_shape(&request.target));
    }
    actions.dedup();
    actions
}

/// The fields of each request that hold a placeholder, with the one that they should hold.
///
/// A password keeps the name that it first came under, so that the user gives it once.
/// One that comes without an account is that of the account which logged in last.
fn placeholders<'a>(uses: &'a [Vec<Use>]) -> Vec<Vec<(&'a Use, Placeholder)>> {
    let mut passwords: HashMap<&str, Placeholder> = HashMap::new();
    let mut account: Option<String> = None;
    let mut of_field = |field: &'a Use| {
        let mut placeholder = Placeholder::whole(&field.value)
            .filter(|placeholder| placeholder.role != Role::Cookie)?;
        if is_password(field) {
            let is_unknown = |own: &String| own.is_empty() && field.part != Part::Header;
            if account.is_some() && placeholder.account.as_ref().is_none_or(is_unknown) {
                placeholder.account.clone_from(&account);
            }
            let first = passwords
                .entry(&field.tag)
                .or_insert_with(|| placeholder.clone());
            if first.name != placeholder.name {
                placeholder = first.clone();
            }
            account = placeholder.account.clone().filter(|own| !own.is_empty());
        }
        Some((field, placeholder))
    };
    uses.iter()
        .map(|uses| uses.iter().filter_map(&mut of_field).collect())
        .collect()
}

/// For each request, the placeholders of its fields now that the whole session is known.
pub(crate) fn stand_ins(
    entries: &[Capture],
    uses: &[Vec<Use>],
    live: &[Vec<LiveValue>],
) -> Vec<HashMap<String, Placeholder>> {
    let hidden = placeholders(uses);
    let mut accepted = HashSet::new();
    for (index, hidden) in hidden.iter().enumerate() {
        let taken = hidden
            .iter()
            .filter(|(field, placeholder)| !is_refused(entries, uses, index, field, placeholder));
        accepted.extend(taken.map(|(field, placeholder)| (&field.tag, &placeholder.account)));
    }
    let of_request = |(hidden, live): (&Vec<(&Use, Placeholder)>, &Vec<LiveValue>)| {
        let live: HashSet<&String> = live.iter().map(|value| &value.field).collect();
        let with_role = hidden.iter().map(|(field, placeholder)| {
            let role = match (
                live.contains(&field.address),
                accepted.contains(&(&field.tag, &placeholder.account)),
            ) {
                (true, _) => Role::Token,
                (false, true) => placeholder.role,
                (false, false) => Role::Wrong,
            };
            (
                field.address.clone(),
                Placeholder {
                    role,
                    ..placeholder.clone()
                },
            )
        });
        with_role.collect()
    };
    hidden.iter().zip(live).map(of_request).collect()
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
