//! Times the programs beside their peers. `scripts/bench` builds and starts it.
//!
//! ```
//! use benchmarks::Traffic;
//!
//! let mut log = Vec::new();
//! Traffic::new(10).write_combined(&mut log)?;
//! assert!(String::from_utf8(log)?.lines().count() >= 10);
//! # anyhow::Ok(())
//! ```

mod bench;
mod groups;
mod server;
mod table;
mod timing;
mod traffic;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;

pub use bench::Bench;
pub use table::Table;
pub use timing::Timing;
pub use traffic::{Hit, Traffic};

/// Print each benchmark group's figures as Markdown.
#[derive(Parser)]
#[command(name = "scripts/bench")]
struct Cli {
    /// The groups to run [default: all]
    groups: Vec<String>,

    /// Public data: contexts/{bms1,msweb,mushroom}.dat. Rows that need it are left out without it
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Where generated inputs and installed peers are kept
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,

    /// Runs of each command; the median is reported
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

pub fn main() -> Result<()> {
    let cli = Cli::parse();
    let names: Vec<_> = groups::ALL.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = cli
        .groups
        .iter()
        .find(|asked| !names.contains(&asked.as_str()))
    {
        bail!("no group `{unknown}`; there are: {}", names.join(", "));
    }
    let bench = Bench::new(cli.work, cli.data, cli.runs)?;
    for (name, run) in groups::ALL {
        if cli.groups.is_empty() || cli.groups.iter().any(|asked| asked == name) {
            println!("## {name}\n");
            run(&bench)?;
        }
    }
    Ok(())
}
