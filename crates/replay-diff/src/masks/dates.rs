//! The spellings of dates and times.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::{Captures, Regex};
use suite_redaction::stamped_times;

use super::clock::{self, Clock, DAY, HOUR, MINUTE, Moment};

/// English, German, French, Spanish, Italian, Portuguese and Dutch; long names first.
const MONTHS: [&str; 12] = [
    "january|januari|januar|janvier|janeiro|janv|enero|gennaio|jan|ene|gen",
    "february|februari|februar|février|févr|febrero|febbraio|fevereiro|feb|fev",
    "march|märz|mars|marzo|março|maart|mar|mär|mrt",
    "aprile|april|avril|abril|apr|avr|abr",
    "mayo|maggio|maio|may|mai|mei|mag",
    "june|junio|junho|juni|juin|giugno|jun|giu",
    "july|julio|julho|juli|juillet|juil|luglio|jul|lug",
    "augustus|august|août|agosto|aug",
    "september|septembre|septiembre|settembre|setembro|sept|sep|set",
    "october|oktober|octobre|octubre|ottobre|outubro|oct|okt|ott|out",
    "november|novembre|noviembre|novembro|nov",
    "december|dezember|décembre|diciembre|dicembre|dezembro|dec|dez|déc|dic",
];
/// From the first day of 1970 on.
const DAY_NAMES: &str = "thursday|friday|saturday|sunday|monday|tuesday|wednesday";
/// These count only before a date.
const OTHER_DAY_NAMES: &str = "\
    (?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche\
    |lunes|martes|miércoles|jueves|viernes|sábado|domingo|mon|tue|wed|thu|fri|sat|sun";
const TIME: &str =
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[ap](?:\.m\.|m\b))?|\d\d? ?[ap](?:\.m\.|m\b)";
const ZONE: &str = r"(?<zone> ?(?:GMT|UTC)(?:[+-]\d\d:?\d\d)?|Z| ?[+-]\d\d:?\d\d)?";

/// The first that fits decides. `{time}` is an optional time after the date.
const FORMS: [&str; 10] = [
    r"{weekday}(?<y>\d{4})(?<mark>[-/.年]) ?(?<m>\d\d?)[-/.月] ?(?<d>\d\d?)日?{time}",
    r"{weekday}(?<m>\d\d?)(?<mark>[-/.])(?<d>\d\d?)[-/.](?<y>\d{4}|\d\d)(?<either_order>){time}",
    r"(?:(?<lead>\d\d:\d\d), )?{weekday}(?<d>\d\d?)(?:st|nd|rd|th|er|\.)?(?: of | de |[ /-])(?<m>{month})\.?(?:,?(?: de |[ /-])(?<y>\d{4}))?{time}",
    r"{weekday}(?<m>{month}) +(?<d>\d\d?) (?<t>\d\d:\d\d:\d\d) (?:[a-z]{3,4} )?(?<y>\d{4})",
    r"{weekday}(?<m>{month})\.? +(?<d>\d\d?)(?:st|nd|rd|th)?(?:,? (?<y>\d{4}))?{time}",
    // Only in a file's name: elsewhere, six digits after a date are a serial number.
    r"(?<y>20\d\d)(?<m>[01]\d)(?<d>[0-3]\d)-(?<t>\d{6})(?<mark>\.[a-z]{2,4})\b",
    r"(?<y>20\d\d)(?<m>[01]\d)(?<d>[0-3]\d)(?:T?(?<t>\d{6})(?<zone>Z)?|\b)",
    r"(?<unix>[12]\d{9})(?:(?<mark>\d{9}|\d{6}|\d{3})|\.\d+)?",
    r"(?<t>{clock})",
    r"(?<w>{day_name})",
];

static PARSERS: LazyLock<[Regex; 10]> =
    LazyLock::new(|| FORMS.map(|form| crate::pattern(&format!("^(?i:{})$", spelled_out(form)))));

static TIME_FIELDS: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(r"^(\d\d?)(?:[:.hH-]?(\d\d))?(?:[:.-]?(\d\d))?[^apAP]*([apAP])?")
});

fn spelled_out(form: &str) -> String {
    let time = format!(
        r"(?:(?:T|,? (?:at |um |à |- )?|[+:.-])(?<t>{TIME}|noon|midnight|\d\d?h\d\d|\d\d[.-]\d\d[.-]\d\d){ZONE})?"
    );
    form.replace("{time}", &time)
        .replace("{clock}", TIME)
        .replace("{day_name}", DAY_NAMES)
        .replace(
            "{weekday}",
            &format!(r"(?:(?:{DAY_NAMES}|{OTHER_DAY_NAMES})\.?,? )?"),
        )
        .replace("{month}", &MONTHS.join("|"))
}

/// A pattern for every form, without named groups.
pub(super) fn any_pattern() -> String {
    let all = FORMS.map(spelled_out).join("|");
    crate::pattern(r"\(\?<[a-z_]+>")
        .replace_all(&all, "(?:")
        .into_owned()
}

/// Whether both are dates or times, written alike, that move with their replay's clock.
pub(super) fn follow_the_clocks(expected: &str, actual: &str, clocks: &[Clock; 2]) -> bool {
    // What stays the same in `20250310-000042.pdf` is a serial number, and no time.
    if let (Some((old, serial)), Some((new, again))) =
        (expected.split_once('-'), actual.split_once('-'))
        && serial == again
        && old.len() == "20250310".len()
        && super::is_number(old)
    {
        return follow_the_clocks(old, new, clocks);
    }
    let Some(parser) = PARSERS.iter().find(|parser| parser.is_match(expected)) else {
        return false;
    };
    let (Some(old), Some(new)) = (parser.captures(expected), parser.captures(actual)) else {
        return false;
    };
    let (old, new) = (Written(old), Written(new));
    let day_first = [false]
        .into_iter()
        .chain(old.get("either_order").map(|_| true));
    old.style() == new.style()
        && day_first.into_iter().any(|day_first| {
            let moments = old
                .moment(day_first, &clocks[0])
                .zip(new.moment(day_first, &clocks[1]));
            moments.is_some_and(|moments| clock::follow(moments.into(), clocks))
        })
}

