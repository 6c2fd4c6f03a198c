//! The steps of the paper's experiment that no user's tool does. `pipelines/Makefile` calls them.
//!
//! ```
//! use clap::Parser;
//!
//! let line = "experiment matrix --subject s.json --sessions s.ndjson --coverage c --faults f";
//! assert!(experiment::Cli::try_parse_from(line.split(' ')).is_ok());
//! ```

mod choose;
mod confirm;
mod matrix;
mod operators;
mod original;
mod seed;
mod urns;

use anyhow::Result;
use suite_cli::{Console, Outcome, Tool};

#[derive(clap::Parser)]
#[command(name = "experiment")]
pub struct Cli {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Seed faults at random, one to a version
    Seed(seed::Seed),
    /// Write what each session covers and detects
    Matrix(matrix::Matrix),
    /// Choose suites in every way, for each seed
    Choose(choose::Choose),
    /// Write what suites did in a real replay
    Confirm(confirm::Confirm),
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        match self.step {
            Step::Seed(seed) => seed.run(console)?,
            Step::Choose(choose) => choose.run(console)?,
            Step::Confirm(confirm) => confirm.run(console)?,
            Step::Matrix(matrix) => matrix.run(console)?,
        }
        Ok(Outcome::Done)
    }
}
