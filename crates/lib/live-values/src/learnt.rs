//! What earlier traffic has shown to be secret, though neither its name nor its shape says so.

use foldhash::{HashMap, HashSet};
use request_fields::{Field, Part};
use suite_records::Request;
use suite_redaction::{
    Hints, Key, Placeholder, Role, is_secret_name, is_session_cookie, looks_like_token,
    redact_request,
};

use crate::Page;
use crate::fields::name_of;
use crate::page::PasswordInput;
use crate::shape::{may_be_token, path_shape};

/// How many secrets, and how many password inputs, are remembered.
const MAX_REMEMBERED: usize = 100_000;

/// A shorter value may equal another visitor's secret by chance.
const SHORTEST_REMEMBERED: usize = 8;

#[derive(Default)]
pub(crate) struct Learnt {
    /// For each name, the shapes of the paths that its forms go to.
    password_inputs: HashMap<String, HashSet<String>>,
    password_forms: usize,
    /// By the keyed hash of the value.
    secrets: HashMap<u128, Placeholder>,
}

impl Learnt {
    pub fn redact(&self, key: &Key, request: &mut Request, client: &str) {
        let hints = RequestHints {
            key,
            learnt: self,
            action: path_shape(&request.target),
        };
        redact_request(request, Some(client), &hints);
    }

    /// Whether a secret with this value would be known again where it has no telling name.
    pub fn is_memorable(value: &str) -> bool {
        value.len() >= SHORTEST_REMEMBERED
            && value.contains(|c: char| c.is_ascii_digit())
            && value.contains(char::is_alphabetic)
    }

    /// Whatever random value answers a login is taken for a bearer token.
    pub fn read_response(
        &mut self,
        key: &Key,
        page: Page,
        cookies: &[(String, String)],
        is_login: bool,
    ) {
        for (name, value) in cookies {
            if is_session_cookie(name) && value.len() >= SHORTEST_REMEMBERED {
                self.remember(key.hash(value), Placeholder::new(Role::Cookie, name));
            }
        }
        for (place, offers) in &page.offers {
            let name = name_of(place);
            let answers_login =
                is_login && (place.starts_with("json:") || place.starts_with("header:"));
            let is_named_so = is_secret_name(name);
            let is_token = |value: &str| {
                looks_like_token(value)
                    && (is_named_so || (answers_login && may_be_token(Part::Json, name, value)))
            };
            for offer in offers.iter().filter(|offer| is_token(&offer.value)) {
                self.remember(
                    key.hash(&offer.value),
                    Placeholder::new(Role::Token, "token"),
                );
            }
        }
        for PasswordInput { action, name } in page.password_inputs {
            if self.password_forms < MAX_REMEMBERED {
                self.password_forms +=
                    usize::from(self.password_inputs.entry(name).or_default().insert(action));
            }
        }
    }

    pub fn remember(&mut self, hash: u128, placeholder: Placeholder) {
        if self.secrets.len() >= MAX_REMEMBERED {
            self.secrets.clear();
        }
        self.secrets.entry(hash).or_insert(placeholder);
    }
}

struct RequestHints<'a> {
    key: &'a Key,
    learnt: &'a Learnt,
    action: String,
}

impl Hints for RequestHints<'_> {
    fn is_password(&self, field: &Field) -> bool {
        self.learnt
            .password_inputs
            .get(field.key)
            .is_some_and(|actions| match field.part {
                Part::Path | Part::Header => false,
                Part::Query | Part::PathParameter => actions.contains(&self.action),
                // A script, or a button with an action of its own, sends a form wherever it likes.
                _ => actions.contains(&self.action) || field.value.parse::<u16>().is_err(),
            })
    }

    fn known_secret(&self, value: &str) -> Option<Placeholder> {
        let hash = (value.len() >= SHORTEST_REMEMBERED).then(|| self.key.hash(value))?;
        self.learnt.secrets.get(&hash).cloned()
    }

    fn key(&self) -> Option<&Key> {
        Some(self.key)
    }
}
