//! Compares two replays and says what changed.
//!
//! The same version twice gives no finding, and one changed price gives one.
//!
//! ```
//! use replay_diff::{Input, Settings, compare};
//!
//! let replay = |time: &str, price: &str| {
//!     let exchange = serde_json::json!({
//!         "type": "exchange", "session": "s", "index": 0, "time": time,
//!         "method": "GET", "target": "/book",
//!         "response": {"status": 200, "body": {"text": format!("<p>{price} as of {time}</p>")}},
//!     });
//!     Input::stream(std::io::Cursor::new(exchange.to_string()), "example")
//! };
//! let expected = replay("2025-03-10T10:00:00Z", "12.50");
//! let actual = replay("2025-03-11T09:30:00Z", "13.50");
//! let report = compare(expected, actual, None, &Settings::default(), |_| {})?;
//! assert_eq!(report.findings.len(), 1);
//! assert_eq!(report.findings[0].actual.changed, "13.50");
//! # anyhow::Ok(())
//! ```

mod align;
mod cli;
mod compare;
mod departures;
mod difference;
mod findings;
mod input;
mod json_path;
mod judge;
mod masks;
mod noise;
mod output;
mod partner;
mod replay;
mod response;
mod rules;
mod settings;
mod similarity;
mod tree;

pub use cli::Cli;
pub use compare::{Report, compare};
pub use input::Input;
pub use rules::Rules;
pub use settings::{Comparator, Settings};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Joins two hashes. Their order matters.
fn mix(first: u64, second: u64) -> u64 {
    xxh3_64_with_seed(&second.to_le_bytes(), first)
}

/// Compiles one of our own patterns, in which `\d` and `\b` mean ASCII. That keeps them fast.
fn pattern(source: &str) -> regex::Regex {
    let ascii = source.replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)");
    regex::Regex::new(&ascii).expect("the pattern is a constant")
}
