//! From the store back into a folder, touching only what differs. No link is ever followed.

use std::collections::HashMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, statvfs, utimensat};

use crate::digests::{Digest, KnownDigests};
use crate::entry::{Attributes, Content, Entry, Listing, MAX_DEPTH, Name, is_special};
use crate::store::Store;

/// Restores folders. A damaged store or a full disk is found before anything is changed.
pub fn restore<'a>(
    folders: impl IntoIterator<Item = (&'a Path, &'a Entry)>,
    store: &Store,
    digests: &mut KnownDigests,
) -> Result<()> {
    let mut plan = Plan {
        store,
        digests,
        steps: Vec::new(),
        growth: 0,
    };
    let mut growth_by_disk = HashMap::<u64, u64>::new();
    for (folder, entry) in folders {
        plan.add(folder, look_at(folder).ok().flatten(), entry, 0)?;
        let nearest = folder
            .ancestors()
            .find(|path| path.exists())
            .unwrap_or(folder);
        let needed = growth_by_disk
            .entry(fs::metadata(nearest)?.dev())
            .or_default();
        *needed += std::mem::take(&mut plan.growth);
        check_room(nearest, *needed)?;
    }
    plan.steps.iter().try_for_each(|(path, step)| {
        let taken = step.take(path, store);
        taken.with_context(|| format!("{} (the restore stopped here, half done)", path.display()))
    })
}

fn check_room(folder: &Path, needed: u64) -> Result<()> {
    // Some file systems do not tell their size.
    let Some(disk) = statvfs(folder).ok().filter(|disk| disk.f_blocks > 0) else {
        return Ok(());
    };
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    ensure!(
        needed <= free,
        "{} needs {needed} more bytes and its disk has {free}, so it was left as it is",
        folder.display()
    );
    Ok(())
}

enum Step {
    Prune(Listing),
    Write(Digest),
    Link(Name),
    SetAttributes(Attributes),
}

struct Plan<'a> {
    store: &'a Store,
    digests: &'a mut KnownDigests,
    steps: Vec<(PathBuf, Step)>,
    /// The bytes that the files to be written take beyond those that they replace.
    growth: u64,
}

impl Plan<'_> {
    fn add(
        &mut self,
        path: &Path,
        present: Option<Metadata>,
        entry: &Entry,
        depth: usize,
    ) -> Result<()> {
        ensure!(
            depth <= MAX_DEPTH,
            "the saved folders are nested deeper than {MAX_DEPTH}"
        );
        match &entry.content {
            Content::File(digest) => self.add_file(path, present, *digest)?,
            Content::Link(target) => self
                .steps
                .push((path.to_owned(), Step::Link(target.clone()))),
            Content::Folder(digest) => {
                let listing = self.store.listing(*digest)?;
                self.steps
                    .push((path.to_owned(), Step::Prune(listing.clone())));
                let is_folder = present.is_some_and(|present| present.is_dir());
                for (name, entry) in &listing {
                    let child = path.join(&name.0);
                    let present = is_folder.then(|| look_at(&child).ok()?).flatten();
                    self.add(&child, present, entry, depth + 1)?;
                }
            }
        }
        // Last, since a change of its content moves a folder's time.
        self.steps
            .push((path.to_owned(), Step::SetAttributes(entry.attributes)));
        Ok(())
    }

    fn add_file(&mut self, path: &Path, present: Option<Metadata>, digest: Digest) -> Result<()> {
        let present = present.filter(Metadata::is_file);
        if present
            .as_ref()
            .is_some_and(|file| self.digests.of(path, file).ok() == Some(digest))
        {
            return Ok(());
        }
        let taken = |bytes: u64| bytes.next_multiple_of(4096);
        let freed = present
            .filter(|file| file.nlink() == 1)
            .map_or(0, |file| taken(file.len()));
        self.growth += taken(self.store.checked_length(digest)?).saturating_sub(freed);
        self.steps.push((path.to_owned(), Step::Write(digest)));
        Ok(())
    }
}

impl Step {
    fn take(&self, path: &Path, store: &Store) -> io::Result<()> {
        match self {
            Self::Prune(listing) => prune(path, look_at(path)?, listing),
            Self::Write(digest) => write(path, look_at(path)?, store.file(*digest)?),
            Self::Link(target) => link(path, look_at(path)?, target),
            Self::SetAttributes(saved) => set_attributes(path, *saved),
        }
    }
}

fn write(path: &Path, present: Option<Metadata>, mut saved: File) -> io::Result<()> {
    // Writing in place reaches a server that holds the file open, but would also reach
    // the file's other names, which may lie outside the folder.
    match present {
        Some(file) if file.is_file() && file.nlink() == 1 => allow_owner(path, &file, 0o600)?,
        _ => remove(path)?,
    }
    io::copy(&mut saved, &mut File::create(path)?).map(drop)
}

fn link(path: &Path, present: Option<Metadata>, target: &Name) -> io::Result<()> {
    let is_link = present.is_some_and(|present| present.is_symlink());
    if is_link && fs::read_link(path)?.as_os_str() == target.0 {
        return Ok(());
    }
    remove(path)?;
    symlink(&target.0, path)
}

/// Leaves a folder at `path` that holds nothing but what the listing names.
fn prune(path: &Path, present: Option<Metadata>, listing: &Listing) -> io::Result<()> {
    let Some(folder) = present.filter(Metadata::is_dir) else {
        remove(path)?;
        return fs::create_dir_all(path);
    };
    allow_owner(path, &folder, 0o700)?;
    for child in fs::read_dir(path)? {
        let child = child?;
        let is_saved = listing.contains_key(&Name(child.file_name()));
        if !is_saved && look_at(&child.path())?.is_some_and(|found| !is_special(&found)) {
            remove(&child.path())?;
        }
    }
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    let Some(present) = look_at(path)? else {
        return Ok(());
    };
    if !present.is_dir() {
        return fs::remove_file(path);
    }
    // `remove_dir_all` would stop at a read-only folder.
    allow_owner(path, &present, 0o700)?;
    for child in fs::read_dir(path)? {
        remove(&child?.path())?;
    }
    fs::remove_dir(path)
}

fn look_at(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

fn allow_owner(path: &Path, present: &Metadata, bits: u32) -> io::Result<()> {
    if present.mode() & bits == bits {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(present.mode() | bits))
}

fn set_attributes(path: &Path, saved: Attributes) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    let present = Attributes::of(&metadata);
    // As with tar, only root can give files back to the server's account.
    if present.owner != saved.owner && rustix::process::geteuid().is_root() {
        lchown(path, Some(saved.owner.0), Some(saved.owner.1))?;
    }
    if present.mode != saved.mode && !metadata.is_symlink() {
        fs::set_permissions(path, Permissions::from_mode(saved.mode))?;
    }
    if present.modified != saved.modified {
        let (tv_sec, tv_nsec) = saved.modified;
        let times = Timestamps {
            last_access: Timespec {
                tv_sec: 0,
                tv_nsec: UTIME_OMIT,
            },
            last_modification: Timespec { tv_sec, tv_nsec },
        };
        utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?;
    }
    Ok(())
}
