//! The privacy defaults on logged requests.
//!
//! Redaction takes microseconds, and nearly all targets and headers of a log repeat and hold nothing.
//! So each is judged alone, the verdict is remembered, and only suspects get the whole treatment.

use std::borrow::Cow;
use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashMap;
use foldhash::quality::RandomState;
use live_values::{decode_request_body, keep_replayable_headers, omit_packed_secrets};
use log_formats::Hit;
use percent_encoding::percent_decode;
use serde::Serialize;
use suite_records::{Body, Headers, Request};
use suite_redaction::{Key, addresses_in, drop_client_headers, redact_request, redact_target};
use xxhash_rust::xxh3::xxh3_128;

use crate::dictionary::Dictionary;

/// Few enough to stay in the cache while the log streams through it.
const VERDICTS_REMEMBERED: usize = 1 << 12;
/// A shorter cookie value may stand in a target by chance.
const SHORTEST_TELLING_COOKIE: usize = 6;

/// What a log holds of a request besides its line: the last fields of a [`Request`].
#[derive(Serialize)]
struct Logged {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<Body>,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Clean,
    Suspect,
    /// A header that no session holds.
    Dropped,
}

/// Where the JSON of a request's [`Logged`] is.
#[derive(Clone, Copy)]
pub enum Detail {
    /// In the buffer, which stays empty if there is nothing to tell.
    Buffered,
    /// In the dictionary, under this number.
    Shared(u32),
}

pub struct Redactor<'d> {
    keep_secrets: bool,
    key: Option<&'d Key>,
    dictionary: &'d Dictionary,
    hasher: RandomState,
    /// Hashes of texts with their verdicts. A newcomer takes its slot from whatever was there.
    verdicts: Vec<Option<(u64, Verdict)>>,
    /// The numbers of sets of headers that are all clean, by the hash of the set as logged.
    clean_sets: HashMap<u64, u32>,
}

impl<'d> Redactor<'d> {
    pub fn new(dictionary: &'d Dictionary, keep_secrets: bool, key: Option<&'d Key>) -> Self {
        Self {
            keep_secrets,
            key,
            dictionary,
            hasher: RandomState::default(),
            verdicts: vec![None; VERDICTS_REMEMBERED],
            clean_sets: HashMap::default(),
        }
    }

