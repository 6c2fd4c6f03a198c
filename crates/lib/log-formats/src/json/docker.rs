//! Docker's json-file driver: `{"log":"text\n","stream":"stdout","time":"..."}`.

use super::string;
use crate::clock::Clock;
use crate::escapes::Escapes;
use crate::scan;
use crate::wrapper::{Piece, Wrapped};

const STREAM: &[u8] = b"\",\"stream\":\"";

/// A line in exactly the form that Docker writes, which needs no search for keys.
#[inline]
pub(crate) fn line<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Wrapped<'a>> {
    let (text, rest) = string(after_start(line)?)?;
    let (stream, rest) = string(rest.strip_prefix(&STREAM[1..])?)?;
    let (time, rest) = clock.read(rest.strip_prefix(b",\"time\":\"")?)?;
    let is_stderr = stream == b"stderr";
    (rest == b"\"}").then_some(Wrapped {
        text,
        escapes: Escapes::Json,
        time: Some(time),
        is_stderr,
    })
}

/// From the start of a line's text.
#[inline]
pub(crate) fn after_start(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b"{\"log\":")?
        .trim_ascii_start()
        .strip_prefix(b"\"")
}

/// The still escaped text, and what follows it on its line. A text without a line end goes on in the next.
#[inline]
pub(crate) fn piece(line: &[u8]) -> Option<(Piece<'_>, &[u8])> {
    let rest = after_start(line)?;
    let (text, ending) = rest.split_at(usual_length(rest).or_else(|| Some(string(rest)?.0.len()))?);
    let stream = ending[1..]
        .strip_prefix(b",")?
        .trim_ascii_start()
        .strip_prefix(b"\"stream\":")?;
    let is_stderr = stream.trim_ascii_start().starts_with(b"\"stderr");
    let is_partial = !text.strip_suffix(b"n").is_some_and(scan::ends_in_escape);
    Some((
        Piece {
            text,
            is_stderr,
            is_partial,
        },
        ending,
    ))
}

/// The end of the text is quicker to find from behind, where only the time's decimals vary.
#[inline]
fn usual_length(rest: &[u8]) -> Option<usize> {
    const LONGEST_ENDING: usize =
        r#"","stream":"stdout","time":"2025-03-10T10:00:00.123456789Z"}"#.len();
    let mut places = (rest.len().saturating_sub(LONGEST_ENDING)..rest.len()).take(11);
    places.find(|at| rest[*at..].starts_with(STREAM))
}
