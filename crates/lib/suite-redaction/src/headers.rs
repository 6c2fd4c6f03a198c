//! Headers that carry a visitor's address or credentials.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use suite_records::Headers;

use crate::address::remote_address;
use crate::{Placeholder, Sensitivity, looks_like_token, sensitivity};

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
            && value
                .split(',')
                .all(|item| remote_address(item.trim()).is_some());
        !is_known && !holds_addresses
    });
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

/// [`split_scheme`] for the value of a field or header. In `Authorization`, any word before a token
/// is a scheme. Other fields may hold text that only starts like one, such as a password.
pub fn split_credentials<'a>(key: &str, value: &'a str) -> (&'a str, &'a str) {
    let Some((word, rest)) = value.split_once(' ') else {
        return ("", value);
    };
    let is_token = || looks_like_token(rest) || Placeholder::whole(rest).is_some();
    let is_scheme = word.len() <= 32
        && word.starts_with(|c: char| c.is_ascii_alphabetic())
        && !looks_like_token(word);
    match sensitivity(key) {
        Some(Sensitivity::Password) => ("", value),
        _ if is_scheme && key.to_ascii_lowercase().ends_with("authorization") && is_token() => {
            value.split_at(word.len() + 1)
        }
        _ => split_scheme(value),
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
