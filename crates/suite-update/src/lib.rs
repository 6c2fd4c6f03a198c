//! Keep a reduced suite current in a SQLite file, batch by batch.
//!
//! ```
//! use suite_records::Reader;
//! use suite_update::{Depth, Update};
//!
//! let folder = tempfile::tempdir()?;
//! let update = Update {
//!     depth: Some(Depth::Levels(1)),
//!     ..Update::new(folder.path().join("suite.db"))
//! };
//! let monday = r#"{"type":"row","session":"a","attrs":["GET /"]}"#;
//! let tuesday = r#"{"type":"row","session":"b","attrs":["GET /cart"]}"#;
//!
//! update.run(Reader::new(monday.as_bytes(), "monday"), &mut Vec::new())?;
//! let mut suite = Vec::new();
//! let report = update.run(Reader::new(tuesday.as_bytes(), "tuesday"), &mut suite)?;
//! assert_eq!(report.kept.sessions, 2);
//! # anyhow::Ok(())
//! ```

mod batch;
mod changes;
mod cli;
mod levels;
mod merge;
mod needed;
mod output;
mod report;
mod settings;
mod store;
mod update;

pub use changes::Change;
pub use cli::Cli;
pub use report::{Fed, Report};
pub use settings::Depth;
pub use update::Update;
