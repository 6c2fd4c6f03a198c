//! A session's JSON, written without building a [`suite_records::Session`] first.

use anyhow::{Result, ensure};
use foldhash::HashSet;
use live_values::Activity;
use serde::{Deserialize, Serializer};
use suite_records::{Capture, MAX_RECORD_BYTES, append_escaped};
use xxhash_rust::xxh3::xxh3_128;

use super::time::TimeWriter;
use crate::dictionary::SharedTexts;
use crate::event::{Event, Extra, events, mark};
use crate::needs::Prepared;

const ID_DIGITS: usize = 32;
/// No visitor has this many, so the address is likely a proxy's.
const MANY_AGENTS: u64 = 20;

pub struct Recorder<'a> {
    texts: &'a SharedTexts,
    times: TimeWriter,
    pub records: Vec<u8>,
    pub requests: u64,
    /// For finding which sessions need which, if any can.
    pub prepared: Option<Prepared>,
    /// The most agents in one session, where that is many.
    pub most_agents: u64,
}

impl<'a> Recorder<'a> {
    pub fn new(texts: &'a SharedTexts, event_bytes: usize, finds_needs: bool) -> Self {
        Self {
            texts,
            times: TimeWriter::default(),
            records: Vec::with_capacity(event_bytes * 5 / 2),
            requests: 0,
            prepared: finds_needs.then(Prepared::default),
            most_agents: 0,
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
        let requests_before = self.requests;
        let activity = match events(session).any(|event| event.is_marked(mark::CAPTURED)) {
            true => Some(self.append_captured_requests(session)?),
            false => self.append_logged_requests(session, first)?,
        };
        if self.requests - requests_before >= MANY_AGENTS {
            self.count_agents(session);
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
        if let Some((prepared, activity)) = self.prepared.as_mut().zip(activity) {
            let times: Vec<i64> = events(session).map(Event::time).collect();
            prepared.add(hash, self.records.len() - start, activity, &times)?;
        }
        Ok(())
    }

    fn count_agents(&mut self, session: &[u8]) {
        let (mut agents, mut last) = (HashSet::default(), &[][..]);
        for origin in events(session).map(|event| self.texts.origin(event)) {
            if !std::ptr::eq(origin, last) {
                agents.insert(origin);
                last = origin;
            }
        }
        if agents.len() as u64 >= MANY_AGENTS {
            self.most_agents = self.most_agents.max(agents.len() as u64);
        }
    }

    fn append_logged_requests(&mut self, session: &[u8], first: Event) -> Result<Option<Activity>> {
        #[derive(Deserialize)]
        struct Origin {
            host: Option<String>,
        }
        let start = self.records.len();
        self.append_requests(session)?;
        if self.prepared.is_none() {
            return Ok(None);
        }
        let Origin { host } = serde_json::from_slice(self.texts.origin(first))?;
        let requests = serde_json::from_slice(&self.records[start..])?;
        Ok(Some(live_values::activity_of_logged(host, requests)))
    }

    /// Responses were recorded, so the requests can say where their live values come from.
    fn append_captured_requests(&mut self, session: &[u8]) -> Result<Activity> {
        let captures = events(session).map(|event| self.capture_of(event));
        let (requests, activity) =
            live_values::requests_and_activity(captures.collect::<Result<_>>()?);
        self.requests += requests.len() as u64;
        // Each request is dropped once it is written, so that large bodies are not held twice.
        let mut json = serde_json::Serializer::new(&mut self.records);
        json.collect_seq(requests)?;
        Ok(activity)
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
