//! HAProxy's `option httplog` and `option httpslog`.
//!
//! `client:port [time] frontend backend/server timers status size cookie set-cookie state counts queues {headers} {headers} "request"`

use super::combined::looks_like_cookies;
use crate::clock::Clock;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::{self, Fields, Parsed};
use crate::scan::{self, skip_words, word};
use crate::{Skip, address};

#[inline]
pub(crate) fn parse<'a>(
    line: &'a [u8],
    clock: &mut Clock,
    details: &mut Details,
) -> Option<Parsed<'a>> {
    let (client, rest) = word(line);
    let (time, rest) = clock.read(rest.strip_prefix(b"[")?)?;
    let peer = address::before_last_colon(client);
    scan::number(client.get(peer.len() + 1..)?)?;
    let rest = rest
        .strip_prefix(b"] ")
        .filter(|rest| !rest.starts_with(b"\""))?;
    let (timers, rest) = word(skip_words(rest.trim_ascii_start(), 2));
    // A TCP connection has three timers, and a failed handshake none.
    if timers.iter().filter(|byte| **byte == b'/').count() != 4 {
        return Some(Err(Skip::NoPath));
    }
    let (status, rest) = word(rest);
    let (cookie, rest) = word(skip_words(rest, 1));
    let (set_cookie, rest) = word(rest);
    let mut fields = Fields::new(time, Escapes::Hash);
    (fields.peer, fields.cookies, fields.status) = (peer, cookie, fields::status(status));
    let rest = skip_words(rest, 3);
    if let Some(headers) = rest.strip_prefix(b"{") {
        read_captured_headers(scan::split_once(headers, b'}')?.0, &mut fields);
    }
    // Quotes inside are escaped. A line that reached HAProxy's length limit has no closing one.
    let request = scan::split_once(rest, b'"')?.1;
    fields.set_request_line(&request[..scan::find(request, b'"').unwrap_or(request.len())]);
    fields.take_host_from_url();
    if set_cookie != b"-" {
        details
            .response_headers
            .push("set-cookie", set_cookie, Escapes::Hash);
    }
    Some(Ok(fields))
}

/// The log does not name the captured headers, so they are told by their shape.
fn read_captured_headers<'a>(headers: &'a [u8], fields: &mut Fields<'a>) {
    let mut rest = headers;
    while !rest.is_empty() {
        let is_first = rest.len() == headers.len();
        let value;
        (value, rest) = scan::split_once(rest, b'|').unwrap_or((rest, &[]));
        let first = &value[..scan::find_either(value, b',', b' ').unwrap_or(value.len())];
        if fields.host.is_empty() && address::is_domain(value) {
            fields.host = value;
        } else if address::is_ip(first) {
            // A lone private address in the first place is more likely the `Host`.
            if !(is_first && first == value && request_fields::is_private_address(first)) {
                fields.forwarded = value;
            }
        } else if looks_like_cookies(first) {
            fields.cookies = value;
        } else if fields.agent.is_empty() && looks_like_agent(first) {
            fields.agent = value;
        } else if fields.host.is_empty() && address::is_domain(&value.to_ascii_lowercase()) {
            fields.host = value;
        }
    }
}

/// A product and its version, as `curl/8.5`.
fn looks_like_agent(first_word: &[u8]) -> bool {
    matches!(
        scan::split_once(first_word, b'/'),
        Some(([_, ..], [b'0'..=b'9', ..]))
    )
}
