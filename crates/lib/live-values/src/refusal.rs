//! Which secrets of a session the application refused, so that a replay is refused too.

use std::sync::LazyLock;

use regex::bytes::Regex;
use request_fields::Part;
use suite_records::{Capture, LiveValue, Request};
use suite_redaction::{Placeholder, Role};

use crate::Page;
use crate::affinity::Use;
use crate::purpose::Purpose;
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
    Placeholder::whole(&field.value)
        .is_some_and(|placeholder| placeholder.is_secret() && placeholder.is_password())
}

/// The shapes of the paths whose login a response asks for. An answer that says a login failed
/// asks as plainly as a form does.
pub(crate) fn password_forms(request: &Request, page: &Page, body: &[u8]) -> Vec<String> {
    let actions = page.password_inputs.iter().map(|input| &input.action);
    let actions = actions
        .chain(&page.plain_password_forms)
        .filter(|_| !page.offers_logout);
    let mut actions: Vec<String> = actions.cloned().collect();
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

pub(crate) fn is_refused(
    entries: &[Capture],
    uses: &[Vec<Use>],
    index: usize,
    purpose: Purpose,
    live: &[LiveValue],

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
    // After a registration, the form that asks for a password may well be the login.
    let may_be_asked_again = !matches!(purpose, Purpose::SetsPassword { .. })
        || !shows_another_form(&entries[index], live);
    let is_login = purpose != Purpose::Content
        && uses[index]
            .iter()
            .filter(|other| is_password(other))
            .all(|other| other.tag == field.tag);
    [400, 401, 403, 422].contains(&status)
        || (may_be_asked_again && is_asked_again(entries, index))
        || (is_login && is_tried_again(entries, uses, index, field))
}

/// Whether a request came from a form with hidden inputs, and its answer is a page without that form.
fn shows_another_form(entry: &Capture, live: &[LiveValue]) -> bool {
    let mut hidden = live
        .iter()
        .filter(|value| value.place.starts_with("input:") && value.field.starts_with("form:"))
        .peekable();
    let is_shown = |value: &LiveValue| {
        entry
            .offers
            .get(&value.place)
            .is_some_and(|offered| offered.iter().any(|it| it.1 == value.label))
    };
    entry.request.status == Some(200) && hidden.peek().is_some() && !hidden.all(is_shown)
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
        match follower(entries, at) {
            Some(next) => at = next,
            None => return names_a_failure(redirect, &action),
        }
    }
    false
}

/// The request that follows this one's redirect.
pub(crate) fn follower(entries: &[Capture], index: usize) -> Option<usize> {
    let redirect = entries[index].request.expect.as_ref()?.redirect.as_ref()?;
    let follows = |entry: &Capture| {
        entry.request.method == "GET" && target_shape(&entry.request.target) == *redirect
    };
    let gap = entries[index + 1..]
        .iter()
        .take(MAX_REDIRECT_GAP)
        .position(follows)?;
    Some(index + 1 + gap)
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
