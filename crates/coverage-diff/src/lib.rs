//! Compares two coverage reports, and gives the lines lost and gained by file.
//!
//! ```
//! use coverage_formats::Coverage;
//!
//! let read = |report: &str| Coverage::read(report.as_bytes(), "example");
//! let full = read("SF:cart.php\nDA:3,1\nDA:4,1\nend_of_record")?;
//! let reduced = read("SF:cart.php\nDA:3,1\nDA:4,0\nend_of_record")?;
//! let difference = coverage_diff::compare(full, reduced);
//! assert_eq!(difference.summary.counts.lost, 1);
//! assert_eq!(difference.files[0].lost_lines, [(4, 4)]);
//! # anyhow::Ok(())
//! ```

mod cli;
mod compare;
mod paths;
mod side;
mod table;
mod threshold;

pub use cli::Cli;
pub use compare::{Difference, compare};