/// Whether both are encoded times of their own replay, after any common prefix of letters.
pub(super) fn are_current_stamps(expected: &str, actual: &str, clocks: &[Clock; 2]) -> bool {
    const LONGEST: usize = 48;
    if expected.len() != actual.len() || expected.len() > LONGEST {
        return false;
    }
    let shared = expected.bytes().zip(actual.bytes());
    let prefix = shared.take_while(|(old, new)| old == new && old.is_ascii_alphabetic());
    let moment = |start| Moment {
        start,
        precision: 1,
        has_zone: true,
        period: None,
    };
    (0..=prefix.count()).any(|from| {
        let mut times = stamped_times(&expected[from..]).zip(stamped_times(&actual[from..]));
        times.any(|(old, new)| {
            clock::by_any_reading(clocks, |clocks| {
                clock::are_current([old, new].map(moment), clocks)
            })
        })
    })
}

struct Written<'a>(Captures<'a>);

impl Written<'_> {
    fn get(&self, group: &str) -> Option<&str> {
        self.0.name(group).map(|found| found.as_str())
    }

    /// What an application never varies from one day to the next.
    fn style(&self) -> impl PartialEq {
        let mark = self
            .get("mark")
            .map(|mark| mark.replace(|c: char| c.is_ascii_digit(), "0"));
        (mark, self.get("y").map(str::len), self.time().is_some())
    }

    fn time(&self) -> Option<&str> {
        self.get("t").or(self.get("lead"))
    }

    fn moment(&self, day_first: bool, clock: &Clock) -> Option<Moment> {
        let mut moment = Moment {
            start: 0,
            precision: DAY,
            has_zone: false,
            period: None,
        };
        if let Some(seconds) = self.get("unix") {
            (moment.start, moment.precision, moment.has_zone) = (seconds.parse().ok()?, 1, true);
            return Some(moment);
        }
        if let Some(name) = self.get("w") {
            let days = DAY_NAMES
                .split('|')
                .position(|known| known.eq_ignore_ascii_case(name))?;
            (moment.start, moment.period) = (days as i64 * DAY, Some(7 * DAY));
            return Some(moment);
        }
        if let Some(time) = self.time() {
            (moment.start, moment.precision) = time_of_day(time)?;
        }
        if let Some(zone) = self.get("zone") {
            moment.start -= zone_offset(zone);
            moment.has_zone = true;
        }
        match self.get("d") {
            Some(_) => moment.start += self.midnight(day_first, clock)?,
            // Without am or pm it may still be read off a twelve-hour dial.
            None => moment.period = Some(DAY / 2),
        }
        Some(moment)
    }

    fn midnight(&self, day_first: bool, clock: &Clock) -> Option<i64> {
        let (mut month, mut day) = (month_number(self.get("m")?)?, self.get("d")?.parse().ok()?);
        if day_first {
            (month, day) = (day, month);
        }
        let in_year = |year: i64| {
            let date = Date::new(year.try_into().ok()?, month, day).ok()?;
            Some(date.duration_since(jiff::civil::date(1970, 1, 1)).as_secs())
        };
        match self.get("y") {
            Some(year) if year.len() == 2 => in_year(2000 + year.parse::<i64>().ok()?),
            Some(year) => in_year(year.parse().ok()?),
            None => {
                let about_now = 1970 + clock.now / (365 * DAY + 6 * HOUR);
                let nearby = (about_now - 1..=about_now + 1).filter_map(in_year);
                nearby.min_by_key(|midnight| midnight.abs_diff(clock.now))
            }
        }
    }
}

fn month_number(month: &str) -> Option<i8> {
    month.parse().ok().or_else(|| {
        let month = month.to_lowercase();
        let mut numbered = (1..).zip(MONTHS);
        let found = numbered.find(|(_, names)| names.split('|').any(|name| name == month));
        found.map(|(number, _)| number)
    })
}

/// Seconds since midnight, and how precisely they were given.
fn time_of_day(time: &str) -> Option<(i64, i64)> {
    if time.eq_ignore_ascii_case("noon") {
        return Some((12 * HOUR, MINUTE));
    }
    if time.eq_ignore_ascii_case("midnight") {
        return Some((0, MINUTE));
    }
    let fields = TIME_FIELDS.captures(time)?;
    let number = |group| {
        fields
            .get(group)
            .and_then(|found| found.as_str().parse::<i64>().ok())
    };
    let hour = match fields.get(4).map(|half| half.as_str()) {
        Some("a" | "A") => number(1)? % 12,
        Some(_) => number(1)? % 12 + 12,
        None => number(1)?,
    };
    let (minute, second) = (number(2).unwrap_or(0), number(3));
    let seconds = hour * HOUR + minute * MINUTE + second.unwrap_or(0);
    (hour < 24 && minute < 60).then_some((seconds, if second.is_some() { 1 } else { MINUTE }))
}

fn zone_offset(zone: &str) -> i64 {
    let digits = zone.bytes().filter(u8::is_ascii_digit);
    let number = digits.fold(0, |number, digit| number * 10 + i64::from(digit - b'0'));
    let offset = number / 100 * HOUR + number % 100 * MINUTE;
    if zone.contains('-') { -offset } else { offset }
}
