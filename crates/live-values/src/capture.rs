//! From one finished exchange to its entry in a capture.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use redaction::{Key, cookies, redact_text};

use request_fields::media_type;
use suite_records::{Body, Capture, Expected, FORMAT_VERSION, Headers, Offered, Request, header};

use crate::fields::{OWN_TARGET, each_field};
use crate::learnt::Learnt;
use crate::refusal::password_forms;
use crate::{Focus, Page, decode_body, redirect_shape, set_cookies};

/// A compressed request body is kept only if it expands to no more than this.
const MAX_DECODED_BYTES: usize = 64 << 20;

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
        page.add(OWN_TARGET.to_owned(), &request.target, 0, 0);
        let agent = header(&request.headers, "user-agent")
            .map(|agent| redact_text(agent, Some(client)).into_owned());
        request
            .headers
            .retain(|(name, _)| !name.eq_ignore_ascii_case("user-agent"));
        keep_replayable_headers(&mut request.headers);
        decode_request_body(&mut request);
        request.expect = Some(Box::new(expected(&request.target, response_headers, &page)));
        let mut capture = Capture {
            format: FORMAT_VERSION,
            visitor: self.key.tag(client),
            client: self.keep.client.then(|| client.to_owned()),
            host,
            agent,
            cookies_sent: self.cookies_sent(&request),
            cookies_set: set_cookies(response_headers)
                .map(|(name, value)| (name, self.cookie_tag(&value)))
                .collect(),
            fields: self.fields(&request),
            offers: self.offers(&page),
            password_forms: password_forms(&request, &page, body),
            request,
        };
        if self.keep.secrets {
            redaction::drop_client_headers(&mut capture.request.headers);
        } else {
            self.redact(&mut capture.request, client, page, response_headers);
        }
        capture
    }

    fn redact(
        &self,
        request: &mut Request,
        client: &str,
        page: Page,
        response_headers: &[(String, String)],
    ) {
        let mut learnt = self.learnt.lock().unwrap_or_else(PoisonError::into_inner);
        let is_login = learnt.redact(&self.key, request, client);
        learnt.read_response(&self.key, page, response_headers, is_login);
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
            .flat_map(|(_, line)| cookies(line))
            .map(|(name, value)| (name.to_owned(), self.cookie_tag(value)))
            .collect()
    }

    fn fields(&self, request: &Request) -> Vec<(String, String)> {
        let mut fields = Vec::new();
        each_field(request, |address, _, value| {
            fields.push((
                redact_text(&address, None).into_owned(),
                self.key.tag(value),
            ))
        });
        fields
    }

    fn offers(&self, page: &Page) -> BTreeMap<String, Vec<Offered>> {
        let hashed = page.offers.iter().map(|(place, offers)| {
            let mut seen = HashSet::new();
            let distinct = offers
                .iter()
                .filter(|offer| seen.insert((&offer.value, offer.label)));
            (
                place.clone(),
                distinct
                    .map(|offer| Offered(self.key.tag(&offer.value), offer.label))
                    .collect(),
            )
        });
        hashed.collect()
    }
}

/// A body that cannot be opened cannot be searched for secrets, and so is not kept.
fn decode_request_body(request: &mut Request) {
    let Some(encoding) = header(&request.headers, "content-encoding") else {
        return;
    };
    let Some(Ok(Some(bytes))) = request.body.as_ref().map(Body::bytes) else {
        return;
    };
    request.body = Some(match decode_body(encoding, &bytes, MAX_DECODED_BYTES) {
        Ok(decoded) if decoded.len() <= MAX_DECODED_BYTES => Body::from_bytes(decoded),
        _ => Body::Omitted {
            bytes: bytes.len() as u64,
            digest: None,
        },
    });
    request
        .headers
        .retain(|(name, _)| !name.eq_ignore_ascii_case("content-encoding"));
}

fn expected(target: &str, headers: &[(String, String)], page: &Page) -> Expected {
    Expected {
        media: header(headers, "content-type").map(media_type),
        redirect: header(headers, "location").map(|location| redirect_shape(target, location)),
        asks_password: page.asks_password(),
        reports_error: page.reports_error,
    }
}
