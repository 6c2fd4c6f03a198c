//! Time stamps, as microseconds since 1970.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::scan::{digits, number};

pub(crate) const SECOND: i64 = 1_000_000;
const SECONDS_A_DAY: i64 = 86_400;

/// Times outside the years 1 to 9998 are damage, and leaving them out keeps all sums in range.
const SECONDS: std::ops::Range<i64> = -62_135_596_800..253_370_764_800;

/// How month names start in English, German, French, Spanish, Portuguese, Italian, Dutch and the Nordic languages.
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän", "ene", "gen"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz", "mrt"],
    &["apr", "avr", "abr"],
    &["may", "mai", "mag", "mei", "maj"],
    &["jun", "juin", "giu"],
    &["jul", "juil", "lug"],
    &["aug", "aoû", "aou", "ago"],
    &["sep", "set"],
    &["oct", "okt", "out", "ott"],
    &["nov"],
    &["dec", "dez", "déc", "dic", "des"],
];

/// A time and the text after it.
type Stamp<'a> = Option<(i64, &'a [u8])>;

/// Reads times, and remembers the last day and the last offset, which seldom change.
pub(crate) struct Clock {
    zone: TimeZone,
    last_day: ([u8; 12], i64),
    last_numeric_day: ([u8; 10], i64),
    last_offset: Option<(i64, i64)>,
}

impl Clock {
    /// `zone` serves for times that name no offset.
    pub(crate) fn new(zone: TimeZone) -> Self {
        Self {
            zone,
            last_day: (*b"01/Jan/1970:", 0),
            last_numeric_day: (*b"1970-01-01", 0),
            last_offset: None,
        }
    }

    /// `10/Mar/2025:12:00:00 +0200` or `2025-03-10T10:00:00Z`, with or without fraction and offset.
    #[inline]
    pub(crate) fn read<'a>(&mut self, text: &'a [u8]) -> Stamp<'a> {
        let (day, rest) = match text.split_first_chunk() {
            Some((day, rest)) if *day == self.last_day.0 => (self.last_day.1, rest),
            _ => self.new_day(text)?,
        };
        let (time, rest) = time_of_day(rest)?;
        let local = day + time;
        let (offset, rest) = offset(rest).or_else(|| Some((self.local_offset(local)?, rest)))?;
        Some((in_range(local - offset)?, rest))
    }

    /// A whole field: what [`Self::read`] takes, perhaps in brackets, or a count since 1970.
    #[inline]
    pub(crate) fn field(&mut self, text: &[u8]) -> Option<i64> {
        let text = text.strip_prefix(b"[").unwrap_or(text);
        match since_1970(text).or_else(|| self.read(text)) {
            Some((time, b"" | b"]")) => Some(time),
            _ => in_exponent_form(text),
        }
    }

    /// The time on a wall clock of the zone.
    pub(crate) fn local(&mut self, local: i64) -> Option<i64> {
        in_range(local - self.local_offset(local)?)
    }

    fn new_day<'a>(&mut self, text: &'a [u8]) -> Stamp<'a> {
        if let Some((day, rest)) = self.numeric_day(text) {
            return matches!(rest.first()?, b'T' | b' ' | b't' | b':').then(|| (day, &rest[1..]));
        }
        let (day, rest) = named_day(text)?;
        if let Ok(written) = text[..text.len() - rest.len()].try_into() {
            self.last_day = (written, day);
        }
        Some((day, rest))
    }

    /// The start of `2025-03-10` or `2025/03/10`.
    #[inline]
    pub(crate) fn numeric_day<'a>(&mut self, text: &'a [u8]) -> Stamp<'a> {
        let (day, rest) = text.split_first_chunk::<10>()?;
        if *day != self.last_numeric_day.0 {
            if !matches!((day[4], day[7]), (b'-', b'-') | (b'/', b'/')) {
                return None;
            }
            let start = midnight(number(&day[..4])?, number(&day[5..7])?, number(&day[8..])?)?;
            self.last_numeric_day = (*day, start);
        }
        Some((self.last_numeric_day.1, rest))
    }

    /// In an hour that the clocks repeat, the earlier time is taken.
    fn local_offset(&mut self, local: i64) -> Option<i64> {
        let minute = local.div_euclid(60 * SECOND);
        if let Some((known, offset)) = self.last_offset
            && known == minute
        {
            return Some(offset);
        }
        let civil = Offset::UTC.to_datetime(Timestamp::from_second(minute * 60).ok()?);
        let offset = (minute * 60 - self.zone.to_timestamp(civil).ok()?.as_second()) * SECOND;
        self.last_offset = Some((minute, offset));
        Some(offset)
    }
}

