//! Record a web application's traffic as a reverse proxy.

use suite_cli::{Console, Outcome, Tool};

/// Record a web application's traffic as a reverse proxy.
#[derive(clap::Parser)]
#[command(name = "suite-record")]
pub struct Cli {}

impl Tool for Cli {
    fn run(self, _console: &mut Console) -> anyhow::Result<Outcome> {
        anyhow::bail!("this tool is not implemented yet")
    }
}
