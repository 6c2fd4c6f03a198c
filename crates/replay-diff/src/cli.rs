use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use suite_cli::{Console, Outcome, Tool, counted, grouped, would_overwrite, write_file};

use crate::output::junit;
use crate::output::text::{self, Palette};
use crate::{Comparator, Input, Report, Rules, Settings, compare, departures};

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

    /// Let replays pass that agree but left the recording alike, as both do after a refused login
    #[arg(long)]
    allow_departures: bool,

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
        self.check_files()?;
        // What an earlier run left must not pass for the result of this one, even after a kill.
        self.write_failure("the comparison did not finish")?;
        let report = self.report(console).inspect_err(|error| {
            let _ = self.write_failure(&format!("{error:#}"));
        })?;
        let shown = self.show(console, &report);
        let flushed = console.out.flush();
        // A reader such as `head` may leave early, which does not make the findings go away.
        if !console.out.reader_left() {
            shown.and(flushed)?;
            summarize(console, &report)?;
        }
        Ok(if report.findings.is_empty() {
            Outcome::Done
        } else {
            Outcome::Differences
        })
    }
}

impl Cli {
    /// Compares, and writes the files that the flags name.
    fn report(&self, console: &Console) -> Result<Report> {
        let settings = self.settings(console)?;
        let (expected, actual) = (open(console, &self.expected)?, open(console, &self.actual)?);
        let noise = self.noise.as_ref().map(|path| open(console, path));
        let progress = console.progress(None, "exchanges");
        let report = compare(expected, actual, noise.transpose()?, &settings, |done| {
            progress.inc(done)
        })?;
        if let Some(path) = &self.differing {
            write_with(path, |out| {
                let mut sessions = report.differing_sessions.iter();
                sessions.try_for_each(|session| writeln!(out, "{session}"))
            })?;
        }
        if let Some(path) = &self.junit {
            write_with(path, |out| junit::write(out, &report))?;
        }
        Ok(report)
    }

    fn write_failure(&self, message: &str) -> Result<()> {
        let is_regular =
            |path: &&PathBuf| fs::symlink_metadata(path).is_ok_and(|found| found.is_file());
        if let Some(path) = self.differing.as_ref().filter(is_regular) {
            fs::remove_file(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        // A pipe takes only one document.
        let Some(path) = self
            .junit
            .as_ref()
            .filter(|path| path.is_file() || !path.exists())
        else {
            return Ok(());
        };
        // A full disk has no room for a new file, and would keep the old one.
        File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        write_with(path, |out| junit::write_error(out, message))
    }

    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.expected, &self.actual]
            .into_iter()
            .chain(&self.noise)
            .chain(&self.rules)
    }

    fn check_files(&self) -> Result<()> {
        let piped = self.inputs().filter(|path| *path == Path::new("-"));
        ensure!(piped.count() <= 1, "only one input can be standard input");
        for output in self.junit.iter().chain(&self.differing) {
            ensure!(
                !self
                    .inputs()
                    .any(|input| would_overwrite(output, Some(input))),
                "{} is an input, and would be overwritten",
                output.display()
            );
        }
        Ok(())
    }

    fn settings(&self, console: &Console) -> Result<Settings> {
        ensure!(
            !self
                .noise
                .iter()
                .any(|noise| would_overwrite(noise, Some(&self.actual))),
            "--noise is the actual replay, which would excuse every change: give a second replay of the expected version"
        );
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
            allow_departures: self.allow_departures,
            list_sessions: self.differing.is_some(),
        })
    }

    fn show(&self, console: &mut Console, report: &Report) -> io::Result<()> {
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

fn write_with(path: &Path, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<()> {
    let mut content = Vec::new();
    write(&mut content)?;
    write_file(path, content)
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
            report.departed,
            "exchange",
            "left the recording alike in both replays",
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
    if report
        .findings
        .iter()
        .any(|finding| finding.kind == departures::KIND)
    {
        console.warn("replays that fail alike prove nothing: check the secrets, the target and its data (a login from an access log has no body, and needs suite-record), or give --allow-departures");
    }
    Ok(())
}
