//! HAR 1.2, with one page for each session.

use std::borrow::Cow;
use std::io::{self, BufWriter, Seek, Write};
use std::net::Ipv6Addr;

use anyhow::{Context, Result};
use request_fields::{rewrite_request, split_origin};
use serde::Serialize;
use suite_records::{Body, Request, Session, header};
use suite_redaction::is_placeholder;
use suite_replay::conduct::{missing_body, recorded_origin, url_on};
use tempfile::SpooledTempFile;
use url::{Position, Url};

use crate::gaps::{Gap, Gaps};
use crate::suite::{Size, Suite, prepare_headers, time_of};

/// Past this, the pages wait for the last entry in a temporary file.
const MAX_PAGE_BYTES_IN_MEMORY: usize = 1 << 20;

/// HAR's word for a size that is not known.
const UNKNOWN: i64 = -1;

/// `2001:db8::/32`, which is set aside for examples.
const MADE_UP_NETWORK: u128 = 0x2001_0db8 << 96;

/// Stands where a session's number goes, which only the writer knows. No JSON text holds this byte.
const NUMBER: u8 = 0;
/// The same, for the address that is made from the number.
const ADDRESS: u8 = 1;

#[derive(Serialize)]
struct Pair<'a> {
    name: Cow<'a, str>,
    value: Cow<'a, str>,
}

#[derive(Serialize)]
struct PostData<'a> {
    #[serde(rename = "mimeType")]
    mime_type: &'a str,
    text: &'a str,
    #[serde(rename = "_encoding", skip_serializing_if = "Option::is_none")]
    encoding: Option<&'a str>,
}

/// One session's JSON, with [`NUMBER`] and [`ADDRESS`] still in it.
#[derive(Default)]
struct Visit {
    page: Vec<u8>,
    /// Each after a comma.
    entries: Vec<u8>,
    gaps: Gaps,
}

pub fn export(suite: Suite, target: &Url, out: &mut impl Write) -> Result<(Size, Gaps)> {
    write!(
        out,
        r#"{{"log":{{"version":"1.2","creator":{{"name":"suite-export","version":"{}"}},"entries":["#,
        env!("CARGO_PKG_VERSION")
    )?;
    let mut pages = BufWriter::new(SpooledTempFile::new(MAX_PAGE_BYTES_IN_MEMORY));
    let (mut gaps, mut number, mut has_entries) = (Gaps::default(), 0, false);
    let no_room = "cannot write to a temporary file";
    let size = suite.export(
        |session, _| Visit::of(session, target),
        |visit| {
            number += 1;
            gaps.merge(visit.gaps);
            let page = &visit.page[usize::from(number == 1)..];
            write_numbered(&mut pages, page, number).context(no_room)?;
            if !visit.entries.is_empty() {
                write_numbered(out, &visit.entries[usize::from(!has_entries)..], number)?;
                has_entries = true;
            }
            Ok(())
        },
    )?;
    out.write_all(b"\n],\"pages\":[")?;
    let pages = pages.into_inner().map_err(|error| error.into_error());
    let mut pages = pages.context(no_room)?;
    pages.rewind()?;
    io::copy(&mut pages, out)?;
    out.write_all(b"\n]}}\n")?;
    Ok((size, gaps))
}

fn write_numbered(out: &mut impl Write, json: &[u8], number: u64) -> io::Result<()> {
    let address = Ipv6Addr::from(MADE_UP_NETWORK + u128::from(number));
    let (number, address) = (number.to_string(), address.to_string());
    let mut written = 0;
    for at in memchr::memchr2_iter(NUMBER, ADDRESS, json) {
        out.write_all(&json[written..at])?;
        out.write_all(
            if json[at] == NUMBER {
                &number
            } else {
                &address
            }
            .as_bytes(),
        )?;
        written = at + 1;
    }
    out.write_all(&json[written..])
}

impl Visit {
    fn of(session: Session, target: &Url) -> Result<Self> {
        let mut visit = Self::default();
        let start = session.requests.first().map(time_of).transpose()?;
        write!(
            visit.page,
            ",\n{{\"startedDateTime\":\"{}\",\"id\":\"session_{}\",\"title\":{},\"pageTimings\":{{}}}}",
            start.unwrap_or_default(),
            char::from(NUMBER),
            serde_json::to_string(&session.id)?
        )?;
        let origin = target.origin().ascii_serialization();
        for mut request in session.requests {
            let brought = prepare_headers(&mut request, session.agent.as_deref());
            move_to(&origin, &mut request, session.host.as_deref());
            visit.add_entry(request, &brought.kept, target)?;
        }
        Ok(visit)
    }

