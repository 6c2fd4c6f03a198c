//! A request as its format wrote it, and the cleaning that every format shares.

use crate::escapes::Escapes;
use crate::scan::{self, equal, position, within};
use crate::{Hit, address, request_line};

/// The fields of one line, still escaped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fields<'a> {
    pub escapes: Escapes,
    pub time: i64,
    pub peer: &'a [u8],
    pub forwarded: &'a [u8],
    pub method: &'a [u8],
    pub target: &'a [u8],
    pub status: Option<u16>,
    pub host: &'a [u8],
    pub agent: &'a [u8],
    pub cookies: &'a [u8],
}

/// A status of three digits. Servers write `-`, `0` or `-1` where they sent none.
#[inline]
pub(crate) fn status(text: &[u8]) -> Option<u16> {
    let code = scan::number(text.first_chunk::<3>().filter(|_| text.len() == 3)?)?;
    (code >= 100).then_some(code as u16)
}

/// Turns fields into hits. Text is copied only where it has to change.
pub(crate) struct Cleaner<'c> {
    chunk: Checked<'c>,
    bytes: Vec<u8>,
    client: String,
    target: String,
    host: String,
    agent: String,
    cookies: String,
}

impl<'c> Cleaner<'c> {
    pub(crate) fn new(chunk: &'c [u8]) -> Self {
        Self {
            chunk: Checked(simdutf8::basic::from_utf8(chunk).unwrap_or_default()),
            bytes: Vec::new(),
            client: String::new(),
            target: String::new(),
            host: String::new(),
            agent: String::new(),
            cookies: String::new(),
        }
    }

    /// `None` for a request without a path.
    #[inline]
    pub(crate) fn hit<'a>(&'a mut self, fields: &Fields<'a>) -> Option<Hit<'a>> {
        if !request_line::is_method(fields.method) {
            return None;
        }
        let mut text = Texts {
            chunk: self.chunk,
            escapes: fields.escapes,
            bytes: &mut self.bytes,
        };
        let client = address::client(fields.forwarded).or_else(|| address::client(fields.peer));
        Some(Hit {
            target: text.target(fields.target, &mut self.target)?,
            method: text.chunk.text(fields.method)?,
            client: text.value(client.unwrap_or_default(), &mut self.client),
            time: fields.time,
            status: fields.status,
            host: text.host(fields.host, &mut self.host),
            agent: text.value(fields.agent, &mut self.agent),
            cookies: text.value(fields.cookies, &mut self.cookies),
            ..Hit::default()
        })
    }
}

/// A chunk that was checked as UTF-8 in one go, which spares its fields a check each.
#[derive(Clone, Copy)]
struct Checked<'c>(&'c str);

impl<'c> Checked<'c> {
    #[inline]
    fn text(self, field: &'c [u8]) -> Option<&'c str> {
        let start = field.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr());
        let inside = self.0.get(start..start.wrapping_add(field.len()));
        inside.or_else(|| str::from_utf8(field).ok())
    }
}

struct Texts<'a> {
    chunk: Checked<'a>,
    escapes: Escapes,
    bytes: &'a mut Vec<u8>,
}

impl<'a> Texts<'a> {
    #[inline]
    fn value(&mut self, field: &'a [u8], out: &'a mut String) -> &'a str {
        if address::is_placeholder(field) {
            return "";
        }
        if !self.escapes.occur_in(field)
            && let Some(text) = self.chunk.text(field)
        {
            return text;
        }
        self.unescape(field);
        out.clear();
        out.push_str(&String::from_utf8_lossy(self.bytes));
        out
    }

    #[inline]
    fn host(&mut self, field: &'a [u8], out: &'a mut String) -> &'a str {
        if field.is_empty() {
            return "";
        }
        let name = address::without_port(field);
        let name = name.strip_suffix(b".").unwrap_or(name);
        // `_` is nginx's name for a server that takes any host.
        if address::is_placeholder(name) || name == b"_" {
            return "";
        }
        if position(name, |block| within(block, b'A', b'Z')).is_none() {
            return self.value(name, out);
        }
        self.unescape(name);
        out.clear();
        out.push_str(&String::from_utf8_lossy(self.bytes));
        out.make_ascii_lowercase();
        out
    }

    #[inline]
    fn target(&mut self, field: &'a [u8], out: &'a mut String) -> Option<&'a str> {
        let lead = self.escapes.lead().unwrap_or(0);
        let is_odd = |block| !within(block, b' ', b'~') | equal(block, lead);
        if field.starts_with(b"/") && position(field, is_odd).is_none() {
            return self.chunk.text(field);
        }
        self.unescape(field);
        out.clear();
        let mut path = self.bytes.as_slice();
        if !path.starts_with(b"/") {
            path = request_line::split_url(path)?.1;
            if !path.starts_with(b"/") {
                out.push('/');
            }
        }
        percent_encode(path, out);
        Some(out)
    }

    fn unescape(&mut self, field: &[u8]) {
        self.bytes.clear();
        self.escapes.undo(field, self.bytes);
    }
}

fn percent_encode(bytes: &[u8], out: &mut String) {
    for &byte in bytes {
        match byte {
            b' '..=b'~' => out.push(byte.into()),
            _ => out.push_str(percent_encoding::percent_encode_byte(byte)),
        }
    }
}
