//! AWS Application and Classic Load Balancers.
//!
//! `[type] time balancer client:port target:port 3×duration status target-status 2×size "request" "agent" ...`

use super::quoted;
use crate::address;
use crate::clock::Clock;
use crate::escapes::Escapes;
use crate::fields::{self, Fields};
use crate::scan::{self, skip_words, word};

/// Cipher, protocol, target group, trace, domain, certificate and rule priority. None holds a space.
const FIELDS_BEFORE_START_TIME: usize = 7;

#[inline]
pub(crate) fn parse<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Fields<'a>> {
    let line = match word(line) {
        (b"http" | b"https" | b"h2" | b"grpcs" | b"ws" | b"wss", rest) => rest,
        _ => line,
    };
    let (time, rest) = clock.read(line).filter(|_| line[10] == b'T')?;
    let (client, rest) = word(skip_words(rest.trim_ascii_start(), 1));
    let peer = address::before_last_colon(client);
    scan::number(client.get(peer.len() + 1..)?)?;
    let (status, rest) = word(skip_words(rest, 4));
    let rest = skip_words(rest, 3).strip_prefix(b"\"")?;
    let (request, rest) = request_and_rest(rest)?;
    let (agent, rest) = quoted::field(rest);
    // The first time is that of the response. Newer ALB logs also say when the request came.
    let started = clock.read(skip_words(rest, FIELDS_BEFORE_START_TIME));
    let mut fields = Fields::new(started.map_or(time, |(time, _)| time), Escapes::Backslash);
    (fields.peer, fields.agent, fields.status) = (peer, agent, fields::status(status));
    fields.set_request_line(request);
    fields.take_host_from_url();
    Some(fields)
}

/// TCP listeners log `"- - - "`, which has no protocol to end it.
#[inline]
fn request_and_rest(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let whole = (!text.starts_with(b"- "))
        .then(|| quoted::request(text))
        .flatten();
    whole.or_else(|| {
        scan::split_once(text, b'"').map(|(request, rest)| (request, rest.trim_ascii_start()))
    })
}
