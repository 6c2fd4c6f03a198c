//! Turn access logs, HAR files and captures into user sessions.

use suite_cli::{Console, Outcome, Tool};

/// Turn access logs, HAR files and captures into user sessions.
#[derive(clap::Parser)]
#[command(name = "log-to-sessions")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
