//! A short cut for the records that make up nearly all of a large stream.
//!
//! A record is plain if it is spelled as our tools spell those of an access log: in their order of
//! keys, with no other field, no blank and no escape. Such a line is read several times faster than
//! `serde_json` reads it. Any other line, whole or broken, is left to [`Line::parse`].

use crate::scan::first_to_escape;
use crate::{Kind, Line, Row};

/// A session whose requests have neither headers nor bodies.
#[derive(Debug)]
pub struct PlainSession<'a> {
    pub id: &'a str,
    pub host: Option<&'a str>,
    pub agent: Option<&'a str>,
    pub requests: usize,
}

#[derive(Debug)]
pub struct PlainRequest<'a> {
    pub method: &'a str,
    pub target: &'a str,
    pub status: Option<u16>,
}

impl<'a> Line<'a> {
    /// `None` if this is no plain session, even though `visit` may have seen its first requests.
    #[inline]
    pub fn plain_session(
        &self,
        mut visit: impl FnMut(PlainRequest<'a>),
    ) -> Option<PlainSession<'a>> {
        let mut rest = Rest::of(self);
        let id = rest.field(br#"{"type":"session","id":""#)?;
        rest.optional_field(br#","client":""#)?;
        let host = rest.optional_field(br#","host":""#)?;
        let agent = rest.optional_field(br#","agent":""#)?;
        let mut requests = 0;
        rest.list(br#","requests":["#, |rest| {
            rest.field(br#"{"time":""#)?;
            let method = rest.field(br#","method":""#)?;
            let target = rest.field(br#","target":""#)?;
            let status = match rest.skip(br#","status":"#) {
                Some(()) => Some(rest.status()?),
                None => None,
            };
            visit(PlainRequest {
                method,
                target,
                status,
            });
            requests += 1;
            rest.skip(b"}")
        })?;
        rest.end()?;
        Some(PlainSession {
            id,
            host,
            agent,
            requests,
        })
    }

    /// Reads a plain row into `row`, whose list serves again, and tells whether this is one.
    #[inline]
    pub fn plain_row(&self, row: &mut Row<'a>) -> bool {
        let mut rest = Rest::of(self);
        let mut read = || {
            row.session = rest.field(br#"{"type":"row","session":""#)?.into();
            row.attrs.clear();
            rest.list(br#","attrs":["#, |rest| {
                row.attrs.push(rest.field(b"\"")?.into());
                Some(())
            })?;
            rest.end()
        };
        read().is_some()
    }

    /// Whether this is a plain session, or a plain concept of a lattice's short form.
    pub(crate) fn is_plain(&self) -> bool {
        match self.kind {
            Kind::Session => self.plain_session(drop).is_some(),
            Kind::Concept => self.plain_concept().is_some(),
            _ => false,
        }
    }

    fn plain_concept(&self) -> Option<()> {
        let mut rest = Rest::of(self);
        rest.skip(br#"{"type":"concept","id":"#)?;
        rest.number()?;
        rest.list(br#","sessions":["#, |rest| rest.field(b"\"").map(drop))?;
        rest.list(br#","intent":["#, |rest| rest.field(b"\"").map(drop))?;
        rest.end()
    }
}

/// What is left of a line. Each method gives `None` where the line is not as expected.
struct Rest<'a> {
    line: &'a str,
    bytes: &'a [u8],
}

impl<'a> Rest<'a> {
    #[inline(always)]
    fn of(line: &Line<'a>) -> Self {
        Self {
            line: line.text,
            bytes: line.text.as_bytes(),
        }
    }

    #[inline(always)]
    fn skip<const N: usize>(&mut self, expected: &[u8; N]) -> Option<()> {
        let (start, rest) = self.bytes.split_first_chunk()?;
        (start == expected).then(|| self.bytes = rest)
    }

    /// A string, whose opening quote is the end of `lead`.
    #[inline(always)]
    fn field<const N: usize>(&mut self, lead: &[u8; N]) -> Option<&'a str> {
        self.skip(lead)?;
        let start = self.line.len() - self.bytes.len();
        let length = first_to_escape(self.bytes)?;
        self.bytes = self.bytes[length..].strip_prefix(b"\"")?;
        self.line.get(start..start + length)
    }

    #[inline(always)]
    fn optional_field<const N: usize>(&mut self, lead: &[u8; N]) -> Option<Option<&'a str>> {
        if self.bytes.starts_with(lead) {
            self.field(lead).map(Some)
        } else {
            Some(None)
        }
    }

    /// A list that is not empty, whose opening bracket is the end of `lead`.
    #[inline(always)]
    fn list<const N: usize>(
        &mut self,
        lead: &[u8; N],
        mut element: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.skip(lead)?;
        loop {
            element(self)?;
            if self.skip(b",").is_none() {
                return self.skip(b"]");
            }
        }
    }

    #[inline(always)]
    fn status(&mut self) -> Option<u16> {
        let (digits @ [b'1'..=b'9', b'0'..=b'9', b'0'..=b'9'], rest) =
            self.bytes.split_first_chunk()?
        else {
            return None;
        };
        self.bytes = rest;
        Some((digits.iter()).fold(0, |number, digit| number * 10 + u16::from(digit - b'0')))
    }

    /// A whole number above zero.
    fn number(&mut self) -> Option<()> {
        let digits = self.bytes.iter().position(|byte| !byte.is_ascii_digit())?;
        matches!(self.bytes[0], b'1'..=b'9').then(|| self.bytes = &self.bytes[digits..])
    }

    #[inline(always)]
    fn end(&self) -> Option<()> {
        (self.bytes == b"}").then_some(())
    }
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;
    use crate::{Reader, Session};

    const PLAIN: [&str; 4] = [
        r#"{"type":"session","id":"a1","client":"::1","host":"h","agent":"Bröwser/1 (a rather long name)","requests":[{"time":"t","method":"GET","target":"/a?b","status":200},{"time":"","method":"PUT","target":"/"}]}"#,
        r#"{"type":"session","id":"","requests":[{"time":"t","method":"GET","target":"/"}]}"#,
        r#"{"type":"row","session":"a1","attrs":["GET /é","seq2: GET /a > GET /b"]}"#,
        r#"{"type":"concept","id":10,"sessions":["a","b"],"intent":["GET /"]}"#,
    ];

    /// Asserts that the short cut finds what `serde_json` does, and tells whether it was taken.
    fn agrees(line: Line) -> bool {
        let mut row = Row::default();
        if line.plain_row(&mut row) {
            assert_eq!(line.parse::<Row>().unwrap(), row);
            return true;
        }
        let mut requests = Vec::new();
        let keep = |plain: PlainRequest<'_>| {
            requests.push((plain.method.into(), plain.target.into(), plain.status))
        };
        if let Some(plain) = line.plain_session(keep) {
            let session: Session = line.parse().unwrap();
            let (host, agent) = (session.host.as_deref(), session.agent.as_deref());
            assert_eq!(
                (plain.id, plain.host, plain.agent, plain.requests),
                (&*session.id, host, agent, session.requests.len())
            );
            let parsed = session.requests.into_iter();
            assert!(parsed.map(|r| (r.method, r.target, r.status)).eq(requests));
        }
        assert_eq!(line.check().is_ok(), line.parse::<IgnoredAny>().is_ok());
        line.is_plain()
    }

    fn is_taken(text: &str) -> bool {
        let blocks = Reader::new(text.as_bytes(), "in").flatten();
        blocks.into_iter().any(|block| block.lines().any(agrees))
    }

    #[test]
    fn no_edit_of_one_character_makes_the_short_cut_differ_from_the_parser() {
        for record in PLAIN {
            assert!(is_taken(record), "{record}");
            for (at, old) in record.char_indices() {
                let (before, after) = (&record[..at], &record[at + old.len_utf8()..]);
                assert!(!is_taken(before));
                for new in "\"\\,:{}[]0 \t\u{1f}é".chars() {
                    is_taken(&format!("{before}{new}{after}"));
                    is_taken(&format!("{before}{new}{old}{after}"));
                }
                is_taken(&format!("{before}{after}"));
            }
        }
    }
}
