//! The sessions that a request can still join, under the names that lead to them.

use std::io;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Settings;
use crate::event::Event;
use crate::recent::Recent;
use crate::sort::Key;

/// A second, in microseconds. Any span would do, and a shorter one renews the table too often.
const TIE_SPAN: i64 = 1_000_000;

/// Keeps apart the names that are made from one hash.
#[derive(Clone, Copy)]
pub enum Role {
    /// A browser's session that has no cookie.
    Anonymous,
    /// A browser's session that was sent a cookie and did not return it.
    Offered,
    /// A browser's session that an unknown cookie would continue.
    Expecting,
    /// A browser's latest session with a bearer token.
    Bearer,
    /// The same, while its token will be sent again.
    BearerGoingOn,
    /// A cookie that logins gave to more than one session.
    Shared,
}

impl Role {
    pub fn of(self, hash: u64) -> u64 {
        xxh3_64_with_seed(&hash.to_le_bytes(), self as u64)
    }
}

/// A session is known by its key: its start, and an odd number that no other with that start has.
pub struct OpenSessions {
    /// The session's key, and the time at which the name expires.
    names: Recent<3>,
    /// For each tie of an event at this very time, that time and the last tie that was made from it.
    ties: Recent<2>,
    now: i64,
    gap: i64,
}

impl OpenSessions {
    pub fn new(settings: &Settings) -> Self {
        let gap = settings.gap_micros();
        Self {
            names: Recent::new(gap, settings.limits.table_entries),
            ties: Recent::new(TIE_SPAN, settings.limits.table_entries / 8),
            now: i64::MIN,
            gap,
        }
    }

    #[inline]
    pub fn advance(&mut self, now: i64) {
        self.now = now;
        self.names.advance(now);
    }

    #[inline]
    pub fn prefetch(&self, names: impl Iterator<Item = u64>) {
        self.names.prefetch(names);
    }

    #[inline(always)]
    pub fn find(&mut self, name: u64) -> io::Result<Option<Key>> {
        let live = self
            .names
            .get(name)?
            .filter(|[.., expiry]| self.now < *expiry);
        Ok(live.map(|[time, tie, _]| Key { time, tie }))
    }

    /// Lets `name` lead to `session` until the gap has passed.
    #[inline]
    pub fn note(&mut self, name: u64, session: Key) -> io::Result<()> {
        self.note_for(self.gap, name, session)
    }

    #[inline]
    pub fn note_for(&mut self, micros: i64, name: u64, session: Key) -> io::Result<()> {
        let expiry = self.now + micros.min(self.gap);
        self.names.insert(name, [session.time, session.tie, expiry])
    }

    /// Drops `name` if it leads to `session`.
    pub fn forget(&mut self, name: u64, session: Key) -> io::Result<()> {
        if self.find(name)? == Some(session) {
            self.note_for(0, name, session)?;
        }
        Ok(())
    }

    #[inline]
    pub fn start(&self, event: Event) -> Key {
        Key {
            time: self.now,
            tie: event.tie() | 1,
        }
    }

    /// Like [`Self::start`], where several sessions may start at one time with one tie.
    pub fn start_one_of_many(&mut self, event: Event) -> io::Result<Key> {
        let mut session = self.start(event);
        let name = session.tie as u64;
        self.ties.advance(self.now);
        if let Some([_, last]) = self.ties.get(name)?.filter(|[time, _]| *time == self.now) {
            session.tie = last.wrapping_add(2);
        }
        self.ties.insert(name, [self.now, session.tie])?;
        Ok(session)
    }
}
