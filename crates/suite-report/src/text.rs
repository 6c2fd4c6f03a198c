//! Numbers and foreign text as a report shows them.

use std::fmt;

use suite_cli::{counted, grouped, start_of};

/// The most characters of a target, a name or a message.
const LINE_CHARACTERS: usize = 300;

/// A number that prints with separators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Count(pub u64);

impl Count {
    pub(crate) fn of(self, noun: &str) -> String {
        counted(self.0, noun)
    }

    pub(crate) fn any(self) -> bool {
        self.0 > 0
    }

    /// Counts come from records, and may be as large as a number can be.
    pub(crate) fn add(&mut self, more: u64) {
        self.0 = self.0.saturating_add(more);
    }
}

impl From<usize> for Count {
    fn from(count: usize) -> Self {
        Self(count as u64)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&grouped(self.0))
    }
}

/// A part of a whole. It prints as 0% or 100% only when it is exactly that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Share(f64);

impl Share {
    pub(crate) fn new(part: u64, whole: u64) -> Self {
        Self(100.0 * part as f64 / whole.max(1) as f64)
    }

    /// The length of a bar, in percent.
    pub(crate) fn bar(self) -> String {
        let length = if self.0 > 0.0 {
            self.0.clamp(0.5, 100.0)
        } else {
            0.0
        };
        format!("{length:.1}")
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0.0 => f.write_str("0%"),
            ..0.1 => f.write_str("<0.1%"),
            99.9..100.0 => f.write_str("99.9%"),
            percent @ (..9.95 | 99.0..100.0) => write!(f, "{percent:.1}%"),
            percent => write!(f, "{percent:.0}%"),
        }
    }
}

/// One line of bounded length.
pub(crate) fn line(text: &str) -> String {
    start_of(text, LINE_CHARACTERS).replace('\n', "\\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_all_or_nothing_rounds_to_it() {
        let shown = [0, 1, 420, 4_200, 9_960, 9_999, 10_000]
            .map(|part| Share::new(part, 10_000).to_string());
        assert_eq!(
            shown,
            ["0%", "<0.1%", "4.2%", "42%", "99.6%", "99.9%", "100%"]
        );
    }
}
