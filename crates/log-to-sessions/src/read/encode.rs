//! From a chunk of a log to redacted events.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use log_formats::{Chunk, Entry};
use suite_records::{Body, Capture};
use suite_redaction::Key;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::agents::Agents;
use super::recording::Recording;
use super::redact::{Detail, Redactor};
use super::{Counts, Identifier, Sighting, read_line};
use crate::Settings;
use crate::dictionary::{Dictionary, LONGEST_INLINE_DETAIL};
use crate::event::{Draft, Extra, mark};

#[derive(Default)]
pub struct Encoded {
    pub events: Vec<u8>,
    /// Only kept for `--rejected`.
    pub rejected_lines: Vec<u8>,
    pub counts: Counts,
    pub has_cookies: bool,
}

/// Hands encoders from thread to thread, since each has learnt the log's agents, targets and cookie names.
pub struct Encoders<'a> {
    settings: &'a Settings,
    key: Option<&'a Key>,
    dictionary: &'a Dictionary,
    idle: Mutex<Vec<Encoder<'a>>>,
}

impl<'a> Encoders<'a> {
    pub fn new(settings: &'a Settings, key: Option<&'a Key>, dictionary: &'a Dictionary) -> Self {
        Self {
            settings,
            key,
            dictionary,
            idle: Mutex::default(),
        }
    }

    /// A chunk of a recording comes with what is learnt from its file.
    pub fn encode(&self, chunk: &Chunk, file: Option<&Recording>) -> Result<Encoded> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let encoder = idle().pop();
        let mut encoder = encoder.unwrap_or_else(|| Encoder {
            settings: self.settings,
            key: self.key,
            dictionary: self.dictionary,
            identifier: Identifier::new(self.settings),
            agents: Agents::new(self.dictionary, self.settings.keep_secrets),
            redactor: Redactor::new(self.dictionary, self.settings.keep_secrets, self.key),
            cookies: Vec::new(),
            detail: Vec::new(),
        });
        let encoded = encoder.encode(chunk, file)?;
        idle().push(encoder);
        Ok(encoded)
    }
}

struct Encoder<'a> {
    settings: &'a Settings,
    key: Option<&'a Key>,
    dictionary: &'a Dictionary,
    identifier: Identifier<'a>,
    agents: Agents<'a>,
    redactor: Redactor<'a>,
    cookies: Vec<u8>,
    detail: Vec<u8>,
}

