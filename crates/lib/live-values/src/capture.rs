//! From one finished exchange to its entry in a capture.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use request_fields::{Part, is_private_address, media_type};
use suite_records::{Capture, Expected, FORMAT_VERSION, Headers, Offered, Request, header};
use suite_redaction::{
    Hints, Key, Placeholder, is_cookie_name, named_cookies, redact_agent, redact_host, redact_text,
};

use crate::fields::{OWN_TARGET, each_field};
use crate::learnt::Learnt;
use crate::refusal::password_forms;
use crate::{Focus, Page, decode_request_body, omit_packed_secrets, redirect_shape, set_cookies};

/// These describe one connection, one cache or one trace, and not what the visitor asked for.
#[rustfmt::skip]
const UNREPLAYABLE_HEADERS: [&str; 26] = [
    "host", "connection", "keep-alive", "te", "trailer", "transfer-encoding", "expect",
    "content-length", "content-md5", "accept-encoding", "if-none-match", "if-modified-since",
    "if-range", "http2-settings", "traceparent", "tracestate", "baggage", "sentry-trace",
    "x-request-id", "x-amzn-trace-id", "x-cloud-trace-context", "cdn-loop", "forwarded", "via",
    "proxy-connection", "proxy-authorization",
];
const UNREPLAYABLE_PREFIXES: [&str; 5] = [":", "x-forwarded-", "x-b3-", "x-envoy-", "cf-"];

/// What a user has asked to keep, against the privacy defaults.
#[derive(Clone, Copy, Debug, Default)]
pub struct Keep {
    pub client: bool,
    pub secrets: bool,
}

/// One finished exchange, as it was on the wire.
pub struct Observed<'a> {
    /// The visitor's address.
    pub client: &'a str,
    pub host: Option<String>,
    /// With every header, `Cookie` and `User-Agent` too, and with the response's status.
    pub request: Request,
    pub response_headers: &'a [(String, String)],
    /// Without its content encoding.
    pub response_body: Option<&'a [u8]>,
}

/// Makes capture entries. It learns from each which fields and values of later ones are secret.
pub struct Capturer {
    key: Key,
    keep: Keep,
    learnt: Mutex<Learnt>,
}

/// Drops the headers that a replay must not send as they were recorded.
pub fn keep_replayable_headers(headers: &mut Headers) {
    headers.retain(|(name, _)| {
        let has_prefix = |prefix: &&str| {
            name.get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        !UNREPLAYABLE_HEADERS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name))
            && !UNREPLAYABLE_PREFIXES.iter().any(has_prefix)
    });
}

impl Capturer {
    pub fn new(key: Key, keep: Keep) -> Self {
        Self {
            key,
            keep,
            learnt: Mutex::default(),
        }
    }

    pub fn capture(&self, observed: Observed) -> Capture {
        let Observed {
            client,
            host,
            mut request,
            response_headers,
            response_body,
        } = observed;
        let body = response_body.unwrap_or_default();
        let mut page = Page::read(&request.target, response_headers, body, Focus::Whole);
        page.add(OWN_TARGET, &request.target, 0, 0);
        let agent = header(&request.headers, "user-agent")
            .map(|agent| redact_agent(agent, Some(client)).into_owned());
        request
            .headers
            .retain(|(name, _)| !name.eq_ignore_ascii_case("user-agent"));
        keep_replayable_headers(&mut request.headers);
        decode_request_body(&mut request);
        request.expect = Some(Box::new(expected(&request.target, response_headers, &page)));
        let mut cookies_set: Vec<_> = set_cookies(response_headers).collect();
        cookies_set.retain(|(name, _)| is_cookie_name(name));
        let mut capture = Capture {
            format: FORMAT_VERSION,
            visitor: self.key.tag(client),
            private: is_private_address(client.as_bytes()),
            client: self.keep.client.then(|| client.to_owned()),
            host: host.map(|host| redact_host(&host, Some(client)).into_owned()),
            agent,
            cookies_sent: self.cookies_sent(&request),
            cookies_set: cookies_set
                .iter()
                .map(|(name, value)| (name.clone(), self.cookie_tag(value)))
                .collect(),
            offers: self.offers(&page, client),
            password_forms: password_forms(&request, &page, body),
            request,
            ..Capture::default()
        };
        suite_redaction::drop_client_headers(&mut capture.request.headers);
        if self.keep.secrets {
            each_field(&capture.request, |address, _, value| {
                capture
                    .fields
                    .push((address.into(), self.key.tag(value).into()));
            });
        } else {
            let mut learnt = self.learnt.lock().unwrap_or_else(PoisonError::into_inner);
            let is_login = self.redact(&mut capture, client, &mut learnt);
            learnt.read_response(&self.key, page, &cookies_set, is_login);
        }
        capture
    }

    /// Redacts the request, lists its fields, remembers its secrets, and tells whether it is a login.
    fn redact(&self, capture: &mut Capture, client: &str, learnt: &mut Learnt) -> bool {
        let mut sent = HashMap::default();
        each_field(&capture.request, |address, _, value| {
            sent.insert(address, (self.key.hash(value), Learnt::is_memorable(value)));
        });
        omit_packed_secrets(&mut capture.request, Some(client));
        learnt.redact(&self.key, &mut capture.request, client);
        let mut is_login = false;
        // Only addresses that are left are listed, since one may spell out a part of a secret.
        each_field(&capture.request, |address, field, value| {
            let Some((hash, is_memorable)) = sent.remove(&address) else {
                return;
            };
            capture
                .fields
                .push((address.into(), Key::tag_of(hash).into()));
            let Some(secret) = Placeholder::whole(value).filter(Placeholder::is_secret) else {
                return;
            };
            is_login |= field.part != Part::Header;
            if let Some(account) = secret
                .account
                .clone()
                .filter(|account| account.contains('@'))
            {
                let stand_in = Some(&self.key).made_up_email(&account);
                capture.accounts.push((stand_in, account));
            }
            if is_memorable {
                learnt.remember(hash, secret);
            }
        });
        capture.accounts.dedup();
        is_login
    }

    fn cookie_tag(&self, value: &str) -> String {
        if value.is_empty() || value == "deleted" {
            String::new()
        } else {
            self.key.tag(value)
        }
    }

    fn cookies_sent(&self, request: &Request) -> Vec<(String, String)> {
        let lines = request
            .headers
            .iter()
            .filter(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        lines
            .flat_map(|(_, line)| named_cookies(line))
            .map(|(name, value)| (name.to_owned(), self.cookie_tag(value)))
            .collect()
    }

    fn offers(&self, page: &Page, client: &str) -> BTreeMap<String, Vec<Offered>> {
        let places = page.offers.iter();
        let places = places.filter(|(place, _)| redact_text(place, Some(client)) == **place);
        let hashed = places.map(|(place, offers)| {
            let mut seen = HashSet::default();
            let distinct = offers
                .iter()
                .filter(|offer| offers.len() == 1 || seen.insert((&offer.value, offer.label)));
            let hashed =
                distinct.map(|offer| Offered(self.key.tag(&offer.value).into(), offer.label));
            (place.clone(), hashed.collect())
        });
        hashed.collect()
    }
}

fn expected(target: &str, headers: &[(String, String)], page: &Page) -> Expected {
    Expected {
        media: header(headers, "content-type").map(media_type),
        redirect: header(headers, "location").map(|location| redirect_shape(target, location)),
        asks_password: page.asks_password(),
        reports_error: page.reports_error,
    }
}