#[inline]
pub(crate) fn in_range(time: i64) -> Option<i64> {
    (SECONDS.start * SECOND..SECONDS.end * SECOND)
        .contains(&time)
        .then_some(time)
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size.
#[inline]
pub(crate) fn since_1970(text: &[u8]) -> Stamp<'_> {
    if !text.get(..5)?.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let (whole, rest) = digits(text);
    let (part, rest) = fraction(rest);
    let time = match whole.len() {
        9..=10 => number(whole)? * SECOND + part,
        12..=13 => number(whole)? * 1000 + part / 1000,
        15..=16 => number(whole)?,
        18..=19 => number(&whole[..whole.len() - 3])?,
        _ => return None,
    };
    Some((time, rest))
}

/// Seconds as `1.7416008e+09`, which some JSON writers prefer.
fn in_exponent_form(text: &[u8]) -> Option<i64> {
    let seconds: f64 = str::from_utf8(text).ok()?.parse().ok()?;
    (1e8..1e10)
        .contains(&seconds)
        .then(|| (seconds * 1e6).round() as i64)
}

/// `10/Mar/2025:`, with the separator that leads to the time.
fn named_day(text: &[u8]) -> Stamp<'_> {
    let is_separator = |byte: &u8| matches!(byte, b'/' | b'-' | b' ');
    let (day, rest) = digits(text);
    let rest = rest.split_first().filter(|(next, _)| is_separator(next))?.1;
    let (name, rest) = rest.split_at(rest.iter().take(12).position(is_separator)?);
    let (year, rest) = rest[1..].split_at_checked(4)?;
    let start = midnight(number(year)?, month(name)?, number(day)?)?;
    matches!(rest.first()?, b':' | b' ').then(|| (start, &rest[1..]))
}

pub(crate) fn month(name: &[u8]) -> Option<i64> {
    let is_named = |start: &&str| {
        name.get(..start.len())
            .is_some_and(|name| name.eq_ignore_ascii_case(start.as_bytes()))
    };
    let found = MONTHS.iter().position(|names| names.iter().any(is_named));
    found.map(|index| index as i64 + 1)
}

#[inline]
fn midnight(year: i64, month: i64, day: i64) -> Option<i64> {
    let (year, month, day) = (
        year.try_into().ok()?,
        month.try_into().ok()?,
        day.try_into().ok()?,
    );
    let date = jiff::civil::Date::new(year, month, day).ok()?;
    let since = date.duration_since(jiff::civil::date(1970, 1, 1));
    Some(since.as_secs() * SECOND)
}

/// `12:00:00`, and any fraction.
#[inline]
pub(crate) fn time_of_day(text: &[u8]) -> Stamp<'_> {
    let (time, rest) = text.split_first_chunk::<8>()?;
    let (hour, minute, second) = (
        number(&time[..2])?,
        number(&time[3..5])?,
        number(&time[6..])?,
    );
    let seconds = hour * 3600 + minute * 60 + second;
    if time[2] != b':' || time[5] != b':' || minute > 59 || second > 60 || seconds > SECONDS_A_DAY {
        return None;
    }
    let (part, rest) = fraction(rest);
    Some((seconds * SECOND + part, rest))
}

/// The microseconds of a leading `.25`, which may be absent.
#[inline]
fn fraction(text: &[u8]) -> (i64, &[u8]) {
    const SCALE: [i64; 7] = [0, 100_000, 10_000, 1_000, 100, 10, 1];
    let [b'.' | b',' | b':', b'0'..=b'9', ..] = text else {
        return (0, text);
    };
    let (all, rest) = digits(&text[1..]);
    let kept = &all[..all.len().min(6)];
    (number(kept).unwrap_or(0) * SCALE[kept.len()], rest)
}

/// `Z`, `UTC`, `+0200`, `+02:00` or `+02`, perhaps after a space.
#[inline]
fn offset(text: &[u8]) -> Stamp<'_> {
    let (sign, rest) = match text.strip_prefix(b" ").unwrap_or(text) {
        [b'+', rest @ ..] => (1, rest),
        [b'-', rest @ ..] => (-1, rest),
        [b'Z' | b'z', rest @ ..] if text[0] != b' ' => return Some((0, rest)),
        [b'U', b'T', b'C', rest @ ..] | [b'G', b'M', b'T', rest @ ..] => {
            let signed = matches!(rest, [b'+' | b'-', ..]).then(|| offset(rest));
            return signed.flatten().or(Some((0, rest)));
        }
        _ => return None,
    };
    let (hours, rest) = rest.split_at_checked(2)?;
    let (minutes, rest) = match rest {
        [b':', b'0'..=b'5', b'0'..=b'9', ..] => (number(&rest[1..3])?, &rest[3..]),
        [b'0'..=b'5', b'0'..=b'9', ..] => (number(&rest[..2])?, &rest[2..]),
        _ => (0, rest),
    };
    let hours = number(hours).filter(|hours| *hours < 24)?;
    Some((sign * (hours * 60 + minutes) * 60 * SECOND, rest))
}
