//! From a recorded request to the one that is sent: live values, rules, secrets and origin.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use live_values::{
    Addresses, Found, Origin, REFERER, SecretOrigins, is_word_in_link, keep_replayable_headers,
};
use request_fields::{Field, NewValue, Part, percent_decoded, rewrite_request, split_origin};
use suite_records::{Body, Departure, Rebound, Request, header};
use suite_redaction::{Placeholder, Role, cookies, split_credentials, split_scheme};

use crate::departures::{Credentials, departure};
use crate::jar::Jar;
use crate::rules::Source;
use crate::run::Replay;
use crate::scrub::Scrubber;

/// Sent where a token was not found, so that the application can refuse it.
pub const NOT_FOUND: &str = "not-found";

/// Drops the recorded headers that are never sent, or that `--header` replaces.
pub fn drop_replaced_headers(request: &mut Request, replay: &Replay) {
    keep_replayable_headers(&mut request.headers);
    for (extra, _) in replay
        .sender
        .extra_headers()
        .filter(|(name, _)| *name != "cookie")
    {
        request
            .headers
            .retain(|(name, _)| !name.eq_ignore_ascii_case(extra));
    }
}

/// What the filling of a placeholder depends on, besides the placeholder.
#[derive(Clone, Copy)]
pub struct Recorded {
    status: Option<u16>,
    is_logged: bool,
    /// A form that takes a password twice sets one, and a long wrong one would do for that.
    sets_a_password: bool,
}

impl Recorded {
    pub fn of(request: &Request) -> Self {
        Self {
            status: request.status,
            is_logged: request.expect.is_none(),
            sets_a_password: matches!(&request.body, Some(Body::Text(text)) if text.matches("{{wrong:").count() > 1),
        }
    }

    /// The same, where the session's other requests may have shown that it sets a password.
    pub fn setting_a_password(self, sets: bool) -> Self {
        Self {
            sets_a_password: self.sets_a_password || sets,
            ..self
        }
    }

    /// A log's only sign of a failed login is its status.
    pub fn role_of(self, placeholder: &Placeholder) -> Role {
        let was_refused =
            self.status == Some(401) || (self.status == Some(403) && placeholder.account.is_some());
        if placeholder.is_secret() && self.is_logged && was_refused {
            Role::Wrong
        } else {
            placeholder.role
        }
    }
}

/// A `Referer` only names a page, so nothing is demanded or reported for it.
pub fn is_in_referer(address: &str) -> bool {
    address.starts_with(REFERER)
}

/// The application's own origin in the recording, as `Origin` or `Referer` shows it.
/// `own_host` is the session's.
pub fn recorded_origin(request: &Request, own_host: Option<&str>) -> Option<String> {
    let is_own = |origin: &&str| {
        let host = url::Url::parse(origin)
            .ok()
            .and_then(|url| url.host_str().map(str::to_owned));
        host.is_some_and(|host| own_host.is_none_or(|own| site_of(own) == site_of(&host)))
    };
    let urls = ["origin", "referer"]
        .into_iter()
        .filter_map(|name| header(&request.headers, name));
    urls.map(|url| split_origin(url).0)
        .find(is_own)
        .map(str::to_owned)
}

pub struct Filler<'a> {
    pub replay: &'a Replay,
    pub origin: &'a str,
    /// The host that the session was recorded on, if it says.
    pub host: Option<&'a str>,
    pub jar: &'a Jar,
    pub origins: &'a SecretOrigins,

    pub scrubber: &'a mut Scrubber,
    pub credentials: &'a mut Credentials,
    pub found: Found,
    /// The latest value that each rule has found.
    pub by_rule: &'a [Option<String>],
    pub rebound: &'a mut Vec<Rebound>,
    pub departures: &'a mut Vec<Departure>,
}

