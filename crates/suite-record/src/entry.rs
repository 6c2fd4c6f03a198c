//! From the parts of an exchange to its line in the capture.

use std::net::IpAddr;

use hyper::http::uri::Authority;
use hyper::{HeaderMap, Method};
use live_values::{Capturer, MAX_SCANNED_BYTES, Observed, decode_body};
use suite_records::{Body, Capture, Headers, MAX_RECORD_BYTES, Request, append_record, header};

use crate::tap::Copied;

/// The first of these that holds an address names the visitor.
#[rustfmt::skip]
const CLIENT_HEADERS: [&str; 5] = [
    "x-forwarded-for", "x-real-ip", "forwarded", "cf-connecting-ip", "true-client-ip",
];

/// What is copied of a request before it is passed on.
pub struct Asked {
    pub time: jiff::Timestamp,
    pub peer: IpAddr,
    pub method: Method,
    pub target: String,
    pub headers: HeaderMap,
}

pub struct Finished {
    pub asked: Asked,
    pub request_body: Copied,
    pub status: u16,
    pub response_headers: HeaderMap,
    pub response_body: Copied,
}

impl Finished {
    /// The record and its line end, and whether the request's body had to be left out.
    pub fn into_line(self, capturer: &Capturer) -> (Vec<u8>, bool) {
        let mut capture = self.into_capture(capturer);
        let mut line = serialized(&capture);
        // A session must have room for the request and its neighbours.
        if line.len() > MAX_RECORD_BYTES / 4 * 3 {
            let bytes = capture
                .request
                .body
                .as_ref()
                .and_then(|body| Some(body.bytes().ok()??.len() as u64));
            capture.request.body = bytes.map(|bytes| Body::Omitted {
                bytes,
                digest: None,
            });
            capture.offers.clear();
            line = serialized(&capture);
        }
        (
            line,
            matches!(capture.request.body, Some(Body::Omitted { .. })),
        )
    }

    fn into_capture(self, capturer: &Capturer) -> Capture {
        let Asked {
            time,
            peer,
            method,
            target,
            headers,
        } = self.asked;
        let (headers, response_headers) = (listed(&headers), listed(&self.response_headers));
        let body = match self.request_body {
            copied if !copied.is_whole() => Some(Body::Omitted {
                bytes: copied.length,
                digest: None,
            }),
            copied if copied.length == 0 && method.is_safe() => None,
            copied => Some(Body::from_bytes(copied.bytes)),
        };
        let response_body = match header(&response_headers, "content-encoding") {
            Some(encoding) => decode_body(encoding, &self.response_body.bytes, MAX_SCANNED_BYTES)
                .unwrap_or_default(),
            None => self.response_body.bytes,
        };
        let host = header(&headers, "x-forwarded-host").or(header(&headers, "host"));
        let host = host.and_then(|hosts| hosts.split(',').next()?.trim().parse::<Authority>().ok());
        capturer.capture(Observed {
            client: &forwarded_client(&headers)
                .unwrap_or(peer)
                .to_canonical()
                .to_string(),
            host: host.map(|authority| authority.host().to_ascii_lowercase()),
            request: Request {
                time: format!("{time:.6}"),
                method: method.to_string(),
                target,
                status: Some(self.status),
                headers,
                body,
                ..Request::default()
            },
            response_headers: &response_headers,
            response_body: Some(&response_body),
        })
    }
}

fn serialized(capture: &Capture) -> Vec<u8> {
    let mut line = Vec::new();
    append_record(&mut line, capture)
        .expect("a capture has only text keys, and memory takes any write");
    line
}

fn listed(headers: &HeaderMap) -> Headers {
    let pairs = headers.iter();
    pairs
        .map(|(name, value)| {
            (
                name.as_str().to_owned(),
                String::from_utf8_lossy(value.as_bytes()).into_owned(),
            )
        })
        .collect()
}

/// The leftmost forwarded address, as in a log.
fn forwarded_client(headers: &Headers) -> Option<IpAddr> {
    CLIENT_HEADERS.iter().find_map(|name| {
        let first = header(headers, name)?.split(',').next()?;
        let mut items = first.split(';').map(str::trim);
        let named = items.find_map(|item| match item.split_once('=') {
            Some((name, value)) => name.eq_ignore_ascii_case("for").then_some(value),
            None => Some(item),
        })?;
        Some(suite_redaction::addresses_in(named.as_bytes()).next()?.1)
    })
}
