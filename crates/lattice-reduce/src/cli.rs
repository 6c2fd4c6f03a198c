//! The command line, and how its flags become a [`Plan`].

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Parser, ValueEnum};
use concept_analysis::LevelRule;
use suite_cli::{Console, Outcome, Tool, counted, would_overwrite, write_records};
use suite_records::Reader;

use crate::pins::read_pins;
use crate::select::named_entries;
use crate::stand_in::StandIn;
use crate::summary::{Reach, summary};
use crate::sweep::sweep;
use crate::{Cost, Heuristic, Input, Plan, Reading};

const EXAMPLES: &str = "\
Examples:
  log2sess < access.log | ctx | lattice | reduce -k 3 > suite.ndjson
  reduce --heuristic cover lattice.ndjson              # the fewest sessions that reach everything
  reduce --budget 2000 --cost requests lattice.ndjson  # the best suite of 2,000 requests
  reduce --sweep lattice.ndjson                        # the size of the suite for each k
  reduce -k 3 --explain ID lattice.ndjson              # which kept session stands for this one";

/// Choose a small suite of sessions from a lattice.
///
/// Reads the output of lattice, or of ctx, and writes the chosen sessions one a line, the most
/// valuable first, each after the sessions that it needs. Each says in `why` why it is there.
#[derive(Parser)]
#[command(name = "lattice-reduce", after_help = EXAMPLES)]
pub struct Cli {
    /// The lattice [default: standard input]
    file: Option<PathBuf>,

    /// Keep a session of each concept up to this level above the bottom [default: 2]
    #[arg(short, value_name = "N", conflicts_with = "heuristic")]
    k: Option<u32>,

    /// Choose in another way than by level
    #[arg(long, value_name = "NAME", ignore_case = true)]
    heuristic: Option<HeuristicName>,

    /// Which path from the bottom gives a concept its level [default: highest]
    #[arg(long, value_name = "RULE", ignore_case = true)]
    level_rule: Option<RuleName>,

    /// Keep the best suite of at most this many sessions, or requests (see --cost)
    #[arg(long, value_name = "N")]
    budget: Option<u64>,

    /// What --budget counts, and what cover and greedy keep small
    #[arg(
        long,
        value_name = "UNIT",
        default_value = "sessions",
        ignore_case = true
    )]
    cost: Cost,

    /// Keep this session whatever else is chosen; may be repeated
    #[arg(long, value_name = "ID")]
    pin: Vec<String>,

    /// Pin the sessions of a file: ids one a line, or a suite
    #[arg(long, value_name = "FILE")]
    pins: Option<PathBuf>,

    /// Decides which of several equal sessions is kept, and every other random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// List in this file each attribute that the suite lacks, with its traffic
    #[arg(long, value_name = "FILE")]
    uncovered: Option<PathBuf>,

    /// In place of the suite, write which kept session stands for this one; may be repeated
    #[arg(long, value_name = "ID")]
    explain: Vec<String>,

    /// In place of a suite, write the size of cover and of each k, as far as -k if it is given
    #[arg(
        long,
        conflicts_with_all = ["heuristic", "budget", "cost", "pin", "pins", "uncovered", "explain"]
    )]
    sweep: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum HeuristicName {
    /// The same as -k 1
    TestAllExecRequests,
    /// A session for each distinct set of attributes
    OnePerNode,
    /// The smallest suite that can be found to cover every attribute
    Cover,
    /// Again and again, the session with the most uncovered attributes
    Greedy,
    /// Harrold, Gupta and Soffa's: the rarest attributes first
    Hgs,
    /// --budget sessions at random
    Random,
}

#[derive(Clone, Copy, ValueEnum)]
enum RuleName {
    /// The longest path
    Highest,
    /// The shortest path; needs the whole lattice
    Lowest,
    /// The path through the most similar concept below; needs the whole lattice
    Closest,
}

