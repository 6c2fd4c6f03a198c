//! The values that one response offers.

use std::borrow::Cow;
use std::sync::Arc;

use cookie::Cookie;
use foldhash::HashMap;
use request_fields::{Field, Part, Syntax, WHOLE_NAME, media_type, percent_decoded, split_origin};
use suite_records::header;
use suite_redaction::{
    is_random_name, is_secret_name, redact_text, split_credentials, split_scheme,
};
use url::Url;

use crate::fields::steady_name;
use crate::shape::{
    is_distinctive, is_id_name, is_number, label, may_vary, own_url, resolve, target_shape,
};
use crate::{Focus, html, partial, script};

/// Values past this point of a body are not found.
pub const MAX_SCANNED_BYTES: usize = 16 << 20;

/// Of one place in one response, so that a long list crowds out no token.
const MAX_VALUES_IN_A_PLACE: usize = 5_000;
const MAX_PLACES: usize = 5_000;

/// The JSON keys whose text tells one object of a list from the next.
const TITLE_KEYS: [&str; 8] = [
    "name", "title", "label", "subject", "username", "text", "slug", "sku",
];

/// Headers that no request repeats.
#[rustfmt::skip]
const DULL_HEADERS: [&str; 15] = [
    "content-", "server", "date", "expires", "last-modified", "cache-", "x-powered-by", "x-runtime",
    "keep-alive", "connection", "strict-", "x-xss", "via", "alt-svc", "x-request-id",
];

/// One value in one place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Offer {
    pub value: String,
    pub label: u16,
    /// The values of one form, link or object share it.
    pub group: u32,
    /// The shape of the link that it stands in, if any.
    pub link: Option<Arc<str>>,
}

/// A form's password input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PasswordInput {
    /// The shape of the path that the form goes to.
    pub action: String,
    pub name: String,
}

/// What a response offers and asks.
#[derive(Debug, Default)]
pub struct Page {
    pub(crate) offers: HashMap<String, Vec<Offer>>,
    pub(crate) password_inputs: Vec<PasswordInput>,
    /// Where the forms go that take a password in an input which shows it.
    pub(crate) plain_password_forms: Vec<String>,
    pub(crate) offers_logout: bool,
    /// Whether it is JSON that reports an error.
    pub reports_error: bool,
    pub(crate) focus: Focus,
    /// The label of each group, the first of which is 1.
    group_labels: Vec<Option<u16>>,
}

/// Whether the body of a response with this type can offer values.
pub fn is_scanned(content_type: Option<&str>) -> bool {
    let media = media_type(content_type.unwrap_or_default());
    let is_text = media.is_empty()
        || media.starts_with("text/")
        || ["json", "xml", "javascript", "urlencoded"]
            .iter()
            .any(|end| media.ends_with(end));
    is_text && !["text/css", "text/event-stream", "image/svg+xml"].contains(&media.as_str())
}

/// The cookies that a response sets, with an empty value for those that it deletes.
pub fn set_cookies(headers: &[(String, String)]) -> impl Iterator<Item = (String, String)> {
    let lines = headers
        .iter()
        .filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie"))
        .flat_map(|(_, value)| value.lines());
    lines
        .filter_map(|line| Cookie::parse(line).ok())
        .map(|cookie| {
            // Deletions name a day near 1970. The clock plays no part, so old recordings read the same.
            let has_expired = || {
                cookie
                    .expires_datetime()
                    .is_some_and(|time| time.year() <= 2000)
            };
            let is_deleted = cookie
                .max_age()
                .map_or_else(has_expired, |age| !age.is_positive());
            let value = if is_deleted {
                ""
            } else {
                cookie.value_trimmed()
            };
            (cookie.name().to_owned(), value.to_owned())
        })
}

impl Page {
    /// Reads the response to `target`. The body comes without its content encoding.
    pub fn read(target: &str, headers: &[(String, String)], body: &[u8], focus: Focus) -> Self {
        let mut page = Self {
            focus,
            ..Self::default()
        };
        let url = own_url(target);
        page.read_headers(&url, headers);
        let content_type = header(headers, "content-type");
        if focus > Focus::Headers && is_scanned(content_type) {
            let media = media_type(content_type.unwrap_or_default());
            page.read_body(&url, &media, &body[..body.len().min(MAX_SCANNED_BYTES)]);
            page.label_groups();
        }
        page
    }

    /// Whether this is a page for visitors who have not logged in, with a password input.
    pub fn asks_password(&self) -> bool {
        !self.password_inputs.is_empty() && !self.offers_logout
    }

