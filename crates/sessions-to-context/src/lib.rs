//! Give each session its attributes: the relation table.

use suite_cli::{Console, Outcome, Tool};

/// Give each session its attributes: the relation table.
#[derive(clap::Parser)]
#[command(name = "sessions-to-context")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
