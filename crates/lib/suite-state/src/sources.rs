//! What the user asked to keep, and whether that fits what a store holds.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::command::UserCommand;
use crate::store::State;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Save,
    Restore,
    Fixed,
}

impl Mode {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Save => "--save-state",
            Self::Restore => "--restore-state",
            Self::Fixed => "--fixed-state",
        }
    }
}

/// Where the application's state is.
pub struct Sources {
    pub folders: Vec<PathBuf>,
    pub save: Option<UserCommand>,
    pub restore: Option<UserCommand>,
}

impl Sources {
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.save.is_none() && self.restore.is_none()
    }

    pub fn check_for(&self, mode: Mode) -> Result<()> {
        let (has_needed, needed) = match mode {
            Mode::Save => (self.save.is_some(), "--save-command"),
            Mode::Restore | Mode::Fixed => (self.restore.is_some(), "--restore-command"),
        };
        let flag = mode.flag();
        ensure!(!self.is_empty(), "{flag} needs --state-dir or {needed}");
        let has_command = self.save.is_some() || self.restore.is_some();
        ensure!(has_needed || !has_command, "{flag} needs {needed}");
        Ok(())
    }

    pub fn check_can_save(&self) -> Result<()> {
        for folder in &self.folders {
            let shown = folder.display();
            ensure!(folder.is_dir(), "--state-dir {shown} is not a folder");
        }
        ensure!(
            self.save.is_some() || self.restore.is_none(),
            "no state is saved yet, so --restore-command needs --save-command"
        );
        Ok(())
    }

    /// Only what was saved is restored, and all of it.
    pub fn check_can_restore(&self, state: &State) -> Result<()> {
        let saved: Vec<&Path> = state.folders.keys().map(|name| name.0.as_ref()).collect();
        let is_new = |folder: &&PathBuf| !saved.contains(&folder.as_path());
        if let Some(folder) = self.folders.iter().find(is_new) {
            bail!(
                "--state-dir {} was not saved, so it is left alone (saved: {saved:?})",
                folder.display()
            );
        }
        for folder in saved {
            ensure!(
                self.folders.iter().any(|given| given == folder),
                "{} was saved too: name it with --state-dir",
                folder.display()
            );
        }
        match (&state.dump, &self.restore) {
            (Some(_), None) => bail!("it was saved by --save-command, and needs --restore-command"),
            (None, Some(_)) => bail!("no --save-command saved anything for --restore-command"),
            _ => Ok(()),
        }
    }
}
