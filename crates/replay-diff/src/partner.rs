//! Finds each expected exchange in another replay.
//!
//! While both are in one order, nothing is kept. Exchanges that are read before their turn wait
//! in a temporary file, with only an index in memory.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::RangeInclusive;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};

use crate::replay::{Position, Record, Replay, Replayed};

/// Session, index, and offset in the temporary file.
type Key = (u64, u32, u64);

pub(crate) enum Found {
    Exchange(Box<Replayed>),
    /// The replay holds the session, and not this exchange of it.
    SessionOnly,
    Nothing,
}

impl Found {
    pub(crate) fn into_exchange(self) -> Option<Replayed> {
        match self {
            Self::Exchange(exchange) => Some(*exchange),
            Self::SessionOnly | Self::Nothing => None,
        }
    }
}

pub(crate) struct Partner {
    replay: Replay,
    file: Option<BufWriter<File>>,
    written: u64,
    waiting: BTreeMap<Key, (usize, Position)>,
    last_found: Option<u64>,
    /// Sessions that both replays hold, among those that have had an exchange waiting.
    shared: HashSet<u64>,
}

impl Partner {
    pub(crate) fn new(replay: Replay) -> Self {
        Self {
            replay,
            file: None,
            written: 0,
            waiting: BTreeMap::new(),
            last_found: None,
            shared: HashSet::new(),
        }
    }

    pub(crate) fn find(&mut self, wanted: &Record) -> Result<Found> {
        let session = wanted.session_hash();
        let found = match self.first_waiting(session, wanted.index..=wanted.index) {
            Some(key) => self.take(key)?,
            None => self.read_on(Some((session, wanted.index)))?,
        };
        let has_more = self.first_waiting(session, 0..=u32::MAX).is_some();
        if has_more {
            self.shared.insert(session);
        }
        Ok(match found {
            Some(exchange) => {
                self.last_found = Some(session);
                Found::Exchange(Box::new(exchange))
            }
            None if has_more || self.last_found == Some(session) => Found::SessionOnly,
            None => Found::Nothing,
        })
    }

    /// Visits what was never asked for, in order, and says whether its session was.
    pub(crate) fn for_each_left(mut self, mut visit: impl FnMut(Replayed, bool)) -> Result<()> {
        self.read_on(None)?;
        let mut keys: Vec<_> = self.waiting.keys().copied().collect();
        keys.sort_unstable_by_key(|(_, _, offset)| *offset);
        for key in keys {
            if let Some(exchange) = self.take(key)? {
                visit(exchange, self.shared.contains(&key.0));
            }
        }
        Ok(())
    }

    /// Reads to the end, so that a cut or failed stream is refused.
    pub(crate) fn finish(mut self) -> Result<()> {
        while self.replay.next()?.is_some() {}
        Ok(())
    }

    fn first_waiting(&self, session: u64, indexes: RangeInclusive<u32>) -> Option<Key> {
        let keys = (session, *indexes.start(), 0)..=(session, *indexes.end(), u64::MAX);
        self.waiting.range(keys).next().map(|(key, _)| *key)
    }

    fn read_on(&mut self, wanted: Option<(u64, u32)>) -> Result<Option<Replayed>> {
        while let Some(exchange) = self.replay.next()? {
            let session = exchange.record.session_hash();
            if wanted == Some((session, exchange.record.index)) {
                return Ok(Some(exchange));
            }
            if self.last_found == Some(session) {
                self.shared.insert(session);
            }
            self.keep(exchange)
                .context("cannot write a temporary file")?;
        }
        Ok(None)
    }

    fn keep(&mut self, Replayed { record, position }: Replayed) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self
                .file
                .insert(BufWriter::with_capacity(1 << 18, tempfile::tempfile()?)),
        };
        let bytes = serde_json::to_vec(&record)?;
        file.write_all(&bytes)?;
        let key = (record.session_hash(), record.index, self.written);
        self.waiting.insert(key, (bytes.len(), position));
        self.written += bytes.len() as u64;
        Ok(())
    }

    fn take(&mut self, key: Key) -> Result<Option<Replayed>> {
        let (Some((length, position)), Some(file)) = (self.waiting.remove(&key), &mut self.file)
        else {
            return Ok(None);
        };
        let mut bytes = vec![0; length];
        file.flush()
            .and_then(|()| file.get_ref().read_exact_at(&mut bytes, key.2))
            .context("cannot use a temporary file")?;
        let record = serde_json::from_slice(&bytes)?;
        Ok(Some(Replayed { record, position }))
    }
}
