//! From the store back into a folder, touching only what differs. No link is ever followed.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

use crate::digests::{Digest, KnownDigests};
use crate::entry::{Attributes, Content, Entry, Listing, Name, is_special};
use crate::store::Store;

pub struct Restorer<'a> {
    pub store: &'a Store,
    pub digests: &'a mut KnownDigests,
}

impl Restorer<'_> {
    pub fn restore(&mut self, path: &Path, entry: &Entry) -> Result<()> {
        let place = || path.display().to_string();
        let present = look_at(path).with_context(place)?;
        match &entry.content {
            Content::File(digest) => self.file(path, present, *digest).with_context(place)?,
            Content::Link(target) => link(path, present, target).with_context(place)?,
            Content::Folder(digest) => {
                let listing = self.store.listing(*digest)?;
                prune(path, present, &listing).with_context(place)?;
                for (name, child) in &listing {
                    self.restore(&path.join(&name.0), child)?;
                }
            }
        }
        // Last, since a change of its content moves a folder's time.
        set_attributes(path, entry.attributes).with_context(place)
    }

    fn file(&mut self, path: &Path, present: Option<Metadata>, digest: Digest) -> Result<()> {
        let present_file = present.as_ref().filter(|present| present.is_file());
        if present_file.is_some_and(|file| self.digests.of(path, file).ok() == Some(digest)) {
            return Ok(());
        }
        let mut saved = self.store.file(digest)?;
        // Writing in place reaches a server that holds the file open, but would also reach
        // the file's other names, which may lie outside the folder.
        match present_file {
            Some(file) if file.nlink() == 1 => allow_owner(path, file, 0o600)?,
            _ => remove(path)?,
        }
        io::copy(&mut saved, &mut File::create(path)?)?;
        Ok(())
    }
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
