//! Choose a small suite of sessions from a lattice, and put the most valuable first.
//!
//! ```
//! use lattice_reduce::{Heuristic, Input, Plan};
//! use suite_records::Reader;
//!
//! let rows = r#"{"type":"row","session":"a","attrs":["GET /"]}
//!               {"type":"row","session":"b","attrs":["GET /","GET /cart"]}"#;
//! let plan = Plan::new(Heuristic::Cover);
//! let input = Input::read(Reader::new(rows.as_bytes(), "example"), &plan.reading())?;
//!
//! let suite = plan.select(&input)?.suite;
//! assert_eq!(suite.members().len(), 1);
//! assert_eq!(&*suite.members()[0].entry.id, "b");
//! # anyhow::Ok(())
//! ```

mod cli;
mod input;
mod pins;
mod plan;
mod select;

mod stand_in;
mod suite;
mod summary;
mod supersets;
mod sweep;
mod table;

pub use cli::Cli;
pub use input::{CONTEXT_TOOL, Input, Linked, Reading, Traffic};
pub use plan::{Cost, Heuristic, Plan};
pub use select::{Selection, levels_among, told_levels};

pub use suite::{Line, Member, Needs, Reason, Suite, append_needed};
pub use summary::{describe_needs, first_few};
pub use supersets::Supersets;
pub use table::{Entry, RowUse, Table, Totals, sorted_names};
