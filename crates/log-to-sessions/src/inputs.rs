//! From the paths on the command line to logs.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use log_formats::Source;
use walkdir::WalkDir;

/// One file or stream.
pub struct Log {
    pub(crate) name: String,
    pub(crate) source: Source,
    /// A folder may hold other files than logs. One that was named must be a log.
    pub(crate) found_in_folder: bool,
}

impl Log {
    /// `name` stands in messages.
    pub fn new(name: &str, source: Source) -> Self {
        Self {
            name: name.to_owned(),
            source,
            found_in_folder: false,
        }
    }
}

pub struct Input {
    pub path: PathBuf,
    pub found_in_folder: bool,
}

/// A file's device and inode.
pub type FileId = (u64, u64);

pub fn file_id(metadata: &Metadata) -> FileId {
    (metadata.dev(), metadata.ino())
}

/// The files that `paths` name or hold, each once and in order of name.
///
/// Hidden files in folders are passed over, and so are those in `own_files`.
pub fn find_inputs(paths: &[PathBuf], own_files: &HashSet<FileId>) -> Result<Vec<Input>> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(files_in(path, own_files)?);
        } else {
            found.push(Input {
                path: path.clone(),
                found_in_folder: false,
            });
        }
    }
    found.sort_by(|a, b| (&a.path, a.found_in_folder).cmp(&(&b.path, b.found_in_folder)));
    found.dedup_by(|a, b| a.path == b.path);

    // A link such as `current` beside the dated log that it points to would double its requests.
    let mut seen = HashSet::new();
    found.retain(|input| {
        fs::metadata(&input.path)
            .map_or(true, |file| !file.is_file() || seen.insert(file_id(&file)))
    });
    Ok(found)
}

fn files_in(folder: &Path, own_files: &HashSet<FileId>) -> Result<Vec<Input>> {
    let is_hidden = |path: &Path| {
        let name = path.file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| !is_hidden(entry.path())) {
        let cannot_read = || format!("cannot read the folder {}", folder.display());
        let entry = match entry {
            // The files of a link back to a folder above are found without it.
            Err(error) if error.loop_ancestor().is_some() => continue,
            // Editors lock a file with a hidden link to nothing.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
            entry => entry.with_context(cannot_read)?,
        };
        let metadata = fs::metadata(entry.path()).with_context(cannot_read)?;
        if metadata.is_file() && !own_files.contains(&file_id(&metadata)) {
            files.push(Input {
                path: entry.into_path(),
                found_in_folder: true,
            });
        }
    }
    Ok(files)
}
