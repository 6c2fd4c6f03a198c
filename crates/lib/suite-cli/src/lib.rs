//! What every tool shares: the common flags, the console and one exit path.
//!
//! ```
//! use suite_cli::{Console, Outcome, Tool, counted};
//!
//! /// Count records.
//! #[derive(clap::Parser)]
//! #[command(name = "count")]
//! struct Count {}
//!
//! impl Tool for Count {
//!     fn run(self, console: &mut Console) -> anyhow::Result<Outcome> {
//!         let mut records = 0;
//!         console.records(None)?.for_each(|_| Ok(records += 1))?;
//!         console.summary(counted(records, "record"))?;
//!         Ok(Outcome::Done)
//!     }
//! }
//!
//! // A program's whole `main` is `suite_cli::main::<Count>()`. It has the common flags:
//! let flags = suite_cli::command::<Count>().try_get_matches_from(["count", "--quiet"])?;
//! assert!(flags.get_flag("quiet"));
//! # anyhow::Ok(())
//! ```

mod console;
mod exit;
mod files;
mod wording;

pub use console::{Console, Output};
pub use exit::{command, main};
pub use files::{Draft, draft, would_overwrite, write_file, write_records};
pub use wording::{counted, end_of, grouped, printable, start_of};

/// A command line that can run. Common flags such as `--quiet` are added to it.
pub trait Tool: clap::Parser {
    /// Whether each run adds to the file of the runs before, which an `error` record would spoil.
    const APPENDS: bool = false;

    fn run(self, console: &mut Console) -> anyhow::Result<Outcome>;
}

/// How a tool that did its work ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit status 0.
    Done,
    /// Exit status 1.
    Differences,
}
