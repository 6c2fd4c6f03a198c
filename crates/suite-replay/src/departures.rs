//! The ways in which a replay leaves its recording.

use std::sync::LazyLock;

use live_values::{Page, redirect_shape};
use regex::bytes::Regex;
use request_fields::media_type;
use suite_records::{Body, Departure, Expected, Request, header};

use crate::reply::Reply;

/// nginx logs it for a client that left before the response.
const CLIENT_LEFT: u16 = 499;

/// nginx logs it where it closed the connection without a response.
const DROPPED: u16 = 444;

static PASSWORD_INPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(?:password|PASSWORD|Password)["'\s/>]"#).expect("a valid pattern")
});

static ERROR_IN_JSON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:error|fail|ok"|success"|authenticated")"#).expect("a valid pattern")
});

pub fn departure(kind: &str, detail: String) -> Departure {
    Departure {
        kind: kind.to_owned(),
        detail,
    }
}

/// Why a request's body cannot be sent as it was, if it cannot.
pub fn missing_body(request: &Request) -> Option<String> {
    match &request.body {
        Some(Body::Omitted { bytes, .. }) => {
            Some(format!("its body of {bytes} bytes was not recorded"))
        }
        None if ["POST", "PUT", "PATCH"].contains(&request.method.as_str()) => {
            Some("its body was never logged".to_owned())
        }
        _ => None,
    }
}

/// What a session has sent of the user's secrets.
#[derive(Default)]
pub struct Credentials {
    pub has_sent_any: bool,
    /// Whether its latest request sent an account's password, outside the headers.
    pub is_login: bool,
}

impl Credentials {
    /// A departure that a wrong secret would cause becomes one of the kind `login`.
    pub fn explain(&self, found: Departure, status: u16) -> Departure {
        let is_refused = self.has_sent_any && found.kind == "status" && matches!(status, 401 | 403);
        if self.is_login || is_refused {
            return departure("login", found.detail);
        }
        found
    }
}

/// What was recorded of one response.
pub struct Recording {
    status: Option<u16>,
    expected: Option<Box<Expected>>,
    asks_for_range: bool,
}

impl Recording {
    pub fn of(request: &Request) -> Self {
        Self {
            status: request
                .status
                .filter(|&status| status >= 100 && status != CLIENT_LEFT),
            expected: request.expect.clone(),
            asks_for_range: header(&request.headers, "range").is_some(),
        }
    }

    /// The status that a replay should meet, if any.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// Whether the recorded request got no response either.
    pub fn was_dropped(&self) -> bool {
        self.status == Some(DROPPED)
    }

    /// A replay has no cache, so it gets the whole where the visitor was told to use theirs.
    pub fn is_met_by_200(&self) -> bool {
        self.status == Some(304) || (self.status == Some(206) && !self.asks_for_range)
    }

    /// A quick test of whether `compare` could learn anything from a page of this body.
    pub fn needs_page(&self, body: &[u8], is_json: bool) -> bool {
        self.expected
            .as_ref()
            .is_some_and(|expected| match is_json {
                true => expected.reports_error || ERROR_IN_JSON.is_match(body),
                false => {
                    expected.reports_error
                        || (!expected.asks_password && PASSWORD_INPUT.is_match(body))
                }
            })
    }

    /// The plainest sign that the live response is not the recorded one.
    pub(crate) fn compare(
        &self,
        target: &str,
        reply: &Reply,
        page: Option<&Page>,
    ) -> Option<Departure> {
        match self.status {
            Some(_) if reply.status == 200 && self.is_met_by_200() => return None,
            Some(status) if status != reply.status => {
                return Some(departure(
                    "status",
                    format!("status {}, recorded {status}", reply.status),
                ));
            }
            _ => {}
        }
        let expected = self.expected.as_deref()?;
        let redirect =
            header(&reply.headers, "location").map(|location| redirect_shape(target, location));
        if let Some(recorded) = expected
            .redirect
            .as_ref()
            .filter(|&recorded| redirect.as_ref() != Some(recorded))
        {
            return Some(departure(
                "redirect",
                format!(
                    "redirect to {}, recorded {recorded}",
                    redirect.as_deref().unwrap_or("nowhere")
                ),
            ));
        }
        if page.is_some_and(Page::asks_password)
            && !expected.asks_password
            && expected.media.is_some()
        {
            return Some(departure(
                "login",
                "the page asks for a password, and the recorded one did not".to_owned(),
            ));
        }
        if let Some(page) = page.filter(|page| page.reports_error != expected.reports_error) {
            let detail = if page.reports_error {
                "an error, and the recorded one did not"
            } else {
                "no error, and the recorded one did"
            };
            return Some(departure("error", format!("the response reports {detail}")));
        }
        let (live, recorded) = (
            media_type(header(&reply.headers, "content-type")?),
            expected.media.as_ref()?,
        );
        // Servers disagree on what to call a script or an icon, and that changes nothing.
        let is_document = |media: &str| media.ends_with("html") || media.ends_with("json");
        (live != *recorded && (is_document(&live) || is_document(recorded)))
            .then(|| departure("type", format!("{live}, recorded {recorded}")))
    }
}