impl Filler<'_> {
    /// Fills a request in, and takes out the cookies that it brought from before the recording.
    pub fn fill(mut self, request: &mut Request) -> Vec<(String, String)> {
        drop_replaced_headers(request, self.replay);
        let brought = self.take_cookies(request);
        let (recorded, target) = (Recorded::of(request), request.target.clone());
        let recorded_origin = recorded_origin(request, self.host);
        let mut addresses = Addresses::default();
        rewrite_request(request, |address, field| {
            let own = addresses.next(address, field);
            let chosen = self.chosen(&target, own.as_deref().unwrap_or(address), field);
            let new = chosen
                .map(NewValue::from)
                .or_else(|| self.with_placeholders_filled(address, field, recorded));
            let (origin, rest) = split_origin(new.as_ref().map_or(field.value, |new| &new.text));
            if recorded_origin.as_deref() == Some(origin) {
                Some(format!("{}{rest}", self.origin).into())
            } else {
                new
            }
        });
        brought
    }

    fn take_cookies(&mut self, request: &mut Request) -> Vec<(String, String)> {
        let recorded: Vec<_> = request
            .headers
            .extract_if(.., |(name, _)| name.eq_ignore_ascii_case("cookie"))
            .collect();
        let extra = self
            .replay
            .sender
            .extra_headers()
            .filter(|(name, _)| *name == "cookie")
            .map(|(_, line)| line);
        let mut brought: Vec<(String, String)> = Vec::new();
        for (name, value) in extra
            .chain(recorded.iter().map(|(_, line)| line.as_str()))
            .flat_map(cookies)
        {
            let value = Placeholder::whole(value).map_or(Some(value), |placeholder| {
                self.replay.secrets.get(&placeholder)
            });
            if let Some(value) = value.filter(|_| brought.iter().all(|(known, _)| known != name)) {
                self.scrubber.hide_token(name, value);
                brought.push((name.to_owned(), value.to_owned()));
            }
        }
        brought
    }

    /// The value that a rule or a live response gives for a whole field.
    fn chosen(&mut self, target: &str, address: &str, field: &Field) -> Option<String> {
        let (scheme, recorded) = split_credentials(field.key, field.value);
        let rule = self
            .replay
            .rules
            .find(target, address, field)
            .filter(|_| !is_in_referer(address));
        let live = match rule.map(|(number, rule)| (number, &rule.source)) {
            Some((_, Source::Keep)) => return None,
            Some((_, Source::Text(text))) => Some(text.clone()),
            Some((number, _)) => self.by_rule[number].clone(),
            None => self.found.remove(address)?,
        };
        if address == REFERER {
            return live.map(|target| format!("{}{target}", self.origin));
        }
        let placeholder = Placeholder::whole(recorded);
        let Some(live) = live else {
            if placeholder.is_none() && !is_word_in_link(address, recorded) {
                self.departures.push(departure(
                    "value",
                    format!("no live value for {address}, so the recorded one was sent"),
                ));
            }
            return None;
        };
        if let Some(placeholder) = placeholder {
            self.scrubber.hide_token(&placeholder.name, &live);
        }
        if live != recorded {
            self.rebound.push(Rebound {
                field: address.to_owned(),
                value: live.clone(),
            });
        }
        Some(format!("{scheme}{live}"))
    }

    fn with_placeholders_filled(
        &mut self,
        address: &str,
        field: &Field,
        recorded: Recorded,
    ) -> Option<NewValue> {
        let (scheme, value) = split_credentials(field.key, field.value);
        let whole = Placeholder::whole(value);
        let as_number = whole
            .as_ref()
            .is_some_and(|placeholder| placeholder.role == Role::SecretNumber);
        let filled = Placeholder::replace_all(value, |placeholder| {
            self.value_of(&placeholder, address, recorded)
        })?;
        let is_basic = field.part == Part::Header && scheme.trim().eq_ignore_ascii_case("basic");
        let text = match whole
            .and_then(|placeholder| placeholder.account)
            .filter(|_| is_basic)
        {
            Some(account) => {
                let encoded = STANDARD.encode(format!("{account}:{filled}"));
                self.scrubber.hide_secret("authorization", &encoded);
                format!("{scheme}{encoded}")
            }
            // A line of the secrets file may give the scheme as well.
            None if filled.starts_with(scheme) => filled,
            None => format!("{scheme}{}", split_scheme(&filled).1),
        };
        Some(NewValue { text, as_number })
    }

    fn value_of(&mut self, placeholder: &Placeholder, address: &str, recorded: Recorded) -> String {
        let secrets = &self.replay.secrets;
        let given = || secrets.get(placeholder).map(str::to_owned);
        let origin = self.origins.of(placeholder);
        if let Origin::Wrong { is_new } = origin {
            return wrong_value(placeholder, recorded.setting_a_password(is_new));
        }
        let role = recorded.role_of(placeholder);
        if matches!(role, Role::Secret | Role::SecretNumber) && !is_in_referer(address) {
            self.credentials.has_sent_any = true;
            self.credentials.is_login |=
                placeholder.account.is_some() && !address.starts_with("header:");
        }
        let value = match role {
            Role::Wrong => Some(wrong_value(placeholder, recorded)),
            Role::Secret | Role::SecretNumber => match origin {
                Origin::Given(secret) => secrets.get(&secret).map(str::to_owned),
                Origin::MadeUp(secret, value) => {
                    self.scrubber.hide_made_up(&secret.name, &value);
                    Some(value)
                }
                Origin::Wrong { .. } => None,
            },
            Role::Cookie | Role::Token => self
                .jar
                .get(&placeholder.name)
                .map(|value| percent_decoded(value.as_bytes()).into_owned())
                .or_else(given),
        };
        if value.is_none() && !is_in_referer(address) {
            self.departures
                .push(departure("value", format!("no live value for {address}")));
        }
        value.unwrap_or_else(|| NOT_FOUND.to_owned())
    }
}

/// A HAR file's session may have gone to a host with and without `www.`.
fn site_of(host: &str) -> &str {
    host.trim_start_matches("www.").trim_matches(['[', ']'])
}

/// Fields that differed in the recording have different names, and so differ again.
/// What was refused as invalid, and not as unknown, gets a value too short to be valid.
pub fn wrong_value(placeholder: &Placeholder, recorded: Recorded) -> String {
    let mark = blake3::hash(placeholder.name.as_bytes()).to_hex();
    if recorded.sets_a_password || matches!(recorded.status, Some(400 | 422)) {
        mark[..3].to_owned()
    } else {
        format!("Wrong-{}", &mark[..8])
    }
}
