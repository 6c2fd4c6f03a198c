//! From a folder into the store.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use anyhow::{Context, Error, Result, ensure};

use crate::digests::{Digest, KnownDigests};
use crate::entry::{Attributes, Content, Entry, Listing, MAX_DEPTH, Name, is_special};
use crate::store::Store;

pub struct Saver<'a> {
    pub store: &'a Store,
    pub digests: &'a mut KnownDigests,
}

impl Saver<'_> {
    pub fn save(&mut self, folder: &Path) -> Result<Entry> {
        let metadata = fs::metadata(folder).with_context(|| folder.display().to_string())?;
        self.entry(folder, &metadata, 0)
    }

    fn entry(&mut self, path: &Path, metadata: &Metadata, depth: usize) -> Result<Entry> {
        let place = || path.display().to_string();
        ensure!(
            depth <= MAX_DEPTH,
            "{} is nested deeper than {MAX_DEPTH}",
            place()
        );
        let content = if metadata.is_dir() {
            Content::Folder(self.folder(path, depth)?)
        } else if metadata.is_symlink() {
            Content::Link(Name::new(fs::read_link(path).with_context(place)?))
        } else {
            Content::File(self.file(path, metadata).with_context(place)?)
        };
        Ok(Entry {
            content,
            attributes: Attributes::of(metadata),
        })
    }

    fn file(&mut self, path: &Path, metadata: &Metadata) -> Result<Digest> {
        let digest = self.digests.of(path, metadata)?;
        if self.store.has(digest) {
            return Ok(digest);
        }
        let added = self.store.add_file(path);
        added.with_context(|| format!("cannot copy it into {}", self.store.root().display()))
    }

    fn folder(&mut self, path: &Path, depth: usize) -> Result<Digest> {
        let children = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut listing = Listing::new();
        for child in children.with_context(|| path.display().to_string())? {
            match self.child(&child.path(), depth + 1) {
                Ok(entry) => listing.extend(entry.map(|entry| (Name(child.file_name()), entry))),
                // A running application removes its lock files and temporary files at any time.
                Err(error) if is_not_found(&error) && !child.path().exists() => {}
                Err(error) => return Err(error),
            }
        }
        self.store.add_listing(&listing)
    }

    fn child(&mut self, path: &Path, depth: usize) -> Result<Option<Entry>> {
        let metadata = fs::symlink_metadata(path).with_context(|| path.display().to_string())?;
        if is_special(&metadata) {
            return Ok(None);
        }
        self.entry(path, &metadata, depth).map(Some)
    }
}

fn is_not_found(error: &Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound)
}
