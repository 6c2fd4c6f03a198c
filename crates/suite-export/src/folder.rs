//! The folder of an export. Its files are replaced together, and no other file is touched.
//!
//! A file counts as exported only while its content proves it: a script starts with a hash of
//! the rest, and a body lies in a folder that is named after its hash.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};

/// Where the new files wait until all are written.
const STAGE: &str = ".suite-export.tmp";
const BODIES: &str = "bodies";
const STAMP: &str = "# Written by suite-export, and replaced by it unless edited. Checksum: ";

/// The exit status of every tool that fails.
const FAILED: i32 = 2;

fn checksum(content: &[u8]) -> String {
    blake3::hash(content).to_hex()[..16].to_owned()
}

/// Gives a script the first line that marks it as exported.
pub fn stamp(script: &mut String) {
    script.insert_str(0, &format!("{STAMP}{}\n", checksum(script.as_bytes())));
}

/// Where a body lies, from the folder. `name` must be safe as a file's name.
pub fn body_path(name: &str, content: &[u8]) -> String {
    format!("{BODIES}/{}/{name}", checksum(content))
}

/// What committing did to the files that were there.
#[derive(Default)]
pub struct Cleared {
    pub removed: u64,
    /// Scripts of an earlier export that someone has edited.
    pub edited: Vec<String>,
}

pub struct Folder {
    path: PathBuf,
    /// Held while files are written, so that a signal finds nothing half done.
    stage: Arc<Mutex<Stage>>,
    _lock: File,
}

struct Stage {
    path: PathBuf,
    /// The folder itself and its parents, where this run made them.
    made: Vec<PathBuf>,
    is_committed: bool,
}

impl Stage {
    fn remove(&self) {
        let _ = fs::remove_dir_all(&self.path);
        // It fails, as it should, once the folder has files.
        let _ = self.made.iter().try_for_each(fs::remove_dir);
    }
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let cannot = || format!("cannot write to the folder {}", path.display());
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        let made = missing.map(Path::to_owned).collect();
        fs::create_dir_all(path).with_context(cannot)?;
        let lock = File::open(path).with_context(cannot)?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another export is writing to {}", path.display());
        }
        let folder = Self {
            path: path.to_owned(),
            stage: Arc::new(Mutex::new(Stage {
                path: path.join(STAGE),
                made,
                is_committed: false,
            })),
            _lock: lock,
        };
        let stage = folder.stage.clone();
        ctrlc::set_handler(move || {
            let stage = stage.lock().unwrap_or_else(PoisonError::into_inner);
            if !stage.is_committed {
                stage.remove();
                eprintln!("suite-export: interrupted, so no file was changed");
                std::process::exit(FAILED);
            }
        })?;
        folder.with_stage(|stage| {
            // A run that was killed leaves its stage.
            let _ = fs::remove_dir_all(&stage.path);
            fs::create_dir(&stage.path).with_context(cannot)
        })?;
        Ok(folder)
    }

    fn with_stage<T>(&self, work: impl FnOnce(&mut Stage) -> T) -> T {
        work(&mut self.stage.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// `name` is a script's, or comes from [`body_path`].
    pub fn add(&self, name: &str, content: &[u8]) -> Result<()> {
        self.with_stage(|stage| write_with_folders(&stage.path.join(name), content))
            .with_context(|| format!("cannot write {}", self.path.join(name).display()))
    }

    /// Puts the new files in place of those of the export before.
    pub fn commit(self) -> Result<Cleared> {
        self.with_stage(|stage| {
            let (stale, cleared) = self.survey(&stage.path)?;
            stage.is_committed = true;
            each_file(&stage.path, |name| {
                let path = self.path.join(name);
                if name.starts_with(BODIES) {
                    fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
                }
                Ok(fs::rename(stage.path.join(name), path)?)
            })?;
            for name in stale {
                let path = self.path.join(&name);
                fs::remove_file(&path)?;
                for emptied in path.ancestors().skip(1).take(name.iter().count() - 1) {
                    let _ = fs::remove_dir(emptied);
                }
            }
            anyhow::Ok(cleared)
        })
        .with_context(|| format!("cannot update the folder {}", self.path.display()))
    }

    /// The exported files that are no longer wanted. It fails if another file is in the way.
    fn survey(&self, stage: &Path) -> Result<(Vec<PathBuf>, Cleared)> {
        let (mut stale, mut stale_bodies) = (Vec::new(), Vec::new());
        let mut cleared = Cleared::default();
        // Scripts that stay may still send the bodies.
        let mut has_other_scripts = false;
        each_file(&self.path, |name| {
            let is_wanted = stage.join(name).exists();
            let is_body = name.starts_with(BODIES);
            match origin_of(&self.path, name)? {
                Origin::Exported if is_wanted => {}
                Origin::Exported if is_body => stale_bodies.push(name.to_owned()),
                Origin::Exported => stale.push(name.to_owned()),
                _ if is_wanted => bail!(
                    "{} was edited or is not an exported file, so nothing was changed: rename or delete it",
                    name.display()
                ),
                origin => {
                    has_other_scripts |= !is_body;
                    if origin == Origin::Edited {
                        cleared.edited.push(name.display().to_string());
                    }
                }
            }
            Ok(())
        })?;
        cleared.removed = stale.len() as u64;
        cleared.edited.sort();
        if !has_other_scripts {
            stale.append(&mut stale_bodies);
        }
        Ok((stale, cleared))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.with_stage(|stage| stage.remove());
    }
}

fn write_with_folders(path: &Path, content: &[u8]) -> io::Result<()> {
    match (fs::write(path, content), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(parent)?;
            fs::write(path, content)
        }
        (written, _) => written,
    }
}

