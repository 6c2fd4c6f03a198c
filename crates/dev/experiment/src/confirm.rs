//! What suites did when they were replayed for real, to set beside what the matrix says.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use suite_cli::Console;
use suite_records::matrix::Confirmation;

use crate::matrix::{fault_folders, read};
use crate::original::{read_cases, read_reach};

#[derive(clap::Args)]
pub(crate) struct Confirm {
    /// A folder for each fault, with the sessions that found it in its file `differing`
    #[arg(long, value_name = "DIR")]
    faults: PathBuf,

    /// Folders named after their suite, with its `sessions` and `coverage`
    #[arg(value_name = "DIR")]
    suites: Vec<PathBuf>,
}

impl Confirm {
    pub fn run(&self, console: &mut Console) -> Result<()> {
        for folder in &self.suites {
            let cases = read_cases(&folder.join("sessions"))?;
            let mut faults = Vec::new();
            for (fault, number) in fault_folders(&self.faults).zip(0..) {
                let differing = read(&fault.join("differing"))?;
                let is_found = differing
                    .lines()
                    .any(|key| cases.iter().any(|case| case.key() == key));
                faults.extend(is_found.then_some(number));
            }
            let reach = read_reach(&folder.join("coverage"), &cases)?;
            console.out.record(&Confirmation {
                suite: folder
                    .file_name()
                    .context("a suite needs a name")?
                    .to_string_lossy()
                    .into_owned(),
                statements: reach.values().map(BTreeMap::len).sum::<usize>() as u64,
                faults_tried: fault_folders(&self.faults).count() as u32,
                faults,
            })?;
        }
        Ok(())
    }
}
