//! Builds the concept lattice of a relation table, and writes it as records.
//!
//! The mathematics is in `concept-analysis`. This crate reads rows and context files,
//! chooses between the whole and the short form, and keeps saved lattices.
//!
//! ```
//! use suite_records::{Reader, Writer};
//!
//! let rows = r#"{"type":"row","session":"tea","attrs":["hot"]}
//!               {"type":"row","session":"latte","attrs":["hot","milk"]}"#;
//! let mut out = Writer::new(Vec::new(), "example");
//! let size = context_to_lattice::write_lattice(Reader::new(rows.as_bytes(), "rows"), &mut out)?;
//! assert_eq!(size, 2);
//! let written = String::from_utf8(out.into_inner()?)?;
//! assert!(written.contains(r#""level":1,"lower":[0],"sessions":["tea"],"intent":["hot"]"#));
//! # anyhow::Ok(())
//! ```

mod cli;
mod concepts;
mod input;
mod limits;
mod objects;
mod quoted;
mod records;
mod saved;
mod update;

pub use cli::{Cli, write_lattice};

const NAME: &str = "context-to-lattice";
