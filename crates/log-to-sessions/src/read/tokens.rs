//! Bearer tokens, which name a visitor as a session cookie does.

use log_formats::Hit;
use suite_records::{Capture, header};
use suite_redaction::{Sensitivity, sensitivity, split_scheme};

/// What a request's headers say of its visitor.
#[derive(Default)]
pub struct Headers<'a> {
    /// The token, or its keyed hash.
    pub bearer: Option<&'a str>,
    pub has_referer: bool,
}

impl<'a> Headers<'a> {
    pub fn of(hit: &Hit<'a>, capture: Option<&'a Capture>) -> Self {
        let mut found = Self::default();
        let Some(Capture {
            request, fields, ..
        }) = capture
        else {
            for (name, value) in hit.headers.iter() {
                found.has_referer |= name.eq_ignore_ascii_case("referer");
                found.bearer = found.bearer.or_else(|| token_in(name, value));
            }
            return found;
        };
        found.has_referer = header(&request.headers, "referer").is_some();
        let mut headers = request.headers.iter();
        found.bearer = headers
            .find(|(name, value)| token_in(name, value).is_some())
            .and_then(|(name, _)| {
                let is_own = |address: &str| {
                    address
                        .strip_prefix("header:")
                        .is_some_and(|own| own.eq_ignore_ascii_case(name))
                };
                fields
                    .iter()
                    .find(|(address, _)| is_own(address))
                    .map(|(_, tag)| tag.as_str())
            });
        found
    }
}

/// A signature differs from request to request, and a password or an API key serves many visits.
fn token_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let is_one_of = |text: &str, wanted: &[&str]| {
        wanted
            .iter()
            .any(|wanted| wanted.eq_ignore_ascii_case(text))
    };
    let is_named_so = is_one_of(
        name,
        &[
            "x-auth-token",
            "x-access-token",
            "x-session-token",
            "x-token",
            "access-token",
        ],
    );
    if !is_named_so && !is_one_of(name, &["authorization", "x-authorization"]) {
        return None;
    }
    let (scheme, token) = split_scheme(value.trim());
    let is_bearer = is_one_of(scheme.trim(), &["bearer", "token", "jwt", "dpop"])
        || (scheme.is_empty() && !token.contains(' '));
    (is_bearer && !log_formats::is_placeholder(token.as_bytes()) && token != "undefined")
        .then_some(token)
}

/// The keyed hashes of the tokens in the answer to a write or in a redirect.
pub fn handed_out(capture: &Capture) -> impl Iterator<Item = &str> {
    let request = &capture.request;
    let may_hand_out =
        request.write_method().is_some() || matches!(request.status, Some(302 | 303));
    let places = may_hand_out
        .then(|| capture.offers.iter())
        .into_iter()
        .flatten();
    let tokens = places.filter(|(place, offered)| {
        let is_for_programs = ["json:", "header:", "fragment:", "body:", "xml:"]
            .iter()
            .any(|sort| place.starts_with(sort));
        offered.len() == 1
            && is_for_programs
            && sensitivity(live_values::name_of(place)) == Some(Sensitivity::Secret)
    });
    tokens.map(|(_, offered)| offered[0].0.as_str())
}
