//! The paper's tables and figures, from the result matrices of our subjects.

mod chart;
mod claims;
mod measures;
mod page;
mod published;
mod results;
mod table;
mod tables;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use suite_records::Reader;

use results::Results;

/// Writes `README.md` and its CSV and SVG files into a folder, and tells how many files that is.
pub(crate) fn write(
    inputs: impl Iterator<Item = Result<Reader<'static>>>,
    folder: &Path,
) -> Result<usize> {
    let mut subjects = Vec::new();
    for input in inputs {
        Results::read(input?, &mut subjects)?;
    }
    ensure!(
        !subjects.is_empty(),
        "the input holds no `subject` record: see docs/experiment.md"
    );
    for results in &mut subjects {
        let name = results.subject.name.clone();
        results
            .measure()
            .with_context(|| format!("the results of {name}"))?;
    }
    let files = page::files(&subjects);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for (name, text) in &files {
        let path = folder.join(name);
        suite_cli::write_file(&path, text)?;
    }
    Ok(files.len())
}
