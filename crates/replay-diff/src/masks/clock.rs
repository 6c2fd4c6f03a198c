//! Whether two points in time follow the clocks of their replays.

use std::ops::RangeInclusive;

pub(super) const MINUTE: i64 = 60;
pub(super) const HOUR: i64 = 60 * MINUTE;
pub(super) const DAY: i64 = 24 * HOUR;

/// How long before a replay its application may have been started and seeded.
pub(super) const SET_UP: i64 = 10 * MINUTE;
/// How long after a request was sent the server may read its clock.
const LATENCY: i64 = 5;
const FURTHEST_EXPIRY: i64 = 400 * DAY;
/// For bare dates, such as a day of delivery. Further ahead, they are taken as stored.
const FURTHEST_DAY: i64 = 31 * DAY;

/// When an exchange took place, in Unix seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub now: i64,
    pub session_start: i64,
    pub run_start: i64,
    /// How far the response's `Date` is ahead of `now`.
    pub server_lead: i64,
}

/// A date or time as it was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    /// In Unix seconds, as if in UTC where no zone was given.
    pub start: i64,
    /// A second, a minute or a day.
    pub precision: i64,
    pub has_zone: bool,
    /// For a time or a weekday with no date: how often it comes round.
    pub period: Option<i64>,
}

impl Clock {
    /// This clock, and the server's where that is another.
    fn readings(self) -> impl Iterator<Item = Self> + Clone {
        let lead = self.server_lead;
        let servers = Self {
            now: self.now + lead,
            session_start: self.session_start + lead,
            run_start: self.run_start + lead,
            server_lead: 0,
        };
        [self]
            .into_iter()
            .chain((lead.abs() > 1).then_some(servers))
    }
}

/// Whether a test holds for some reading of each clock.
pub(super) fn by_any_reading([old, new]: &[Clock; 2], test: impl Fn([Clock; 2]) -> bool) -> bool {
    old.readings()
        .any(|old| new.readings().any(|new| test([old, new])))
}

pub(super) fn follow(moments: [Moment; 2], clocks: &[Clock; 2]) -> bool {
    by_any_reading(clocks, |clocks| {
        are_current(moments, clocks) || lie_equally_ahead(moments, clocks)
    })
}

/// Whether each falls within its own replay, in one and the same time zone.
pub(super) fn are_current([old, new]: [Moment; 2], [old_clock, new_clock]: [Clock; 2]) -> bool {
    let fits = |zone| old.is_current(old_clock, zone) && new.is_current(new_clock, zone);
    if old.has_zone && new.has_zone {
        return fits(0);
    }
    let half_hours = (-24..=28).map(|half_hours| half_hours * HOUR / 2);
    let nepal = 5 * HOUR + 45 * MINUTE;
    half_hours.chain([nepal]).any(fits)
}

/// Whether both lie the same round stretch ahead of their session, as an expiry does.
fn lie_equally_ahead([old, new]: [Moment; 2], [old_clock, new_clock]: [Clock; 2]) -> bool {
    if old.period.is_some() {
        return false;
    }
    let (old_leads, new_leads) = (old.leads(old_clock), new.leads(new_clock));
    let least = *old_leads.start().max(new_leads.start());
    let most = *old_leads.end().min(new_leads.end());
    let has_multiple = |step: i64, allowed: RangeInclusive<i64>| {
        most.min(*allowed.end()).div_euclid(step) * step >= least.max(*allowed.start())
    };
    if old.precision == DAY {
        return has_multiple(DAY, DAY..=FURTHEST_DAY);
    }
    let earliest = if old.has_zone { MINUTE } else { -12 * HOUR };
    has_multiple(MINUTE, earliest..=2 * DAY) || has_multiple(15 * MINUTE, 2 * DAY..=FURTHEST_EXPIRY)
}

impl Moment {
    fn is_current(self, clock: Clock, zone: i64) -> bool {
        // The less a value says, the likelier it fits by chance, and the less slack it gets.
        let (from, to) = match self.period {
            Some(_) => (clock.session_start - 1, clock.now + LATENCY),
            None if self.precision == DAY => (clock.run_start, clock.now + LATENCY),
            None => (clock.run_start - SET_UP, clock.now + MINUTE),
        };
        let since_from = self.start + self.precision - 1 - zone - from;
        let since_from = self
            .period
            .map_or(since_from, |period| since_from.rem_euclid(period));
        (0..to - from + self.precision).contains(&since_from)
    }

    /// How far ahead of the clock it may have been, when it was computed during the session.
    fn leads(self, clock: Clock) -> RangeInclusive<i64> {
        self.start - (clock.now + LATENCY)..=self.start + self.precision - clock.session_start
    }
}
