//! What a single path, value or host in a log means.

use log_formats::Hit;
use suite_records::is_read_method;

use crate::event::mark;
use crate::filter::path_of;

/// What applications put in a cookie that names nobody.
const VOID_VALUES: [&str; 7] = [
    "deleted",
    "expired",
    "undefined",
    "none",
    "nil",
    "anonymous",
    "guest",
];
const LOGIN_WORDS: [&str; 8] = [
    "login",
    "log-in",
    "logon",
    "signin",
    "sign-in",
    "sign_in",
    "callback",
    "security_check",
];

/// Whether a response that the log does not show may have replaced the session cookie.
pub fn rotation(hit: &Hit) -> u8 {
    let path = path_of(hit.target).as_bytes();
    let mut starts = memchr::memchr3_iter(b'l', b's', b'c', path)
        .chain(memchr::memchr3_iter(b'L', b'S', b'C', path));
    let is_login = starts.any(|at| {
        let starts_with = |word: &&str| {
            path[at..]
                .get(..word.len())
                .is_some_and(|part| part.eq_ignore_ascii_case(word.as_bytes()))
        };
        LOGIN_WORDS.iter().any(starts_with)
    });
    let is_redirect = matches!(hit.status, Some(302 | 303 | 307));
    if is_login {
        mark::MAY_ROTATE
    } else if is_redirect || !is_read_method(hit.method) {
        mark::MAY_ROTATE_AT_ONCE
    } else {
        0
    }
}

/// What logs write for nothing, and also such as `deleted`, `xxxx` or `0.0.0.0`.
#[inline]
pub fn is_placeholder(value: &str) -> bool {
    let is_made_of = |marks: &[u8]| value.bytes().all(|byte| marks.contains(&byte));
    !matches!(value.as_bytes(), [b'1'..=b'9', ..])
        && (log_formats::is_placeholder(value.as_bytes())
            || is_made_of(b"0.:")
            || (value.len() > 2 && is_made_of(b"xX*."))
            || VOID_VALUES
                .iter()
                .any(|void| void.eq_ignore_ascii_case(value)))
}

/// A host as hits name it: in lower case, without a scheme or a port.
pub fn bare_host(host: &str) -> String {
    let host = host
        .split_once("://")
        .map_or(host, |(_, rest)| rest)
        .trim()
        .trim_end_matches('/');
    let is_port = |(name, port): &(&str, &str)| {
        port.bytes().all(|byte| byte.is_ascii_digit())
            && (name.ends_with(']') || !name.contains(':'))
    };
    host.rsplit_once(':')
        .filter(is_port)
        .map_or(host, |(name, _)| name)
        .to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_addresses_and_cookie_values() {
        for placeholder in [
            "",
            "-",
            "***",
            "[REDACTED]",
            "<masked>",
            "deleted",
            "0.0.0.0",
            "::",
            "xxx.xxx.xxx.xxx",
        ] {
            assert!(is_placeholder(placeholder), "{placeholder}");
        }
        for value in [
            "10.0.0.0",
            "::1",
            "a",
            "x",
            "host.example",
            "0a1",
            "nullify",
        ] {
            assert!(!is_placeholder(value), "{value}");
        }
    }

    #[test]
    fn a_host_loses_scheme_port_and_capitals() {
        assert_eq!(bare_host("https://Shop.Example:8443/"), "shop.example");
        assert_eq!(bare_host("[::1]:80"), "[::1]");
        assert_eq!(bare_host("::1"), "::1");
    }
}
