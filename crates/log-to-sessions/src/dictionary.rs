//! Agents, hosts and sets of headers. They are most of a log's bytes and nearly always repeat, so
//! each is stored once.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use serde::Serialize;

use crate::event::{Event, Extra};

/// Longer texts stay with their events.
const LONGEST_SHARED: usize = 512;
const ENTRY_OVERHEAD: usize = 80;

/// The JSON object of a session's `host` and `agent`.
pub fn origin_text(host: &str, agent: &str) -> Vec<u8> {
    #[derive(Serialize)]
    struct Origin<'a> {
        #[serde(skip_serializing_if = "str::is_empty")]
        host: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        agent: &'a str,
    }
    serde_json::to_vec(&Origin { host, agent }).expect("strings can be serialised")
}

/// Numbers texts as threads meet them. No output depends on the numbers.
pub struct Dictionary(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    numbers: HashMap<u128, u32>,
    texts: Vec<Box<[u8]>>,
    bytes_left: usize,
}

impl Dictionary {
    pub fn new(bytes_left: usize) -> Self {
        Self(Mutex::new(Entries {
            bytes_left,
            ..Entries::default()
        }))
    }

    /// The number of the text with this hash, or the text if it gets none.
    pub fn number(&self, hash: u128, text: impl FnOnce() -> Vec<u8>) -> Result<u32, Vec<u8>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(number) = lock().numbers.get(&hash) {
            return Ok(*number);
        }
        let text = text();
        let mut entries = lock();
        let bytes_left = entries.bytes_left.checked_sub(text.len() + ENTRY_OVERHEAD);
        let Some(bytes_left) = bytes_left.filter(|_| text.len() <= LONGEST_SHARED) else {
            return Err(text);
        };
        let number = entries.texts.len() as u32;
        entries.bytes_left = bytes_left;
        entries.texts.push(text.into());
        entries.numbers.insert(hash, number);
        Ok(number)
    }

    pub fn finish(self) -> SharedTexts {
        SharedTexts(
            self.0
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner)
                .texts,
        )
    }
}

pub struct SharedTexts(Vec<Box<[u8]>>);

impl SharedTexts {
    /// The event's [`origin_text`].
    #[inline]
    pub fn origin<'a>(&'a self, event: Event<'a>) -> &'a [u8] {
        match event.extra(Extra::Origin) {
            [] => &self.0[event.origin_number() as usize],
            own => own,
        }
    }

    /// The event's [`Extra::Detail`], wherever it is stored.
    #[inline]
    pub fn detail<'a>(&'a self, event: Event<'a>) -> &'a [u8] {
        match event.extra(Extra::SharedDetail).first_chunk() {
            Some(number) => &self.0[u32::from_le_bytes(*number) as usize],
            None => event.extra(Extra::Detail),
        }
    }
}
