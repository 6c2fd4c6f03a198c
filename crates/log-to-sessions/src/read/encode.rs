//! From a chunk of a log to redacted events.

use std::borrow::Cow;

use anyhow::Result;
use foldhash::HashMap;
use log_formats::{Chunk, Entry, Hit};
use redaction::{Key, redact_target, redact_text};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128_with_seed};

use super::{Counts, Identifier, Intake, Sighting, read_line};
use crate::Settings;
use crate::event::{Draft, Extra, mark};
use crate::origins::{Dictionary, origin_text};

const MOST_ORIGINS_REMEMBERED: usize = 1 << 14;

#[derive(Default)]
pub struct Encoded {
    pub events: Vec<u8>,
    /// Only kept for `--rejected`.
    pub rejected_lines: Vec<u8>,
    pub counts: Counts,
    pub intake: Intake,
}

pub struct Encoder<'a> {
    settings: &'a Settings,
    key: Option<&'a Key>,
    dictionary: &'a Dictionary,
    identifier: Identifier<'a>,
    origins: HashMap<u128, KnownOrigin>,
    cookies: Vec<u8>,
}

struct KnownOrigin {
    number: u32,
    /// The parts of the agent that could be a client's address, as `126.0.0.0` in Chrome's could.
    address_like: Box<str>,
}

impl<'a> Encoder<'a> {
    pub fn new(settings: &'a Settings, key: Option<&'a Key>, dictionary: &'a Dictionary) -> Self {
        Self {
            settings,
            key,
            dictionary,
            identifier: Identifier::new(settings),
            origins: HashMap::default(),
            cookies: Vec::new(),
        }
    }

    pub fn encode(&mut self, chunk: &Chunk) -> Result<Encoded> {
        let settings = self.settings;
        let mut counts = Counts::default();
        let mut encoded = Encoded::default();
        encoded.events.reserve(chunk.bytes() / 2);
        let tally = chunk.parse(|line| {
            if settings.rejected.is_some() && matches!(line.entry, Entry::Rejected) {
                encoded.rejected_lines.extend_from_slice(line.text);
                encoded.rejected_lines.push(b'\n');
            }
            read_line(
                &line,
                chunk.source(),
                &settings.filter,
                &mut counts,
                |sighting, counts| {
                    self.identifier.identify(&sighting, None);
                    let is_alone = self.identifier.marks & mark::NO_ADDRESS != 0
                        && self.identifier.cookies.is_empty();
                    counts.unattributed += u64::from(is_alone);
                    self.append(&sighting, &mut encoded)
                },
            )
        })?;
        counts.tally.add(tally);
        Ok(Encoded { counts, ..encoded })
    }

    #[inline]
    fn append(&mut self, sighting: &Sighting, out: &mut Encoded) -> Result<()> {
        let hit = sighting.hit;
        let origin = self.origin(hit);
        let target = if self.settings.keep_secrets || sighting.capture.is_some() {
            Cow::Borrowed(hit.target)
        } else {
            redact_target(hit.target, Some(hit.client))
        };

        let Identifier {
            address,
            marks,
            cookies,
            later_cookies,
            ..
        } = &self.identifier;
        let disguise = |hash: u64| {
            self.key
                .map_or(hash, |key| key.hash(hash.to_le_bytes()) as u64)
        };
        let mut draft = Draft {
            time: hit.time,
            address: disguise(*address),
            status: hit.status,
            marks: *marks,
            method: hit.method,
            target: &target,
            ..Draft::default()
        };
        match &origin {
            Ok(number) => draft.origin = *number,
            Err(text) => draft.set(Extra::Origin, text),
        }
        if self.settings.keep_client {
            let client = sighting
                .capture
                .map_or(Some(hit.client), |capture| capture.client.as_deref());
            draft.set(Extra::Client, client.unwrap_or_default().as_bytes());
        }

        let mut tie = *address;
        if !cookies.is_empty() || !later_cookies.is_empty() {
            out.intake.has_cookies = true;
            tie = xxh3_64_with_seed(
                hit.agent.as_bytes(),
                cookies.first().map_or(tie, |cookie| tie ^ cookie),
            );
            self.cookies.clear();
            self.cookies.extend(
                cookies
                    .iter()
                    .chain(later_cookies)
                    .flat_map(|hash| disguise(*hash).to_le_bytes()),
            );
            let (sent, later) = self.cookies.split_at(size_of_val(cookies.as_slice()));
            draft.set(Extra::Cookies, sent);
            draft.set(Extra::LaterCookies, later);
        }
        let tie_bytes = tie.to_le_bytes();
        if tie != draft.address {
            draft.set(Extra::Tie, &tie_bytes);
        }
        if self.key.is_some() {
            let hash = xxh3_64_with_seed(target.as_bytes(), draft.address ^ hit.time as u64);
            out.intake.note(hit.time, hash);
        }
        draft.append_to(&mut out.events);
        Ok(())
    }

    /// The number of the hit's host and agent, or their text if they have none.
    #[inline]
    fn origin(&mut self, hit: &Hit) -> Result<u32, Vec<u8>> {
        let host = if hit.host.is_empty() {
            0
        } else {
            xxh3_64(hit.host.as_bytes())
        };
        let hash = xxh3_128_with_seed(hit.agent.as_bytes(), host);
        match self.origins.get(&hash) {
            Some(known) if !holds(&known.address_like, hit.client) => Ok(known.number),
            _ => self.unusual_origin(hit, hash),
        }
    }

    fn unusual_origin(&mut self, hit: &Hit, hash: u128) -> Result<u32, Vec<u8>> {
        let text = |client| {
            if self.settings.keep_secrets {
                origin_text(hit.host, hit.agent)
            } else {
                origin_text(hit.host, &redact_text(hit.agent, client))
            }
        };
        let address_like = address_like_parts(hit.agent);
        if holds(&address_like, hit.client) {
            return Err(text(Some(hit.client)));
        }
        let number = self.dictionary.number(hash, || text(None))?;
        if self.origins.len() >= MOST_ORIGINS_REMEMBERED {
            self.origins.clear();
        }
        self.origins.insert(
            hash,
            KnownOrigin {
                number,
                address_like: address_like.into(),
            },
        );
        Ok(number)
    }
}

fn address_like_parts(agent: &str) -> String {
    let parts = agent
        .split(|character: char| !character.is_ascii_hexdigit() && !matches!(character, '.' | ':'));
    parts
        .filter(|part| part.matches('.').count() >= 3 || part.matches(':').count() >= 2)
        .collect()
}

#[inline]
fn holds(text: &str, client: &str) -> bool {
    !client.is_empty() && text.len() >= client.len() && text.contains(client)
}
