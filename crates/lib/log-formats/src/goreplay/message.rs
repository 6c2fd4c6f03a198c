//! One HTTP/1 message as GoReplay saw it on the wire.

use std::io::{Cursor, Read};

use suite_records::Body;

use crate::MAX_LINE_BYTES;
use crate::clock::since_1970;
use crate::compression::decompress;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::{self, Fields};
use crate::roles::{Role, Values};
use crate::scan::{self, word};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Request,
    Response,
    /// What another server answered when the file was made by a replay.
    Replayed,
}

pub(super) struct Message {
    pub line: u64,
    /// With the label.
    pub text: Vec<u8>,
    /// Whether the body was too large to keep.
    pub is_cut: bool,
}

/// The start line, the header lines and the body.
struct Parts<'a> {
    start_line: &'a [u8],
    headers: Vec<(&'a str, &'a [u8])>,
    body: &'a [u8],
}

impl Message {
    /// The kind, id and time of `1 0a0b0c 1741600800000000000 0`.
    pub(super) fn label(text: &[u8]) -> Option<(Kind, &[u8], &[u8])> {
        let (kind, rest) = word(scan::split_once(text, b'\n')?.0.trim_ascii_end());
        let (id, rest) = word(rest);
        let (time, latency) = word(rest);
        let kind = match kind {
            b"1" => Kind::Request,
            b"2" => Kind::Response,
            b"3" => Kind::Replayed,
            _ => return None,
        };
        let is_number = |text: &[u8]| {
            text.iter()
                .all(|byte| byte.is_ascii_digit() || *byte == b'-')
        };
        (!time.is_empty()
            && is_number(time)
            && is_number(latency)
            && (time.len() > 8 || id.len() > 8))
            .then_some((kind, id, time))
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        Self::label(self.text.trim_ascii_start()).map(|(kind, ..)| kind)
    }

    pub(super) fn id(&self) -> &[u8] {
        word(word(self.text.trim_ascii_start()).1).0
    }

    /// What it takes to hold.
    pub(super) fn size(&self) -> usize {
        self.text.len() + 2 * size_of::<Self>()
    }

    pub(super) fn as_request(&self, details: &mut Details) -> Option<Fields<'_>> {
        let (_, _, time) = Self::label(self.text.trim_ascii_start())?;
        let parts = self.parts()?;
        let mut values = Values::new(Escapes::None);
        for (name, value) in &parts.headers {
            values.put(&Role::header(name), value, details);
        }
        let mut fields = values.fields(since_1970(time)?.0, details);
        fields.set_request_line(parts.start_line);
        fields.take_host_from_url();
        details.body = match parts.content().filter(|_| !self.is_cut) {
            Some(bytes)
                if bytes.is_empty() && matches!(fields.method, b"GET" | b"HEAD" | b"OPTIONS") =>
            {
                None
            }
            Some(bytes) => Some(Body::from_bytes(bytes)),
            None => Some(Body::Omitted {
                bytes: parts.length().unwrap_or(parts.body.len()) as u64,
                digest: None,
            }),
        };
        Some(fields)
    }

    /// Adds the headers and the body, and gives the status.
    pub(super) fn as_response(&self, details: &mut Details) -> Option<u16> {
        let mut parts = self.parts()?;
        let status = |parts: &Parts| fields::status(word(word(parts.start_line).1).0);
        while status(&parts) == Some(100) {
            parts = Parts::of(parts.body)?;
        }
        for (name, value) in &parts.headers {
            if let Role::ResponseHeader(name) = Role::response_header(name)
                && name != "content-encoding"
            {
                details.response_headers.push(&name, value, Escapes::None);
            }
        }
        let content = parts.content().filter(|_| !self.is_cut);
        let decoded = match parts.header("content-encoding") {
            None | Some(b"identity") => content,
            Some(b"gzip" | b"zstd") => content.and_then(decoded),
            Some(_) => None,
        };
        details.response_body = decoded.map(Body::from_bytes);
        status(&parts)
    }

    fn parts(&self) -> Option<Parts<'_>> {
        Parts::of(scan::split_once(self.text.trim_ascii_start(), b'\n')?.1)
    }
}

fn decoded(bytes: Vec<u8>) -> Option<Vec<u8>> {
    let mut decoded = Vec::new();
    let input = decompress(Box::new(Cursor::new(bytes))).ok()?;
    input
        .take(MAX_LINE_BYTES as u64)
        .read_to_end(&mut decoded)
        .ok()?;
    Some(decoded)
}

impl<'a> Parts<'a> {
    fn of(text: &'a [u8]) -> Option<Self> {
        let next_line = |text: &'a [u8]| scan::split_once(text, b'\n').unwrap_or((text, &[]));
        let (start_line, mut rest) = next_line(text);
        let mut headers = Vec::with_capacity(16);
        loop {
            let line;
            (line, rest) = next_line(rest);
            if line.trim_ascii().is_empty() {
                return (!start_line.is_empty()).then_some(Self {
                    start_line,
                    headers,
                    body: rest,
                });
            }
            if let Some((name, value)) = scan::split_once(line, b':')
                && let Ok(name) = str::from_utf8(name)
            {
                headers.push((name, value.trim_ascii()));
            }
        }
    }

    fn header(&self, wanted: &str) -> Option<&'a [u8]> {
        let found = self
            .headers
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, value)| *value)
    }

    fn length(&self) -> Option<usize> {
        scan::number(self.header("content-length")?)?
            .try_into()
            .ok()
    }

    /// The body without its framing, or `None` if packets of it were lost.
    fn content(&self) -> Option<Vec<u8>> {
        if self
            .header("transfer-encoding")
            .is_some_and(|coding| coding.eq_ignore_ascii_case(b"chunked"))
        {
            return unchunked(self.body);
        }
        match self.length() {
            Some(length) => self.body.get(..length).map(<[u8]>::to_vec),
            None if self.body.trim_ascii().is_empty() => Some(Vec::new()),
            None => Some(self.body.to_vec()),
        }
    }
}

fn unchunked(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut content = Vec::new();
    loop {
        let (line, rest) = scan::split_once(text.trim_ascii_start(), b'\n')?;
        let size = str::from_utf8(line).ok()?.split(';').next()?.trim();
        let (chunk, rest) = rest.split_at_checked(usize::from_str_radix(size, 16).ok()?)?;
        if chunk.is_empty() {
            return Some(content);
        }
        content.extend_from_slice(chunk);
        text = rest;
    }
}
