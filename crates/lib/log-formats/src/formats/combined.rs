//! The common and combined formats, and what servers put before and after them.
//!
//! `[vhost] client ident user [time] "request" status size ["referer" "agent" ...]`

use super::quoted;
use crate::address;
use crate::clock::Clock;
use crate::escapes::Escapes;
use crate::fields::{self, Fields};
use crate::scan::{self, unquoted, word};

/// How many fields after the agent may be a forwarded address, a host or cookies.
const EXTRAS: usize = 3;

/// A line with one address, no user and no wrapper, as most are.
#[inline]
pub(crate) fn parse_plain<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Fields<'a>> {
    let (peer, rest) = scan::split_once(line, b' ').filter(|_| line[0] != b'"')?;
    let (time, rest) = clock.read(rest.strip_prefix(b"- - [")?)?;
    let mut fields = from_request(rest.strip_prefix(b"] \"")?, time, clock)?;
    fields.peer = peer;
    Some(fields)
}

pub(crate) fn parse<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Fields<'a>> {
    let (before, time, rest) = around_time(line, clock)?;
    let (between, request) = scan::split_once(rest, b'"')?;
    let mut fields = from_request(request, time, clock)?;
    let after_time = word(between.trim_ascii()).0;
    if matches!(before, b"" | b"\"") {
        // Apache's ssl_request_log starts with the time, and ends with a size and no status.
        fields.peer = address::client(after_time)?;
        let has_size = quoted::request(request).is_some_and(|(_, rest)| !word(rest).1.is_empty());
        fields.status = fields.status.filter(|_| has_size);
        return Some(fields);
    }
    read_addresses(before, &mut fields);
    if address::is_domain(after_time) {
        fields.host = after_time;
    } else if address::is_ip(after_time) && !is_address(fields.peer) {
        fields.peer = after_time;
    } else if fields.host.is_empty() && !is_address(fields.peer) {
        fields.peer = after_unknown_prefix(before).unwrap_or(fields.peer);
    }
    Some(fields)
}

/// Finds the time among the brackets, of which a user name or an address may have more.
fn around_time<'a>(line: &'a [u8], clock: &mut Clock) -> Option<(&'a [u8], i64, &'a [u8])> {
    let mut rest = line;
    loop {
        rest = scan::split_once(rest, b'[')?.1;
        if let Some((time, [b']', after @ ..])) = clock.read(rest) {
            let before = &line[..line.len() - rest.len() - 1];
            // The time itself may be in quotes.
            return Some((before, time, after.strip_prefix(b"\" ").unwrap_or(after)));
        }
    }
}

fn is_address(text: &[u8]) -> bool {
    address::client(text).is_some_and(address::is_ip)
}

/// Reads `[vhost] addresses ident user`, where the user may be any text.
fn read_addresses<'a>(before: &'a [u8], fields: &mut Fields<'a>) {
    let (first, mut list) = word(before);
    let (second, after_second) = word(list);
    if is_virtual_host(first, second, after_second) {
        fields.host = unquoted(first);
        if after_second.starts_with(b"- - ") {
            fields.peer = second;
            return;
        }
    } else {
        list = before;
    }
    let (mut last, mut rest) = word(list);
    while !rest.is_empty() {
        let (next, after) = word(rest);
        if !(last.ends_with(b",") || next.starts_with(b",") || is_address(next)) {
            break;
        }
        (last, rest) = (next, after);
    }
    fields.peer = &list[..list.len() - rest.len()];
}

/// The address before the ident's `-`, where a tool has put words of its own first, as `stern` does.
fn after_unknown_prefix(before: &[u8]) -> Option<&[u8]> {
    let mut words = before
        .split(|byte| *byte == b' ')
        .take_while(|word| *word != b"-");
    words.find(|word| is_address(word))
}

fn is_virtual_host(first: &[u8], second: &[u8], after_second: &[u8]) -> bool {
    if first.ends_with(b",") || second.starts_with(b",") {
        return false;
    }
    if is_address(first) {
        // A server without a name logs its own address, and then its port too.
        return address::without_port(first) != first && is_address(second);
    }
    let has_ident_and_user = matches!(word(after_second), (b"-", [_, ..]));
    has_ident_and_user && (second != b"-" || address::is_domain(first)) || is_address(second)
}

