//! A session's JSON, written without building a [`suite_records::Session`] first.

use anyhow::{Result, ensure};
use serde::Serializer;
use suite_records::{Capture, MAX_RECORD_BYTES, append_escaped};
use xxhash_rust::xxh3::xxh3_128;

use super::time::TimeWriter;
use crate::dictionary::SharedTexts;
use crate::event::{Event, Extra, events, mark};

const ID_DIGITS: usize = 32;

pub struct Recorder<'a> {
    texts: &'a SharedTexts,
    times: TimeWriter,
    pub records: Vec<u8>,
    pub requests: u64,
}

impl<'a> Recorder<'a> {
    pub fn new(texts: &'a SharedTexts, event_bytes: usize) -> Self {
        Self {
            texts,
            times: TimeWriter::default(),
            records: Vec::with_capacity(event_bytes * 5 / 2),
            requests: 0,
        }
    }

    /// The id is a hash of all that follows the client, so stores rely on these bytes never changing.
    pub fn append_session(&mut self, session: &[u8]) -> Result<()> {
        let Some(first) = events(session).next() else {
            return Ok(());
        };
        let start = self.records.len();
        self.records
            .extend_from_slice(br#"{"type":"session","id":""#);
        let id = self.records.len();
        self.records.extend_from_slice(&[0; ID_DIGITS]);
        self.records.extend_from_slice(br#"","#);
        if let client @ [_, ..] = first.extra(Extra::Client) {
            self.records.extend_from_slice(br#""client":""#);
            append_escaped(&mut self.records, client);
            self.records.extend_from_slice(br#"","#);
        }

        let content = self.records.len();
        if let [b'{', fields @ .., b'}'] = self.texts.origin(first)
            && !fields.is_empty()
        {
            self.records.extend_from_slice(fields);
            self.records.push(b',');
        }
        self.records.extend_from_slice(br#""requests":"#);
        if events(session).any(|event| event.is_marked(mark::CAPTURED)) {
            self.append_captured_requests(session)?;
        } else {
            self.append_requests(session)?;
        }

        suite_redaction::renumber_emails(&mut self.records[content..]);
        let hash = xxh3_128(&self.records[content..]);
        let digits = self.records[id..id + ID_DIGITS].as_chunks_mut().0;
        for (digits, byte) in digits.iter_mut().zip(hash.to_be_bytes()) {
            *digits = [hex(byte >> 4), hex(byte & 15)];
        }
        self.records.extend_from_slice(b"}\n");
        ensure!(
            self.records.len() - start <= MAX_RECORD_BYTES,
            "a single request is larger than a record's limit of {} MiB",
            MAX_RECORD_BYTES >> 20
        );
        Ok(())
    }

    /// Responses were recorded, so the requests can say where their live values come from.
    fn append_captured_requests(&mut self, session: &[u8]) -> Result<()> {
        let captures = events(session).map(|event| self.capture_of(event));
        let requests = live_values::requests_of(captures.collect::<Result<_>>()?);
        self.requests += requests.len() as u64;
        // Each request is dropped once it is written, so that large bodies are not held twice.
        let mut json = serde_json::Serializer::new(&mut self.records);
        Ok(json.collect_seq(requests)?)
    }

    fn capture_of(&mut self, event: Event) -> Result<Capture> {
        let mut capture = Capture::default();
        if event.is_marked(mark::CAPTURED) {
            capture = serde_json::from_slice(&self.texts.detail(event)?)?;
            let mut time = Vec::new();
            self.times.append(event.time(), &mut time)?;
            capture.request.time = String::from_utf8(time)?;
        } else {
            let start = self.records.len();
            self.append_request(event)?;
            capture.request = serde_json::from_slice(&self.records.split_off(start))?;
        }
        Ok(capture)
    }

    fn append_requests(&mut self, session: &[u8]) -> Result<()> {
        let mut separator = b'[';
        for event in events(session) {
            self.records.push(std::mem::replace(&mut separator, b','));
            self.append_request(event)?;
            self.requests += 1;
        }
        self.records.push(b']');
        Ok(())
    }

    #[inline]
    fn append_request(&mut self, event: Event) -> Result<()> {
        let out = &mut self.records;
        let (method, target) = event.method_and_target();
        out.extend_from_slice(br#"{"time":""#);
        self.times.append(event.time(), out)?;
        if method == b"GET" {
            out.extend_from_slice(br#"","method":"GET","target":""#);
        } else {
            out.extend_from_slice(br#"","method":""#);
            append_escaped(out, method);
            out.extend_from_slice(br#"","target":""#);
        }
        append_escaped(out, target);
        match event.status() {
            Some(200) => out.extend_from_slice(br#"","status":200"#),
            Some(status) => {
                out.extend_from_slice(br#"","status":"#);
                out.extend_from_slice(itoa::Buffer::new().format(status).as_bytes());
            }
            None => out.push(b'"'),
        }
        if let [b'{', headers_and_body @ .., b'}'] = &*self.texts.detail(event)? {
            out.push(b',');
            out.extend_from_slice(headers_and_body);
        }
        out.push(b'}');
        Ok(())
    }
}

fn hex(digit: u8) -> u8 {
    digit + if digit < 10 { b'0' } else { b'a' - 10 }
}
