//! What a request is for: to log in, to set a password, or to store something.

use request_fields::{Field, Part, graphql_operation, is_dispatch_name, visit_request};
use suite_records::{Body, Request, header};
use suite_redaction::{Placeholder, SecretSort, account_rank, cookies, is_session_cookie, words};

use crate::fields::name_of;
use crate::shape::{may_vary, path_shape};

const LOGIN_WORDS: [&str; 7] = [
    "login",
    "logon",
    "signin",
    "signon",
    "authenticate",
    "authentication",
    "securitycheck",
];
/// These mean a login only at the end of a path, and with a secret.
const LAST_LOGIN_WORDS: [&str; 8] = [
    "session",
    "sessions",
    "token",
    "tokens",
    "auth",
    "oauth",
    "authorize",
    "sudo",
];
const LOGOUT_WORDS: [&str; 4] = ["logout", "logoff", "signout", "signoff"];
#[rustfmt::skip]
const SETTING_WORDS: [&str; 12] = [
    "register", "registration", "signup", "join", "enroll", "enrol", "reset", "changepassword", "passwordchange",
    "setpassword", "createaccount", "install",
];
/// These mean that a password is set only if nothing speaks of a login.
const LAST_SETTING_WORDS: [&str; 10] = [
    "users",
    "accounts",
    "members",
    "customers",
    "password",
    "add",
    "create",
    "new",
    "invite",
    "createuser",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Login {
        is_named: bool,
    },
    SetsPassword {
        /// Whether one of its fields says that it is the new one.
        names_the_new: bool,
    },
    /// It stores something, and any secret in its body with it.
    Content,
    Other,
}

/// The words by which a request says what it does: those of its path, and of the fields that choose the action.
pub(crate) fn action_words(request: &Request) -> Vec<String> {
    let mut all = Vec::new();
    visit_request(request, |address, field| {
        all.extend(words_of_action(address, field))
    });
    all
}

pub(crate) fn words_of_action(address: &str, field: &Field) -> Vec<String> {
    let (outer, button) = field.key.split_once('[').unwrap_or((field.key, ""));
    if address.contains('>') || field.part == Part::Header {
        Vec::new()
    } else if field.part == Part::Path {
        words(if may_vary(field.value) {
            ""
        } else {
            field.value
        })
    } else if is_dispatch_name(outer) && !button.is_empty() {
        words(button)
    } else if (is_dispatch_name(outer) || address == "json:/method") && field.value.len() <= 64 {
        words(field.value)
    } else if field.key == "query" {
        graphql_operation(field.value)
            .map(words)
            .unwrap_or_default()
    } else {
        Vec::new()
    }
}

/// Each word from the last to the first, and also joined to the one before, as in `sign_in`.
fn terms(words: &[String]) -> impl Iterator<Item = String> {
    (0..words.len())
        .rev()
        .flat_map(|at| [words[at].clone(), words[at.saturating_sub(1)..=at].concat()])
}

/// Whether a path or an action says that it logs a visitor in.
pub(crate) fn names_a_login(action: &str) -> bool {
    says_login(&words(action))
}

pub(crate) fn says_login(words: &[String]) -> bool {
    terms(words).any(|term| LOGIN_WORDS.contains(&&*term))
}

pub(crate) fn says_logout(words: &[String]) -> bool {
    terms(words).any(|term| LOGOUT_WORDS.contains(&&*term))
}

pub(crate) fn is_in_file(address: &str) -> bool {
    address.starts_with("file:")
}

/// A field that is only a piece of some text, such as a line in a note.
fn is_in_text(address: &str) -> bool {
    is_in_file(address)
        || address
            .rsplit_once('>')
            .is_some_and(|(_, last)| last.starts_with("text:") || last.starts_with("loose:"))
}

fn is_in_body(address: &str) -> bool {
    !["header:", "path:", "parameter:", "query:"]
        .iter()
        .any(|part| address.starts_with(part))
}

fn has_word(name: &str, starts: &[&str]) -> bool {
    words(name)
        .iter()
        .any(|word| starts.iter().any(|start| word.starts_with(start)))
}

impl Purpose {
    /// Whether the application checks this secret against one that it has, rather than storing it.
    pub fn takes_as_credential(self, address: &str, placeholder: &Placeholder) -> bool {
        let sort = SecretSort::of(placeholder);
        let name = name_of(address.rsplit('>').next().unwrap_or(address));
        let is_present_one = || has_word(name, &["old", "current", "existing"]);
        match self {
            _ if sort.is_data() || is_in_file(address) => false,
            _ if address.starts_with("header:") || sort == SecretSort::OneTimeCode => true,
            Self::Login { is_named: true } => true,
            Self::SetsPassword { names_the_new } if placeholder.is_password() => {
                is_present_one()
                    || (names_the_new
                        && !has_word(
                            name,
                            &[
                                "new", "conf", "again", "repeat", "retype", "verif", "passchk",
                            ],
                        )
                        && !name.ends_with('2'))
            }
            _ if !is_in_body(address) => true,
            _ if is_in_text(address) => false,
            Self::Content => placeholder.is_password() && is_present_one(),
            _ => true,
        }
    }
}

/// What a request's fields say of its secrets.
#[derive(Default)]
struct Survey {
    has_secret: bool,
    passwords: usize,
    has_password_in_text: bool,
    names_a_new_password: bool,
    has_name: bool,
    has_email: bool,
}

