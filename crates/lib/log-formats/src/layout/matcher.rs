//! Fits a line to a layout.

use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::{Kind, Layout, Part};
use crate::clock::{Clock, SECOND, in_range, since_1970};
use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::Fields;
use crate::roles::{Role, Slot, Values};
use crate::scan;

/// How often a line may be split in another way before it is given up, which keeps the time linear.
const MAX_RETRIES: usize = 64;

impl Layout {
    pub(crate) fn parse<'a>(
        &self,
        line: &'a [u8],
        clock: &mut Clock,
        details: &mut Details,
    ) -> Option<Fields<'a>> {
        let rest = line.strip_prefix(self.start.trim_ascii_start())?;
        let mut attempt = Attempt {
            clock,
            escapes: self.escapes,
            retries: MAX_RETRIES,
            time: None,
            values: Values::new(self.escapes),
            details,
        };
        attempt.fit(&self.parts, rest)?;
        Some(attempt.values.fields(attempt.time?, attempt.details))
    }
}

struct Attempt<'r, 'a> {
    clock: &'r mut Clock,
    escapes: Escapes,
    retries: usize,
    time: Option<i64>,
    values: Values<'a>,
    details: &'r mut Details,
}

impl<'a> Attempt<'_, 'a> {
    /// Values are stored on the way back, once the whole line is known to fit.
    fn fit(&mut self, parts: &[Part], text: &'a [u8]) -> Option<()> {
        let Some((part, later)) = parts.split_first() else {
            return text.is_empty().then_some(());
        };
        let (time, rest) = match &part.kind {
            Kind::Value(role) => return self.fit_value(role, &part.then, later, text),
            Kind::Time => since_1970(text).or_else(|| self.clock.read(text))?,
            Kind::Pattern(pattern) => self.patterned_time(pattern, text)?,
        };
        self.fit(later, after(rest, &part.then)?)?;
        // Of two times, one may be rounded down or may be the request's end.
        self.time = Some(
            self.time
                .filter(|other| is_finer(*other, time))
                .unwrap_or(time),
        );
        Some(())
    }

    fn fit_value(
        &mut self,
        role: &Role,
        then: &[u8],
        later: &[Part],
        text: &'a [u8],
    ) -> Option<()> {
        let mut from = 0;
        loop {
            let end = match then.first() {
                _ if later.is_empty() => text
                    .len()
                    .checked_sub(then.trim_ascii_end().len())
                    .filter(|end| *end >= from)?,
                Some(byte) => {
                    scan::find(&text[from..], *byte).map_or(text.len(), |length| from + length)
                }
                // The next field is a path.
                None => from + scan::find(&text[from..], b'/')?,
            };
            let (value, rest) = text.split_at(end);
            if let Some(rest) = after(rest, then)
                && !self.goes_on(value, then)
            {
                let trimmed = if *role == Role::Slot(Slot::Body) {
                    value
                } else {
                    value.trim_ascii()
                };
                if is_possible(role, trimmed) && self.fit(later, rest).is_some() {
                    self.values.put(role, trimmed, self.details);
                    return Some(());
                }
                self.retries = self.retries.checked_sub(1)?;
            }
            from = Some(end + 1).filter(|from| *from <= text.len())?;
        }
    }

    /// Whether what looks like the end of a value is an escaped quote, or the space inside a list.
    #[inline]
    fn goes_on(&self, value: &[u8], then: &[u8]) -> bool {
        match then.first() {
            Some(b'"') => self.escapes != Escapes::None && scan::ends_in_escape(value),
            Some(b' ') => value.ends_with(b","),
            _ => false,
        }
    }

    fn patterned_time(&mut self, pattern: &str, text: &'a [u8]) -> Option<(i64, &'a [u8])> {
        let (parts, length) = BrokenDownTime::parse_prefix(pattern, text).ok()?;
        let time = match parts.to_timestamp() {
            // A count of seconds does not take in its fraction by itself.
            Ok(time) => in_range(
                time.as_second() * SECOND
                    + i64::from(parts.subsec_nanosecond().unwrap_or(0)) / 1000,
            )?,
            Err(_) => self.clock.local(
                Offset::UTC
                    .to_timestamp(parts.to_datetime().ok()?)
                    .ok()?
                    .as_microsecond(),
            )?,
        };
        Some((time, &text[length..]))
    }
}

fn is_finer(time: i64, other: i64) -> bool {
    time % SECOND != 0 && other % SECOND == 0
}

/// What follows the text `then`. Blanks at the end of a line are gone, and more may have crept in elsewhere.
#[inline]
fn after<'a>(text: &'a [u8], then: &[u8]) -> Option<&'a [u8]> {
    match then {
        [byte] if text.first() == Some(byte) => Some(&text[1..]),
        _ if scan::starts_with(text, then) => Some(&text[then.len()..]),
        _ => (text.len() < then.len() && text == then.trim_ascii_end()).then_some(&[]),
    }
}

/// Rules out a wrong split, and a wrapper's prefix in the first field.
#[inline]
fn is_possible(role: &Role, value: &[u8]) -> bool {
    let is_one_word = || scan::find(value, b' ').is_none_or(|at| value[..at].ends_with(b","));
    match role {
        Role::Slot(Slot::Status) => {
            value.len() <= 3 && (matches!(value, b"" | b"-") || scan::number(value).is_some())
        }
        Role::Slot(
            Slot::Client
            | Slot::Peer
            | Slot::Forwarded
            | Slot::RealIp
            | Slot::Host
            | Slot::ServerName
            | Slot::Method,
        ) => is_one_word() && !value.starts_with(b"{") && !value.starts_with(b"\x1b"),
        _ => true,
    }
}
