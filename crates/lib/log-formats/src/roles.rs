//! What a named field means, whether it is a W3C column, a JSON key or a variable of a log format.

use suite_records::Body;

use crate::clock::{Clock, SECOND, in_range, time_of_day};
use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::{self, Fields, is_placeholder};
use crate::scan;

/// A single-valued field. Of two that say the same, the earlier here is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    StartTime,
    Time,
    /// Perhaps only when a shipper saw the line, or a duration.
    VagueTime,
    Date,
    Forwarded,
    RealIp,
    Client,
    Peer,
    Method,
    Target,
    RequestLine,
    Path,
    Query,
    Status,
    Host,
    /// The host that a server chose, as opposed to the one asked for.
    ServerName,
    Agent,
    Cookies,
    Body,
    BodyLength,
    /// The line that a log shipper wrapped.
    Message,
    Level,
    Logger,
    Stream,
    RecordType,
}

const SLOTS: usize = Slot::RecordType as usize + 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Ignored,
    Slot(Slot),
    Cookie(String),
    Header(String),
    /// Kept only with a write, which applications check for where it came from.
    WriteHeader(String),
    ResponseHeader(String),
}

/// Headers that concern the connection or the cache, or that a proxy added. A name with `-` at its end is a prefix.
const ROUTINE_HEADERS: [&str; 30] = [
    "accept-encoding",
    "cache-control",
    "cdn-loop",
    "cf-",
    "cloudfront-",
    "connection",
    "dnt",
    "expect",
    "from",
    "if-modified-since",
    "if-none-match",
    "keep-alive",
    "pragma",
    "priority",
    "proxy-",
    "sec-",
    "te",
    "traceparent",
    "tracestate",
    "transfer-encoding",
    "upgrade-insecure-requests",
    "via",
    "x-amz-cf-",
    "x-amzn-trace-id",
    "x-b3-",
    "x-cloud-trace-context",
    "x-envoy-",
    "x-forwarded-",
    "x-original-",
    "x-request-id",
];

impl Role {
    /// A request header of a recording.
    pub(crate) fn header(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        Self::Slot(match name.as_str() {
            "host" | ":authority" => Slot::Host,
            "user-agent" => Slot::Agent,
            "cookie" => Slot::Cookies,
            "content-length" => Slot::BodyLength,
            "x-forwarded-for" | "forwarded" => Slot::Forwarded,
            "x-real-ip" | "cf-connecting-ip" | "true-client-ip" | "x-client-ip"
            | "fastly-client-ip" => Slot::RealIp,
            "transfer-encoding" => return Self::Ignored,
            _ if is_token(&name) => return Self::Header(name),
            _ => return Self::Ignored,
        })
    }

    /// A request header of an access log, where `_` may stand for `-`. Those that no replay sends are left out early.
    pub(crate) fn logged_header(name: &str) -> Self {
        let is_routine = |name: &str| {
            let fits =
                |known: &&str| name == *known || known.ends_with('-') && name.starts_with(known);
            ROUTINE_HEADERS.iter().any(fits)
        };
        match Self::header(&name.replace('_', "-")) {
            Self::Header(name) if is_routine(&name) => Self::Ignored,
            Self::Header(name) if name == "referer" || name == "origin" => Self::WriteHeader(name),
            role => role,
        }
    }

    pub(crate) fn response_header(name: &str) -> Self {
        if is_token(name) {
            Self::ResponseHeader(name.to_ascii_lowercase())
        } else {
            Self::Ignored
        }
    }

    /// Of a logged response, only the cookies that it sets and where it leads say anything about a session.
    pub(crate) fn logged_response_header(name: &str) -> Self {
        match name.to_ascii_lowercase().replace('_', "-") {
            name if name == "set-cookie" || name == "location" => Self::ResponseHeader(name),
            _ => Self::Ignored,
        }
    }
}

fn is_token(name: &str) -> bool {
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !name.is_empty() && name.bytes().all(fits)
}

/// The values of one line, by slot. An absent one is empty.
pub(crate) struct Values<'a> {
    slots: [&'a [u8]; SLOTS],
    write_headers: [(&'static str, &'a [u8]); 2],
    escapes: Escapes,
}

impl<'a> Values<'a> {
    #[inline]
    pub(crate) fn new(escapes: Escapes) -> Self {
        Self {
            slots: [&[]; SLOTS],
            write_headers: [("origin", &[]), ("referer", &[])],
            escapes,
        }
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> &'a [u8] {
        self.slots[slot as usize]
    }

