//! Write one HTML page about a suite, its differences and its coverage.

use suite_cli::{Console, Outcome, Tool};

/// Write one HTML page about a suite, its differences and its coverage.
#[derive(clap::Parser)]
#[command(name = "suite-report")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
