//! Compare two coverage reports line by line.

use suite_cli::{Console, Outcome, Tool};

/// Compare two coverage reports line by line.
#[derive(clap::Parser)]
#[command(name = "coverage-diff")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
