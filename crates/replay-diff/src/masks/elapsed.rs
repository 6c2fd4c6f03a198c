//! Ages such as `3 minutes ago`, and durations such as `6 ms`.

use std::sync::LazyLock;

use regex::Regex;

use super::clock::{Clock, DAY, HOUR, MINUTE, SET_UP, by_any_reading};

/// Whole seconds and longer units are left alone: they are content more often than not.
pub(super) const DURATION: &str =
    r"\d+(?:[.,]\d+)? ?(?:milliseconds?|msecs?|ms|µs|ns)|\d+\.\d{2,} ?(?:seconds?|secs?|s)";

const DURATION_NAMES: [&str; 12] = [
    "took",
    "elapsed",
    "latency",
    "uptime",
    "qtime",
    "querytime",
    "responsetime",
    "executiontime",
    "processingtime",
    "rendertime",
    "timetaken",
    "requestduration",
];

/// Under a vaguer name, such as `duration_ms`, only a shorter time is taken as measured.
const LONGEST_MS: f64 = 10_000.0;
const SETTING_WORDS: [&str; 8] = [
    "animation",
    "transition",
    "fade",
    "max",
    "min",
    "default",
    "wait",
    "retry",
];

/// English, German, French and Spanish; long names first.
const UNITS: [(&str, i64); 7] = [
    (
        "months?|monaten|monat|mois|meses|mes|mo",
        30 * DAY + 10 * HOUR,
    ),
    ("secondes?|seconds?|sekunden?|segundos?|secs?|s", 1),
    ("minuten|minutes?|minutos?|mins?|m", MINUTE),
    ("hours?|stunden?|heures?|horas?|hrs?|h", HOUR),
    ("days?|tagen|tag|jours?|días?|d", DAY),
    ("weeks?|wochen?|semaines?|semanas?|w", 7 * DAY),
    ("years?|jahren|jahr|ans?|años?|yrs?|y", 365 * DAY + 6 * HOUR),
];
const AMOUNT: &str =
    r"(?:\d )?(?:[13]/4|1/2)(?: an)? |half an |\d{1,4} ?|(?:a few|an?|one|eine[mr]|une?|una) ";

static WHOLE_DURATION: LazyLock<Regex> =
    LazyLock::new(|| crate::pattern(&format!("^(?i:{DURATION})$")));
/// What may follow one of [`DURATION_NAMES`], as in `elapsed_time_in_ms`.
static NAME_ENDING: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern("^(?:time)?(?:in)?(?:[mun]|milli|micro|nano)?(?:s|secs?|seconds)?$")
});
static SHORT_NAME: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern("(?:duration|time|latency)(?:in)?(?:(ms|millis)|(us|micros)|ns|nanos)$")
});
static WHOLE_AGE: LazyLock<Regex> =
    LazyLock::new(|| crate::pattern(&format!("^(?i:{})$", age_pattern())));
/// The amount is group 1, and each unit has a group after it.
static TERM: LazyLock<Regex> = LazyLock::new(|| {
    let units = UNITS.map(|(names, _)| format!("({names})")).join("|");
    crate::pattern(&format!(r"(?i)\b({AMOUNT})(?:{units})\b"))
});

pub(super) fn age_pattern() -> String {
    let units = UNITS.map(|(names, _)| names).join("|");
    let term = format!(r"(?:{AMOUNT})(?:{units})\b");
    let terms = format!("(?:about |less than |over |almost )?{term}(?:,? (?:and )?{term})?");
    format!(
        "{terms} ago|(?:vor|il y a|hace) {terms}|just now|(?:a moment|moments) ago|today|yesterday"
    )
}

pub(super) fn are_durations(before: &str, expected: &str, actual: &str) -> bool {
    let is_styling = || {
        let nearby = &before[before.floor_char_boundary(before.len().saturating_sub(60))..];
        nearby.contains("transition") || nearby.contains("animation")
    };
    WHOLE_DURATION.is_match(expected) && WHOLE_DURATION.is_match(actual) && !is_styling()
}

