//! The request line, however odd.

use crate::scan;

/// The method and the target of `GET /a HTTP/1.1`. The protocol may be absent, and the target may hold spaces.
#[inline(always)]
pub(crate) fn split(request: &[u8]) -> (&[u8], &[u8]) {
    let request = request.trim_ascii();
    let (method, rest) = match request.strip_prefix(b"GET /") {
        Some(_) => (&request[..3], &request[4..]),
        // Flask's server colours the line by its status.
        None => scan::word(scan::without_colour(request).unwrap_or(request)),
    };
    (
        method,
        without_protocol(rest).unwrap_or(rest).trim_ascii_end(),
    )
}

/// What stands before a closing ` HTTP/1.1`.
#[inline]
pub(crate) fn without_protocol(text: &[u8]) -> Option<&[u8]> {
    if let Some(before) = text.strip_suffix(b" HTTP/1.1") {
        return Some(before);
    }
    let last = &text[text.len().saturating_sub(12)..];
    let length = last.iter().rev().position(u8::is_ascii_whitespace)?;
    let (before, protocol) = text.split_at(text.len() - length);
    if protocol == b"null" {
        // Tomcat's word for a protocol that it could not read.
        return Some(before);
    }
    let (name, version) = protocol.split_at_checked(5)?;
    let known = name.eq_ignore_ascii_case(b"HTTP/") || name == b"SPDY/";
    (known
        && version
            .iter()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'.')))
    .then_some(before)
}

/// Whether a request with this method can have a path.
#[inline]
pub(crate) fn is_method(method: &[u8]) -> bool {
    let fits = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    method == b"GET"
        || method.first().is_some_and(u8::is_ascii_alphabetic)
            && method.iter().all(fits)
            && method != b"CONNECT"
}

/// The host of an absolute URL, with its port, and all that follows it.
pub(crate) fn split_url(url: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest = url
        .strip_prefix(b"https://")
        .or_else(|| after_scheme(url))?;
    let (authority, path) =
        rest.split_at(scan::find_either(rest, b'/', b'?').unwrap_or(rest.len()));
    let host = scan::split_once(authority, b'@').map_or(authority, |(_user, host)| host);
    Some((host, path))
}

fn after_scheme(url: &[u8]) -> Option<&[u8]> {
    const SCHEMES: [&[u8]; 4] = [b"https", b"http", b"wss", b"ws"];
    let (scheme, rest) = scan::split_once(url, b':')?;
    let is_known = SCHEMES
        .iter()
        .any(|known| scheme.eq_ignore_ascii_case(known));
    rest.strip_prefix(b"//").filter(|_| is_known)
}
