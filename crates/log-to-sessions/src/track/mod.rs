//! Gives each request, in order of time, to a session.

mod ahead;
mod cookies;
mod open;

use std::io;

use crate::Settings;
use crate::dictionary::SharedTexts;
use crate::event::{Event, events, mark};
use crate::sort::{Key, Sorted, Sorter};
use cookies::CookieRules;
use open::OpenSessions;

/// Sorts just before the events of `session`, and says that the session is still open.
pub fn open_marker(session: Key) -> Key {
    Key {
        tie: session.tie & !1,
        ..session
    }
}

pub struct Tracker<'a> {
    pub settings: &'a Settings,
    pub texts: &'a SharedTexts,
    pub has_cookies: bool,
    /// A session with a request at this time or later gets an [`open_marker`].
    pub open_from: i64,
}

/// Events by session, and sessions by their start.
pub struct Grouped {
    pub events: Sorted,
    /// Whether any request can be replayed as a write, and so be needed.
    pub has_writes: bool,
}

impl Tracker<'_> {
    pub fn group(&self, by_time: Sorted) -> io::Result<Grouped> {
        let mut open = OpenSessions::new(self.settings);
        let mut cookie_rules = None;
        if self.has_cookies {
            cookie_rules = Some(CookieRules::new(
                by_time.clone(),
                self.texts,
                self.settings,
            )?);
        }
        let mut by_session = Sorter::new(self.settings.limits)?;
        let mut cursor = by_time.into_cursor()?;
        let (mut simultaneous, mut numbered) = (Vec::new(), Vec::new());
        let (mut position, mut marks) = (0, 0);
        while let Some(Key { time, .. }) = cursor.peek() {
            simultaneous.clear();
            cursor.pop_into(&mut simultaneous)?;
            open.advance(time);
            open.prefetch(events(&simultaneous).map(Event::address));
            for mut event in events(&simultaneous) {
                let session = match &mut cookie_rules {
                    Some(rules) => rules.session_of(event, &mut open)?,
                    None => session_by_address(event, &mut open)?,
                };
                marks |= event.marks();
                if time >= self.open_from {
                    by_session.push(open_marker(session), &[])?;
                }
                if self.open_from < i64::MAX {
                    // The next run must meet held events of equal time in this order again.
                    position += 1;
                    event = event.with_tie(position, &mut numbered);
                }
                by_session.push(session, event.bytes())?;
            }
        }
        Ok(Grouped {
            events: by_session.finish()?,
            has_writes: marks & (mark::CAPTURED | mark::HAS_BODY) != 0,
        })
    }
}

#[inline]
fn session_by_address(event: Event, open: &mut OpenSessions) -> io::Result<Key> {
    if event.is_marked(mark::NO_ADDRESS) {
        return open.start_one_of_many(event);
    }
    let known = open.find(event.address())?;
    let session = known.unwrap_or_else(|| open.start(event));
    open.note(event.address(), session)?;
    Ok(session)
}
