use std::fmt;
use std::str::FromStr;

/// How much coverage may be lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Threshold {
    Count(u64),
    Percent(f64),
}

impl Threshold {
    pub(crate) fn is_exceeded(self, lost: u64, covered_before: u64) -> bool {
        match self {
            Self::Count(most) => lost > most,
            Self::Percent(most) => lost as f64 * 100.0 > most * covered_before as f64,
        }
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = match text.trim().strip_suffix('%') {
            Some(share) => {
                let share = share.trim().parse().ok();
                share
                    .filter(|share| (0.0..=100.0).contains(share))
                    .map(Self::Percent)
            }
            None => text.trim().parse().ok().map(Self::Count),
        };
        parsed.ok_or("expected a number of lines such as 20, or a share such as 1.5%")
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(most) => write!(f, "{most}"),
            Self::Percent(most) => write!(f, "{most}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_itself_passes() {
        for text in ["5", "2.5%"] {
            let threshold: Threshold = text.parse().unwrap();
            assert!(!threshold.is_exceeded(5, 200));
            assert!(threshold.is_exceeded(6, 200));
        }
    }

    #[test]
    fn a_fraction_needs_its_percent_sign() {
        for text in ["0.5", "-1", "101%", "NaN%", ""] {
            assert!(text.parse::<Threshold>().is_err(), "{text}");
        }
    }
}