    /// Gives the hit's target, and its headers and body. `buffer` must be empty.
    #[inline]
    pub fn redact<'a>(
        &mut self,
        hit: &Hit<'a>,
        buffer: &mut Vec<u8>,
    ) -> Result<(Cow<'a, str>, Detail)> {
        if hit.body.is_none()
            && self.target_is_clean(hit.target)
            && (hit.cookies.is_empty() || !repeats_a_cookie(hit))
            && let Some(detail) = self.clean_headers(hit, buffer)?
        {
            return Ok((hit.target.into(), detail));
        }
        buffer.clear();
        Ok((self.redact_whole(hit, buffer)?, Detail::Buffered))
    }

    /// `None` if any is suspect.
    #[inline]
    fn clean_headers(&mut self, hit: &Hit, buffer: &mut Vec<u8>) -> Result<Option<Detail>> {
        if hit.headers.is_empty() {
            return Ok(Some(Detail::Buffered));
        }
        let hash = self.hasher.hash_one(hit.headers.as_str());
        if let Some(number) = self.clean_sets.get(&hash) {
            return Ok(Some(Detail::Shared(*number)));
        }
        if !self.append_clean_headers(hit, buffer)? {
            return Ok(None);
        }
        let Ok(number) = self.dictionary.number(xxh3_128(buffer), || buffer.clone()) else {
            return Ok(Some(Detail::Buffered));
        };
        if self.clean_sets.len() >= VERDICTS_REMEMBERED {
            self.clean_sets.clear();
        }
        self.clean_sets.insert(hash, number);
        Ok(Some(Detail::Shared(number)))
    }

    fn redact_whole<'a>(&self, hit: &Hit<'a>, detail: &mut Vec<u8>) -> Result<Cow<'a, str>> {
        let mut request = Request {
            body: hit.body.cloned(),
            headers: hit.headers.to_vec(),
            ..Request::default()
        };
        hit.target.clone_into(&mut request.target);
        keep_replayable_headers(&mut request.headers);
        if self.keep_secrets {
            drop_client_headers(&mut request.headers);
        } else {
            // The cookies are only there to be recognised in other fields.
            if !hit.cookies.is_empty() {
                request
                    .headers
                    .push(("Cookie".to_owned(), hit.cookies.to_owned()));
            }
            decode_request_body(&mut request);
            omit_packed_secrets(&mut request, Some(hit.client));
            redact_request(&mut request, Some(hit.client), &self.key);
            request.headers.retain(|(name, _)| name != "Cookie");
        }
        let Request {
            target,
            headers,
            body,
            ..
        } = request;
        if !headers.is_empty() || body.is_some() {
            serde_json::to_writer(detail, &Logged { headers, body })?;
        }
        Ok(target.into())
    }

    #[inline]
    fn target_is_clean(&mut self, target: &str) -> bool {
        let judge = || {
            let is_clean = !may_hold_an_address(target) && redact_target(target, None) == target;
            if is_clean {
                Verdict::Clean
            } else {
                Verdict::Suspect
            }
        };
        self.keep_secrets || self.verdict(self.hasher.hash_one(target), judge) == Verdict::Clean
    }

    /// Tells whether all were clean.
    fn append_clean_headers(&mut self, hit: &Hit, detail: &mut Vec<u8>) -> Result<bool> {
        let keep_secrets = self.keep_secrets;
        for header in hit.headers.iter() {
            match self.verdict(self.hasher.hash_one(header), || {
                judge_header(header, keep_secrets)
            }) {
                Verdict::Suspect => return Ok(false),
                Verdict::Dropped => {}
                Verdict::Clean => {
                    detail.extend_from_slice(if detail.is_empty() {
                        br#"{"headers":["#
                    } else {
                        b","
                    });
                    serde_json::to_writer(&mut *detail, &header)?;
                }
            }
        }
        if !detail.is_empty() {
            detail.extend_from_slice(b"]}");
        }
        Ok(true)
    }

    #[inline]
    fn verdict(&mut self, hash: u64, judge: impl FnOnce() -> Verdict) -> Verdict {
        let slot = &mut self.verdicts[hash as usize % VERDICTS_REMEMBERED];
        match slot {
            Some((known, verdict)) if *known == hash => *verdict,
            _ => slot.insert((hash, judge())).1,
        }
    }
}

fn judge_header((name, value): (&str, &str), keep_secrets: bool) -> Verdict {
    let mut request = Request {
        headers: vec![(name.to_owned(), value.to_owned())],
        ..Request::default()
    };
    keep_replayable_headers(&mut request.headers);
    drop_client_headers(&mut request.headers);
    if request.headers.is_empty() {
        return Verdict::Dropped;
    }
    if keep_secrets {
        return Verdict::Clean;
    }
    redact_request(&mut request, None, &());
    let is_unchanged = matches!(&request.headers[..], [(_, redacted)] if redacted == value);
    if is_unchanged && !may_hold_an_address(value) {
        Verdict::Clean
    } else {
        Verdict::Suspect
    }
}

/// What becomes of such a text depends on who sent it.
fn may_hold_an_address(text: &str) -> bool {
    let once: Cow<[u8]> = percent_decode(text.as_bytes()).into();
    let twice: Cow<[u8]> = percent_decode(&once).into();
    addresses_in(&twice).next().is_some()
}

fn repeats_a_cookie(hit: &Hit) -> bool {
    suite_redaction::cookies(hit.cookies)
        .filter(|(_, value)| value.len() >= SHORTEST_TELLING_COOKIE)
        .map(|(_, value)| plain_stretch(value))
        .any(|stretch| hit.target.contains(stretch) || hit.headers.as_str().contains(stretch))
}

/// A part of the value that reads the same however the whole is percent-encoded.
fn plain_stretch(value: &str) -> &str {
    let stretches = value.split(|character: char| !character.is_ascii_alphanumeric());
    // The first two characters may be the digits of an escape.
    let plain = stretches.filter_map(|stretch| stretch.get(2..));
    plain
        .max_by_key(|stretch| stretch.len())
        .unwrap_or_default()
}
