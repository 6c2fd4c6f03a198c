//! The privacy defaults on one request.

use std::borrow::Cow;
use std::collections::HashMap;
use std::net::IpAddr;

use request_fields::{
    Field, NewValue, Part, Syntax, WHOLE_NAME, percent_decoded, rewrite_request, rewrite_text,
    visit_request,
};
use suite_records::{Body, Request, header};
use xxhash_rust::xxh3::xxh3_64;

use crate::address::{MADE_UP_ADDRESS, remote_address};
use crate::cookie::hide_cookies;
use crate::disguise::{rewrite_base64, rewrite_escaped};
use crate::headers::basic_login;
use crate::names::account_rank;
use crate::opaque::omit_opaque_body;
use crate::path::{Trail, is_slug};
use crate::patterns::{Setting, made_up_phone, replace_patterns};
use crate::quick::{may_hold_a_pattern, may_hold_a_secret};
use crate::{
    Key, Placeholder, Role, Sensitivity, cookies, drop_client_headers, is_placeholder,
    is_random_name, is_session_cookie, looks_like_token, made_up_email, named_cookies, redact_text,
    sensitivity, split_credentials,
};

/// How many disguises, such as base64 within an escaped URL, are taken off.
const MAX_DISGUISES: u8 = 2;

/// Stands for a secret where a replay could not fill a placeholder in.
const HIDDEN: &str = "hidden";

/// A shorter value may equal a secret by chance.
const SHORTEST_REPEATED_SECRET: usize = 6;

/// A shorter secret may stand inside another value by chance.
const SHORTEST_EMBEDDED_SECRET: usize = 12;

/// A request has few secrets. Past this many, the rest are hidden by name and shape alone.
const MAX_REPEATED_SECRETS: usize = 64;

/// A browser can set no other header on a WebSocket, so tokens travel in this one.
const SUBPROTOCOLS: &str = "sec-websocket-protocol";

/// What a recorder has learnt from earlier traffic. A log's reader has learnt nothing: `()`.
pub trait Hints {
    /// Whether a page has shown this field as a password input.
    fn is_password(&self, _field: &Field) -> bool {
        false
    }

    /// The placeholder for a value that was a secret where it was seen before.
    fn known_secret(&self, _value: &str) -> Option<Placeholder> {
        None
    }

    /// The key that e-mail addresses are hashed with, wherever the result may be stored.
    fn key(&self) -> Option<&Key> {
        None
    }

    /// What stands in for an address until [`crate::renumber_emails`] meets it.
    fn made_up_email(&self, address: &str) -> String {
        let address = address.to_lowercase();
        made_up_email(match self.key() {
            Some(key) => key.hash(address) as u64,
            None => xxh3_64(address.as_bytes()),
        })
    }
}

impl Hints for () {}

impl Hints for Option<&Key> {
    fn key(&self) -> Option<&Key> {
        *self
    }
}

/// A logged target or URL with the privacy defaults applied. `client` is the visitor's address.
#[inline]
pub fn redact_target<'a>(target: &'a str, client: Option<&str>) -> Cow<'a, str> {
    if !may_hold_a_secret(target.as_bytes()) {
        return target.into();
    }
    let mut request = Request {
        target: target.to_owned(),
        ..Request::default()
    };
    redact_request(&mut request, client, &());
    if request.target == target {
        target.into()
    } else {
        request.target.into()
    }
}

/// A user agent with the privacy defaults applied. It holds no placeholder, so it needs no secret.
pub fn redact_agent<'a>(agent: &'a str, client: Option<&str>) -> Cow<'a, str> {
    let is_plain = !agent.contains(['=', '%', '&', '\\', '{', '"', '<']) && !agent.contains(": ");
    if is_plain && redact_text(agent, client) == agent {
        return agent.into();
    }
    let redacted = Redactor::new(client, &()).sealed(agent, 0);
    without_placeholders(redacted.unwrap_or_else(|| agent.to_owned())).into()
}

/// Applies the privacy defaults to a request's target, headers and body.
pub fn redact_request(request: &mut Request, client: Option<&str>, hints: &dyn Hints) {
    drop_client_headers(&mut request.headers);
    omit_opaque_body(request, client);
    let mut redactor = Redactor::new(client, hints);
    let survey = redactor.find_secrets(request);
    if survey.has_placeholder {
        // Text that was sent as a placeholder must not be filled with a secret at replay.
        rewrite_request(request, |_, field| {
            is_placeholder(field.value).then(|| field.value.replace("{{", "{ { ").into())
        });
    }
    // Few requests have a secret, and only those need to know whose it is.
    if survey.may_have_password || survey.has_placeholder {
        redactor.find_account(request);
        redactor.repeated.clear();
        let survey = redactor.find_secrets(request);
        redactor.account.take_if(|_| !survey.has_login);
    }
    rewrite_request(request, |_, field| {
        redactor.stand_in(field, Layer::default())
    });
}

