//! Files that a run writes beside its output.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path};

use anyhow::{Context, Result};
use serde::Serialize;
use suite_records::Writer;

/// Writes records to a file of their own.
pub fn write_records(path: &Path, records: impl IntoIterator<Item: Serialize>) -> Result<()> {
    let name = path.display().to_string();
    let file = File::create(path).with_context(|| format!("cannot create {name}"))?;
    let mut out = Writer::new(file, &name);
    for record in records {
        out.record(&record)?;
    }
    out.into_inner()?;
    Ok(())
}

/// Whether writing to `path` would replace the file `other`, under any of its names.
/// `None` is standard input.
pub fn would_overwrite(path: &Path, other: Option<&Path>) -> bool {
    let other = other.unwrap_or(Path::new("/dev/stdin"));
    match (fs::metadata(path), fs::metadata(other)) {
        (Ok(one), Ok(other)) => {
            one.is_file() && (one.dev(), one.ino()) == (other.dev(), other.ino())
        }
        _ => path::absolute(path).ok() == path::absolute(other).ok(),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_file_is_known_under_any_name_and_before_it_exists() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let overwrites = |one, other| would_overwrite(&path(one), Some(&path(other)));
        assert!(overwrites("./input", "input"));

        fs::write(path("input"), "x").unwrap();
        fs::write(path("copy"), "x").unwrap();
        fs::hard_link(path("input"), path("hard")).unwrap();
        symlink(path("input"), path("soft")).unwrap();
        assert!(overwrites("hard", "input") && overwrites("soft", "input"));
        assert!(!overwrites("copy", "input") && !overwrites("new", "input"));
        assert!(!overwrites("/dev/null", "/dev/null"));
    }
}
