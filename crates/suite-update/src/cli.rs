//! The command line.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use suite_cli::{Console, Outcome, Tool, counted, would_overwrite};
use suite_records::Reader;

use crate::{Depth, Update};

const EXAMPLES: &str = "\
Examples:
  log2sess --carry open.ndjson today.log | ctx | suite-update --store suite.db -k 2 > suite.ndjson
  suite-update --store suite.db -k 1 < /dev/null
  suite-update --store suite.db --context < /dev/null | reduce --budget 200";

/// Keep a suite current in a SQLite store.
///
/// Feeds the output of ctx into the store, and writes the suite that one reduction of all the
/// sessions ever fed would give. With empty input it only writes. An update is all or nothing,
/// and feeding a batch twice changes nothing.
#[derive(Parser)]
#[command(name = "suite-update", after_help = EXAMPLES)]
pub struct Cli {
    /// Sessions with their rows [default: standard input]
    file: Option<PathBuf>,

    /// The store; the first batch makes it
    #[arg(long, value_name = "FILE")]
    store: PathBuf,

    /// The suite's highest level, no higher than the store's [default: the store's, 2 for a new one]
    #[arg(short, value_name = "N", conflicts_with = "heuristic")]
    k: Option<u32>,

    /// A suite by its name in the paper, in place of -k
    #[arg(long, value_name = "NAME", ignore_case = true)]
    heuristic: Option<Heuristic>,

    /// Decides which of several equal sessions is kept [default: the store's, 0 for a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// List in this file every session that came in or was displaced
    #[arg(long, value_name = "FILE")]
    changes: Option<PathBuf>,

    /// Write the suite's rows too, and how much traffic each attribute had, for reduce --budget
    #[arg(long)]
    context: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Heuristic {
    /// The same as -k 1
    TestAllExecRequests,
    /// A session for each distinct set of attributes
    OnePerNode,
}

impl Cli {
    fn check_files(&self) -> Result<()> {
        ensure!(
            !(self.changes.iter()).any(|changes| would_overwrite(changes, self.file.as_deref())),
            "--changes would overwrite the input"
        );
        Ok(())
    }
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        self.check_files()?;
        let update = Update {
            store: self.store,
            depth: match self.heuristic {
                Some(Heuristic::TestAllExecRequests) => Some(Depth::Levels(1)),
                Some(Heuristic::OnePerNode) => Some(Depth::OnePerNode),
                None => self.k.map(Depth::Levels),
            },
            seed: self.seed,
            changes: self.changes,
            as_context: self.context,
        };
        let records = match self.file {
            None if io::stdin().is_terminal() => Reader::new(io::empty(), "standard input"),
            file => console.records(file.as_deref())?,
        };
        let report = update.run(records, &mut console.out)?;
        if report.rowless > 0 {
            let sessions = counted(report.rowless, "session");
            console.warn(format_args!("left out {sessions} that no row names"));
        }
        if report.seen.sessions == 0 {
            let store = update.store.display();
            console.warn(format_args!(
                "there is no store {store} yet, so the suite is empty"
            ));
        }
        console.summary(report)?;
        Ok(Outcome::Done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_may_not_name_the_input() {
        let check = |changes| {
            let flags = [
                "suite-update",
                "rows",
                "--store",
                "db",
                "--changes",
                changes,
            ];
            Cli::parse_from(flags).check_files()
        };
        assert!(check("./rows").is_err());
        assert!(check("changes").is_ok());
    }
}
