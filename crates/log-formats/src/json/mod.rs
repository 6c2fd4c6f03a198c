//! Logs of one JSON object a line, and JSON wrappers around other lines.

mod keys;
mod scanner;

pub(crate) use keys::KeyMap;
pub(crate) use scanner::{Scanner, string};

use crate::Skip;
use crate::clock::Clock;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::reader::Found;
use crate::roles::{Slot, Values};
use crate::wrapper::Wrapped;

/// How Docker's json-file driver starts a line.
pub(crate) const DOCKER_START: &[u8] = b"{\"log\":\"";
pub(crate) const CAPTURE_START: &[u8] = b"{\"type\":\"capture\"";

/// `outer_time` serves for a request that has no time of its own.
#[inline]
pub(crate) fn parse<'a>(
    line: &'a [u8],
    outer_time: Option<i64>,
    scanner: &mut Scanner,
    clock: &mut Clock,
    details: &mut Details,
) -> Found<'a> {
    if line.starts_with(CAPTURE_START) {
        return Found::Capture;
    }
    if let Some(wrapped) = docker_line(line, clock) {
        return Found::Wrapped(wrapped);
    }
    let mut values = Values::new(Escapes::Json);
    match scanner.read(line, &mut values, details) {
        Some([]) => interpret(&values, outer_time, clock, details),
        Some(rest @ [b'{', ..]) => Found::Glued(&line[..line.len() - rest.len()], rest),
        // The objects may be the elements of an array, one a line.
        Some(b",") => interpret(&values, outer_time, clock, details),
        _ => Found::Unknown,
    }
}

#[inline]
fn interpret<'a>(
    values: &Values<'a>,
    outer_time: Option<i64>,
    clock: &mut Clock,
    details: &mut Details,
) -> Found<'a> {
    let has = |slot| !values.get(slot).is_empty();
    match values.get(Slot::RecordType) {
        b"capture" => return Found::Capture,
        b"error" if !has(Slot::Status) && !has(Slot::Level) => return Found::Failure,
        _ => {}
    }
    // Caddy describes the request again in its error and debug messages.
    let logger = values.get(Slot::Logger);
    if logger.starts_with(b"http.") && !logger.starts_with(b"http.log.access") {
        return Found::Skipped(Skip::Notice);
    }
    let time = values.time(clock).or(outer_time);
    let has_target = has(Slot::Target) || has(Slot::Path);
    let is_request = has(Slot::RequestLine) && values.get(Slot::RequestLine).contains(&b' ')
        || has(Slot::Method) && (has_target || has(Slot::RequestLine));
    match time {
        Some(time) if is_request => {
            let is_url = !has(Slot::RequestLine);
            let mut fields = values.fields(time, details);
            if is_url {
                fields.take_host_from_url();
            }
            Found::Request(fields)
        }
        _ if has(Slot::Message) => Found::Wrapped(Wrapped {
            text: values.get(Slot::Message),
            escapes: Escapes::Json,
            time,
            is_stderr: values.get(Slot::Stream) == b"stderr" || has(Slot::Level),
        }),
        _ if has(Slot::Level) && !is_request => Found::Skipped(Skip::Notice),
        // A connection that sent no request line.
        Some(_)
            if has(Slot::Status)
                && !has_target
                && !has(Slot::Method)
                && is_refusal(values.get(Slot::Status)) =>
        {
            Found::Skipped(Skip::NoPath)
        }
        _ => Found::Unknown,
    }
}

/// What nginx, Apache and Envoy log as the status where there was no request.
fn is_refusal(status: &[u8]) -> bool {
    matches!(status, b"400" | b"408" | b"0" | b"000")
}

/// The length of the text of a Docker line, from after [`DOCKER_START`]. It is quicker to find from the end.
#[inline]
pub(crate) fn docker_text_length(rest: &[u8]) -> Option<usize> {
    const STREAM: &[u8] = b"\",\"stream\":\"";
    // The time has up to nine decimals.
    const USUAL_ENDING: usize =
        r#"","stream":"stdout","time":"2025-03-10T10:00:00.123456789Z"}"#.len();
    let usual = (rest.len().saturating_sub(USUAL_ENDING)..rest.len())
        .take(11)
        .find(|at| rest[*at..].starts_with(STREAM));
    usual.or_else(|| {
        Some(
            string(rest)
                .filter(|(_, after)| after.starts_with(&STREAM[1..]))?
                .0
                .len(),
        )
    })
}

/// A line in exactly the form that Docker writes, which needs no search for keys.
#[inline]
pub(crate) fn docker_line<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Wrapped<'a>> {
    let (text, rest) = string(line.strip_prefix(DOCKER_START)?)?;
    let (stream, rest) = string(rest.strip_prefix(b",\"stream\":\"")?)?;
    let (time, rest) = clock.read(rest.strip_prefix(b",\"time\":\"")?)?;
    let is_stderr = stream == b"stderr";
    (rest == b"\"}").then_some(Wrapped {
        text,
        escapes: Escapes::Json,
        time: Some(time),
        is_stderr,
    })
}
