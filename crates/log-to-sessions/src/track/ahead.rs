//! Reads one gap ahead of the tracker, to tell which cookies will be sent again.

use std::io;

use crate::Settings;
use crate::event::{Extra, events};
use crate::recent::Recent;
use crate::sort::{Cursor, Sorted};

pub struct Lookahead {
    cursor: Cursor,
    buffer: Vec<u8>,
    /// For a cookie, the position of the last event that sends it.
    /// For an address, the last time at which it had a cookie.
    last: Recent<1>,
    position_ahead: i64,
    position: i64,
    now: i64,
    gap: i64,
}

impl Lookahead {
    pub fn new(by_time: Sorted, settings: &Settings) -> io::Result<Self> {
        let gap = settings.gap_micros();
        Ok(Self {
            cursor: by_time.into_cursor()?,
            buffer: Vec::new(),
            last: Recent::new(2 * gap, settings.limits.table_entries),
            position_ahead: 0,
            position: 0,
            now: i64::MIN,
            gap,
        })
    }

    /// Moves on to the next event, which happens at `now`.
    pub fn step(&mut self, now: i64) -> io::Result<()> {
        self.now = now;
        self.position += 1;
        self.last.advance(now);
        while self
            .cursor
            .peek()
            .is_some_and(|key| key.time < now + self.gap)
        {
            self.buffer.clear();
            self.cursor.pop_into(&mut self.buffer)?;
            for event in events(&self.buffer) {
                self.position_ahead += 1;
                for cookie in event
                    .hashes(Extra::Cookies)
                    .chain(event.hashes(Extra::LoginCookies))
                {
                    self.last.insert(cookie, [self.position_ahead])?;
                }
                if event.has_cookies() {
                    self.last.insert(event.address(), [event.time()])?;
                }
            }
        }
        Ok(())
    }

    /// Whether a later event sends one of these cookies before the gap has passed.
    pub fn sees_again(&mut self, cookies: impl Iterator<Item = u64>) -> io::Result<bool> {
        for cookie in cookies {
            if self
                .last
                .get(cookie)?
                .is_some_and(|[last]| last > self.position)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the address has a session cookie less than a gap before or after now.
    pub fn has_cookies_near(&mut self, address: u64) -> io::Result<bool> {
        Ok(self
            .last
            .get(address)?
            .is_some_and(|[last]| last > self.now - self.gap))
    }
}
