//! One page about a suite: what changed, what it reaches, and why each session is in it.
//!
//! ```
//! use suite_records::Reader;
//! use suite_report::{Inputs, Report, Settings};
//!
//! let suite = r#"{"type":"session","id":"a","requests":[{"method":"GET","target":"/cart"}],"why":{}}"#;
//! let mut inputs = Inputs::default();
//! inputs.read(Reader::new(suite.as_bytes(), "suite"), "suite")?;
//!
//! let report = Report::new(inputs, Settings::default());
//! assert!(report.html().contains("GET /cart"));
//! assert!(report.markdown().contains("1 session"));
//! # anyhow::Ok(())
//! ```

mod cli;
mod experiment;
mod html;
mod input;
mod markdown;
mod plot;
mod report;
mod sections;
mod text;

pub use cli::Cli;
pub use input::{Inputs, Tally};
pub use report::{Report, Settings};
