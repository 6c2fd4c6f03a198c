//! A request as its format wrote it.

use crate::escapes::Escapes;
use crate::{Skip, request_line, scan};

/// The fields of one line, still escaped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fields<'a> {
    pub time: i64,
    pub peer: &'a [u8],

    pub forwarded: &'a [u8],
    pub method: &'a [u8],
    /// A path or an absolute URL, with the query unless that is apart.
    pub target: &'a [u8],
    pub query: &'a [u8],
    pub status: Option<u16>,
    pub host: &'a [u8],
    pub agent: &'a [u8],
    pub cookies: &'a [u8],
    pub target_escapes: Escapes,
    pub query_escapes: Escapes,
    pub header_escapes: Escapes,
}

impl<'a> Fields<'a> {
    #[inline]
    pub(crate) fn new(time: i64, escapes: Escapes) -> Self {
        Self {
            time,
            target_escapes: escapes,
            query_escapes: escapes,
            header_escapes: escapes,
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn set_request_line(&mut self, line: &'a [u8]) {
        (self.method, self.target) = request_line::split(line);
    }

    /// For formats whose absolute URLs are the server's own doing. Elsewhere they come from stray proxy requests.
    #[inline]
    pub(crate) fn take_host_from_url(&mut self) {
        if !self.target.starts_with(b"/")
            && let Some((host, path)) = request_line::split_url(self.target)
        {
            if is_placeholder(self.host) {
                self.host = host;
            }
            if path.starts_with(b"/") {
                self.target = path;
            }
        }
    }
}

/// A request, or the reason why a line that was understood has none.
pub(crate) type Parsed<'a> = Result<Fields<'a>, Skip>;

/// A status of three digits. Servers write `-`, `0` or `-1` where they sent none.
#[inline]
pub(crate) fn status(text: &[u8]) -> Option<u16> {
    let code = scan::number(<&[u8; 3]>::try_from(text).ok()?)?;
    (code >= 100).then_some(code as u16)
}

/// Whether a value is what servers write where they have none, or withhold it: `-`, `REDACTED` and the like.
#[inline]
pub fn is_placeholder(value: &[u8]) -> bool {
    const WORDS: [&[u8]; 5] = [b"redacted", b"filtered", b"masked", b"unknown", b"null"];
    let word = match value {
        [] | [b'-'] => return true,
        _ if value.len() > 10 => return false,
        [b'*', ..] => return value.iter().all(|byte| *byte == b'*'),
        [b'[' | b'(' | b'<', inner @ .., _] => inner,
        _ => value,
    };
    WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
}
