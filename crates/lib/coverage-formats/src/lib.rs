//! Reads coverage reports, told apart by content: LCOV, Cobertura, Clover, JaCoCo,
//! coverage.py JSON, Istanbul JSON and Go profiles.
//!
//! ```
//! use coverage_formats::Coverage;
//!
//! let report = "SF:./src/cart.php\nDA:3,1\nDA:4,0\nend_of_record\n";
//! let coverage = Coverage::read(report.as_bytes(), "example")?;
//! assert_eq!(coverage.covered_lines().collect::<Vec<_>>(), [("src/cart.php", 3)]);
//! # anyhow::Ok(())
//! ```

mod coverage;
mod folder;
mod go;
mod json;
mod lcov;
mod path;
mod report;
mod xml;

pub use coverage::{Coverage, Item, Span, Unit};
pub use folder::{Merged, ReportFolder};
pub use path::normalize_path;
