//! Choose a small suite of sessions from a lattice.

use suite_cli::{Console, Outcome, Tool};

/// Choose a small suite of sessions from a lattice.
#[derive(clap::Parser)]
#[command(name = "lattice-reduce")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
