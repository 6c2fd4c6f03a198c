//! Replay sessions against a running application.

use suite_cli::{Console, Outcome, Tool};

/// Replay sessions against a running application.
#[derive(clap::Parser)]
#[command(name = "suite-replay")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