#[derive(PartialEq)]
enum Origin {
    Exported,
    Edited,
    Other,
}

fn origin_of(folder: &Path, name: &Path) -> Result<Origin> {
    let path = folder.join(name);
    if !path.symlink_metadata()?.is_file() {
        return Ok(Origin::Other);
    }
    let content = fs::read(&path).with_context(|| format!("cannot read {}", name.display()))?;
    if name.starts_with(BODIES) {
        let is_own = name.parent() == Some(&Path::new(BODIES).join(checksum(&content)));
        return Ok(if is_own {
            Origin::Exported
        } else {
            Origin::Other
        });
    }
    let Some(rest) = content.strip_prefix(STAMP.as_bytes()) else {
        return Ok(Origin::Other);
    };
    let (stated, script) = rest.split_at(memchr::memchr(b'\n', rest).map_or(0, |end| end + 1));
    // A copy that someone has named is theirs.
    let has_own_name = name.to_string_lossy().as_bytes().get(8) == Some(&b'T');
    Ok(match stated.trim_ascii() == checksum(script).as_bytes() {
        _ if !has_own_name => Origin::Other,
        true => Origin::Exported,
        false => Origin::Edited,
    })
}

/// Visits `*.hurl` and `bodies/*/*`, by their paths from the folder.
fn each_file(folder: &Path, mut visit: impl FnMut(&Path) -> Result<()>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let name = PathBuf::from(entry?.file_name());
        if name.extension().is_some_and(|ending| ending == "hurl") {
            visit(&name)?;
        }
    }
    let bodies = folder.join(BODIES);
    if !bodies.exists() {
        return Ok(());
    }
    for inner in fs::read_dir(&bodies).with_context(|| format!("cannot list {BODIES}"))? {
        let inner = inner?;
        if inner.file_type()?.is_dir() {
            for entry in fs::read_dir(inner.path())? {
                let name = Path::new(BODIES).join(inner.file_name());
                visit(&name.join(entry?.file_name()))?;
            }
        }
    }
    Ok(())
}
