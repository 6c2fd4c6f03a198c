//! Lines that belong in a log and are no requests.

use crate::Skip;
use crate::scan::{self, skip_words, word};

/// How the messages of HAProxy, rotation tools, syslog, journalctl and `tail` start.
const STARTS: [&[u8]; 12] = [
    b"Proxy ",
    b"Server ",
    b"Stopping ",
    b"backend ",
    b"[NOTICE]",
    b"[WARNING]",
    b"[ALERT]",
    b"logfile turned over",
    b"last message repeated",
    b"-- ",
    b"==> ",
    b"Attaching to ",
];

pub(crate) fn parse(line: &[u8]) -> Option<Skip> {
    if line.starts_with(b"Connect from ") {
        // HAProxy's default format, which logs connections.
        return Some(Skip::NoPath);
    }
    let is_notice = STARTS.iter().any(|start| line.starts_with(start))
        || line.starts_with(b"/docker-entrypoint.sh: ")
        || is_nginx_error(line)
        || is_apache_error(line)
        || is_envoy_message(line);
    is_notice.then_some(Skip::Notice)
}

/// A program's diagnostics are expected in a log. One that names a request may be an unknown format, though.
pub(crate) fn of_message(message: &[u8]) -> Skip {
    const SIGNS: [&[u8]; 5] = [b"GET /", b"POST /", b"\"GET\"", b"\"POST\"", b" HTTP/1"];
    if SIGNS.iter().any(|sign| scan::contains(message, sign)) {
        Skip::OtherOutput
    } else {
        Skip::Notice
    }
}

/// `2025/03/10 10:00:00 [error] 12#12: ...`
fn is_nginx_error(line: &[u8]) -> bool {
    let (level, rest) = word(skip_words(line, 2));
    line.get(4) == Some(&b'/') && matches!(level, [b'[', .., b']']) && word(rest).0.contains(&b'#')
}

/// `[Mon Mar 10 10:00:00.123456 2025] [core:notice] ...`
fn is_apache_error(line: &[u8]) -> bool {
    let (year, rest) = word(skip_words(line, 4));
    matches!(line, [b'[', b'A'..=b'Z', ..]) && year.ends_with(b"]") && rest.starts_with(b"[")
}

/// `[2025-03-10 10:00:00.123][1][info][main] ...`
fn is_envoy_message(line: &[u8]) -> bool {
    line.starts_with(b"[2")
        && scan::split_once(line, b']').is_some_and(|(_, rest)| rest.starts_with(b"["))
}
