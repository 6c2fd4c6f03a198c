//! Files that a run writes beside its output.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path};

use anyhow::{Context, Result};
pub use atomic_write_file::AtomicWriteFile as Draft;
use serde::Serialize;
use suite_records::append_record;

/// An empty file that takes the place of `path`, with its mode, when it is committed. Until then
/// it has no name on Linux, so even a kill leaves nothing behind.
pub fn draft(path: &Path) -> io::Result<Draft> {
    // A link stays a link, and its target is replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    Draft::options().read(true).open(path)
}

/// Replaces a file whole or not at all. A pipe or a device is simply written to.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, content);
        }
        let mut draft = draft(path)?;
        draft.write_all(content.as_ref())?;
        draft.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Like [`write_file`], for records.
pub fn write_records(path: &Path, records: impl IntoIterator<Item: Serialize>) -> Result<()> {
    let mut lines = Vec::new();
    for record in records {
        append_record(&mut lines, &record)?;
    }
    write_file(path, lines)
}

/// Whether writing to `path` would replace the file `other`, under any of its names.
/// `None` and `-` are standard input.
pub fn would_overwrite(path: &Path, other: Option<&Path>) -> bool {
    let other = other.filter(|other| *other != Path::new("-"));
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
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_mode_and_the_link_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        write_file(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        symlink(&file, &link).unwrap();
        write_file(&link, "new").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().mode() & 0o777, 0o600);
        assert!(link.is_symlink());
    }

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