impl Cli {
    fn heuristic(&self) -> Heuristic {
        let rule = match self.level_rule {
            None | Some(RuleName::Highest) => LevelRule::Highest,
            Some(RuleName::Lowest) => LevelRule::Lowest,
            Some(RuleName::Closest) => LevelRule::Closest,
        };
        let up_to = |k| Heuristic::KLimited { k, rule };
        match (self.heuristic, self.k) {
            (Some(HeuristicName::TestAllExecRequests), _) => up_to(1),
            (Some(HeuristicName::OnePerNode), _) => Heuristic::OnePerNode,
            (Some(HeuristicName::Cover), _) => Heuristic::Cover,
            (Some(HeuristicName::Greedy), _) => Heuristic::Greedy,
            (Some(HeuristicName::Hgs), _) => Heuristic::Hgs,
            (Some(HeuristicName::Random), _) => Heuristic::Random,
            (None, Some(k)) => up_to(k),
            (None, None) if self.sweep => up_to(u32::MAX),
            (None, None) if self.budget.is_some() => Heuristic::Best,
            (None, None) => up_to(2),
        }
    }

    fn read(&self, console: &Console, reading: &Reading) -> Result<Input> {
        let (bytes, source) = console.input(self.file.as_deref())?;
        // In a pipe, the first stage shows the progress.
        let file = self.file.as_ref().and_then(|path| path.metadata().ok());
        let Some(file) = file.filter(|file| file.is_file()) else {
            return Input::read(Reader::new(bytes, &source), reading);
        };
        let progress = console.progress(Some(file.len()), "bytes");
        Input::read(Reader::new(progress.wrap_read(bytes), &source), reading)
    }

    fn check_files(&self) -> Result<()> {
        let Some(uncovered) = &self.uncovered else {
            return Ok(());
        };
        ensure!(
            !would_overwrite(uncovered, self.file.as_deref()),
            "--uncovered would overwrite the input"
        );
        ensure!(
            !(self.pins.iter()).any(|pins| would_overwrite(uncovered, Some(pins))),
            "--uncovered would overwrite the pins"
        );
        Ok(())
    }

    fn plan(&self) -> Result<Plan> {
        let heuristic = self.heuristic();
        if self.budget.is_none() {
            ensure!(
                heuristic != Heuristic::Random,
                "--heuristic random needs --budget"
            );
            ensure!(
                self.cost == Cost::Sessions
                    || matches!(heuristic, Heuristic::Cover | Heuristic::Greedy),
                "--cost needs --budget, --heuristic cover or --heuristic greedy"
            );
        }
        let goes_by_level = matches!(
            heuristic,
            Heuristic::KLimited { .. } | Heuristic::OnePerNode
        );
        if !goes_by_level && !matches!(self.level_rule, None | Some(RuleName::Highest)) {
            bail!("--level-rule needs -k");
        }
        let mut pins = self.pin.clone();
        if let Some(path) = &self.pins {
            pins.extend(read_pins(path)?);
        }
        Ok(Plan {
            heuristic,
            budget: self.budget,
            cost: self.cost,
            pins,
            seed: self.seed,
        })
    }
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        self.check_files()?;
        let plan = self.plan()?;
        let mut reading = plan.reading();
        reading.named.extend(self.explain.iter().cloned());
        let input = self.read(console, &reading)?;
        if input.rowless > 0 {
            let sessions = counted(input.rowless, "session");
            console.warn(format_args!("left out {sessions} that no row names"));
        }
        if self.sweep {
            sweep(&input, &plan, &mut console.out)?;
            return Ok(Outcome::Done);
        }

        let table = &input.table;
        let asked = named_entries(table, &self.explain)?;
        let mut selection = plan.select(&input)?;
        let reach = Reach::new(&input, &selection.suite);
        if let Some(path) = &self.uncovered {
            write_records(path, &reach.uncovered)?;
        }
        if asked.is_empty() {
            selection.write(table, &mut console.out)?;
        }
        for entry in asked {
            let stand_in = StandIn::find(&table.context, &selection.suite, entry);
            console.out.record(&stand_in)?;
        }
        console.summary(summary(&input, &plan, &selection, &reach))?;
        Ok(Outcome::Done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uncovered_may_name_no_file_that_is_read() {
        let check = |uncovered| {
            let flags = ["reduce", "rows", "--pins", "pins", "--uncovered", uncovered];
            Cli::parse_from(flags)
                .check_files()
                .map_err(|error| error.to_string())
        };
        assert!(check("./rows").unwrap_err().ends_with("the input"));
        assert!(check("pins").unwrap_err().ends_with("the pins"));
        assert_eq!(check("gaps"), Ok(()));
    }
}
