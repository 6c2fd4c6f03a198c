//! IP addresses, however they are spelled.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// From the blocks that are set aside for examples.
pub(crate) const MADE_UP_ADDRESS: &str = "192.0.2.1";
const MADE_UP_IPV6_ADDRESS: &str = "2001:db8::1";

/// Longer runs of these characters are no address with a label or a port.
const MAX_IPV6_RUN: usize = 64;

static IPV6_RUN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*").expect("a valid pattern")
});

/// The addresses in a text, with their spans. Those that overlap, as in `::ffff:1.2.3.4`, all come.
pub fn addresses_in(text: &[u8]) -> impl Iterator<Item = (Range<usize>, IpAddr)> {
    let version_4 = memchr::memchr2_iter(b'.', b'-', text).filter_map(|at| ipv4_around(text, at));
    let has_colons = memchr::memchr_iter(b':', text).nth(1).is_some();
    let runs = has_colons.then(|| IPV6_RUN.find_iter(text));
    version_4.chain(
        runs.into_iter()
            .flatten()
            .flat_map(|run| ipv6_in(text, run.range())),
    )
}

/// `203.0.113.9`, `203.000.113.009` or a host name's `203-0-113-9`, from its first separator.
fn ipv4_around(text: &[u8], separator: usize) -> Option<(Range<usize>, IpAddr)> {
    let digits = |bytes: &mut dyn Iterator<Item = &u8>| {
        let count = bytes
            .take(4)
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        (1..=3).contains(&count).then_some(count)
    };
    text.get(separator + 1)
        .filter(|byte| byte.is_ascii_digit())?;
    let start = separator - digits(&mut text[..separator].iter().rev())?;
    let (mut octets, mut end) = ([0; 4], start);
    for (index, octet) in octets.iter_mut().enumerate() {
        if index > 0 {
            text.get(end).filter(|&&byte| byte == text[separator])?;
            end += 1;
        }
        let number = end..end + digits(&mut text[end..].iter())?;
        *octet = str::from_utf8(&text[number.clone()]).ok()?.parse().ok()?;
        end = number.end;
    }
    Some((start..end, Ipv4Addr::from(octets).into()))
}

/// A run may start with the end of a label, as in `source:2001:…`, and end with a port or a stop.
fn ipv6_in(text: &[u8], run: Range<usize>) -> impl Iterator<Item = (Range<usize>, IpAddr)> {
    let bytes = &text[run.clone()];
    let is_long_enough = memchr::memmem::find(bytes, b"::").is_some()
        || memchr::memchr_iter(b':', bytes).nth(6).is_some();
    let after_label = run.start + memchr::memchr(b':', bytes).map_or(0, |at| at + 1);
    let before_last = run.start + memchr::memrchr2(b':', b'.', bytes).unwrap_or(0);
    let spans = [
        run.clone(),
        after_label..run.end,
        run.start..before_last,
        after_label..before_last,
    ];
    let count = if is_long_enough && run.len() <= MAX_IPV6_RUN {
        spans.len()
    } else {
        0
    };
    spans.into_iter().take(count).filter_map(|span| {
        let address: Ipv6Addr = str::from_utf8(text.get(span.clone())?).ok()?.parse().ok()?;
        Some((span, address.to_canonical()))
    })
}

/// The address that a text is, with or without brackets and a port, if it could be a visitor's.
pub(crate) fn remote_address(text: &str) -> Option<IpAddr> {
    let with_port = || text.parse().ok().map(|socket: SocketAddr| socket.ip());
    let address = text
        .trim_matches(['[', ']'])
        .parse()
        .ok()
        .or_else(with_port)?;
    Some(address.to_canonical())
        .filter(|address| !address.is_loopback() && !address.is_unspecified())
}

pub(crate) fn replace_address(text: &str, client: IpAddr) -> Option<String> {
    let mut spans: Vec<_> = addresses_in(text.as_bytes())
        .filter_map(|(span, address)| (address == client).then_some(span))
        .collect();
    spans.sort_by_key(|span| span.start);
    let (mut output, mut copied) = (String::new(), 0);
    for span in spans {
        if span.start >= copied {
            let is_ipv6 = text[span.clone()].contains(':');
            let made_up = if is_ipv6 {
                MADE_UP_IPV6_ADDRESS
            } else {
                MADE_UP_ADDRESS
            };
            output.extend([&text[copied..span.start], made_up]);
            copied = span.end;
        }
    }
    (copied > 0).then(|| output + &text[copied..])
}

/// A host without `user:password@`, and without the client's own address.
pub fn redact_host<'a>(host: &'a str, client: Option<&str>) -> Cow<'a, str> {
    let host = host.rsplit('@').next().unwrap_or(host);
    client
        .and_then(remote_address)
        .and_then(|client| replace_address(host, client))
        .map_or(host.into(), Cow::Owned)
}