fn without_placeholders(text: String) -> String {
    Placeholder::replace_all(&text, |_| HIDDEN.to_owned()).unwrap_or(text)
}

/// Where a field stands, as far as disguises go.
#[derive(Clone, Copy, Default)]
struct Layer {
    disguises: u8,
    /// Whether what stands in for an e-mail address is out of reach of [`crate::renumber_emails`].
    is_sealed: bool,
}

/// What a search for secrets met on its way.
#[derive(Default)]
struct Survey {
    has_placeholder: bool,
    may_have_password: bool,
    /// Whether a password outside the headers has an account.
    has_login: bool,
}

struct Redactor<'a> {
    client: Option<IpAddr>,
    hints: &'a dyn Hints,
    account: Option<String>,
    /// Beside `u`, a field named `p` is a password.
    has_u_field: bool,
    /// The request's secrets, which other fields may repeat under any name.
    repeated: HashMap<String, Placeholder>,
}

impl<'a> Redactor<'a> {
    fn new(client: Option<&str>, hints: &'a dyn Hints) -> Self {
        Self {
            client: client.and_then(remote_address),
            hints,
            account: None,
            has_u_field: false,
            repeated: HashMap::new(),
        }
    }

    /// Notes the likeliest account.
    fn find_account(&mut self, request: &Request) {
        let (mut best, mut has_p_field) = (0, false);
        visit_request(request, |address, field| {
            has_p_field |= field.key == "p";
            self.has_u_field |= field.key == "u" && field.part != Part::Path;
            // An account is kept, so none is taken from a cookie or another header.
            if matches!(field.part, Part::Path | Part::File | Part::Name)
                || address.starts_with("header:")
                || field.value.len() > 254
            {
                return;
            }
            // A submit button is often called `login`, and says so.
            let is_button = ["login", "log in", "sign in", "submit"]
                .iter()
                .any(|label| label.eq_ignore_ascii_case(field.value));
            if let Some(rank) = account_rank(field.key).filter(|&rank| rank > best && !is_button) {
                (best, self.account) = (rank, Some(field.value.to_owned()));
            }
        });
        self.has_u_field |= has_p_field && has_empty_u_field(request);
    }

    fn find_secrets(&mut self, request: &Request) -> Survey {
        let (mut survey, mut trail) = (Survey::default(), Trail::default());
        visit_request(request, |address, field| {
            survey.has_placeholder |= is_placeholder(field.value);
            survey.may_have_password |= field.key == "p";
            if is_cookie_header(field) {
                self.remember_cookies(field.value);
            } else if address.starts_with("header:cookie>") {
                // A cookie is judged as a whole.
            } else if let Some(placeholder) = self.by_name(field) {
                survey.may_have_password |= placeholder.is_secret();
                survey.has_login |= placeholder.account.is_some() && field.part != Part::Header;
                self.remember(split_credentials(field.key, field.value).1, placeholder);
            } else if field.part == Part::Path {
                if let Some(name) = trail.next(field.key, field.value) {
                    self.remember(field.value, Placeholder::new(Role::Secret, &name));
                }
            } else if field.value == "1" && is_random_name(field.key) {
                self.remember(field.key, Placeholder::new(Role::Token, WHOLE_NAME));
            }
        });
        survey
    }

    fn remember_cookies(&mut self, header: &str) {
        let unnamed = cookies(header).map(|(_, value)| ("cookie", value));
        for (name, value) in unnamed.chain(named_cookies(header)) {
            let decoded = percent_decoded(value.as_bytes());
            if is_session_cookie(name) || looks_like_token(&decoded) || crate::is_secret_name(name)
            {
                self.remember(value, Placeholder::new(Role::Cookie, name));
                self.remember(&decoded, Placeholder::new(Role::Cookie, name));
            }
        }
    }

    fn remember(&mut self, value: &str, placeholder: Placeholder) {
        let is_account = self.account.as_deref() == Some(value);
        if value.len() < SHORTEST_REPEATED_SECRET
            || is_account
            || self.repeated.len() >= MAX_REPEATED_SECRETS
        {
            return;
        }
        // The jar is the surest source of a value that is also a cookie.
        if placeholder.role == Role::Cookie || !self.repeated.contains_key(value) {
            self.repeated.insert(value.to_owned(), placeholder);
        }
    }

