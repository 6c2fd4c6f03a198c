//! The headers, cookies and bodies of a request, for the sources that have them.

use suite_records::Body;

use crate::HeaderLines;
use crate::escapes::Escapes;

/// Filled anew for each request, in the same buffers.
#[derive(Default)]
pub(crate) struct Details {
    pub headers: HeaderBuffer,
    pub response_headers: HeaderBuffer,
    /// Unescaped cookies, beside those of the request's one cookie field.
    pub cookies: Vec<u8>,
    pub body: Option<Body>,
    pub response_body: Option<Body>,
}

impl Details {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.headers.0.clear();
        self.response_headers.0.clear();
        self.cookies.clear();
        if self.body.is_some() || self.response_body.is_some() {
            (self.body, self.response_body) = (None, None);
        }
    }

    /// Adds a `Cookie` header, or the value of one named cookie.
    pub(crate) fn add_cookies(&mut self, name: Option<&str>, value: &[u8], escapes: Escapes) {
        if !self.cookies.is_empty() {
            self.cookies.extend_from_slice(b"; ");
        }
        if let Some(name) = name {
            self.cookies.extend_from_slice(name.as_bytes());
            self.cookies.push(b'=');
        }
        escapes.undo(value, &mut self.cookies);
    }

    /// Logs join several `Set-Cookie` headers with commas, of which a date has one too.
    pub(crate) fn add_set_cookies(&mut self, joined: &[u8], escapes: Escapes) {
        let starts_cookie = |comma: &usize| {
            let next = joined[comma + 1..].trim_ascii_start();
            next.iter().find(|byte| b"=;, ".contains(byte)) == Some(&b'=')
        };
        let mut start = 0;
        for end in memchr::memchr_iter(b',', joined)
            .filter(starts_cookie)
            .chain([joined.len()])
        {
            self.response_headers
                .push("set-cookie", joined[start..end].trim_ascii(), escapes);
            start = end + 1;
        }
    }

    /// A body cannot be replayed or searched for secrets without a type, so one that was not logged is inferred.
    pub(crate) fn set_logged_body(&mut self, body: Vec<u8>) {
        if !self.headers.has("content-type")
            && let Some(kind) = content_type(&body)
        {
            self.headers
                .push("content-type", kind.as_bytes(), Escapes::None);
        }
        self.body = Some(Body::from_bytes(body));
    }
}

fn content_type(body: &[u8]) -> Option<String> {
    let first_line = body.split(|byte| matches!(byte, b'\r' | b'\n')).next()?;
    Some(match body.trim_ascii_start() {
        [b'{' | b'[', ..] => "application/json".to_owned(),
        [b'<', ..] => "application/xml".to_owned(),
        [b'-', b'-', ..] => {
            let boundary = str::from_utf8(first_line.get(2..)?).ok()?;
            format!("multipart/form-data; boundary={boundary}")
        }
        _ if first_line.contains(&b'=') => "application/x-www-form-urlencoded".to_owned(),
        _ => return None,
    })
}

/// Lines of `name:value`.
#[derive(Default)]
pub(crate) struct HeaderBuffer(Vec<u8>);

impl HeaderBuffer {
    /// `name` is a token in lower case.
    pub(crate) fn push(&mut self, name: &str, value: &[u8], escapes: Escapes) {
        self.0.extend_from_slice(name.as_bytes());
        self.0.push(b':');
        let start = self.0.len();
        escapes.undo(value, &mut self.0);
        let value = &self.0[start..];
        // A line end inside a value must not become a header of its own.
        if !crate::scan::is_printable(value) {
            let text = String::from_utf8_lossy(value)
                .replace(|character: char| character.is_ascii_control(), " ");
            self.0.truncate(start);
            self.0.extend_from_slice(text.as_bytes());
        }
        self.0.push(b'\n');
    }

    #[inline]
    pub(crate) fn lines(&self) -> HeaderLines<'_> {
        if self.0.is_empty() {
            return HeaderLines::default();
        }
        HeaderLines(simdutf8::basic::from_utf8(&self.0).unwrap_or_default())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.lines().iter().any(|(known, _)| known == name)
    }
}
