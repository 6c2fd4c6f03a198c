//! What a request says about who sent it, as hashes.

use foldhash::HashMap;
use log_formats::Hit;
use request_fields::is_private_address;
use suite_records::{Body, Capture, is_read_method};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Sighting;
use super::signs::{is_placeholder, rotation};
use super::tokens::{Headers, handed_out};
use crate::event::mark;
use crate::{Settings, VisitorKey};

/// No real request has more session cookies.
const MOST_COOKIES: usize = 8;
const MOST_LOGIN_COOKIES: usize = 32;
const MOST_NAMES_REMEMBERED: usize = 4096;
/// A session cookie this long holds the session's data, and changes with it.
const SHORTEST_STATE_COOKIE: usize = 60;

/// How surely a cookie names a session. Only the strongest that a request sends are asked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// A forgery token, which tells browsers apart until a login gives them a session.
    Token,
    /// Not a cookie, but a bearer token.
    Bearer,
    Known,
    Named,
}

/// Describes one request at a time.
pub struct Identifier<'a> {
    settings: &'a Settings,
    strengths: HashMap<u64, Option<Strength>>,
    pub address: u64,
    pub marks: u8,
    /// See [`crate::event::Extra::Cookies`].
    pub cookies: Vec<u64>,
    pub later_cookies: Vec<u64>,
    pub login_cookies: Vec<u64>,
}

impl<'a> Identifier<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            strengths: HashMap::default(),
            address: 0,
            marks: 0,
            cookies: Vec::new(),
            later_cookies: Vec::new(),
            login_cookies: Vec::new(),
        }
    }

    /// `recording` names the HAR or GoReplay file, which stands in for an address that it lacks, and
    /// has the request's capture.
    #[inline]
    pub fn identify(&mut self, sighting: &Sighting, recording: Option<(&str, &Capture)>) {
        let hit = sighting.hit;
        let host = if hit.host.is_empty() {
            0
        } else {
            xxh3_64(hit.host.as_bytes())
        };
        self.identify_address(sighting, recording.map(|(name, _)| name), host);
        self.cookies.clear();
        self.later_cookies.clear();
        self.login_cookies.clear();
        let says_more = sighting.capture.is_some()
            || !hit.cookies.is_empty()
            || !hit.headers.is_empty()
            || !hit.response_headers.is_empty();
        if says_more && !self.settings.ignore_cookies {
            self.identify_session(sighting, recording.map(|(_, capture)| capture), host);
        }
    }

    fn identify_session(&mut self, sighting: &Sighting, recorded: Option<&Capture>, host: u64) {
        let hit = sighting.hit;
        let capture = sighting.capture.or(recorded);
        let exchange = Exchange { hit, capture, host };
        let strongest;
        if let Some(capture) = sighting.capture {
            (strongest, _) = self.note_sent(capture.cookies_sent.iter().map(borrowed), exchange);
            self.note_set(capture.cookies_set.iter().map(borrowed), exchange);
        } else {
            let may_change_any_time;
            (strongest, may_change_any_time) =
                self.note_sent(suite_redaction::cookies(hit.cookies), exchange);
            let set = hit
                .response_headers
                .iter()
                .filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie"));
            let mut set = set
                .filter_map(|(_, header)| suite_redaction::cookies(header).next())
                .peekable();
            let shows_rotation = recorded.is_some() || set.peek().is_some();
            self.note_set(set, exchange);
            if !shows_rotation && !self.cookies.is_empty() {
                self.marks |= if may_change_any_time {
                    mark::MAY_ROTATE
                } else {
                    rotation(hit)
                };
            }
        }
        self.note_tokens(strongest, exchange);
    }

    /// A token that anybody may have, such as a public key of the front end, must not join browsers.
    /// So it is known from another browser only if a response was seen to hand it out.
    fn note_tokens(&mut self, strongest: Strength, exchange: Exchange) {
        let hash = |token: &str| xxh3_64_with_seed(token.as_bytes(), exchange.host);
        let headers = Headers::of(exchange.hit, exchange.capture);
        if let Some(token) = headers.bearer.map(hash) {
            let own = self.of_browser(token, exchange);
            if strongest < Strength::Bearer {
                self.later_cookies.append(&mut self.cookies);
                self.cookies.push(own);
                self.login_cookies.push(token);
                self.marks = self.marks & mark::NO_ADDRESS | mark::BEARER;
            } else {
                self.later_cookies.push(own);
            }
        }
        for token in exchange
            .capture
            .into_iter()
            .flat_map(handed_out)
            .take(MOST_COOKIES)
            .map(hash)
        {
            self.later_cookies
                .extend([self.of_browser(token, exchange), token]);
            self.marks |= mark::HANDS_OUT
                | if strongest < Strength::Bearer {
                    mark::BEARER
                } else {
                    0
                };
        }
        if headers.has_referer && is_read_method(exchange.hit.method) {
            self.marks |= mark::REFERRED;
        }
    }

    fn of_browser(&self, hash: u64, exchange: Exchange) -> u64 {
        xxh3_64_with_seed(exchange.hit.agent.as_bytes(), hash ^ self.address)
    }

    #[inline]
    pub fn has_cookies(&self) -> bool {
        !self.cookies.is_empty() || !self.later_cookies.is_empty()
    }

    #[inline]
    pub fn names_nobody(&self) -> bool {
        self.marks & mark::NO_ADDRESS != 0 && self.cookies.is_empty()
    }

    #[inline]
    fn identify_address(&mut self, sighting: &Sighting, recording: Option<&str>, host: u64) {
        let hit = sighting.hit;
        let has_address = !is_placeholder(hit.client);
        let by_agent = self.settings.key == VisitorKey::AddressAgent;
        let stand_in = || recording.or((by_agent && !hit.agent.is_empty()).then_some(""));
        let client = if has_address {
            Some(hit.client)
        } else {
            stand_in()
        };
        self.marks = if client.is_some() {
            0
        } else {
            mark::NO_ADDRESS
        };
        // With no address, the hash only orders sessions of equal time, and spreads them over partitions.
        self.address = xxh3_64_with_seed(client.unwrap_or(hit.target).as_bytes(), host);
        // A private address is a balancer's or a tester's, and so that of many visitors.
        let is_private = || {
            sighting.capture.map_or_else(
                || is_private_address(hit.client.as_bytes()),
                |capture| capture.private,
            )
        };
        if by_agent || !has_address || (!hit.agent.is_empty() && is_private()) {
            self.address = xxh3_64_with_seed(hit.agent.as_bytes(), self.address);
        }
    }

    /// Gives the strongest, and tells whether any response may replace them, and not just a login's.
    fn note_sent<'c>(
        &mut self,
        cookies: impl Iterator<Item = (&'c str, &'c str)> + Clone,
        exchange: Exchange,
    ) -> (Strength, bool) {
        let (mut strongest, mut holds_state) = (Strength::Token, false);
        for (name, value) in cookies.clone() {
            let Some((strength, hash)) = self.weigh(name, value, exchange.host) else {
                continue;
            };
            if strength > strongest {
                self.later_cookies.append(&mut self.cookies);
                strongest = strength;
            }
            if strength == strongest {
                self.cookies.push(hash);
                holds_state |= value.len() >= SHORTEST_STATE_COOKIE && name.ends_with("session");
            } else {
                self.later_cookies.push(hash);
            }
        }
        if strongest == Strength::Token {
            for (name, value) in cookies.take(MOST_LOGIN_COOKIES) {
                if self.strength_of(name).is_none() && !is_placeholder(value) {
                    let hash = cookie_hash(name, value, exchange.host);
                    self.login_cookies
                        .extend([self.of_browser(hash, exchange), hash]);
                }
            }
        }
        self.cookies.truncate(MOST_COOKIES);
        self.later_cookies.truncate(MOST_COOKIES);
        (strongest, holds_state || strongest == Strength::Token)
    }

    /// Where a login sets no known session cookie, one of the application's own takes over.
    fn note_set<'c>(
        &mut self,
        cookies: impl Iterator<Item = (&'c str, &'c str)>,
        exchange: Exchange,
    ) {
        let (mut own, mut sets_known, mut deletes_known) = (Vec::new(), false, false);
        for (name, value) in cookies {
            let (strength, is_deleted) = (self.strength_of(name), is_placeholder(value));
            sets_known |= strength >= Some(Strength::Known) && !is_deleted;
            deletes_known |= strength >= Some(Strength::Known) && is_deleted;
            match strength {
                _ if is_deleted => {}
                Some(_) => self
                    .later_cookies
                    .push(cookie_hash(name, value, exchange.host)),
                None => own.push(cookie_hash(name, value, exchange.host)),
            }
        }
        self.later_cookies.truncate(2 * MOST_COOKIES);
        if own.is_empty() || sets_known || !(deletes_known || exchange.is_login()) {
            return;
        }
        self.marks |= mark::HANDS_OUT;
        // Of several, one may be the same for everybody.
        self.later_cookies.extend((own.len() == 1).then(|| own[0]));
        for hash in own.into_iter().take(MOST_COOKIES) {
            self.later_cookies.push(self.of_browser(hash, exchange));
        }
    }

    fn strength_of(&mut self, name: &str) -> Option<Strength> {
        if self.strengths.len() > MOST_NAMES_REMEMBERED {
            self.strengths.clear();
        }
        let known = self.strengths.entry(xxh3_64(name.as_bytes()));
        *known.or_insert_with(|| strength(name, self.settings))
    }

    fn weigh(&mut self, name: &str, value: &str, host: u64) -> Option<(Strength, u64)> {
        let strength = self.strength_of(name)?;
        (!is_placeholder(value)).then(|| (strength, cookie_hash(name, value, host)))
    }
}

