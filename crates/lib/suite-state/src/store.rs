//! The folder of saved states: contents by digest, and one small file a state.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::digests::Digest;
use crate::entry::{Entry, Listing, Name};

const LABEL_FILE: &str = "store.json";
const FORMAT: &str = "session-suite states";
const VERSION: u32 = 1;
/// A store holds the application's data, accounts included.
const PRIVATE: u32 = 0o700;

#[derive(Serialize, Deserialize)]
struct Label {
    format: String,
    version: u32,
}

/// The application's state at one moment.
#[derive(Serialize, Deserialize)]
pub struct State {
    /// By the absolute path that each was saved from.
    pub folders: BTreeMap<Name, Entry>,
    /// What `--save-command` wrote.
    pub dump: Option<Entry>,
}

pub struct Store {
    root: PathBuf,
}

impl Store {
    pub fn open(root: &Path) -> Result<Self> {
        let shown = root.display();
        ensure!(root.exists(), "there is no store of states at {shown}");
        let label: Option<Label> = read_json(&root.join(LABEL_FILE))?;
        let label = label.filter(|label| label.format == FORMAT);
        let label = label.with_context(|| format!("{shown} is not a store of states"))?;
        ensure!(
            label.version <= VERSION,
            "{shown} has format version {}, from a newer release",
            label.version
        );
        Ok(Self {
            root: root.to_owned(),
        })
    }

    /// Only a missing or empty folder becomes a store.
    pub fn open_or_create(root: &Path) -> Result<Self> {
        let failed = || format!("cannot make a store of states at {}", root.display());
        fs::create_dir_all(root).with_context(failed)?;
        if fs::read_dir(root).with_context(failed)?.next().is_none() {
            fs::set_permissions(root, Permissions::from_mode(PRIVATE)).with_context(failed)?;
            let label = serde_json::to_vec(&Label {
                format: FORMAT.to_owned(),
                version: VERSION,
            })?;
            let store = Self {
                root: root.to_owned(),
            };
            store.write(&root.join(LABEL_FILE), &label)?;
        }
        Self::open(root)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn state(&self, key: &str) -> Result<Option<State>> {
        read_json(&self.state_path(key))
    }

    /// Call it once the contents are in, so that a kill leaves no half of a state.
    pub fn add_state(&self, key: &str, state: &State) -> Result<()> {
        self.write(&self.state_path(key), &serde_json::to_vec(state)?)
    }

    pub fn has(&self, digest: Digest) -> bool {
        self.object_path(digest).exists()
    }

    /// The digest is the copy's, since the application may write to the file meanwhile.
    pub fn add_file(&self, path: &Path) -> Result<Digest> {
        let mut copy = NamedTempFile::new_in(&self.root)?;
        io::copy(&mut File::open(path)?, copy.as_file_mut())?;
        let digest = Digest::of_file(copy.path())?;
        move_into_place(copy, &self.object_path(digest))?;
        Ok(digest)
    }

    pub fn add_listing(&self, listing: &Listing) -> Result<Digest> {
        let json = serde_json::to_vec(listing)?;
        let digest = Digest::of_bytes(&json);
        if !self.has(digest) {
            self.write(&self.object_path(digest), &json)?;
        }
        Ok(digest)
    }

    /// The length of a saved file, which is checked against its digest.
    pub fn checked_length(&self, digest: Digest) -> Result<u64> {
        let path = self.object_path(digest);
        let damaged = || format!("{} is damaged", path.display());
        let found = Digest::of_file(&path).with_context(damaged)?;
        ensure!(found == digest, damaged());
        Ok(fs::metadata(&path)?.len())
    }

    pub fn file(&self, digest: Digest) -> io::Result<File> {
        File::open(self.object_path(digest))
    }

    pub fn listing(&self, digest: Digest) -> Result<Listing> {
        let path = self.object_path(digest);
        let damaged = || format!("{} is damaged", path.display());
        let json = fs::read(&path).with_context(damaged)?;
        ensure!(Digest::of_bytes(&json) == digest, damaged());
        let listing: Listing = serde_json::from_slice(&json).with_context(damaged)?;
        ensure!(listing.keys().all(Name::is_one_step), damaged());
        Ok(listing)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || {
            let mut file = NamedTempFile::new_in(&self.root)?;
            file.write_all(bytes)?;
            move_into_place(file, path)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn state_path(&self, key: &str) -> PathBuf {
        self.root.join(format!("states/{key}.json"))
    }

    fn object_path(&self, digest: Digest) -> PathBuf {
        let hex = String::from(digest);
        let (shelf, rest) = hex.split_at(2);
        self.root.join(format!("objects/{shelf}/{rest}"))
    }
}

fn move_into_place(file: NamedTempFile, path: &Path) -> Result<()> {
    if let Some(parent) = path.parent() {
        let mut folders = DirBuilder::new();
        folders.recursive(true).mode(PRIVATE).create(parent)?;
    }
    file.persist(path)?;
    Ok(())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let failed = || format!("cannot read {}", path.display());
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        json => serde_json::from_slice(&json.with_context(failed)?).with_context(failed),
    }
}
