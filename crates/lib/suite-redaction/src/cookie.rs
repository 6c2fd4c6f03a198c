//! The `Cookie` header, whose names are written down and whose values never are.

use request_fields::percent_decoded;

use crate::{
    Placeholder, Role, Sensitivity, is_session_cookie, looks_like_token, redact_text, sensitivity,
};

/// The names and values in a `Cookie` header, as a server splits it.
pub fn cookies(header: &str) -> impl Iterator<Item = (&str, &str)> + Clone {
    header.split(';').filter_map(name_and_value)
}

fn name_and_value(pair: &str) -> Option<(&str, &str)> {
    let (name, value) = pair.split_once('=')?;
    Some((name.trim(), value.trim().trim_matches('"')))
}

/// The [`cookies`] whose names may be written down. What follows a `;` within a value looks like
/// a cookie too, but its name is a piece of that value.
pub fn named_cookies(header: &str) -> impl Iterator<Item = (&str, &str)> {
    let has_spaces = header.contains("; ");
    let (mut is_first, mut is_quoted) = (true, false);
    header.split(';').filter_map(move |pair| {
        let is_set_off = !is_quoted && (std::mem::take(&mut is_first) || pair.starts_with(' '));
        let may_be_packed = !is_quoted && !has_spaces;
        is_quoted ^= pair.matches('"').count() % 2 == 1;
        let (name, value) = name_and_value(pair)?;
        let is_padding = value.starts_with('=') || (value.is_empty() && looks_like_token(name));
        let is_word = || {
            name.len() <= 20
                && name
                    .bytes()
                    .all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'-'))
        };
        let is_known = || {
            is_session_cookie(name)
                || (may_be_packed && sensitivity(name) == Some(Sensitivity::Token))
        };
        let is_own = is_set_off || (may_be_packed && is_word()) || is_known();
        (is_own && !is_padding && is_cookie_name(name)).then_some((name, value))
    })
}

/// Whether a name is well formed, and holds no personal data such as an e-mail address.
pub fn is_cookie_name(name: &str) -> bool {
    let decoded = percent_decoded(name.as_bytes());
    !name.is_empty()
        && !name.contains([' ', '"', ',', '\\', '{', '}'])
        && redact_text(&decoded, None) == decoded
}

pub(crate) fn hide_cookies(header: &str) -> String {
    let hidden = named_cookies(header)
        .map(|(name, _)| format!("{name}={}", Placeholder::new(Role::Cookie, name)));
    hidden.collect::<Vec<_>>().join("; ")
}
