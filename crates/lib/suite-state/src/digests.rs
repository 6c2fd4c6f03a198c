//! The digests of files, remembered so that an unchanged file is not read for every session.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// File times are coarse, so a file this young could change again without a sign.
const SETTLED_AFTER_SECONDS: i64 = 3;

/// A BLAKE3 hash, in hex in JSON.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digest(blake3::Hash);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes))
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let mut hasher = blake3::Hasher::new();
        Ok(Self(hasher.update_reader(File::open(path)?)?.finalize()))
    }
}

impl TryFrom<String> for Digest {
    type Error = blake3::HexError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        blake3::Hash::from_hex(hex).map(Self)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.0.to_string()
    }
}

/// Unlike the modification time, the change time cannot be set back by the application.
#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    bytes: u64,
    changed: (i64, i64),
}

#[derive(Default)]
pub struct KnownDigests(HashMap<PathBuf, (Stamp, Digest)>);

impl KnownDigests {
    pub fn of(&mut self, path: &Path, metadata: &Metadata) -> io::Result<Digest> {
        let stamp = Stamp {
            inode: metadata.ino(),
            bytes: metadata.len(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        };
        if let Some((_, digest)) = self.0.get(path).filter(|(known, _)| *known == stamp) {
            return Ok(*digest);
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let age = now.unwrap_or_default().as_secs().cast_signed() - metadata.ctime();
        let digest = Digest::of_file(path)?;
        if age >= SETTLED_AFTER_SECONDS {
            self.0.insert(path.to_owned(), (stamp, digest));
        }
        Ok(digest)
    }
}
