//! Logs of one JSON object a line, and JSON wrappers around other lines.

pub(crate) mod docker;
mod keys;
mod scanner;

pub(crate) use keys::KeyMap;
pub(crate) use scanner::{LearntKeys, Scanner, string};

use crate::Skip;
use crate::clock::Clock;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::reader::Found;
use crate::roles::{Slot, Values};
use crate::wrapper::Wrapped;

const CADDY_LOGGERS: [&[u8]; 4] = [
    b"http.log.",
    b"http.handlers.",
    b"http.reverse_proxy",
    b"admin",
];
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
    if let Some(wrapped) = docker::line(line, clock) {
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
    // Caddy describes requests in its error and debug messages too, and those to its own API.
    let logger = values.get(Slot::Logger);
    let is_caddys = CADDY_LOGGERS.iter().any(|start| logger.starts_with(start));
    if is_caddys && !logger.starts_with(b"http.log.access") {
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
        // A connection that sent no request line, or one without a path.
        Some(_) if !has_target && has_no_path(values) => Found::Skipped(Skip::NoPath),
        _ if has(Slot::Level) => Found::Message,
        _ => Found::Unknown,
    }
}

/// Goes by what nginx, Apache and Envoy log as the status where there was no request.
fn has_no_path(values: &Values) -> bool {
    matches!(values.get(Slot::Status), b"400" | b"408" | b"0" | b"000")
        || matches!(values.get(Slot::Method), b"OPTIONS" | b"CONNECT")
}
