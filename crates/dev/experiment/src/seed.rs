//! Writes each seeded fault as a version of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use suite_cli::{Console, counted};
use suite_records::matrix::Fault;
use walkdir::WalkDir;

use crate::operators::{Kind, Operators};
use crate::original::{Case, Reach, read_cases, read_reach};
use crate::urns::{Candidate, Use, draw, fill_urns};

/// Each fault gets a folder in --output with the `path` of its file, its `clean` and `faulty` text, the
/// `sessions` that reach it and its record in `fault.json`. The folder `control` is the same for the
/// fault that must be caught.
#[derive(clap::Args)]
pub(crate) struct Seed {
    /// The folder that the coverage reports' paths start from
    #[arg(long, value_name = "DIR")]
    source: PathBuf,

    #[arg(long, value_name = "FILE")]
    sessions: PathBuf,

    /// A report for each session
    #[arg(long, value_name = "DIR")]
    coverage: PathBuf,

    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    operators: Vec<PathBuf>,

    /// A shell command that fails if the fault in the folder `$1` does not compile
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,

    #[arg(long, value_name = "N")]
    count: u32,

    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

impl Seed {
    pub fn run(&self, console: &mut Console) -> Result<()> {
        let operators = Operators::read(&self.operators)?;
        let cases = read_cases(&self.sessions)?;
        let reach = read_reach(&self.coverage, &cases)?;
        let sources = self.read_sources(&operators, &reach)?;
        let mut urns = fill_urns(&sources, &operators, &reach, cases.len(), self.seed);
        let candidates = urns
            .values()
            .flat_map(BTreeMap::values)
            .map(Vec::len)
            .sum::<usize>();

        let mut changed_lines = BTreeSet::new();
        let mut drawn = BTreeMap::<(Kind, Use), u32>::new();
        let mut number = 0;
        while number < self.count {
            let (urn, candidate) = draw(&mut urns, &drawn)
                .with_context(|| format!("only {number} faults can be seeded"))?;
            if changed_lines.insert((candidate.file, candidate.line))
                && self.write_fault(number, &candidate, &sources[candidate.file], &cases)?
            {
                *drawn.entry(urn).or_default() += 1;
                number += 1;
            }
        }
        self.write_control(&operators, &cases)?;
        console.summary(format_args!(
            "seeded {} out of {}",
            counted(number.into(), "fault"),
            counted(candidates as u64, "possible change")
        ))
    }

    fn read_sources(
        &self,
        operators: &Operators,
        reach: &Reach,
    ) -> Result<BTreeMap<String, String>> {
        let mut sources = BTreeMap::new();
        for entry in WalkDir::new(&self.source) {
            let entry = entry?;
            let file = entry
                .path()
                .strip_prefix(&self.source)?
                .to_string_lossy()
                .into_owned();
            if entry.file_type().is_file()
                && (reach.contains_key(&file) || operators.is_template(&file))
            {
                sources.extend(String::from_utf8(fs::read(entry.path())?).map(|text| (file, text)));
            }
        }
        ensure!(
            reach.keys().any(|file| sources.contains_key(file)),
            "no covered file lies in {}",
            self.source.display()
        );
        Ok(sources)
    }

    /// Tells whether the fault compiles.
    fn write_fault(
        &self,
        number: u32,
        candidate: &Candidate,
        source: &str,
        cases: &[Case],
    ) -> Result<bool> {
        let Candidate {
            file,
            line,
            offset,
            change,
            reach,
        } = candidate;
        let mut faulty = source.to_owned();
        faulty.replace_range(
            offset + change.span.start..offset + change.span.end,
            &change.text,
        );
        // Twins go along, since a replay tells them apart by counting.
        let reaching: BTreeSet<_> = reach
            .iter()
            .copied()
            .flatten()
            .map(|case| &cases[*case as usize].id)
            .collect();
        let sessions = cases
            .iter()
            .filter(|case| reach.is_none() || reaching.contains(&case.id));
        let folder = self.output.join(number.to_string());
        write_version(&folder, file, [source, &faulty], sessions)?;
        let fault = Fault {
            number,
            kind: change.kind.name().to_owned(),
            operator: change.operator.name.clone(),
            file: (*file).to_owned(),
            line: *line,
            column: change.span.start as u32 + 1,
            reach: reach.map(|cases| cases.len() as u32),
        };
        fs::write(
            folder.join("fault.json"),
            serde_json::to_string(&fault)? + "\n",
        )?;
        let Some(check) = &self.check else {
            return Ok(true);
        };
        let mut command = Command::new("bash");
        command
            .args(["-c", check, "check"])
            .arg(&folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(command.status()?.success())
    }

    fn write_control(&self, operators: &Operators, cases: &[Case]) -> Result<()> {
        const ENOUGH_SESSIONS: usize = 10;
        let control = operators
            .control
            .as_ref()
            .context("no file of operators has a [control]")?;
        let source = fs::read_to_string(self.source.join(&control.file))
            .with_context(|| control.file.clone())?;
        ensure!(
            source.contains(&control.find),
            "{} lacks the control's `{}`",
            control.file,
            control.find
        );
        let faulty = source.replacen(&control.find, &control.replace, 1);
        write_version(
            &self.output.join("control"),
            &control.file,
            [&source, &faulty],
            cases.iter().take(ENOUGH_SESSIONS),
        )
    }
}

fn write_version<'a>(
    folder: &Path,
    file: &str,
    [clean, faulty]: [&str; 2],
    sessions: impl Iterator<Item = &'a Case>,
) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("path"), file)?;
    fs::write(folder.join("clean"), clean)?;
    fs::write(folder.join("faulty"), faulty)?;
    let records: String = sessions.flat_map(|case| [&case.record, "\n"]).collect();
    Ok(fs::write(folder.join("sessions"), records)?)
}
