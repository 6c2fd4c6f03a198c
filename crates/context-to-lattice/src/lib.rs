//! Build the concept lattice of a relation table.

use suite_cli::{Console, Outcome, Tool};

/// Build the concept lattice of a relation table.
#[derive(clap::Parser)]
#[command(name = "context-to-lattice")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
