//! Agents, hosts and sets of headers. They are most of a log's bytes and nearly always repeat, so
//! each is stored once. Large bodies wait here too, in a file, so that no sort has to copy them.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use serde::Serialize;

use crate::event::{Event, Extra, bytes_at};
use crate::scratch::Scratch;

/// Longer texts stay with their events.
const LONGEST_SHARED: usize = 512;
const ENTRY_OVERHEAD: usize = 80;

/// A longer detail is filed.
pub const LONGEST_INLINE_DETAIL: usize = 256 << 10;

/// Where a detail starts and ends in the file, as an [`Extra::SharedDetail`] says it.
pub type Filed = [u8; 16];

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
pub struct Dictionary {
    entries: Mutex<Entries>,
    file: Mutex<Option<Scratch>>,
}

#[derive(Default)]
struct Entries {
    numbers: HashMap<u128, u32>,
    texts: Vec<Box<[u8]>>,
    bytes_left: usize,
}

impl Dictionary {
    pub fn new(bytes_left: usize) -> Self {
        let entries = Entries {
            bytes_left,
            ..Entries::default()
        };
        Self {
            entries: Mutex::new(entries),
            file: Mutex::default(),
        }
    }

    /// The number of the text with this hash, or the text if it gets none.
    pub fn number(&self, hash: u128, text: impl FnOnce() -> Vec<u8>) -> Result<u32, Vec<u8>> {
        let lock = || self.entries.lock().unwrap_or_else(PoisonError::into_inner);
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

    /// Puts a detail in the file.
    pub fn file(&self, detail: &(impl Serialize + ?Sized)) -> io::Result<Filed> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *file {
            Some(file) => file,
            none => none.insert(Scratch::new()?),
        };
        let place = file.append(|out| Ok(serde_json::to_writer(out, detail)?))?;
        Ok((u128::from(place.end) << 64 | u128::from(place.start)).to_le_bytes())
    }

    pub fn finish(self) -> SharedTexts {
        let (entries, file) = (self.entries.into_inner(), self.file.into_inner());
        SharedTexts {
            texts: entries.unwrap_or_else(PoisonError::into_inner).texts,
            file: file.unwrap_or_else(PoisonError::into_inner),
        }
    }
}

pub struct SharedTexts {
    texts: Vec<Box<[u8]>>,
    file: Option<Scratch>,
}

impl SharedTexts {
    /// The event's [`origin_text`].
    #[inline]
    pub fn origin<'a>(&'a self, event: Event<'a>) -> &'a [u8] {
        match event.extra(Extra::Origin) {
            [] => &self.texts[event.origin_number() as usize],
            own => own,
        }
    }

    /// The event's [`Extra::Detail`], wherever it is stored.
    #[inline]
    pub fn detail<'a>(&'a self, event: Event<'a>) -> io::Result<Cow<'a, [u8]>> {
        let (Some(file), Some(place)) = (&self.file, filed_place(event)) else {
            return Ok(self.unfiled_detail(event).into());
        };
        let mut detail = vec![0; (place.end - place.start) as usize];
        file.read_at(&mut detail, place.start)?;
        Ok(detail.into())
    }

    pub fn detail_bytes(&self, event: Event) -> usize {
        match filed_bytes(event) {
            0 => self.unfiled_detail(event).len(),
            bytes => bytes,
        }
    }

    pub fn has_filed_details(&self) -> bool {
        self.file.is_some()
    }

    #[inline]
    fn unfiled_detail<'a>(&'a self, event: Event<'a>) -> &'a [u8] {
        match event.extra(Extra::SharedDetail).first_chunk() {
            Some(number) => &self.texts[u32::from_le_bytes(*number) as usize],
            None => event.extra(Extra::Detail),
        }
    }
}

/// How much of an event is in the file.
pub fn filed_bytes(event: Event) -> usize {
    filed_place(event).map_or(0, |place| (place.end - place.start) as usize)
}

#[inline]
fn filed_place(event: Event) -> Option<Range<u64>> {
    let filed: &Filed = event.extra(Extra::SharedDetail).first_chunk()?;
    Some(u64::from_le_bytes(bytes_at(filed, 0))..u64::from_le_bytes(bytes_at(filed, 8)))
}