/// Whether two numbers under this name were measured.
pub(super) fn are_named(name: &str, expected: &str, actual: &str) -> bool {
    let words = suite_redaction::words(name);
    let joined = words.concat();
    let mut endings = DURATION_NAMES
        .iter()
        .filter_map(|known| joined.strip_prefix(known));
    if endings.any(|ending| NAME_ENDING.is_match(ending)) {
        return true;
    }
    // A song has a `duration_ms` too, and so has an animation.
    let is_setting = words
        .iter()
        .any(|word| SETTING_WORDS.contains(&word.as_str()));
    let most = match SHORT_NAME.captures(&joined).filter(|_| !is_setting) {
        Some(unit) if unit.get(1).is_some() => LONGEST_MS,
        Some(unit) if unit.get(2).is_some() => LONGEST_MS * 1e3,
        Some(_) => LONGEST_MS * 1e6,
        None => return false,
    };
    [expected, actual]
        .iter()
        .all(|number| number.parse().is_ok_and(|number: f64| number < most))
}

/// An age as it was written, in seconds.
#[derive(Clone, Copy)]
struct Age {
    seconds: i64,
    /// Its smallest unit.
    precision: i64,
}

/// Whether both tell of something in their own replay, or of one and the same instant.
pub(super) fn ages_agree(expected: &str, actual: &str, clocks: &[Clock; 2]) -> bool {
    let (Some(old), Some(new)) = (Age::read(expected), Age::read(actual)) else {
        return false;
    };
    by_any_reading(clocks, |[old_clock, new_clock]| {
        let passed = new_clock.now - old_clock.now;
        (old.is_recent(old_clock) && new.is_recent(new_clock)) || old.grows_to(new, passed)
    })
}

/// An [`AMOUNT`] such as `3`, `an` or `1 1/2`, in quarters.
fn quarters(amount: &str) -> i64 {
    let of_word = |word: &str| match word {
        "1/4" => Some(1),
        "1/2" | "half" | "Half" => Some(2),
        "3/4" => Some(3),
        whole => Some(4 * whole.parse::<i64>().ok()?),
    };
    let parts = amount.split(' ').filter_map(of_word);
    parts.reduce(|sum, part| sum + part).unwrap_or(4)
}

impl Age {
    fn read(text: &str) -> Option<Self> {
        if !WHOLE_AGE.is_match(text) {
            return None;
        }
        let (mut seconds, mut precision) = match text.to_ascii_lowercase().as_str() {
            "today" => (0, DAY),
            "yesterday" => (DAY, DAY),
            _ => (0, MINUTE),
        };
        for term in TERM.captures_iter(text) {
            let unit = (0..UNITS.len()).find(|unit| term.get(unit + 2).is_some())?;
            let (quarters, unit) = (quarters(&term[1]), UNITS[unit].1);
            precision = if quarters % 4 == 0 { unit } else { unit / 4 };
            seconds += quarters * unit / 4;
        }
        Some(Self { seconds, precision })
    }

    /// Applications round either down or to the nearest.
    fn least(self) -> i64 {
        self.seconds - self.precision / 2
    }

    fn most(self) -> i64 {
        self.seconds + self.precision + 5
    }

    fn is_recent(self, clock: Clock) -> bool {
        self.least() <= clock.now - clock.run_start + SET_UP
    }

    fn grows_to(self, later: Self, passed: i64) -> bool {
        // `3 days ago` turns into `4 days ago` within a given minute too seldom to believe it.
        let could_tick = passed.abs() * 1000 >= self.precision.min(later.precision);
        could_tick
            && (later.seconds - self.seconds).signum() == passed.signum()
            && self.least() + passed <= later.most()
            && later.least() <= self.most() + passed
    }
}
