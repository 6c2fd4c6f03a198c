//! Headers that carry a visitor's address, cookies or credentials.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use suite_records::Headers;

use crate::patterns::is_remote_address;
use crate::{Placeholder, Role, looks_like_token};

/// Headers with one of these in their name say where a visitor is.
const ADDRESS_STEMS: [&str; 9] = [
    "forwarded-for",
    "real-ip",
    "client-ip",
    "connecting-ip",
    "remote-addr",
    "viewer-",
    "geoip",
    "cf-ip",
    "external-address",
];

/// Drops the headers that say where a visitor is, or hold nothing but addresses.
pub fn drop_client_headers(headers: &mut Headers) {
    headers.retain(|(name, value)| {
        let name = name.to_ascii_lowercase();
        let is_known = ["forwarded", "via"].contains(&name.as_str())
            || ADDRESS_STEMS.iter().any(|stem| name.contains(stem));
        let holds_addresses = !name.contains("version")
            && value.split(',').all(|item| is_remote_address(item.trim()));
        !is_known && !holds_addresses
    });
}

/// The names and values in a `Cookie` header.
pub fn cookies(header: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = header.split(';').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name.trim(), value.trim().trim_matches('"')))
}

/// Splits `Bearer abc` into `Bearer ` and `abc`. A value with no scheme has no first half.
pub fn split_scheme(value: &str) -> (&str, &str) {
    let schemes = [
        "bearer", "basic", "token", "jwt", "apikey", "api-key", "oauth", "dpop", "digest",
    ];
    match value.split_once(' ') {
        Some((scheme, rest))
            if schemes
                .iter()
                .any(|known| known.eq_ignore_ascii_case(scheme)) =>
        {
            value.split_at(value.len() - rest.trim_start().len())
        }
        _ => ("", value),
    }
}

/// The account and password in the value of `Authorization: Basic`.
pub(crate) fn basic_login(value: &str) -> Option<(String, String)> {
    let (scheme, encoded) = split_scheme(value);
    if !scheme.trim().eq_ignore_ascii_case("basic") {
        return None;
    }
    let decoded = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
    let (account, password) = decoded.split_once(':')?;
    // Some services take their key as the account.
    let is_account = password.len() > 1
        && !looks_like_token(account)
        && crate::credentials_in(account.as_bytes()).next().is_none();
    is_account.then(|| (account.to_owned(), password.to_owned()))
}

pub(crate) fn hide_cookies(header: &str) -> String {
    let hidden =
        cookies(header).map(|(name, _)| format!("{name}={}", Placeholder::new(Role::Cookie, name)));
    hidden.collect::<Vec<_>>().join("; ")
}