    fn read_headers(&mut self, url: &Url, headers: &[(String, String)]) {
        for (name, value) in headers {
            let name: Cow<str> = if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
                name.to_ascii_lowercase().into()
            } else {
                name.into()
            };
            match &*name {
                "location" | "content-location" | "hx-redirect" | "hx-location" => {
                    self.add_link("location", url, value, 0);
                    let (_, fragment) = value.split_once('#').unwrap_or_default();
                    self.read_pairs("fragment", fragment.as_bytes());
                }
                "refresh" => self.add_refresh("location", url, value),
                "link" => value
                    .split(['<', '>'])
                    .skip(1)
                    .step_by(2)
                    .for_each(|link| self.add_link("link", url, link, 0)),
                "set-cookie" => {}
                _ if DULL_HEADERS.iter().any(|dull| name.starts_with(dull)) => {}
                _ => self.add_named("header", &name, split_credentials(&name, value).1, 0),
            }
        }
        for (name, value) in set_cookies(headers) {
            if suite_redaction::is_cookie_name(&name) {
                self.add_named("cookie", &name, &percent_decoded(value.as_bytes()), 0);
            }
        }
    }

    fn read_body(&mut self, url: &Url, media: &str, body: &[u8]) {
        // Some servers put this before JSON, so that no page can load it as a script.
        let body = body
            .strip_prefix(b")]}'")
            .map_or(body, |rest| rest.strip_prefix(b",").unwrap_or(rest));
        let trimmed = body.trim_ascii();
        if media.ends_with("javascript") {
            script::read(self, url, &String::from_utf8_lossy(body));
        } else if !trimmed.starts_with(b"<")
            && Syntax::of_body(Some(media), &trimmed[..trimmed.len().min(256)])
                == Some(Syntax::Json)
        {
            self.read_json(url, body);
        } else if media.ends_with("urlencoded") {
            self.read_pairs("body", trimmed);
        } else if partial::is_panel_update(trimmed) {
            partial::read_panel_inputs(self, body);
            html::read(self, url, body);
        } else if memchr::memchr(b'<', trimmed).is_none() {
            let word = String::from_utf8_lossy(trimmed);
            if word.len() <= 4096 && !word.contains([' ', '\n']) && may_vary(&word) {
                self.add("body:id", word.trim_matches('"'), 0, 0);
            }
        } else if media.ends_with("xml") && !media.contains("html") {
            partial::read_xml(self, url, body);
        } else {
            html::read(self, url, body);
        }
    }

    fn read_pairs(&mut self, kind: &str, pairs: &[u8]) {
        Syntax::Form.scan(pairs, |field| {
            self.add_named(kind, field.name, field.value, 0)
        });
    }

    fn read_json(&mut self, url: &Url, json: &[u8]) {
        let mut objects: HashMap<String, u32> = HashMap::default();
        Syntax::Json.scan(json, |field| {
            self.reports_error |= is_error_report(field);
            let is_title = TITLE_KEYS.contains(&field.key);
            let is_link = is_link(field.value);
            let is_markup = field.value.contains("<input");
            // `"order": 7` may be an id, where `"orders": 7` is a count.
            let is_offered = is_worth_offering(field.key, field.value)
                || (is_number(field.value) && !field.key.ends_with('s'));
            if !(is_title || is_link || is_markup || is_offered) {
                return;
            }
            let parent = field.name.rsplit_once('/').map_or("", |(parent, _)| parent);
            let group = *objects
                .entry(parent.to_owned())
                .or_insert_with(|| self.new_group());
            if is_title {
                self.label_group(group, || label([field.value]));
            }
            if is_markup {
                html::read(self, url, field.value.as_bytes());
            } else if is_link {
                self.add_link("link", url, field.value, group);
            }
            if is_offered {
                self.add(
                    &format!("json:{}", pointer_shape(field.name)),
                    field.value,
                    0,
                    group,
                );
            }
        });
    }

    pub(crate) fn new_group(&mut self) -> u32 {
        self.group_labels.push(None);
        self.group_labels.len() as u32
    }

    /// The first label that a group is given stays.
    pub(crate) fn label_group(&mut self, group: u32, label: impl FnOnce() -> u16) {
        self.group_labels[group as usize - 1].get_or_insert_with(label);
    }

    /// Mixes each group's label into those of its values.
    fn label_groups(&mut self) {
        for offer in self
            .offers
            .values_mut()
            .flatten()
            .filter(|offer| offer.group > 0)
        {
            let label = self.group_labels[offer.group as usize - 1];
            offer.label ^= label.map_or(0, |label| label.rotate_left(1));
        }
    }

    pub(crate) fn add(&mut self, place: &str, value: &str, label: u16, group: u32) {
        let value = split_scheme(value).1.to_owned();
        self.push(
            place,
            Offer {
                value,
                label,
                group,
                link: None,
            },
        );
    }

    fn push(&mut self, place: &str, offer: Offer) {
        if offer.value.is_empty() {
            return;
        }
        let has_room = self.offers.len() < MAX_PLACES;
        let offers = match self.offers.get_mut(place) {
            Some(offers) => offers,
            None if has_room => self
                .offers
                .entry(redact_text(place, None).into_owned())
                .or_default(),
            None => return,
        };
        if offers.len() < MAX_VALUES_IN_A_PLACE {
            offers.push(offer);
        }
    }

    /// Offers a value if it, or its name, suggests that a request may carry it back.
    pub(crate) fn add_named(&mut self, kind: &str, name: &str, value: &str, group: u32) {
        if is_worth_offering(name, value) {
            let name = if suite_redaction::looks_like_token(name) {
                "*"
            } else {
                name
            };
            self.add(&[kind, ":", name].concat(), value, 0, group);
        }
    }

    pub(crate) fn add_link(&mut self, kind: &str, base: &Url, link: &str, group: u32) {
        if kind == "link"
            && self.focus < Focus::Whole
            && !link.contains('=')
            && !link.is_empty()
            && !link.starts_with('#')
        {
            return;
        }
        let Some(target) = resolve(base, link.trim()) else {
            return;
        };
        let mut shapes = None;
        Syntax::Target.scan(target.as_bytes(), |field| {
            if !may_vary(field.value) && (field.part == Part::Path || !is_secret_name(field.name)) {
                return;
            }
            let link = shapes.get_or_insert_with(|| {
                let link = target_shape(&target);
                Arc::<str>::from(link)
            });
            let path = link.split('?').next().unwrap_or_default();
            let (part, name, value) = if is_random_name(field.name) && field.value == "1" {
                (Part::Name, WHOLE_NAME, field.name)
            } else {
                (field.part, steady_name(field.name), field.value)
            };
            let place = [kind, ":", path, ">", part.label(), ":", name].concat();
            let own_words = if field.part == Part::Path {
                field.value
            } else {
                ""
            };
            let label = label([link, own_words]);
            self.push(
                &place,
                Offer {
                    value: value.to_owned(),
                    label,
                    group,
                    link: Some(link.clone()),
                },
            );
        });
    }

    /// `5; url=/next`
    pub(crate) fn add_refresh(&mut self, kind: &str, base: &Url, refresh: &str) {
        if let Some((_, link)) = refresh.split_once('=') {
            self.add_link(kind, base, link.trim_matches(['\'', '"']), 0);
        }
    }
}

