//! Client addresses and host names, in the many ways that servers write them.

use crate::fields::is_placeholder;
use crate::scan::{self, equal, position, unquoted, within};
use request_fields::is_private_address;

/// The client that a list of addresses names, if any.
///
/// That is its leftmost address. Private ones yield to a public one: they come from a proxy in the
/// visitor's own network, and many networks use the same.
#[inline]
pub(crate) fn client(list: &[u8]) -> Option<&[u8]> {
    if list.len() > 1 && only_digits_and_dots(list) {
        return Some(list);
    }
    if matches!(list, b"" | b"-") {
        return None;
    }
    let separates = |byte: &u8| matches!(byte, b',' | b' ' | b'\t' | b'+' | b';' | b'"' | b'\\');
    let mut addresses = list.split(separates).filter_map(element);
    let leftmost = addresses.next()?;
    if !is_private_address(leftmost) {
        return Some(leftmost);
    }
    let public = addresses.find(|address| is_ip(address) && !is_private_address(address));
    public.or(Some(leftmost))
}

/// One element of `X-Forwarded-For` or `Forwarded`, unless it is a placeholder.
fn element(text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b"%20").unwrap_or(text);
    let text = match scan::split_once(text, b'=') {
        Some((name, value)) => name.eq_ignore_ascii_case(b"for").then_some(value)?,
        None => text,
    };
    Some(bare(text)).filter(|address| !is_placeholder(address))
}

/// Without brackets, port, zone, or the IPv6 dress of an IPv4 address.
fn bare(text: &[u8]) -> &[u8] {
    let text = match text {
        [b'(', inner @ ..] | [b'/', inner @ ..] => inner,
        _ => text,
    };
    let text = without_port(text.strip_suffix(b")").unwrap_or(text));
    let text = text.strip_prefix(b"[").unwrap_or(text);
    let text = &text[..scan::find_either(text, b'%', b']').unwrap_or(text.len())];
    after_label(text).unwrap_or(text)
}

/// The address after `::ffff:`, or after the file name or line number that `grep` put before it.
fn after_label(text: &[u8]) -> Option<&[u8]> {
    let (label, rest) = scan::split_once(text, b':')?;
    let mut parts = rest.rsplit(|byte| *byte == b':').take(2);
    let version_4 = parts.find(|part| only_digits_and_dots(part) && is_ip(part));
    version_4.or_else(|| Some(rest).filter(|rest| label.contains(&b'.') && is_ip(rest)))
}

/// A host or address without its `:port`. An IPv6 address can only have one after brackets.
#[inline]
pub(crate) fn without_port(text: &[u8]) -> &[u8] {
    if text.starts_with(b"[") {
        return scan::find(text, b']').map_or(text, |end| &text[..=end]);
    }
    match scan::split_once(text, b':') {
        Some((host, port)) if scan::number(port).is_some() => host,
        _ => text,
    }
}

/// For formats that always add a port, even to an IPv6 address without brackets.
#[inline]
pub(crate) fn before_last_colon(text: &[u8]) -> &[u8] {
    let colon = text.iter().rposition(|byte| *byte == b':');
    &text[..colon.unwrap_or(text.len())]
}

#[inline]
fn only_digits_and_dots(text: &[u8]) -> bool {
    position(text, |block| {
        !(within(block, b'0', b'9') | equal(block, b'.'))
    })
    .is_none()
}

/// Whether a bare address has the shape of IPv4 or IPv6.
pub(crate) fn is_ip(text: &[u8]) -> bool {
    let count = |wanted: u8| text.iter().filter(|byte| **byte == wanted).count();
    if only_digits_and_dots(text) {
        return count(b'.') == 3;
    }
    let fits = |byte: &u8| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.');
    text.iter().all(fits) && (count(b':') == 7 || text.windows(2).any(|pair| pair == b"::"))
}

/// Whether a field of unknown meaning is a domain name, perhaps with a port.
pub(crate) fn is_domain(text: &[u8]) -> bool {
    let name = without_port(unquoted(text));
    let fits = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
    let ending = name.rsplit(|byte| *byte == b'.').next().unwrap_or_default();
    let has_ending =
        (2..name.len()).contains(&ending.len()) && ending.iter().all(u8::is_ascii_lowercase);
    name == b"localhost" || has_ending && name.iter().all(fits)
}
