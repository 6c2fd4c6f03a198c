use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use lattice_picture::MAX_CONCEPTS;
use suite_cli::{Console, Outcome, Tool, counted, would_overwrite, write_file};
use suite_records::Reader;

use crate::{Inputs, Report, Settings};

const EXAMPLES: &str = "\
Examples:
  suite-report lattice.ndjson suite.ndjson findings.ndjson coverage.ndjson -o report.html
  replay-diff main.ndjson branch.ndjson | suite-report suite.ndjson - > report.html
  suite-report --format markdown suite.ndjson findings.ndjson >> \"$GITHUB_STEP_SUMMARY\"
  lattice --from cxt < animals.cxt | suite-report -o animals.svg
  reduce --sweep < lattice.ndjson | suite-report -o sizes.svg";

/// Write one HTML page about a suite, its differences and its coverage.
///
/// Reads what the other tools write, in any order, and tells it apart by content: sessions, rows, a
/// lattice, a suite, replays, findings, coverage differences and the sizes for each k. The page needs
/// no other file. Differences in the input do not change the exit status.
#[derive(clap::Parser)]
#[command(name = "suite-report", after_help = EXAMPLES)]
pub struct Cli {
    /// Streams of records; `-` is standard input [default: standard input]
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// What to write [default: by the ending of --output, else html]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The figure that an SVG shows [default: the sizes if they are given, else the lattice]
    #[arg(long, ignore_case = true)]
    figure: Option<Figure>,

    /// The heading of the report
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// Draw at most the N most frequent concepts [default: a whole lattice of up to 70, else what fits a page]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_CONCEPTS as i64))]
    concepts: Option<u16>,

    /// Read result matrices instead, and write the paper's tables and figures into this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "format", "figure", "title", "concepts"])]
    experiment: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// The whole report, as one page
    #[value(alias = "htm")]
    Html,
    /// Its main points, for a CI job's summary or a comment
    #[value(alias = "md")]
    Markdown,
    /// One figure
    Svg,
    /// The lattice, for Graphviz
    #[value(alias = "gv")]
    Dot,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Figure {
    /// The concept lattice, with the suite's sessions marked
    Lattice,
    /// The suite's size for each k, from `reduce --sweep`
    Sizes,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        if let Some(folder) = &self.experiment {
            let inputs = self.paths().into_iter().map(|path| console.records(path));
            let files = counted(crate::experiment::write(inputs, folder)? as u64, "file");
            console.summary(format_args!("wrote {files} to {}", folder.display()))?;
            return Ok(Outcome::Done);
        }
        let format = self.format()?;
        self.refuse_overwriting_an_input()?;
        let inputs = self.read(console)?;
        let settings = Settings {
            title: self.title,
            concepts: self.concepts.map(usize::from),
        };
        let report = Report::new(inputs, settings);
        let text = render(&report, format, self.figure)?;
        match &self.output {
            Some(path) => write_file(path, text)?,
            None => console.out.write_all(text.as_bytes())?,
        }
        let place = self
            .output
            .map_or(String::new(), |path| format!(" to {}", path.display()));
        console.summary(format_args!("wrote {}{place}", contents(&report, format)))?;
        Ok(Outcome::Done)
    }
}

impl Cli {
    fn format(&self) -> Result<Format> {
        let ending = self
            .output
            .as_deref()
            .and_then(Path::extension)
            .and_then(|ending| ending.to_str());
        let by_ending = ending.and_then(|ending| Format::from_str(ending, true).ok());
        let by_figure = self.figure.map(|_| Format::Svg);
        let format = self
            .format
            .or(by_ending)
            .or(by_figure)
            .unwrap_or(Format::Html);
        match (format, self.figure) {
            (_, None) | (Format::Svg, _) | (Format::Dot, Some(Figure::Lattice)) => Ok(format),
            _ => bail!("--figure chooses what an SVG shows, and goes with --format svg"),
        }
    }

    fn refuse_overwriting_an_input(&self) -> Result<()> {
        let Some(output) = &self.output else {
            return Ok(());
        };
        ensure!(
            !(self.paths().into_iter()).any(|input| would_overwrite(output, input)),
            "{} is both an input and the output",
            output.display()
        );
        Ok(())
    }

    /// `None` is standard input.
    fn paths(&self) -> Vec<Option<&Path>> {
        let named = self.inputs.iter().map(|path| Some(path.as_path()));
        named
            .chain(self.inputs.is_empty().then_some(None))
            .collect()
    }

    fn read(&self, console: &Console) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        for path in self.paths() {
            let (input, source) = console.input(path)?;
            let progress = console.progress(None, "bytes read");
            let tally = inputs.read(Reader::new(progress.wrap_read(input), &source), &source)?;
            if tally.used == 0 {
                let records = counted(tally.unknown, "record");
                console.warn(format_args!(
                    "{source} holds nothing that a report shows ({records})"
                ));
            }
        }
        Ok(inputs)
    }
}

fn render(report: &Report, format: Format, figure: Option<Figure>) -> Result<String> {
    const NO_LATTICE: &str = "there is no lattice to draw: give the output of ctx or lattice";
    const NO_SIZES: &str = "there are no sizes to plot: give the output of `reduce --sweep`";
    let lattice = || report.picture().context(NO_LATTICE);
    Ok(match (format, figure) {
        (Format::Html, _) => report.html(),
        (Format::Markdown, _) => report.markdown(),
        (Format::Dot, _) => lattice()?.dot(),
        (Format::Svg, Some(Figure::Lattice)) => lattice()?.svg(),
        (Format::Svg, Some(Figure::Sizes)) => report.plot().context(NO_SIZES)?,
        (Format::Svg, None) => match report.plot() {
            Some(plot) => plot,
            None => lattice()?.svg(),
        },
    })
}

fn contents(report: &Report, format: Format) -> String {
    let sections: Vec<String> = report
        .contents()
        .iter()
        .map(|(_, name)| name.to_lowercase())
        .collect();
    match format {
        Format::Svg | Format::Dot => "a figure".to_owned(),
        _ if sections.is_empty() => "an empty report".to_owned(),
        _ => format!("a report ({})", sections.join(", ")),
    }
}