    #[inline]
    fn first<const N: usize>(&self, slots: [Slot; N]) -> &'a [u8] {
        let mut values = slots.into_iter().map(|slot| self.get(slot));
        values.find(|value| !value.is_empty()).unwrap_or_default()
    }

    /// The first value of a slot counts, except that cookies add up.
    #[inline(always)]
    pub(crate) fn put(&mut self, role: &Role, value: &'a [u8], details: &mut Details) {
        match role {
            Role::Ignored => {}
            _ if matches!(value, b"" | b"-") => {}
            Role::Slot(slot) if self.get(*slot).is_empty() => self.slots[*slot as usize] = value,
            _ => self.put_detail(role, value, details),
        }
    }

    fn put_detail(&mut self, role: &Role, value: &'a [u8], details: &mut Details) {
        let escapes = self.escapes;
        // A `+` in a media type or a token is its own.
        let header_escapes = if escapes == Escapes::Plus {
            Escapes::None
        } else {
            escapes
        };
        match role {
            _ if is_placeholder(value) => {}
            Role::Slot(Slot::Cookies) => details.add_cookies(None, value, escapes),
            Role::Cookie(name) => details.add_cookies(Some(name), value, escapes),
            Role::Header(name) => details.headers.push(name, value, header_escapes),
            Role::WriteHeader(name) => self.write_headers[usize::from(name == "referer")].1 = value,
            Role::ResponseHeader(name) if name == "set-cookie" => {
                details.add_set_cookies(value, escapes)
            }
            Role::ResponseHeader(name) => details.response_headers.push(name, value, escapes),
            Role::Ignored | Role::Slot(_) => {}
        }
    }

    #[inline]
    pub(crate) fn time(&self, clock: &mut Clock) -> Option<i64> {
        for slot in [Slot::StartTime, Slot::Time, Slot::VagueTime] {
            if let text @ [_, ..] = self.get(slot)
                && let Some(time) = clock.field(text)
            {
                return Some(time);
            }
        }
        self.time_on(clock.numeric_day(self.get(Slot::Date))?.0)
    }

    /// A time of day in UTC, as W3C logs have it.
    #[inline]
    pub(crate) fn time_on(&self, day: i64) -> Option<i64> {
        let time = self.first([Slot::Time, Slot::VagueTime]);
        let since_midnight = match time {
            [_, _, b':', _, _] => {
                (scan::number(&time[..2])? * 60 + scan::number(&time[3..])?) * 60 * SECOND
            }
            _ => time_of_day(time).filter(|(_, rest)| rest.is_empty())?.0,
        };
        in_range(day + since_midnight)
    }

    #[inline]
    pub(crate) fn fields(&self, time: i64, details: &mut Details) -> Fields<'a> {
        let mut fields = Fields::new(time, self.escapes);
        self.read_request(&mut fields);
        fields.forwarded = self.first([Slot::Forwarded, Slot::RealIp]);
        fields.peer = self.first([Slot::Client, Slot::Peer]);
        fields.status = fields::status(self.get(Slot::Status));
        fields.host = self.first([Slot::Host, Slot::ServerName]);
        fields.agent = self.get(Slot::Agent);
        fields.cookies = self.get(Slot::Cookies);
        if fields.method != b"GET" && fields.method != b"HEAD" {
            self.read_write(details);
        }
        fields
    }

    #[inline]
    fn read_request(&self, fields: &mut Fields<'a>) {
        let (target, line) = (self.get(Slot::Target), self.get(Slot::RequestLine));
        // Some layouts call the bare target `request`.
        let is_bare = line.starts_with(b"/") || line.starts_with(b"http");
        if !line.is_empty() && !is_bare {
            fields.set_request_line(line);
        }
        if fields.method.is_empty() {
            fields.method = self.get(Slot::Method);
        }
        if !target.is_empty() {
            fields.target = target;
        }
        if !fields.target.is_empty() {
            return;
        }
        fields.target = if is_bare { line } else { self.get(Slot::Path) };
        let query = self.get(Slot::Query);
        if !query.is_empty() && scan::find(fields.target, b'?').is_none() {
            fields.query = query.strip_prefix(b"?").unwrap_or(query);
        }
    }

    /// Adds what only a request that writes has.
    fn read_write(&self, details: &mut Details) {
        for (name, value) in self.write_headers {
            if !value.is_empty() {
                let escapes = if self.escapes == Escapes::Plus {
                    Escapes::None
                } else {
                    self.escapes
                };
                details.headers.push(name, value, escapes);
            }
        }
        let logged = self.get(Slot::Body);
        let length = scan::number(self.get(Slot::BodyLength));
        let mut body = Vec::new();
        self.escapes.undo(logged, &mut body);
        match length {
            Some(0) => details.body = Some(Body::Text(String::new())),
            _ if is_placeholder(logged) => {}
            // The log has only the start of this body.
            Some(length) if length as usize > body.len() => {
                details.body = Some(Body::Omitted {
                    bytes: length as u64,
                    digest: None,
                });
            }
            _ => details.set_logged_body(body),
        }
    }
}
