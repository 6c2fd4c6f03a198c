//! The common and combined formats, and what servers put before and after them.
//!
//! `[vhost] client ident user [time] "request" status bytes ["referer" "agent" ...]`

use crate::clock::Clock;
use crate::escapes::Escapes;
use crate::fields::{self, Fields};
use crate::scan::{self, unquoted, word};
use crate::{address, request_line};

/// How many fields after the agent may be a forwarded address, a host or cookies.
const EXTRAS: usize = 3;

/// A line with one address and no user, as most are. No wrapper starts like that.
#[inline]
pub(crate) fn parse_plain<'a>(
    line: &'a [u8],
    clock: &mut Clock,
    fields: &mut Fields<'a>,
) -> Option<()> {
    let (peer, rest) = scan::split_once(line, b' ')?;
    let (time, rest) = clock.read(rest.strip_prefix(b"- - [")?)?;
    (fields.peer, fields.time) = (peer, time);
    from_request(rest.strip_prefix(b"] \"")?, fields)
}

pub(crate) fn parse<'a>(line: &'a [u8], clock: &mut Clock, fields: &mut Fields<'a>) -> Option<()> {
    let (before, time, rest) = around_time(line, clock)?;
    let (between, request) = scan::split_once(rest, b'"')?;
    fields.time = time;
    if before.is_empty() {
        // Apache's ssl_request_log starts with the time, and has a size where others have the status.
        fields.peer = Some(word(between.trim_ascii()).0).filter(|peer| !peer.is_empty())?;
        from_request(request, fields)?;
        fields.status = fields.status.filter(|_| {
            !request
                .rsplitn(2, |byte| *byte == b' ')
                .last()
                .is_some_and(|start| start.ends_with(b"\""))
        });
        return Some(());
    }
    read_addresses(before, fields);
    let between = between.trim_ascii();
    if address::is_domain(between) {
        fields.host = between;
    }
    from_request(request, fields)
}

/// Finds the time among the brackets, of which a user name or an address may have more.
fn around_time<'a>(line: &'a [u8], clock: &mut Clock) -> Option<(&'a [u8], i64, &'a [u8])> {
    let mut rest = line;
    loop {
        rest = scan::split_once(rest, b'[')?.1;
        if let Some((time, [b']', after @ ..])) = clock.read(rest) {
            return Some((&line[..line.len() - rest.len() - 1], time, after));
        }
    }
}

/// Reads `[vhost] addresses ident user`, where the user may be any text.
fn read_addresses<'a>(before: &'a [u8], fields: &mut Fields<'a>) {
    let is_address = |text: &[u8]| address::client(text).is_some_and(address::is_ip);
    let (first, rest) = word(before);
    let (second, after_second) = word(rest);
    let mut list = before;
    let names_host = if is_address(first) {
        // A server without a name logs its own address and port.
        address::without_port(first) != first && !first.ends_with(b",") && is_address(second)
    } else {
        let has_ident_and_user = matches!(word(after_second), (b"-", [_, ..]));
        !first.ends_with(b",")
            && (is_address(second)
                || has_ident_and_user && second != b"-"
                || has_ident_and_user && address::is_domain(first))
    };
    if names_host {
        (fields.host, list) = (unquoted(first), rest);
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

/// Reads on from the quote that opens the request line.
#[inline]
fn from_request<'a>(text: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
    let (request, rest) = quoted_request(text)?;
    fields.escapes = Escapes::Backslash;
    (fields.method, fields.target) = request_line::split(request);
    let (status, rest) = word(rest.trim_ascii_start());
    fields.status = fields::status(unquoted(status));
    let (_size, rest) = word(rest);
    if status.is_empty() {
        return None;
    }
    if !rest.is_empty() {
        read_tail(rest, fields);
    }
    Some(())
}

/// Finds the quote that closes a request line, whether or not the server escapes those inside it.
#[inline]
pub(crate) fn quoted_request(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut fallback = None;
    let mut rest = text;
    while let Some((_, after)) = scan::split_once(rest, b'"') {
        let request = &text[..text.len() - after.len() - 1];
        if after.first().is_none_or(u8::is_ascii_whitespace) {
            if request_line::without_protocol(request).is_some() {
                return Some((request, after));
            }
            if starts_with_status(after) {
                if !ends_in_escape(request) {
                    return Some((request, after));
                }
                fallback = fallback.or(Some((request, after)));
            }
        }
        rest = after;
    }
    fallback
}

fn starts_with_status(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    let status = unquoted(word(&text[..text.len().min(6)]).0);
    status == b"-" || status.len() <= 3 && scan::number(status).is_some()
}

#[inline]
fn ends_in_escape(text: &[u8]) -> bool {
    text.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

/// Reads what follows the size: referer, agent, and whatever the site has added.
#[inline]
fn read_tail<'a>(mut rest: &'a [u8], fields: &mut Fields<'a>) {
    while rest.first().is_some_and(u8::is_ascii_digit) {
        rest = word(rest).1;
    }
    let (referer, rest) = next_field(rest);
    if rest.is_empty() {
        return read_extra(referer, fields);
    }
    let (agent, mut rest) = next_field(rest);
    fields.agent = agent;
    for _ in 0..EXTRAS {
        if rest.is_empty() {
            break;
        }
        let extra;
        (extra, rest) = next_field(rest);
        read_extra(extra, fields);
    }
}

/// Tells a field that the site has added by its shape.
fn read_extra<'a>(extra: &'a [u8], fields: &mut Fields<'a>) {
    if extra.len() < 3 || scan::number(extra).is_some() {
        return;
    }
    let first = &extra[..scan::find_either(extra, b',', b' ').unwrap_or(extra.len())];
    // With a port it would be the upstream server.
    if address::is_ip(first) && fields.forwarded.is_empty() {
        fields.forwarded = extra;
    } else if address::is_domain(extra) && fields.host.is_empty() {
        fields.host = extra;
    } else if scan::split_once(first, b'=').is_some_and(|(name, _)| !name.contains(&b'/')) {
        fields.cookies = extra;
    }
}

/// A quoted or bare field, and what follows it. A line that was cut short ends its last field.
#[inline]
pub(crate) fn next_field(text: &[u8]) -> (&[u8], &[u8]) {
    let [b'"', inner @ ..] = text else {
        return word(text);
    };
    let mut rest = inner;
    while let Some((_, after)) = scan::split_once(rest, b'"') {
        let field = &inner[..inner.len() - after.len() - 1];
        if after.is_empty() || !ends_in_escape(field) && follows_field(after) {
            return (field, after.trim_ascii_start());
        }
        rest = after;
    }
    (inner, &[])
}

/// Whether the quote before `text` closes its field: the next quote, if any, must open one.
#[inline]
fn follows_field(text: &[u8]) -> bool {
    match text {
        [b' ', b'"', ..] => true,
        [b' ' | b'\t', ..] => {
            scan::find(text, b'"').is_none_or(|at| matches!(text[at - 1], b' ' | b'\t' | b'='))
        }
        _ => false,
    }
}
