//! Targets, URLs and forms.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2};

use crate::field::{Quoting, lossy};
use crate::name::{self, is_data};
use crate::{Field, Part, percent_decoded};

/// Splits `https://host/a?b` into `https://host` and `/a?b`. Other URLs have no first half.
pub fn split_origin(url: &str) -> (&str, &str) {
    url.split_at(origin_length(url.as_bytes()))
}

fn origin_length(url: &[u8]) -> usize {
    let scheme = url
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    if scheme == 0 || !url[scheme..].starts_with(b"://") {
        return 0;
    }
    let host = scheme + "://".len();
    host + url[host..]
        .iter()
        .take_while(|byte| !b"/?#".contains(byte))
        .count()
}

pub(crate) fn scan_target(url: &[u8], visit: &mut dyn FnMut(&Field)) {
    let start = origin_length(url);
    let end = memchr(b'#', url).unwrap_or(url.len());
    let path_end = memchr(b'?', &url[..end]).unwrap_or(end);
    scan_path(url, start..path_end, visit);
    if path_end < end {
        let query = path_end + 1..end;
        scan_pairs(
            url,
            query.clone(),
            separator(&url[query]),
            Part::Query,
            visit,
        );
    }
    if end < url.len() {
        scan_pairs(url, end + 1..url.len(), b'&', Part::Loose, visit);
    }
}

pub(crate) fn scan_form(form: &[u8], visit: &mut dyn FnMut(&Field)) {
    scan_pairs(form, 0..form.len(), separator(form), Part::Form, visit);
}

/// Older applications write `a=1;b=2`. Anywhere else, a `;` is part of a value.
fn separator(pairs: &[u8]) -> u8 {
    if memchr(b';', pairs).is_none() || memchr(b'&', pairs).is_some() {
        return b'&';
    }
    let is_pair = |piece: &[u8]| memchr(b'=', piece).is_some_and(|at| is_plain_name(&piece[..at]));
    if pairs.split(|&byte| byte == b';').all(is_pair) {
        b';'
    } else {
        b'&'
    }
}

pub(crate) fn is_plain_name(name: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.[]%@".contains(byte);
    name.starts_with(b"{{") || (!name.is_empty() && name.iter().all(is_plain))
}

fn scan_path(url: &[u8], path: Range<usize>, visit: &mut dyn FnMut(&Field)) {
    let first = usize::from(!url[path.clone()].starts_with(b"/"));
    let mut before = Cow::Borrowed("");
    let mut position = itoa::Buffer::new();
    for (index, segment) in pieces(url, path, b'/').enumerate() {
        let end = memchr(b';', &url[segment.clone()]).map_or(segment.end, |at| segment.start + at);
        if segment.start < end {
            let end = segment.start + without_format(&url[segment.start..end]).len();
            let value = percent_decoded(&url[segment.start..end]);
            let name = position.format(index + first);
            visit(&Field {
                key: &before,
                ..Field::new(
                    Part::Path,
                    name,
                    &value,
                    segment.start..end,
                    Quoting::Percent,
                )
            });
            before = value;
        }
        if end < segment.end {
            scan_pairs(url, end + 1..segment.end, b';', Part::PathParameter, visit);
        }
    }
}

/// `17` for `17.json`: an id is the same in whatever format it is asked for.
fn without_format(segment: &[u8]) -> &[u8] {
    let is_id = |stem: &&[u8]| {
        stem.iter().any(u8::is_ascii_digit)
            && stem
                .iter()
                .all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
    };
    let formats = [".json", ".xml", ".html", ".csv", ".pdf"];
    formats
        .iter()
        .find_map(|format| segment.strip_suffix(format.as_bytes()))
        .filter(is_id)
        .unwrap_or(segment)
}

fn scan_pairs(
    text: &[u8],
    within: Range<usize>,
    separator: u8,
    part: Part,
    visit: &mut dyn FnMut(&Field),
) {
    for pair in pieces(text, within, separator).filter(|pair| !pair.is_empty()) {
        let name_end = memchr(b'=', &text[pair.clone()]).map_or(pair.end, |at| pair.start + at);
        let name = form_decoded(&text[pair.start..name_end]);
        if name_end < pair.end && !name.contains(' ') {
            name::scan(text, pair.start..name_end, Quoting::Percent, visit);
        } else if is_data(&name) {
            visit(&Field::loose(&name, pair.start..name_end, Quoting::Percent));
        }
        let span = pair.end.min(name_end + 1)..pair.end;
        let value = form_decoded(&text[span.clone()]);
        visit(&Field::new(part, &name, &value, span, Quoting::Percent));
    }
}

fn pieces(text: &[u8], within: Range<usize>, separator: u8) -> impl Iterator<Item = Range<usize>> {
    let Range { start, end } = within;
    let ends = memchr_iter(separator, &text[within])
        .map(move |at| start + at)
        .chain([end]);
    ends.scan(start, |next, end| {
        Some(std::mem::replace(next, end + 1)..end)
    })
}

fn form_decoded(raw: &[u8]) -> Cow<'_, str> {
    if memchr2(b'+', b'%', raw).is_none() {
        return lossy(raw);
    }
    let spaced: Vec<u8> = raw
        .iter()
        .map(|&byte| if byte == b'+' { b' ' } else { byte })
        .collect();
    percent_decoded(&spaced).into_owned().into()
}
