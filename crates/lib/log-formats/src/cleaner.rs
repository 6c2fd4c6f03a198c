//! From fields to a hit: the cleaning that every format shares.

use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::{Fields, is_placeholder};
use crate::scan::{equal, position, within};
use crate::{Hit, address, request_line};

/// Text is copied only where it has to change, and then into these buffers.
#[derive(Default)]
pub(crate) struct Cleaner<'c> {
    chunk: Checked<'c>,
    unescaped: Vec<u8>,
    client: String,
    target: String,
    host: String,
    agent: Remembered,
    cookies: String,
}

impl<'c> Cleaner<'c> {
    pub(crate) fn new(chunk: &'c [u8]) -> Self {
        Self {
            chunk: Checked(simdutf8::basic::from_utf8(chunk).unwrap_or_default()),
            ..Self::default()
        }
    }

    /// `None` for a request without a path.
    #[inline]
    pub(crate) fn hit<'a>(
        &'a mut self,
        fields: &Fields<'a>,
        details: &'a Details,
    ) -> Option<Hit<'a>> {
        if !request_line::is_method(fields.method) {
            return None;
        }
        let mut texts = Texts {
            chunk: self.chunk,
            escapes: fields.header_escapes,
            unescaped: &mut self.unescaped,
        };
        let client = address::client(fields.forwarded).or_else(|| address::client(fields.peer));
        Some(Hit {
            target: texts.target(fields, &mut self.target)?,
            method: texts.chunk.text(fields.method)?,
            client: client.map_or("", |client| texts.verbatim(client, &mut self.client)),
            time: fields.time,
            status: fields.status,
            host: texts.host(fields.host, &mut self.host),
            agent: texts.agent(fields.agent, &mut self.agent),
            cookies: texts.cookies(fields.cookies, &details.cookies, &mut self.cookies),
            headers: details.headers.lines(),
            body: details.body.as_ref(),
            response_headers: details.response_headers.lines(),
            response_body: details.response_body.as_ref(),
        })
    }
}

/// A chunk that was checked as UTF-8 in one go, which spares its fields a check each.
#[derive(Clone, Copy, Default)]
struct Checked<'c>(&'c str);

impl<'c> Checked<'c> {
    #[inline]
    fn text(self, field: &'c [u8]) -> Option<&'c str> {
        let start = field.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr());
        let inside = self.0.get(start..start.wrapping_add(field.len()));
        inside.or_else(|| simdutf8::basic::from_utf8(field).ok())
    }
}

/// Agents as logged and as they were. W3C logs escape every one of their spaces, and few are distinct.
#[derive(Default)]
struct Remembered {
    escapes: Escapes,
    agents: foldhash::HashMap<Vec<u8>, usize>,
    unescaped: Vec<String>,
}

struct Texts<'a> {
    chunk: Checked<'a>,
    escapes: Escapes,
    unescaped: &'a mut Vec<u8>,
}

impl<'a> Texts<'a> {
    #[inline]
    fn verbatim(&self, field: &'a [u8], out: &'a mut String) -> &'a str {
        self.chunk.text(field).unwrap_or_else(|| copy(field, out))
    }

    /// The field itself, unless it has to change.
    #[inline(always)]
    fn unchanged(&self, field: &'a [u8]) -> Option<&'a str> {
        if is_placeholder(field) {
            return Some("");
        }
        self.chunk
            .text(field)
            .filter(|_| !self.escapes.occur_in(field))
    }

    fn unescape(&mut self, field: &[u8], escapes: Escapes) -> &mut Vec<u8> {
        self.unescaped.clear();
        escapes.undo(field, self.unescaped);
        self.unescaped
    }

    #[inline]
    fn agent(&mut self, field: &'a [u8], known: &'a mut Remembered) -> &'a str {
        if let Some(agent) = self.unchanged(field) {
            return agent;
        }
        if known.escapes != self.escapes {
            *known = Remembered {
                escapes: self.escapes,
                ..Remembered::default()
            };
        }
        let index = known.agents.get(field).copied().unwrap_or_else(|| {
            let agent = String::from_utf8_lossy(self.unescape(field, self.escapes));
            known.unescaped.push(agent.into_owned());
            known
                .agents
                .insert(field.to_vec(), known.unescaped.len() - 1);
            known.unescaped.len() - 1
        });
        &known.unescaped[index]
    }

    #[inline]
    fn cookies(&mut self, field: &'a [u8], more: &'a [u8], out: &'a mut String) -> &'a str {
        match self.unchanged(field) {
            Some(cookies) if more.is_empty() => cookies,
            Some("") => self.verbatim(more, out),
            _ => {
                let all = self.unescape(field, self.escapes);
                if !more.is_empty() {
                    all.extend_from_slice(b"; ");
                    all.extend_from_slice(more);
                }
                copy(all, out)
            }
        }
    }

    #[inline]
    fn host(&self, field: &'a [u8], out: &'a mut String) -> &'a str {
        if field.is_empty() {
            return "";
        }
        let name = address::without_port(field);
        let name = name.strip_suffix(b".").unwrap_or(name);
        // `_` is nginx's name for a server that takes any host.
        if is_placeholder(name) || name == b"_" {
            return "";
        }
        if position(name, |block| within(block, b'A', b'Z')).is_none() {
            return self.verbatim(name, out);
        }
        copy(name, out);
        out.make_ascii_lowercase();
        out
    }

    #[inline]
    fn target(&mut self, fields: &Fields<'a>, out: &'a mut String) -> Option<&'a str> {
        let Fields { target, query, .. } = *fields;
        let lead = fields.target_escapes.lead().unwrap_or(0);
        let is_odd = |block| !within(block, b' ', b'~') | equal(block, lead);
        if query.is_empty() && target.starts_with(b"/") && position(target, is_odd).is_none() {
            return self.chunk.text(target);
        }
        let whole = self.unescape(target, fields.target_escapes);
        if !query.is_empty() {
            whole.push(b'?');
            fields.query_escapes.undo(query, whole);
        }
        out.clear();
        let mut path = whole.as_slice();
        if !path.starts_with(b"/") {
            path = request_line::split_url(path)?.1;
            if !path.starts_with(b"/") {
                out.push('/');
            }
        }
        out.extend(percent_encoding::percent_encode(
            path,
            percent_encoding::CONTROLS,
        ));
        Some(out)
    }
}

fn copy<'a>(bytes: &[u8], out: &'a mut String) -> &'a str {
    out.clear();
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => out.push_str(text),
        Err(_) => out.push_str(&String::from_utf8_lossy(bytes)),
    }
    out
}