pub(crate) fn is_link(value: &str) -> bool {
    let is_absolute = value.starts_with('/') || !split_origin(value).0.is_empty();
    let has_query = value
        .split_once('?')
        .is_some_and(|(_, query)| query.contains('='));
    (is_absolute || has_query) && value.len() <= 4096 && !value.contains([' ', '\n', '<'])
}

fn is_worth_offering(name: &str, value: &str) -> bool {
    let value = split_scheme(value).1;
    let is_word = !value.contains([' ', '\n']) && !["true", "false"].contains(&value);
    is_word
        && (is_distinctive(value)
            || is_secret_name(name)
            || (value.len() <= 200 && is_id_name(name)))
}

/// `/items/*/id` for `/items/3/id`.
fn pointer_shape(pointer: &str) -> String {
    let is_steady = |key: &str| {
        key.starts_with(|c: char| !c.is_ascii_digit()) && !suite_redaction::looks_like_token(key)
    };
    pointer
        .split('/')
        .skip(1)
        .flat_map(|key| ["/", if is_steady(key) { key } else { "*" }])
        .collect()
}

fn is_error_report(field: &Field) -> bool {
    match field.name.split('/').nth(1) {
        Some("error" | "errors") => !["", "false", "0"].contains(&field.value),
        Some("ok" | "success" | "authenticated") => field.value == "false",
        Some("status") => ["error", "fail", "failed", "failure"].contains(&field.value),
        _ => false,
    }
}
