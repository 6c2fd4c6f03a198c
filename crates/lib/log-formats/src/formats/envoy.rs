//! Envoy's default format, and Istio's, which adds fields before the sizes and at the end.
//!
//! `[time] "request" status flags ... 2×size duration upstream-duration "forwarded" "agent" "id" "authority" "upstream" ...`

use super::quoted;
use crate::clock::Clock;
use crate::escapes::Escapes;
use crate::fields::{self, Fields};
use crate::scan::{self, skip_words, word};

#[inline]
pub(crate) fn parse<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Fields<'a>> {
    let (time, rest) = clock.read(line.strip_prefix(b"[")?)?;
    let (request, rest) = quoted::request(rest.strip_prefix(b"] \"")?)?;
    let (status, rest) = word(rest);
    let mut fields = Fields::new(time, Escapes::None);
    fields.set_request_line(request);
    fields.status = fields::status(status);
    let mut rest = after_durations(rest).unwrap_or_default();
    (fields.forwarded, rest) = quoted::field(rest);
    (fields.agent, rest) = quoted::field(rest);
    (fields.host, rest) = quoted::field(quoted::field(rest).1);
    // Istio goes on with the cluster, two local addresses and the peer.
    fields.peer = word(skip_words(quoted::field(rest).1, 3)).0;
    Some(fields)
}

/// The first quoted field that follows a duration and one more word.
#[inline]
fn after_durations(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        let (words, field) = text.split_at(scan::find(text, b'"')?);
        let duration = words.trim_ascii_end().rsplit(|byte| *byte == b' ').nth(1);
        if duration.and_then(scan::number).is_some() {
            return Some(field);
        }
        text = quoted::field(field).1;
    }
}