/// Reads on from the quote that opens the request line.
#[inline]
fn from_request<'a>(text: &'a [u8], time: i64, clock: &mut Clock) -> Option<Fields<'a>> {
    let (request, rest) = quoted::request(text)?;
    let (status, rest) = word(rest);
    if status.is_empty() || scan::find(text, b']').is_some() && second_line(text, clock).is_some() {
        return None;
    }
    // Traefik, known by the duration at the end, escapes nothing.
    let is_traefik = matches!(rest, [.., b'0'..=b'9', b'm', b's']);
    let mut fields = Fields::new(
        time,
        if is_traefik {
            Escapes::None
        } else {
            Escapes::Backslash
        },
    );
    fields.set_request_line(request);
    fields.status = fields::status(unquoted(status));
    let (_size, rest) = word(rest);
    if !rest.is_empty() {
        read_tail(rest, &mut fields);
    }
    Some(fields)
}

/// What stands before the time of another line, which a lost line end has joined to this one.
#[cold]
fn second_line<'a>(text: &'a [u8], clock: &mut Clock) -> Option<&'a [u8]> {
    let (before, _, after) = around_time(text, clock)?;
    let (method, target) = word(after.strip_prefix(b" \"")?);
    (method.iter().all(u8::is_ascii_uppercase) && target.starts_with(b"/")).then_some(before)
}

/// Parts two lines that have no line end between them, if it is clear where the second starts.
pub(crate) fn unglue<'a>(line: &'a [u8], clock: &mut Clock) -> Option<(&'a [u8], &'a [u8])> {
    let (_, _, rest) = around_time(line, clock)?;
    let before = second_line(rest, clock)?;
    let closing_quote = memchr::memrchr(b'"', before)?;
    let (first, second) = line.split_at(line.len() - rest.len() + closing_quote + 1);
    let is_whole = first.iter().filter(|byte| **byte == b'"').count() % 2 == 0;
    (is_whole && !second.starts_with(b" ")).then_some((first, second))
}

/// Reads what follows the size: referer, agent, and whatever the site has added.
#[inline]
fn read_tail<'a>(mut rest: &'a [u8], fields: &mut Fields<'a>) {
    while rest.first().is_some_and(u8::is_ascii_digit) {
        rest = word(rest).1;
    }
    let (referer, rest) = quoted::field(rest);
    if rest.is_empty() {
        if looks_like_cookies(referer) {
            fields.cookies = referer;
        }
        return;
    }
    let (agent, mut rest) = quoted::field(rest);
    fields.agent = agent;
    for _ in 0..EXTRAS {
        if rest.is_empty() {
            break;
        }
        let is_quoted = rest.starts_with(b"\"");
        let extra;
        (extra, rest) = quoted::field(rest);
        if extra.len() > 2 {
            read_extra(extra, is_quoted, fields);
        }
    }
}

/// Tells a field that the site has added by its label, or else by its shape.
fn read_extra<'a>(extra: &'a [u8], is_quoted: bool, fields: &mut Fields<'a>) {
    if !is_quoted && let Some((label, value)) = scan::split_once(extra, b'=') {
        match label {
            b"host" | b"vhost" | b"sn" => fields.host = unquoted(value),
            b"xff" => fields.forwarded = value,
            _ => {}
        }
        return;
    }
    let first = &extra[..scan::find_either(extra, b',', b' ').unwrap_or(extra.len())];
    // With a port it would be the upstream server.
    if fields.forwarded.is_empty() && (address::is_ip(first) || first == b"unknown") {
        fields.forwarded = extra;
    } else if fields.host.is_empty() && address::is_domain(extra) {
        fields.host = extra;
    } else if fields.cookies.is_empty() && looks_like_cookies(extra) {
        fields.cookies = extra;
    }
}

pub(super) fn looks_like_cookies(text: &[u8]) -> bool {
    let is_name = |name: &[u8]| !name.is_empty() && !name.iter().any(|byte| b" /;".contains(byte));
    scan::split_once(text, b'=').is_some_and(|(name, _)| is_name(name))
}
