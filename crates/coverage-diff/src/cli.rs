use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use suite_cli::{Console, Outcome, Tool, counted, grouped};

use crate::paths::{PathRules, require_shared_file};
use crate::threshold::Threshold;
use crate::{Difference, compare, side, table};

const EXAMPLES: &str = "\
Examples:
  coverage-diff full.lcov reduced.lcov
  coverage-diff by-session/ by-session/ --b-suite reduced.ndjson --max-lost 2%
  coverage-diff main.xml branch.xml --strip-prefix /ci/main --strip-prefix /ci/branch --exclude vendor

Exit status: 0 no more lost than --max-lost, 1 more lost, 2 error.";

/// Compare two coverage reports: the lines that B loses and gains against A.
///
/// Reads LCOV, Cobertura, Clover, JaCoCo XML, coverage.py JSON, Istanbul JSON and Go profiles,
/// told apart by content.
#[derive(clap::Parser)]
#[command(name = "coverage-diff", after_help = EXAMPLES)]
pub struct Cli {
    /// The baseline: a report, a folder of reports to merge, or - for standard input
    a: PathBuf,

    /// What is compared with it, likewise
    b: PathBuf,

    /// Of the folder A, read only the reports of this suite's sessions
    #[arg(long, value_name = "FILE")]
    a_suite: Option<PathBuf>,

    /// Of the folder B, read only the reports of this suite's sessions
    #[arg(long, value_name = "FILE")]
    b_suite: Option<PathBuf>,

    /// Count only files that match, or that lie in a folder that matches; repeatable
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,

    /// Leave out files that match, or that lie in a folder that matches; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Remove this folder from the start of either side's paths; repeatable
    #[arg(long, value_name = "FOLDER")]
    strip_prefix: Vec<String>,

    /// Exit with 1 if more is lost: a number of lines, or a share of what A covers
    #[arg(long, value_name = "N|N%", default_value = "0")]
    max_lost: Threshold,

    /// What to write [default: table on a terminal, else ndjson]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Ndjson,
    Table,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let difference = self.difference(console)?;
        let usual = if console.out_is_terminal() {
            Format::Table
        } else {
            Format::Ndjson
        };
        match self.format.unwrap_or(usual) {
            Format::Table => table::write(&mut console.out, &difference)?,
            Format::Ndjson => {
                for file in &difference.files {
                    console.out.record(file)?;
                }
                console.out.record(&difference.summary)?;
            }
        }
        let counts = &difference.summary.counts;
        let failed = self.max_lost.is_exceeded(counts.lost, counts.a_covered);
        let verdict = if failed {
            format!(" (more than --max-lost {})", self.max_lost)
        } else {
            String::new()
        };
        console.summary(format_args!(
            "A covers {} of {}, B {} of {}: {} lost{verdict}, {} gained",
            grouped(counts.a_covered),
            counted(counts.a_total, &difference.summary.unit),
            grouped(counts.b_covered),
            grouped(counts.b_total),
            grouped(counts.lost),
            grouped(counts.gained),
        ))?;
        Ok(if failed {
            Outcome::Differences
        } else {
            Outcome::Done
        })
    }
}

impl Cli {
    fn difference(&self, console: &Console) -> Result<Difference> {
        let rules = PathRules::new(&self.strip_prefix, &self.include, &self.exclude)?;
        let inputs = [
            Some(&self.a),
            Some(&self.b),
            self.a_suite.as_ref(),
            self.b_suite.as_ref(),
        ];
        let piped = inputs
            .into_iter()
            .flatten()
            .filter(|path| *path == Path::new("-"));
        ensure!(piped.count() <= 1, "only one input can be standard input");
        let read = |path: &Path, suite: &Option<PathBuf>| {
            rules.apply(side::read(console, path, suite.as_deref())?, path)
        };
        let (a, b) = rayon::join(
            || read(&self.a, &self.a_suite),
            || read(&self.b, &self.b_suite),
        );
        let (a, b) = (a?, b?);
        require_shared_file(&a, &b)?;
        Ok(compare(a, b))
    }
}