    fn by_name(&self, field: &Field) -> Option<Placeholder> {
        if field.part == Part::Name {
            return None;
        }
        let value = split_credentials(field.key, field.value).1;
        if field.part == Part::Header
            && let Some((account, _)) = basic_login(field.value)
        {
            return Some(Placeholder {
                account: Some(account),
                ..Placeholder::new(Role::Secret, "password")
            });
        }
        if field.part == Part::Path && is_cookieless_session(value) {
            return Some(Placeholder::new(Role::Token, "aspsessionid"));
        }
        let is_password = self.hints.is_password(field)
            || (self.has_u_field && field.key == "p" && !is_page_number(field.part, value));
        let has_scheme = field.part == Part::Header && value.len() < field.value.len();
        let sensitivity = match sensitivity(field.key) {
            _ if is_password => Sensitivity::Password,
            _ if has_scheme => Sensitivity::Secret,
            found => found?,
        };
        // `/password/reset` names a page, and an upload called `key` is a file.
        let needs_chance = matches!(field.part, Part::Path | Part::File)
            || matches!(
                sensitivity,
                Sensitivity::SecretIfRandom | Sensitivity::TokenIfRandom
            );
        let is_switch =
            ["true", "false", "on", "0", "1"].contains(&value) && sensitivity != Sensitivity::Token;
        if is_switch || (needs_chance && !is_random_enough(field, value)) {
            return None;
        }
        let role = match sensitivity {
            Sensitivity::Phone | Sensitivity::Address => return None,
            Sensitivity::Token | Sensitivity::TokenIfRandom => Role::Token,
            _ if field.is_unquoted() => Role::SecretNumber,
            _ => Role::Secret,
        };
        // Where the name does not say that this is a password, an account does, even an empty one.
        let is_unnamed = is_password && crate::sensitivity(field.key).is_none();
        let account = self
            .account
            .clone()
            .or(is_unnamed.then(String::new))
            .filter(|_| sensitivity == Sensitivity::Password);
        Some(Placeholder {
            role,
            name: secret_name(field),
            account,
        })
    }

    fn stand_in(&self, field: &Field, layer: Layer) -> Option<NewValue> {
        if is_cookie_header(field) {
            return Some(hide_cookies(field.value).into());
        }
        if field.part == Part::Header && field.name.eq_ignore_ascii_case(SUBPROTOCOLS) {
            return Some(self.hide_subprotocols(field.value).into());
        }
        let (scheme, value) = split_credentials(field.key, field.value);
        let repeated = self
            .repeated
            .get(value)
            .filter(|known| known.role == Role::Cookie || !is_plain_word(field, value));
        let hidden = match (self.by_name(field), repeated) {
            (Some(named), Some(cookie))
                if cookie.role == Role::Cookie && named.account.is_none() =>
            {
                Some(cookie.clone())
            }
            (Some(named), _) => Some(named),
            (None, repeated) => repeated.cloned().or_else(|| self.hints.known_secret(value)),
        };
        match hidden {
            Some(placeholder) => Some(format!("{scheme}{placeholder}").into()),
            None if self.account.as_deref() == Some(field.value) => None,
            None => {
                let shaped = self.by_shape(field, layer);
                let undisguised = self.undisguised(shaped.as_deref().unwrap_or(field.value), layer);
                undisguised.or(shaped).map(NewValue::from)
            }
        }
    }

    fn undisguised(&self, value: &str, layer: Layer) -> Option<String> {
        if layer.disguises == MAX_DISGUISES {
            return None;
        }
        let disguises = layer.disguises + 1;
        rewrite_base64(value, |plain| self.sealed(plain, disguises)).or_else(|| {
            rewrite_escaped(value, |plain| {
                // The walk has been inside a value of any other syntax, and has put this there.
                if is_placeholder(plain) {
                    return None;
                }
                let layer = Layer { disguises, ..layer };
                rewrite_text(plain, |_, field| self.stand_in(field, layer))
                    .map(without_placeholders)
            })
        })
    }

    /// Redacts a text that no later step will look into.
    fn sealed(&self, text: &str, disguises: u8) -> Option<String> {
        let layer = Layer {
            disguises,
            is_sealed: true,
        };
        rewrite_text(text, |_, field| self.stand_in(field, layer)).map(without_placeholders)
    }

    fn hide_subprotocols(&self, list: &str) -> String {
        let hidden = list.split(',').map(|item| {
            let protocol = item.trim();
            let is_random = looks_like_token(protocol)
                || crate::credentials_in(protocol.as_bytes()).next().is_some();
            let known = self.hints.known_secret(protocol);
            match known.or_else(|| is_random.then(|| Placeholder::new(Role::Secret, SUBPROTOCOLS)))
            {
                Some(placeholder) => item.replace(protocol, &placeholder.to_string()),
                None => item.to_owned(),
            }
        });
        hidden.collect::<Vec<_>>().join(",")
    }

