//! The key behind the hashes by which captures and carry files know a visitor.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use tempfile::NamedTempFile;

/// Without it, a hash cannot be tested against a guess.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    /// A key for hashes that need not outlive this process.
    pub fn random() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot draw a key: {error}"))?;
        Ok(Self(bytes))
    }

    /// `session-suite/key` under `$XDG_STATE_HOME` or `~/.local/state`, far from any capture.
    pub fn default_path() -> Result<PathBuf> {
        let state = env::var_os("XDG_STATE_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        let state = state.or_else(|| Some(env::home_dir()?.join(".local/state")));
        Ok(state
            .context("there is no home folder to keep a key in: name a file with --key-file")?
            .join("session-suite/key"))
    }

    /// Reads the key in a file, which is made with mode 0600 if it is not there.
    pub fn load_or_create(path: &Path) -> Result<Self> {
        if !path.exists() {
            Self::random()?
                .create(path)
                .with_context(|| format!("cannot create the key file {}", path.display()))?;
        }
        let text = fs::read(path)
            .with_context(|| format!("cannot read the key file {}", path.display()))?;
        let key = blake3::Hash::from_hex(text.trim_ascii()).map_err(|_| {
            anyhow!(
                "{}: line 1: a key file holds 64 hexadecimal digits",
                path.display()
            )
        })?;
        Ok(Self(key.into()))
    }

    /// The file appears whole or not at all, and the first of two racing processes wins.
    fn create(&self, path: &Path) -> Result<()> {
        let folder = path
            .parent()
            .filter(|folder| *folder != Path::new(""))
            .unwrap_or(Path::new("."));
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", blake3::Hash::from(self.0))?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => {
                Err(failure.error.into())
            }
            _ => Ok(()),
        }
    }

    /// The keyed hash of an address, a cookie or any other value.
    pub fn hash(&self, value: impl AsRef<[u8]>) -> u128 {
        let hash = blake3::keyed_hash(&self.0, value.as_ref());
        u128::from_be_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
    }

    /// The first 64 bits of [`Self::hash`], as 16 hexadecimal digits.
    pub fn tag(&self, value: impl AsRef<[u8]>) -> String {
        Self::tag_of(self.hash(value))
    }

    /// [`Self::tag`] for a value whose hash is at hand.
    pub fn tag_of(hash: u128) -> String {
        format!("{:016x}", (hash >> 64) as u64)
    }
}
