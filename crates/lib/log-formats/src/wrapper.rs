//! What syslog, container runtimes and their tools put before a line.

use crate::clock::{Clock, month, time_of_day};
use crate::escapes::Escapes;
use crate::scan::{self, digits, skip_words, word};

/// These keep a few lines of `message repeated` from standing for more than memory holds.
const MAX_REPEATS: i64 = 100;
const MAX_REPEATED_BYTES: usize = 8 << 10;

/// A line inside a wrapper.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wrapped<'a> {
    pub text: &'a [u8],
    pub escapes: Escapes,
    /// When the wrapper says that the line was written.
    pub time: Option<i64>,
    pub is_stderr: bool,
}

impl<'a> From<&'a [u8]> for Wrapped<'a> {
    #[inline]
    fn from(text: &'a [u8]) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

/// Takes off the outermost prefix.
#[inline]
pub(crate) fn peel<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Wrapped<'a>> {
    match line.first()? {
        0x1b => scan::without_colour(line).map(Wrapped::from),
        b'<' => after_priority(line).map(Wrapped::from),
        b'"' => quoted_whole(line),
        b'0'..=b'9' => stamped(line, clock).or_else(|| {
            after_frame_length(line)
                .or_else(|| after_service(line))
                .map(Wrapped::from)
        }),
        _ => after_syslog_time(line)
            .or_else(|| after_service(line))
            .or_else(|| after_pod(line))
            .map(Wrapped::from),
    }
}

/// `<134>`, and after it RFC 5424's `1 time host program process id [data]`.
fn after_priority(line: &[u8]) -> Option<&[u8]> {
    let ([_, ..], [b'>', rest @ ..]) = digits(&line[1..]) else {
        return None;
    };
    if !rest.starts_with(b"1 ") {
        return Some(rest);
    }
    let mut rest = skip_words(rest, 6);
    if let Some(message) = rest.strip_prefix(b"- ") {
        return Some(message);
    }
    // Envoy's lines start with a bracket too, but with a digit after it.
    while let [b'[', b'A'..=b'z', ..] = rest {
        let closes = |at: &usize| !scan::ends_in_escape(&rest[..*at]);
        rest = &rest[memchr::memchr_iter(b']', rest).find(closes)? + 1..];
    }
    Some(rest)
}

/// `87 <134>1 ...`, from syslog over TCP.
fn after_frame_length(line: &[u8]) -> Option<&[u8]> {
    digits(line)
        .1
        .strip_prefix(b" ")
        .filter(|rest| rest.starts_with(b"<"))
}

/// `Mar 10 12:00:01 host program[12]: `
#[inline]
fn after_syslog_time(line: &[u8]) -> Option<&[u8]> {
    let (name, rest) = word(line);
    let (day, rest) = word(rest);
    let (_, rest) = time_of_day(rest)?;
    (month(name).is_some() && scan::number(day).is_some())
        .then(|| after_tag(rest.trim_ascii_start()))
}

/// A full time, as Kubernetes, `docker logs -t`, syslog and Caddy's console format write.
#[inline]
fn stamped<'a>(line: &'a [u8], clock: &mut Clock) -> Option<Wrapped<'a>> {
    if !matches!(line.get(4)?, b'-' | b'/') {
        return None;
    }
    let (time, rest) = clock.read(line)?;
    let text = match rest {
        [b'\t', ..] => caddy_console(rest)?,
        // W3C lines and nginx's errors start with a day, a space and a time.
        [b' ', rest @ ..] if line[10] == b'T' => {
            container_piece(rest).map_or_else(|| after_tag(rest), |piece| piece.text)
        }
        _ => return None,
    };
    Some(Wrapped {
        text,
        time: Some(time),
        is_stderr: rest.starts_with(b" stderr "),
        ..Wrapped::default()
    })
}

/// `INFO  http.log.access  handled request  {...}`
fn caddy_console(text: &[u8]) -> Option<&[u8]> {
    let (head, object) = text.split_at(scan::find(text, b'{')?);
    scan::contains(head, b"http.log.access").then_some(object)
}

/// A whole line of a container, or a part of one.
pub(crate) struct Piece<'a> {
    pub text: &'a [u8],
    pub is_stderr: bool,
    pub is_partial: bool,
}

/// `stdout F text`, after the time in Kubernetes' CRI format.
#[inline]
pub(crate) fn container_piece(text: &[u8]) -> Option<Piece<'_>> {
    let (stream, rest) = text.split_first_chunk::<7>()?;
    let (tag, text) = scan::split_once(rest, b' ').unwrap_or(rest.split_at(rest.len()));
    let is_known = matches!(stream, b"stdout " | b"stderr ")
        && matches!(tag, [b'F' | b'P'] | [b'F' | b'P', b':', ..]);
    is_known.then(|| Piece {
        text,
        is_stderr: stream == b"stderr ",
        is_partial: tag[0] == b'P',
    })
}

/// Skips syslog's host and `program[12]:`. Some daemons leave out the host, and some add a facility.
#[inline]
fn after_tag(text: &[u8]) -> &[u8] {
    let mut rest = text;
    for _ in 0..3 {
        let name;
        (name, rest) = word(rest);
        match name {
            [b'{' | b'[' | b'"', ..] | b"-" | b"unix:" | [.., b':', b':'] => break,
            [.., b':'] => return rest.strip_suffix(b"#015").unwrap_or(rest),
            _ => {}
        }
    }
    text
}

/// `web-1  | `, from `docker compose logs` and `docker service logs`.
#[inline]
fn after_service(line: &[u8]) -> Option<&[u8]> {
    let rest = word(line).1.strip_prefix(b"|")?;
    matches!(rest, [] | [b' ' | 0x1b, ..]).then_some(rest)
}

/// `[pod/name/container] `, from `kubectl logs --prefix`.
fn after_pod(line: &[u8]) -> Option<&[u8]> {
    line.starts_with(b"[pod/").then(|| word(line).1)
}

/// A whole line in quotes, as `jq` without `-r` and exports to CSV write it.
fn quoted_whole(line: &[u8]) -> Option<Wrapped<'_>> {
    let text = line[1..].strip_suffix(b"\"")?;
    let escapes = match crate::json::string(&line[1..])? {
        (_, []) => Escapes::Json,
        (_, [b'"', ..]) => Escapes::DoubledQuotes,
        _ => return None,
    };
    Some(Wrapped {
        text,
        escapes,
        ..Wrapped::default()
    })
}

/// The count and the line in rsyslog's `message repeated 3 times: [ line]`.
pub(crate) fn repeated(line: &[u8]) -> Option<(i64, &[u8])> {
    let (count, rest) = digits(line.strip_prefix(b"message repeated ")?);
    let text = rest.strip_prefix(b" times: [")?.strip_suffix(b"]")?;
    let most = if text.len() > MAX_REPEATED_BYTES {
        1
    } else {
        MAX_REPEATS
    };
    Some((scan::number(count)?.clamp(1, most), text))
}
