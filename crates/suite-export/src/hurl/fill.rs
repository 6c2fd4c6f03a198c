//! From a recorded request to one with marks where its variables go.

use std::collections::HashMap;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use live_values::{Addresses, Origin, REFERER, SecretOrigins, may_vary};
use request_fields::{Field, NewValue, Part, rewrite_request, split_origin};
use suite_records::{LiveValue, Request};
use suite_redaction::{Placeholder, Role, split_credentials};
use suite_replay::conduct::{
    MAX_HOLD, NOT_FOUND, Recorded, is_in_referer, is_stamp_of, pause_between, recorded_origin,
    wrong_value,
};

use super::guesses;
use super::marks::{Marks, has_marks};
use super::places::{self, Taken, Wanted};
use super::secrets::Needed;
use super::syntax::{quoted, regex};
use super::variables::{Variable, Variables};
use crate::gaps::Gap;
use crate::suite::time_of;

/// What a session's requests have needed so far.
#[derive(Default)]
pub struct Filler {
    pub variables: Variables,
    pub marks: Marks,
    pub needed: Needed,
    /// What cannot be said of the present request.
    pub notes: Vec<(Gap, String)>,
    /// The present request's account and password, for Hurl to encode.
    pub basic_auth: Option<(String, String)>,
    /// How long the present request waits, as a form with a time stamp does in a replay.
    pub hold: Option<Duration>,
    host: Option<String>,
    origins: SecretOrigins,
    /// Each earlier request without its body, and its target with marks. None if it is left out.
    earlier: Vec<Option<Request>>,
    targets: Vec<Option<String>>,
    /// The variables of the ids in URLs, by their spot and their recorded value.
    ids: HashMap<(String, String), Variable>,
    tokens_by_name: HashMap<String, Variable>,
    latest_login: Option<usize>,
    is_login: bool,
    own_form: String,
}

impl Filler {
    /// `host` is the one that the session was recorded on, if it says.
    pub fn on(host: Option<String>, origins: SecretOrigins) -> Self {
        Self {
            host,
            origins,
            ..Self::default()
        }
    }

    pub fn fill(&mut self, recorded: &Request) -> Request {
        let origin = recorded_origin(recorded, self.host.as_deref());
        let sources: HashMap<&str, &LiveValue> =
            (recorded.live.iter().map(|live| (live.field.as_str(), live))).collect();
        let conduct = Recorded::of(recorded);
        self.own_form = places::in_own_form(recorded);
        let mut addresses = Addresses::default();
        let mut request = recorded.clone();
        rewrite_request(&mut request, |address, field| {
            let own = addresses.next(address, field);
            let live = own.as_deref().and_then(|own| sources.get(own).copied());
            let mut new = match live {
                Some(live) => self.live(recorded, live, field),
                None => own.and_then(|own| self.guess(recorded, &own, field)),
            }
            .map(NewValue::from)
            .or_else(|| self.placeholders(address, field, conduct));
            let (own_origin, rest) = split_origin(new.as_ref().map_or(field.value, |it| &it.text));
            if origin.as_deref() == Some(own_origin) {
                new = Some(format!("{}{rest}", self.target()).into());
            }
            if !new.as_ref().is_some_and(|new| new.as_number) {
                let text = new.as_ref().map_or(field.value, |new| &new.text);
                self.marks.wrap(text, field.quoting());
            }
            new
        });
        request
    }

    /// Ends the present request. `sent` is its target with marks, unless it is left out.
    pub fn advance(&mut self, recorded: Request, sent: Option<String>) {
        let index = self.earlier.len();
        if sent.is_some() {
            self.variables.first_sent.get_or_insert(index);
            if self.is_login {
                self.latest_login = Some(index);
            }
        }
        self.is_login = false;
        self.basic_auth = None;
        self.hold = None;
        self.earlier.push(sent.is_some().then_some(Request {
            body: None,
            ..recorded
        }));
        self.targets.push(sent);
    }

    fn target(&mut self) -> String {
        self.marks.add(Variable::given("target"))
    }

    fn live(&mut self, request: &Request, live: &LiveValue, field: &Field) -> Option<String> {
        let from = live.from as usize;
        if live.field == REFERER {
            let page = self.targets.get(from)?.clone()?;
            return Some(self.target() + &page);
        }
        let (scheme, value) = split_credentials(field.key, field.value);
        let placeholder = Placeholder::whole(value);
        let recorded = placeholder.is_none().then_some(value);
        self.hold = self.hold.max(self.hold_for(request, from, value));
        let id = match live.place.split_once(':') {
            Some(("link" | "location", spot)) => {
                recorded.map(|it| (spot.to_owned(), it.to_owned()))
            }
            _ => None,
        };
        if let Some(known) = id.as_ref().and_then(|id| self.ids.get(id)) {
            return Some(format!("{scheme}{}", self.marks.add(known.clone())));
        }
        let sent = |index: usize| self.earlier.get(index)?.as_ref();
        let taken = sent(from).map_or(Taken::Nowhere, |source| {
            let since = live.new_since.map(|since| since as usize);
            let wanted = Wanted {
                live,
                recorded: recorded.filter(|value| !has_marks(value.as_bytes())),
                request,
                source,
                own_form: &self.own_form,
                can_compare: since.is_some_and(|since| since < from && sent(since).is_some()),
            };
            places::take(&wanted, &mut self.variables)
        });
        match taken {
            Taken::From(variable) => {
                self.ids.extend(id.map(|id| (id, variable.clone())));
                Some(format!("{scheme}{}", self.marks.add(variable)))
            }
            Taken::AsRecorded => None,
            // The placeholder gets its own note.
            Taken::Nowhere if placeholder.is_some() => None,
            Taken::Nowhere => {
                let LiveValue { field, place, .. } = live;
                let note = format!(
                    "{field} is as recorded: Hurl cannot take it from {place} of request {from}"
                );
                self.notes.push((Gap::NotLive, note));
                None
            }
        }
    }