impl Encoder<'_> {
    fn encode(&mut self, chunk: &Chunk, file: Option<&Recording>) -> Result<Encoded> {
        let settings = self.settings;
        let recording = file.map(|_| chunk.source());
        let mut counts = Counts::of(chunk);
        let mut encoded = Encoded::default();
        encoded.events.reserve(chunk.bytes() / 2);
        let tally = chunk.parse(|line| {
            let renamed;
            let (mut line, mut recorded) = (line, None);
            match (line.entry, file) {
                // Before any filter: a page that is left out may show which field is a password.
                (Entry::Hit(hit), Some(file)) => {
                    let Some((hit, capture)) = file.read(hit)? else {
                        counts.filtered += 1;
                        return Ok(());
                    };
                    (renamed, recorded) = (hit, Some(capture));
                    line.entry = Entry::Hit(&renamed);
                }
                (Entry::Rejected, _) if settings.rejected.is_some() => {
                    encoded.rejected_lines.extend_from_slice(line.text);
                    encoded.rejected_lines.push(b'\n');
                }
                _ => {}
            }
            read_line(
                &line,
                chunk.source(),
                &settings.filter,
                &mut counts,
                |sighting, counts| {
                    self.identifier
                        .identify(&sighting, recording.zip(recorded.as_deref()));
                    counts.unattributed += u64::from(self.identifier.names_nobody());
                    self.append(
                        &sighting,
                        sighting.capture.or(recorded.as_deref()),
                        &mut encoded,
                    )
                },
            )
        })?;
        counts.tally.add(tally);
        self.detail = Vec::new();
        Ok(Encoded { counts, ..encoded })
    }

    #[inline]
    fn append(
        &mut self,
        sighting: &Sighting,
        capture: Option<&Capture>,
        out: &mut Encoded,
    ) -> Result<()> {
        let hit = sighting.hit;
        self.detail.clear();
        let mut filed = None;
        let (target, detail) = match capture {
            Some(capture) => {
                if has_large_body(capture) {
                    filed = Some(self.dictionary.file(capture)?);
                } else if let Some(line) = sighting.capture_line {
                    self.detail.extend_from_slice(line.as_bytes());
                } else {
                    serde_json::to_writer(&mut self.detail, capture)?;
                }
                (
                    Cow::Borrowed(capture.request.target.as_str()),
                    Detail::Buffered,
                )
            }
            None => self.redactor.redact(hit, &mut self.detail)?,
        };
        let mut draft = Draft {
            time: hit.time,
            status: hit.status,
            marks: match capture {
                Some(_) => mark::CAPTURED,
                None if sighting.has_logged_body() => mark::HAS_BODY,
                None => 0,
            },
            method: hit.method,
            target: &target,
            ..Draft::default()
        };
        let number;
        match detail {
            Detail::Buffered => draft.set(Extra::Detail, &self.detail),
            Detail::Shared(shared) => {
                number = shared.to_le_bytes();
                draft.set(Extra::SharedDetail, &number);
            }
        }
        if let Some(place) = &filed {
            draft.set(Extra::SharedDetail, place);
        }
        let origin = self.agents.origin(hit);
        match &origin {
            Ok(number) => draft.origin = *number,
            Err(text) => draft.set(Extra::Origin, text),
        }
        if self.settings.keep_client {
            draft.set(Extra::Client, sighting.client.as_bytes());
        }
        describe_visitor(
            &self.identifier,
            self.key,
            hit.agent,
            &mut self.cookies,
            &mut draft,
        );

        out.has_cookies |= self.identifier.has_cookies();
        draft.append_to(&mut out.events);
        Ok(())
    }
}

fn has_large_body(capture: &Capture) -> bool {
    let body = &capture.request.body;
    matches!(body, Some(Body::Text(text) | Body::Base64(text)) if text.len() > LONGEST_INLINE_DETAIL)
}

/// Puts the visitor's hashes in `draft`, under `key` if there is one. `buffer` holds their bytes.
#[inline]
fn describe_visitor<'a>(
    visitor: &Identifier,
    key: Option<&Key>,
    agent: &str,
    buffer: &'a mut Vec<u8>,
    draft: &mut Draft<'a>,
) {
    let disguise = |hash: u64| key.map_or(hash, |key| key.hash(hash.to_le_bytes()) as u64);
    draft.address = disguise(visitor.address);
    draft.marks |= visitor.marks;
    if key.is_none() && !visitor.has_cookies() && visitor.login_cookies.is_empty() {
        return;
    }
    // The order of sessions must depend neither on the key nor on the order of lines.
    let mut tie = visitor.address;
    if visitor.has_cookies() {
        tie = xxh3_64_with_seed(
            agent.as_bytes(),
            tie ^ visitor.cookies.first().unwrap_or(&0),
        );
    }
    buffer.clear();
    buffer.extend_from_slice(&tie.to_le_bytes());
    for cookie in visitor
        .cookies
        .iter()
        .chain(&visitor.later_cookies)
        .chain(&visitor.login_cookies)
    {
        buffer.extend_from_slice(&disguise(*cookie).to_le_bytes());
    }
    let (tie, cookies) = buffer.split_at(size_of::<u64>());
    let (sent, later) = cookies.split_at(size_of_val(visitor.cookies.as_slice()));
    let (later, of_login) = later.split_at(size_of_val(visitor.later_cookies.as_slice()));
    draft.set(Extra::LoginCookies, of_login);
    draft.set(Extra::Tie, tie);
    draft.set(Extra::Cookies, sent);
    draft.set(Extra::LaterCookies, later);
}