impl Survey {
    fn of(request: &Request) -> Self {
        let mut survey = Self::default();
        visit_request(request, |address, field| {
            if address.starts_with("header:") || is_in_file(address) {
                return;
            }
            let placeholder = Placeholder::whole(field.value);
            survey.has_secret |= placeholder.as_ref().is_some_and(Placeholder::is_secret);
            if !placeholder.is_some_and(|placeholder| placeholder.is_password()) {
                let rank = account_rank(field.key).filter(|_| field.part != Part::Path);
                survey.has_name |= rank >= Some(3) && !field.value.contains('@');
                survey.has_email |= rank == Some(2);
            } else if is_in_text(address) {
                survey.has_password_in_text = true;
            } else {
                survey.passwords += 1;
                survey.names_a_new_password |= has_word(field.key, &["new"]);
            }
        });
        survey
    }
}

/// Whether a request may hold a secret outside its headers. It spares most a closer look.
pub(crate) fn may_hold_a_secret(request: &Request) -> bool {
    let shows_one = |text: &str| text.contains("secret") || text.contains("wrong");
    shows_one(&request.target)
        || match &request.body {
            Some(Body::Text(text)) => shows_one(text),
            body => matches!(body, Some(Body::Base64(_))),
        }
}

/// For each request of a session. One with no secret outside its headers is [`Purpose::Other`].
pub(crate) fn purposes<'a>(requests: impl Iterator<Item = &'a Request>) -> Vec<Purpose> {
    let mut visit = Visit::default();
    requests.map(|request| visit.next(request)).collect()
}

#[derive(Default)]
struct Visit {
    has_logged_in: bool,
    was_asked_for_password: bool,
    /// The shape of its latest login.
    login: Option<(String, Vec<String>)>,
}

impl Visit {
    fn next(&mut self, request: &Request) -> Purpose {
        let purpose = match may_hold_a_secret(request) {
            true => self.purpose_of(request),
            false => Purpose::Other,
        };
        if request
            .expect
            .as_ref()
            .is_some_and(|expected| expected.asks_password)
            && self.login.is_none()
        {
            self.was_asked_for_password = true;
        }
        let may_log_out = self.has_logged_in
            && (request.target.contains("out") || request.target.contains("off"));
        self.has_logged_in &= !(may_log_out && says_logout(&words(&request.target)));
        purpose
    }

    fn purpose_of(&mut self, request: &Request) -> Purpose {
        let survey = Survey::of(request);
        if !survey.has_secret && survey.passwords == 0 && !survey.has_password_in_text {
            return Purpose::Other;
        }
        let words = action_words(request);
        let is_last = |wanted: &[&str]| terms(&words).take(2).any(|term| wanted.contains(&&*term));
        // In `/auth/register` and `/signup/login`, the later word counts.
        let says_login = terms(&words).find_map(|term| match &*term {
            term if SETTING_WORDS.contains(&term) => Some(false),
            term => LOGIN_WORDS.contains(&term).then_some(true),
        });
        let has_password =
            survey.passwords > 0 || (survey.has_password_in_text && says_login.is_some());
        let is_created = request.status == Some(201);
        let is_inside = self.has_logged_in || self.brings_a_login(request);
        let sets = Purpose::SetsPassword {
            names_the_new: survey.names_a_new_password,
        };
        let shape = (path_shape(&request.target), words.clone());
        let purpose = if has_password && (says_login == Some(false) || survey.names_a_new_password)
        {
            sets
        } else if says_login == Some(true) && survey.passwords < 2 {
            Purpose::Login { is_named: true }
        } else if survey.passwords >= 2 && says_login.is_none() {
            sets
        } else if says_login.is_some()
            || is_last(&LAST_LOGIN_WORDS)
            || words.iter().any(|word| word.starts_with("session")) && is_last(&["create", "new"])
        {
            Purpose::Login { is_named: true }
        } else if has_password
            && (is_last(&LAST_SETTING_WORDS) || (survey.has_name && survey.has_email))
        {
            sets
        } else if has_password && self.login.as_ref() == Some(&shape) {
            Purpose::Login { is_named: false }
        } else if is_inside || is_created {
            Purpose::Content
        } else if has_password {
            Purpose::Login { is_named: false }
        } else {
            Purpose::Other
        };
        if has_password
            && purpose != Purpose::Content
            && request.status.is_none_or(|status| status < 400)
        {
            self.has_logged_in |=
                matches!(purpose, Purpose::Login { .. }) || says_login == Some(false);
            if matches!(purpose, Purpose::Login { .. }) {
                self.login = Some(shape);
            }
        }
        purpose
    }

    /// Whether it has a token, or a session from before the recording that no page has asked to log in.
    fn brings_a_login(&self, request: &Request) -> bool {
        let brought = header(&request.headers, "cookie")
            .into_iter()
            .flat_map(cookies);
        // `Basic` before a form may be only the gate of a staging site.
        let is_json =
            matches!(&request.body, Some(Body::Text(text)) if text.starts_with(['{', '[']));
        header(&request.headers, "authorization")
            .is_some_and(|value| is_json || !value.starts_with("Basic "))
            || (!self.was_asked_for_password
                && brought.into_iter().any(|(name, _)| is_session_cookie(name)))
    }
}
