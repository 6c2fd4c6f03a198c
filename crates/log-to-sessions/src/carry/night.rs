//! One run with a carry file: which sessions stay open, and the file that takes them.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use anyhow::{Context, Result};
use suite_cli::{Draft, draft};
use suite_records::{Close, Writer};

use super::Carry;
use super::history::TOOL;
use super::records::Held;
use crate::dictionary::SharedTexts;
use crate::event::Event;
use crate::read::Intake;

/// Servers log a request when it ends and date it by its start, so the next log may begin with
/// lines that are this much older than the last of this one. In microseconds.
pub const LATEST_LINE: i64 = 5 * 60 * 1_000_000;

pub struct Night<'a> {
    carry: Carry<'a>,
    number: u64,
    /// The session of a request before this time is settled, whatever the next log holds.
    settled_until: i64,
    open_from: i64,
    has_cookies: bool,
    /// The next carry file, still without a name. `None` if an earlier night is repeated.
    next: Option<Writer<Draft>>,
    sessions: u32,
}

pub fn start_file(carry: &Carry) -> Result<Writer<Draft>> {
    let name = carry.path.display().to_string();
    let private = |file: Draft| {
        file.set_permissions(Permissions::from_mode(0o600))
            .map(|()| file)
    };
    let file = draft(carry.path)
        .and_then(private)
        .with_context(|| format!("cannot write to {name}"))?;
    let mut next = Writer::new(file, &name);
    next.record(&carry.header.to_record()?)?;
    Ok(next)
}

impl<'a> Night<'a> {
    pub fn new(
        carry: Carry<'a>,
        number: u64,
        intake: &Intake,
        next: Option<Writer<Draft>>,
    ) -> Self {
        let gap = carry.settings.gap_micros();
        // The rules for cookies look one gap ahead.
        let lookahead = if intake.has_cookies { gap } else { 0 };
        let span = intake.span.filter(|_| !carry.header.was_flushed(number));
        let settled_until = span.map_or(i64::MAX, |span| {
            span.last.0 - LATEST_LINE.min(gap) - lookahead
        });
        let open_from = span.map_or(i64::MAX, |_| settled_until - gap);
        Self {
            carry,
            number,
            settled_until,
            open_from,
            has_cookies: intake.has_cookies,
            next,
            sessions: 0,
        }
    }

    /// A session with a request at this time or later is still open.
    pub fn open_from(&self) -> i64 {
        self.open_from
    }

    /// Keeps events of the current session, which began at `start`, for the next night.
    pub fn hold<'e>(
        &mut self,
        start: i64,
        events: impl Iterator<Item = Event<'e>>,
        texts: &SharedTexts,
    ) -> Result<()> {
        let Some(next) = &mut self.next else {
            return Ok(());
        };
        for event in events {
            // Cookies were matched with the help of sessions that have ended since.
            let is_settled =
                (self.has_cookies && event.time() < self.settled_until) || event.pin().is_some();
            let session = is_settled.then_some((start, self.sessions));
            let (origin, detail) = (texts.origin(event), texts.detail(event)?);
            next.record(&Held::new(event, origin, &detail, self.number, session)?)?;
        }
        Ok(())
    }

    pub fn end_session(&mut self) {
        self.sessions += 1;
    }

    /// Replaces the carry file, all or nothing.
    pub fn commit(self) -> Result<()> {
        let Some(mut next) = self.next else {
            return Ok(());
        };
        next.record(&Close::new(TOOL))?;
        let committed = next.into_inner()?.commit();
        committed.with_context(|| format!("cannot write to {}", self.carry.path.display()))
    }
}
