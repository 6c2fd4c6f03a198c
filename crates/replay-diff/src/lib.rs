//! Compare two replays and say what changed.

use suite_cli::{Console, Outcome, Tool};

/// Compare two replays and say what changed.
#[derive(clap::Parser)]
#[command(name = "replay-diff")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
