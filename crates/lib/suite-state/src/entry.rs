//! What a store knows of a file, a link or a folder.

use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use crate::digests::Digest;

/// How deep folders may be nested.
pub const MAX_DEPTH: usize = 200;

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// A name or a path. It is percent-encoded in JSON, since Unix allows any bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Name(pub OsString);

impl Name {
    pub fn new(name: impl AsRef<OsStr>) -> Self {
        Self(name.as_ref().to_owned())
    }

    /// Whether joining it to a folder gives a child of that folder.
    pub fn is_one_step(&self) -> bool {
        let bytes = self.0.as_bytes();
        !matches!(bytes, b"" | b"." | b"..") && !bytes.contains(&b'/')
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(OsString::from_vec(percent_decode_str(&text).collect()))
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        percent_encode(name.0.as_bytes(), ESCAPED).to_string()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub content: Content,
    pub attributes: Attributes,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    File(Digest),
    /// The digest of a [`Listing`], so that an unchanged folder is stored once too.
    Folder(Digest),
    Link(Name),
}

pub type Listing = std::collections::BTreeMap<Name, Entry>;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes {
    pub mode: u32,
    /// User and group.
    pub owner: (u32, u32),
    /// Seconds and nanoseconds since 1970.
    pub modified: (i64, i64),
}

impl Attributes {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            mode: metadata.mode() & 0o7777,
            owner: (metadata.uid(), metadata.gid()),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
        }
    }
}

/// Sockets, pipes and devices belong to the running application: they are left alone.
pub fn is_special(metadata: &Metadata) -> bool {
    !(metadata.is_file() || metadata.is_dir() || metadata.is_symlink())
}