/// One request.
#[derive(Clone, Copy)]
struct Exchange<'a> {
    hit: &'a Hit<'a>,
    capture: Option<&'a Capture>,
    /// The hash of its host.
    host: u64,
}

impl Exchange<'_> {
    fn is_login(self) -> bool {
        let body = self
            .capture
            .map_or(self.hit.body, |capture| capture.request.body.as_ref());
        let has_password = matches!(body, Some(Body::Text(text)) if text.contains("{{secret:") || text.contains("passw"));
        has_password || rotation(self.hit) == mark::MAY_ROTATE
    }
}

fn cookie_hash(name: &str, value: &str, host: u64) -> u64 {
    xxh3_64_with_seed(value.as_bytes(), xxh3_64(name.as_bytes()) ^ host)
}

fn borrowed((name, hash): &(String, String)) -> (&str, &str) {
    (name, hash)
}

fn strength(name: &str, settings: &Settings) -> Option<Strength> {
    let lower = name.to_ascii_lowercase();
    if settings
        .cookies
        .iter()
        .any(|named| named.eq_ignore_ascii_case(name))
    {
        Some(Strength::Named)
    } else if suite_redaction::is_session_cookie(name) {
        Some(Strength::Known)
    } else {
        ["csrf", "xsrf", "antiforgery"]
            .iter()
            .any(|stem| lower.contains(stem))
            .then_some(Strength::Token)
    }
}
