//! Gives each session its attributes: the paper's relation table.
//!
//! ```
//! use sessions_to_context::Rules;
//! use suite_records::Reader;
//!
//! let session = r#"{"type":"session","id":"a","requests":[
//!     {"method":"GET","target":"/book/42?action=rate&stars=5"},
//!     {"method":"GET","target":"/logo.png"}]}"#.replace('\n', "");
//! Reader::new(session.as_bytes(), "example").for_each(|line| {
//!     assert_eq!(Rules::default().attributes_of(&line)?, ["GET /book/{id}?action=rate"]);
//!     Ok(())
//! })?;
//! # anyhow::Ok(())
//! ```

mod attributes;
mod cli;
mod coverage;
mod crawlers;
mod dispatch;
mod guessing;
mod learn;
mod parameters;
mod path;
mod routes;
mod rows;
mod shape;
mod tally;
mod view;

pub use attributes::Rules;
pub use cli::Cli;

const NAME: &str = "sessions-to-context";