    fn add_entry(
        &mut self,
        mut request: Request,
        cookies: &[(String, String)],
        target: &Url,
    ) -> Result<()> {
        if !cookies.is_empty() {
            let pairs = cookies
                .iter()
                .map(|(name, value)| format!("{name}={value}"));
            let line = pairs.collect::<Vec<_>>().join("; ");
            request.headers.push(("Cookie".to_owned(), line));
        }
        let comment = self.comment_on(&request);
        let url = url_on(target, &request.target);
        let query = url.query_pairs().map(|(name, value)| Pair { name, value });
        let (body_size, post_data) = body_of(&request)?;
        let json = &mut self.entries;
        write!(
            json,
            ",\n{{\"pageref\":\"session_{}\",\"startedDateTime\":\"{}\",\"time\":0,\"request\":{{\"httpVersion\":\"HTTP/1.1\"",
            char::from(NUMBER),
            time_of(&request)?
        )?;
        member(json, "method", &request.method)?;
        member(json, "url", &strict_url(&url))?;
        member(json, "queryString", &query.collect::<Vec<_>>())?;
        member(json, "cookies", &pairs(cookies))?;
        json.extend_from_slice(b",\"headers\":[");
        for pair in pairs(&request.headers) {
            serde_json::to_writer(&mut *json, &pair)?;
            json.push(b',');
        }
        // HAR has no other way to tell one visitor from the next.
        json.extend_from_slice(br#"{"name":"X-Forwarded-For","value":""#);
        json.push(ADDRESS);
        json.extend_from_slice(br#""}],"headersSize":-1"#);
        member(json, "bodySize", &body_size)?;
        if let Some(post_data) = post_data {
            member(json, "postData", &post_data)?;
        }
        write!(
            json,
            r#"}},"response":{{"status":{},"statusText":"","httpVersion":"HTTP/1.1","cookies":[],"headers":[],"redirectURL":"","headersSize":-1,"bodySize":-1,"content":{{"size":0"#,
            request.status.unwrap_or(0)
        )?;
        let media = request.expect.as_ref().and_then(|it| it.media.as_deref());
        member(json, "mimeType", &media.unwrap_or_default())?;
        json.extend_from_slice(br#"}},"cache":{},"timings":{"send":0,"wait":0,"receive":0}"#);
        if !comment.is_empty() {
            member(json, "comment", &comment)?;
        }
        json.push(b'}');
        Ok(())
    }

    /// Counts and describes what keeps a reader from sending the request as a replay would.
    fn comment_on(&mut self, request: &Request) -> String {
        let mut remarks = Vec::new();
        let mut remark = |gap, text: String| {
            self.gaps.count(gap);
            remarks.push(text);
        };
        let text = match &request.body {
            Some(Body::Text(text)) => text,
            _ => "",
        };
        let values = request.headers.iter().map(|(_, value)| value.as_str());
        let live = request.live.iter().map(|live| live.field.as_str());
        let live: Vec<_> = live
            .filter(|&field| field != live_values::REFERER)
            .collect();
        if !live.is_empty() {
            let fields = live.join(", ");
            remark(
                Gap::Placeholders,
                format!("Earlier responses give {fields}."),
            );
        } else if values.chain([&request.target, text]).any(is_placeholder) {
            remark(Gap::Placeholders, "It holds placeholders.".to_owned());
        }
        if let Some(reason) = missing_body(request) {
            remark(Gap::UnknownBody, format!("Not whole: {reason}."));
        } else if let Some(Body::Base64(_)) = request.body {
            remark(Gap::BinaryBody, "The body is in base64.".to_owned());
        }
        remarks.join(" ")
    }
}

fn member(json: &mut Vec<u8>, name: &str, value: &impl Serialize) -> serde_json::Result<()> {
    for piece in [",\"", name, "\":"] {
        json.extend_from_slice(piece.as_bytes());
    }
    serde_json::to_writer(json, value)
}

fn pairs(list: &[(String, String)]) -> Vec<Pair<'_>> {
    let pairs = list.iter().map(|(name, value)| Pair {
        name: name.into(),
        value: value.into(),
    });
    pairs.collect()
}

/// Puts `origin` wherever the request names the site that it was recorded on.
fn move_to(origin: &str, request: &mut Request, host: Option<&str>) {
    if let Some(recorded) = recorded_origin(request, host) {
        rewrite_request(request, |_, field| {
            let (own, rest) = split_origin(field.value);
            (own == recorded).then(|| format!("{origin}{rest}").into())
        });
    }
}

fn body_of(request: &Request) -> Result<(i64, Option<PostData<'_>>)> {
    let (text, encoding) = match &request.body {
        Some(Body::Text(text)) => (text, None),
        Some(Body::Base64(text)) => (text, Some("base64")),
        Some(Body::Omitted { bytes, .. }) => {
            return Ok((i64::try_from(*bytes).unwrap_or(UNKNOWN), None));
        }
        None if missing_body(request).is_some() => return Ok((UNKNOWN, None)),
        None => return Ok((0, None)),
    };
    let bytes = request.body.as_ref().map(Body::bytes).transpose()?;
    let size = bytes.flatten().map_or(0, |bytes| bytes.len() as i64);
    let post_data = PostData {
        mime_type: header(&request.headers, "content-type").unwrap_or_default(),
        text,
        encoding,
    };
    Ok((size, (size > 0).then_some(post_data)))
}

/// Browsers send `{`, `|` and a lone `%` as they are, but HAR's schema asks for RFC 3986.
fn strict_url(url: &Url) -> String {
    let target = url[Position::BeforePath..].as_bytes();
    let mut strict = url[..Position::BeforePath].to_owned();
    for (at, &byte) in target.iter().enumerate() {
        let starts_an_escape = || {
            let digits = target.get(at + 1..at + 3);
            digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        };
        if byte.is_ascii_alphanumeric()
            || b"-._~!$&'()*+,;=:@/?".contains(&byte)
            || (byte == b'%' && starts_an_escape())
        {
            strict.push(byte.into());
        } else {
            strict.push_str(&format!("%{byte:02X}"));
        }
    }
    strict
}
