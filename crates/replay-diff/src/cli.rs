use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use suite_cli::{Console, Outcome, Tool, counted, grouped};

use crate::output::junit;
use crate::output::text::{self, Palette};
use crate::{Comparator, Input, Report, Rules, Settings, compare};

const EXAMPLES: &str = "\
Examples:
  replay-diff main.ndjson branch.ndjson
  replay-diff main.ndjson branch.ndjson --noise main-again.ndjson --junit findings.xml
  suite-replay --target http://127.0.0.1:8080 < suite.ndjson | replay-diff main.ndjson - --compare forms,links

Exit status: 0 no finding, 1 findings, 2 error.";

/// Compare two replays and say what changed.
///
/// Compares status, redirects, the headers that matter and decoded bodies. Current dates, times,
/// durations and random tokens are masked, value by value.
#[derive(clap::Parser)]
#[command(name = "replay-diff", after_help = EXAMPLES)]
pub struct Cli {
    /// A replay of the version that is known to be good, or - for standard input
    expected: PathBuf,

    /// A replay of the version under test, or - for standard input
    actual: PathBuf,

    /// A second replay of the expected version: what differs there is noise
    #[arg(long, value_name = "SECOND_EXPECTED")]
    noise: Option<PathBuf>,

    /// What to compare in HTML, separated by commas
    #[arg(
        long,
        value_enum,
        value_name = "WHAT",
        value_delimiter = ',',
        default_value = "all"
    )]
    compare: Vec<Comparator>,

    /// A TOML file with lists: selectors, json-paths, patterns, unordered, headers, ignore-headers, unmask
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,

    /// Compare only the sessions that both replays hold, as for a reduced suite against the full one
    #[arg(long)]
    shared_sessions: bool,

    /// What to write [default: text on a terminal, else ndjson]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write JUnit XML to this file as well
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// List every session that differs in this file, one ID:OCCURRENCE a line
    #[arg(long, value_name = "FILE")]
    differing: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Ndjson,
    Text,
    Junit,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let settings = self.settings(console)?;
        let (expected, actual) = (open(console, &self.expected)?, open(console, &self.actual)?);
        let noise = self
            .noise
            .as_ref()
            .map(|path| open(console, path))
            .transpose()?;
        let progress = console.progress(None, "exchanges");
        let report = compare(expected, actual, noise, &settings, |done| {
            progress.inc(done)
        })?;
        drop(progress);
        self.write(console, &report)?;
        summarize(console, &report)?;
        Ok(if report.findings.is_empty() {
            Outcome::Done
        } else {
            Outcome::Differences
        })
    }
}

impl Cli {
    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.expected, &self.actual]
            .into_iter()
            .chain(&self.noise)
            .chain(&self.rules)
    }

    fn settings(&self, console: &Console) -> Result<Settings> {
        let piped = self.inputs().filter(|path| *path == Path::new("-"));
        ensure!(piped.count() <= 1, "only one input can be standard input");
        let outputs = self.junit.iter().chain(&self.differing);
        for output in outputs
            .filter_map(|path| path.canonicalize().ok())
            .filter(|path| path.is_file())
        {
            let is_input = self
                .inputs()
                .any(|path| path.canonicalize().is_ok_and(|path| path == output));
            ensure!(
                !is_input,
                "{} is an input, and would be overwritten",
                output.display()
            );
        }
        let mut comparators = self.compare.clone();
        comparators.sort();
        comparators.dedup();
        ensure!(
            comparators.len() == 1 || !comparators.contains(&Comparator::Raw),
            "--compare raw sees every change, and takes no other comparator"
        );
        let rules = match &self.rules {
            Some(path) => console
                .input(Some(path))
                .and_then(|(input, source)| Rules::read(input, &source))?,
            None => Rules::default(),
        };
        Ok(Settings {
            comparators,
            rules,
            shared_sessions: self.shared_sessions,
            list_sessions: self.differing.is_some(),
        })
    }

    fn write(&self, console: &mut Console, report: &Report) -> Result<()> {
        if let Some(path) = &self.junit {
            let mut xml = Vec::new();
            junit::write(&mut xml, report)?;
            write_file(path, &xml)?;
        }
        if let Some(path) = &self.differing {
            let lines = report
                .differing_sessions
                .iter()
                .map(|session| format!("{session}\n"));
            write_file(path, lines.collect::<String>().as_bytes())?;
        }
        let on_terminal = console.out_is_terminal();
        let out = &mut console.out;
        match self.format.unwrap_or(if on_terminal {
            Format::Text
        } else {
            Format::Ndjson
        }) {
            Format::Junit => junit::write(out, report)?,
            Format::Text => {
                let is_colored =
                    on_terminal && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
                let palette = if is_colored {
                    Palette::COLORS
                } else {
                    Palette::default()
                };
                report
                    .findings
                    .iter()
                    .try_for_each(|finding| text::write(out, finding, palette))?;
            }
            Format::Ndjson => {
                report
                    .findings
                    .iter()
                    .try_for_each(|finding| out.record(finding))?;
                out.record(&report.totals)?;
            }
        }
        Ok(())
    }
}

fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

fn open(console: &Console, path: &Path) -> Result<Input> {
    if path != Path::new("-") && path.is_file() {
        let source = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot open {source}"))?;
        return Ok(Input::file(file, &source));
    }
    let (stream, source) = console.input(Some(path))?;
    Ok(Input::stream(stream, &source))
}

fn summarize(console: &mut Console, report: &Report) -> Result<()> {
    let totals = &report.totals;
    let compared = format!(
        "{} of {}",
        counted(totals.exchanges, "exchange"),
        counted(totals.sessions, "session")
    );
    console.summary(match totals.findings {
        0 => format!("no finding in {compared}"),
        findings => format!(
            "{}; differences in {} of {compared}",
            counted(findings, "finding"),
            grouped(totals.differing)
        ),
    })?;
    for (count, noun, what) in [
        (
            totals.unlisted,
            "more difference",
            "did not fit in the list",
        ),
        (
            report.unanswered,
            "request",
            "got no response in either replay",
        ),
        (
            report.unrepeated,
            "exchange",
            "had no counterpart in --noise",
        ),
    ] {
        if count > 0 {
            console.warn(format_args!("{} {what}", counted(count, noun)));
        }
    }
    Ok(())
}