    fn by_shape(&self, field: &Field, layer: Layer) -> Option<String> {
        let made_up = match sensitivity(field.key) {
            _ if field.part == Part::Name => None,
            Some(Sensitivity::Phone) if is_dialable(field.value) => made_up_phone(field.value),
            Some(Sensitivity::Address) if remote_address(field.value).is_some() => {
                Some(MADE_UP_ADDRESS.to_owned())
            }
            _ => None,
        };
        if made_up.is_some() {
            return made_up;
        }
        let embedded = self.replace_embedded(field.value);
        let is_unfit = || may_hold_a_pattern(field.value.as_bytes()) && holds_data(field.key);
        let name = if matches!(field.part, Part::Path | Part::Name) || is_unfit() {
            ""
        } else {
            field.key
        };
        let setting = Setting {
            client: self.client,
            hints: Some(self.hints).filter(|_| !layer.is_sealed),
            account: self.account.as_deref(),
            name,
            is_number: field.is_unquoted(),
        };
        replace_patterns(embedded.as_deref().unwrap_or(field.value), setting).or(embedded)
    }

    fn replace_embedded(&self, text: &str) -> Option<String> {
        let is_embedded =
            |secret: &str| secret.len() >= SHORTEST_EMBEDDED_SECRET && text.contains(secret);
        let mut found: Vec<_> = self
            .repeated
            .iter()
            .filter(|(secret, _)| is_embedded(secret))
            .collect();
        found.sort_by_key(|&(secret, _)| (std::cmp::Reverse(secret.len()), secret));
        let replace =
            |text: Option<String>, whole: &str, (secret, placeholder): (&String, &Placeholder)| {
                Some(
                    text.as_deref()
                        .unwrap_or(whole)
                        .replace(secret, &placeholder.to_string()),
                )
            };
        found
            .into_iter()
            .fold(None, |changed, secret| replace(changed, text, secret))
    }
}

/// Beside `u`, a field named `p` is a password, unless it is this.
pub fn is_page_number(part: Part, value: &str) -> bool {
    part == Part::Query && value.len() < 4 && value.parse::<u16>().is_ok()
}

/// A visit passes over empty fields, such as the account of a login that was sent without one.
fn has_empty_u_field(request: &Request) -> bool {
    let mut found = false;
    let mut note = |field: &Field| found |= field.key == "u" && field.value.is_empty();
    Syntax::Target.scan(request.target.as_bytes(), &mut note);
    if let Some(Ok(Some(body))) = request.body.as_ref().map(Body::bytes)
        && let Some(syntax) = Syntax::of_body(header(&request.headers, "content-type"), &body)
    {
        syntax.scan(&body, &mut note);
    }
    found
}

/// ASP.NET puts a session, a login or an anonymous id in a segment such as `(S(…)F(…))`.
fn is_cookieless_session(segment: &str) -> bool {
    matches!(
        segment.as_bytes(),
        [b'(', b'A'..=b'Z', b'(', .., b')', b')']
    ) && ["S(", "F(", "A("].iter().any(|mark| segment.contains(mark))
}

fn is_cookie_header(field: &Field) -> bool {
    field.part == Part::Header && field.name.eq_ignore_ascii_case("cookie")
}

/// A password such as `password` or `account` must not take a page's name with it.
fn is_plain_word(field: &Field, value: &str) -> bool {
    field.part == Part::Path && value.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Under a name such as `key`, a long value that mixes letters and digits is random enough.
fn is_random_enough(field: &Field, value: &str) -> bool {
    let is_mixed = value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic());
    let is_one_word = !value.contains([' ', '/', ':', '.']);
    match field.part {
        Part::Path => looks_like_token(value) && !is_slug(field.key),
        _ => looks_like_token(value) || (value.len() >= 16 && is_mixed && is_one_word),
    }
}

fn is_dialable(value: &str) -> bool {
    value
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.()/ x".contains(&byte))
}

fn secret_name(field: &Field) -> String {
    match field.part {
        _ if holds_data(field.key) => "secret".to_owned(),
        Part::Path if looks_like_token(field.key) => "secret".to_owned(),
        Part::Header => field.key.to_ascii_lowercase(),
        _ => field.key.to_owned(),
    }
}

/// A name such as `password[ann@mail.test]` must not live on in a placeholder.
fn holds_data(name: &str) -> bool {
    is_random_name(name)
        || redact_text(name, None) != name
        || crate::addresses_in(name.as_bytes()).next().is_some()
}
