//! Keep a reduced suite current, batch by batch.

use suite_cli::{Console, Outcome, Tool};

/// Keep a reduced suite current, batch by batch.
#[derive(clap::Parser)]
#[command(name = "suite-update")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
