//! A saved lattice: the file that holds it, and the concepts in that file.

use std::fs::{self, File};
use std::io::{ErrorKind, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use concept_analysis::{Lattice, Names, Sets};
use serde_json::Value;
use suite_cli::Draft;
use suite_records::{Close, Concept, Kind, Line};

use crate::objects::Objects;

/// A file that is replaced in one step, by one run at a time.
pub(crate) struct SavedFile {
    path: PathBuf,
    /// The present file, locked. There is none before the first run.
    present: Option<File>,
}

impl SavedFile {
    /// Waits until no other run has the file.
    pub(crate) fn lock(path: &Path) -> Result<Self> {
        let path = path.to_owned();
        loop {
            match fs::metadata(&path) {
                Ok(found) => ensure!(found.is_file(), "it is not a plain file"),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    let present = None;
                    return Ok(Self { path, present });
                }
                Err(error) => bail!(error),
            }
            let file = File::open(&path)?;
            file.lock()?;
            // The run that was waited for has put another file in its place.
            if file.metadata()?.ino() == fs::metadata(&path)?.ino() {
                let present = Some(file);
                return Ok(Self { path, present });
            }
        }
    }

    /// The present content, unless there is none.
    pub(crate) fn content(&self) -> Result<Option<File>> {
        match &self.present {
            Some(file) if file.metadata()?.len() > 0 => Ok(Some(file.try_clone()?)),
            _ => Ok(None),
        }
    }

    /// Puts the draft in the file's place, and gives it ready for reading.
    pub(crate) fn commit(self, draft: Draft) -> Result<File> {
        // A file that is still to be made cannot be locked, so its folder is.
        let folder = File::open(self.folder())?;
        if self.present.is_none() {
            folder.lock()?;
            ensure!(
                !self.path.try_exists()?,
                "another run has started it meanwhile; run this one again"
            );
        }
        let mut file = draft.as_file().try_clone()?;
        draft.commit()?;
        file.rewind()?;
        Ok(file)
    }

    fn folder(&self) -> &Path {
        let parent = self.path.parent();
        let named = parent.filter(|parent| !parent.as_os_str().is_empty());
        named.unwrap_or(Path::new("."))
    }
}

/// The concepts of a saved stream, as they are read.
#[derive(Default)]
pub(crate) struct SavedConcepts {
    attributes: Names,
    intents: Sets,
    lower: Sets,
    close: Option<Close>,
}

impl SavedConcepts {
    pub(crate) fn see(&mut self, line: Line) -> Result<()> {
        if self.close.is_some() {
            bail!(line.error("a second lattice follows the first"));
        }
        match line.kind {
            Kind::Close => self.close = Some(line.parse()?),
            Kind::Concept => self.see_concept(line)?,
            _ => {}
        }
        Ok(())
    }

    fn see_concept(&mut self, line: Line) -> Result<()> {
        let concept: Concept = line.parse()?;
        let Some(lower) = concept.lower else {
            bail!(
                line.error("this is the short form; --add-to needs a lattice written with --full")
            );
        };
        if concept.id != self.lower.len() as u64 || lower.iter().any(|&id| id >= concept.id) {
            bail!(line.error("the concepts are not in the order in which lattice writes them"));
        }
        self.lower.push(lower.iter().map(|&id| id as u32));
        let intent = concept.intent.iter();
        self.intents
            .push(intent.map(|name| self.attributes.intern(name)));
        Ok(())
    }

    /// The lattice, given the objects that were saved with it.
    pub(crate) fn into_lattice(self, objects: &Objects) -> Result<Lattice> {
        let close = self.close.context("it holds no lattice")?;
        let found = [
            ("objects", objects.len()),
            ("concepts", self.lower.len()),
            ("edges", self.lower.total()),
        ];
        for (name, found) in found {
            ensure!(
                close.counts.get(name) == Some(&Value::from(found)),
                "its {name} are not those that it was written with"
            );
        }
        // The bottom comes first and lists all attributes in order, so both numberings agree.
        let of_rows = objects.builder.attributes();
        ensure!(
            self.attributes
                .iter()
                .take(of_rows.len())
                .eq(of_rows.iter()),
            "its rows and its concepts have different attributes"
        );
        Ok(Lattice::from_parts(
            objects.builder.rows(),
            self.intents,
            self.lower,
        )?)
    }
}
