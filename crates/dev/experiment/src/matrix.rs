//! Gathers each session's coverage and detected faults.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use suite_cli::{Console, counted};
use suite_records::matrix::{Fault, Statements, Subject, Test};

use crate::original::{read_cases, read_reach};

#[derive(clap::Args)]
pub(crate) struct Matrix {
    /// The `subject` record
    #[arg(long, value_name = "FILE")]
    subject: PathBuf,

    #[arg(long, value_name = "FILE")]
    sessions: PathBuf,

    /// A report for each session
    #[arg(long, value_name = "DIR")]
    coverage: PathBuf,

    /// The seeded faults, each with the sessions that found it in its file `differing`
    #[arg(long, value_name = "DIR")]
    faults: PathBuf,
}

impl Matrix {
    pub fn run(&self, console: &mut Console) -> Result<()> {
        let cases = read_cases(&self.sessions)?;
        let mut tests: Vec<_> = cases
            .iter()
            .map(|case| Test {
                session: case.id.clone(),
                occurrence: case.occurrence,
                requests: case.requests,
                bytes: case.record.len() as u64 + 1,
                ..Test::default()
            })
            .collect();
        console.out.record(&read_json::<Subject>(&self.subject)?)?;

        let mut groups = BTreeMap::<Vec<u32>, u32>::new();
        for covering in read_reach(&self.coverage, &cases)?
            .into_values()
            .flat_map(BTreeMap::into_values)
        {
            *groups.entry(covering).or_default() += 1;
        }
        for (covering, group) in groups.keys().zip(0..) {
            covering
                .iter()
                .for_each(|test| tests[*test as usize].statements.push(group));
        }
        console.out.record(&Statements {
            groups: groups.values().copied().collect(),
        })?;

        let mut detected = 0;
        for folder in fault_folders(&self.faults) {
            let fault: Fault = read_json(&folder.join("fault.json"))?;
            let listed = read(&folder.join("differing"))?;
            let mut differing: HashSet<_> = listed.lines().collect();
            detected += u64::from(!differing.is_empty());
            for (test, case) in tests.iter_mut().zip(&cases) {
                test.faults.extend(
                    differing
                        .remove(case.key().as_str())
                        .then_some(fault.number),
                );
            }
            ensure!(
                differing.is_empty(),
                "{} names sessions of another suite",
                folder.display()
            );
            console.out.record(&fault)?;
        }
        tests.iter().try_for_each(|test| console.out.record(test))?;
        let statements = counted(
            groups.values().map(|size| u64::from(*size)).sum(),
            "statement",
        );
        console.summary(format_args!(
            "the original suite covers {statements} and detects {}",
            counted(detected, "fault")
        ))
    }
}

pub(crate) fn fault_folders(faults: &Path) -> impl Iterator<Item = PathBuf> {
    (0..)
        .map(|number: u32| faults.join(number.to_string()))
        .take_while(|folder| folder.exists())
}

pub(crate) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read(path)?).with_context(|| path.display().to_string())
}
