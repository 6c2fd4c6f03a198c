//! Builds the concept lattice of a relation table, and writes it as records.
//!
//! The mathematics is in `concept-analysis`. This crate reads rows and context files,
//! chooses between the whole and the short form, and keeps saved lattices.
//!
//! ```
//! use clap::Parser;
//! use context_to_lattice::Cli;
//!
//! assert!(Cli::try_parse_from(["lattice", "--from", "fimi", "--full"]).is_ok());
//! assert!(Cli::try_parse_from(["lattice", "--full", "--count"]).is_err());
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

pub use cli::Cli;

const NAME: &str = "context-to-lattice";