    fn hold_for(&self, request: &Request, from: usize, value: &str) -> Option<Duration> {
        request.body.as_ref()?;
        let source = self.earlier.get(from)?.as_ref()?;
        let pause = pause_between(&source.time, &request.time)?;
        is_stamp_of(value, time_of(source).ok()?.as_second()).then(|| pause.min(MAX_HOLD))
    }

    fn guess(&mut self, request: &Request, address: &str, field: &Field) -> Option<String> {
        let (scheme, value) = split_credentials(field.key, field.value);
        let variable = match Placeholder::whole(value) {
            Some(token) if token.role == Role::Token => {
                let known = self.tokens_by_name.get(field.key).cloned();
                let variable =
                    guesses::token_named(field.key, &self.earlier, known, &mut self.variables)?;
                self.tokens_by_name
                    .insert(field.key.to_owned(), variable.clone());
                variable
            }
            None if matches!(field.part, Part::Path | Part::Query)
                && guesses::may_follow_redirect(request, &self.earlier)
                && may_vary(value)
                && !has_marks(value.as_bytes())
                && !suite_redaction::is_placeholder(value) =>
            {
                let (field, variables) = ((address, value), &mut self.variables);
                guesses::following_redirect(request, field, &self.earlier, variables)?
            }
            _ => return None,
        };
        Some(format!("{scheme}{}", self.marks.add(variable)))
    }

    fn placeholders(
        &mut self,
        address: &str,
        field: &Field,
        conduct: Recorded,
    ) -> Option<NewValue> {
        let (scheme, value) = split_credentials(field.key, field.value);
        let whole = Placeholder::whole(value);
        let is_basic = field.part == Part::Header && scheme.trim().eq_ignore_ascii_case("basic");
        let account = whole
            .as_ref()
            .and_then(|it| it.account.clone())
            .filter(|_| is_basic);
        let scheme_of_secret = if account.is_some() { "" } else { scheme };
        let mut secret = None;
        let filled = Placeholder::replace_all(value, |placeholder| {
            match self.value_of(&placeholder, address, conduct, scheme_of_secret) {
                Ok(variable) => self.marks.add(secret.insert(variable).clone()),
                Err(text) => text,
            }
        })?;
        let text = match account {
            Some(account) if address == "header:authorization" && !account.is_empty() => {
                self.basic_auth = Some((account, filled));
                return None;
            }
            Some(account) => format!("{scheme}{}", self.encoded_login(&account, secret, &filled)),
            None => format!("{scheme}{filled}"),
        };
        let as_number = whole.is_some_and(|it| it.role == Role::SecretNumber);
        Some(NewValue { text, as_number })
    }

    /// What follows `Basic` where Hurl's own section will not do. Without `secret`, `text` is the password.
    fn encoded_login(&mut self, account: &str, secret: Option<Variable>, text: &str) -> String {
        let Some(secret) = secret else {
            return STANDARD.encode(format!("{account}:{text}"));
        };
        let before = quoted(&format!("{}:", account.replace('$', "$$")));
        let filters = format!(
            "replaceRegex {} {before} utf8Encode base64Encode",
            regex("^")
        );
        let encoded = self.variables.derive(&secret, "basic", &filters);
        self.marks.add(encoded)
    }

    /// A placeholder's variable, or else the text that is sent for it.
    fn value_of(
        &mut self,
        placeholder: &Placeholder,
        address: &str,
        conduct: Recorded,
        scheme: &str,
    ) -> Result<Variable, String> {
        let (name, role) = (&placeholder.name, conduct.role_of(placeholder));
        let variable = match role {
            Role::Wrong => return Err(wrong_value(placeholder, conduct)),
            _ if is_in_referer(address) => return Err(NOT_FOUND.to_owned()),
            Role::Secret | Role::SecretNumber => {
                self.is_login |= placeholder.account.is_some() && !address.starts_with("header:");
                let secret = match self.origins.of(placeholder) {
                    Origin::Given(secret) => secret,
                    Origin::MadeUp(_, value) => return Err(value),
                    Origin::Wrong { is_new } => {
                        return Err(wrong_value(placeholder, conduct.setting_a_password(is_new)));
                    }
                };
                Some(Variable {
                    is_secret: true,
                    ..Variable::given(&self.needed.add(&secret, scheme))
                })
            }
            Role::Cookie => {
                let variable =
                    guesses::cookie(name, &self.earlier, self.latest_login, &mut self.variables);
                self.notes.extend(variable.as_ref().map(|variable| {
                    let note = format!(
                        "{address} repeats the cookie {name}: move the capture of {} if another response sets it",
                        variable.name
                    );
                    (Gap::Guessed, note)
                }));
                variable
            }
            Role::Token => None,
        };
        variable.ok_or_else(|| {
            let note = format!("{address} is `{NOT_FOUND}`: Hurl has no response to take it from");
            self.notes.push((Gap::NotLive, note));
            NOT_FOUND.to_owned()
        })
    }
}
