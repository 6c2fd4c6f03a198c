//! Which state is saved or restored before which session.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::digests::KnownDigests;
use crate::entry::{Entry, Name};
use crate::restore::restore;
use crate::save::Saver;
use crate::session::SessionRef;
use crate::sources::{Mode, Sources};
use crate::store::{State, Store};

/// No session has this key: theirs end in a number.
const FIXED_KEY: &str = "fixed";

enum Step {
    Save,
    Restore(State),
}

pub struct Keeper {
    mode: Mode,
    store: Store,
    sources: Sources,
    digests: KnownDigests,
    saved: u64,
    restored: u64,
}

impl Keeper {
    pub fn open(mode: Mode, store: &Path, sources: Sources) -> Result<Self> {
        let store = match mode {
            Mode::Restore => Store::open(store)?,
            Mode::Save | Mode::Fixed => Store::open_or_create(store)?,
        };
        Ok(Self {
            mode,
            store,
            sources,
            digests: KnownDigests::default(),
            saved: 0,
            restored: 0,
        })
    }

    pub fn restores(&self) -> bool {
        !matches!(self.mode, Mode::Save)
    }

    pub fn check(&self, session: SessionRef) -> Result<()> {
        self.step(session).map(drop)
    }

    pub fn prepare(&mut self, session: SessionRef) -> Result<()> {
        match self.step(session)? {
            Step::Save => self.save(session).with_context(|| cannot("save", session)),
            Step::Restore(state) => {
                let restored = self.restore(session, &state);
                restored.with_context(|| cannot("restore", session))
            }
        }
    }

    pub fn summary(&self) -> Option<String> {
        let store = self.store.root().display();
        match (self.mode, self.saved, self.restored) {
            (_, 0, 0) => None,
            (Mode::Save, saved, _) => Some(format!("states saved in {store}: {saved}")),
            (_, 0, restored) => Some(format!("states restored from {store}: {restored}")),
            (_, _, restored) => Some(format!(
                "a new fixed state was saved in {store}; restores: {restored}"
            )),
        }
    }

    fn key(&self, session: SessionRef) -> String {
        match self.mode {
            Mode::Fixed => FIXED_KEY.to_owned(),
            Mode::Save | Mode::Restore => session.key(),
        }
    }

    fn step(&self, session: SessionRef) -> Result<Step> {
        let store = self.store.root().display();
        match (self.mode, self.store.state(&self.key(session))?) {
            (Mode::Save, Some(_)) => bail!(
                "{store} already holds a state for {session}: use --restore-state, \
                 or save into a new folder"
            ),
            (Mode::Restore, None) => bail!(
                "{store} holds no state for {session}: replay the suite that it comes from \
                 with --save-state"
            ),
            (_, None) => {
                let checked = self.sources.check_can_save();
                checked.with_context(|| cannot("save", session))?;
                Ok(Step::Save)
            }
            (_, Some(state)) => {
                let checked = self.sources.check_can_restore(&state);
                checked.with_context(|| cannot("restore", session))?;
                Ok(Step::Restore(state))
            }
        }
    }

    fn save(&mut self, session: SessionRef) -> Result<()> {
        let mut state = State {
            dump: self.dump(session)?,
            folders: Default::default(),
        };
        let mut saver = Saver {
            store: &self.store,
            digests: &mut self.digests,
        };
        for folder in &self.sources.folders {
            state.folders.insert(Name::new(folder), saver.save(folder)?);
        }
        self.store.add_state(&self.key(session), &state)?;
        self.saved += 1;
        Ok(())
    }

    fn dump(&self, session: SessionRef) -> Result<Option<Entry>> {
        let Some(command) = &self.sources.save else {
            return Ok(None);
        };
        let scratch = private_folder()?;
        command.run(session, Some(scratch.path()))?;
        ensure!(
            fs::read_dir(scratch.path())?.next().is_some(),
            "--save-command wrote nothing into $STATE_DIR (is it in single quotes?)"
        );
        let mut saver = Saver {
            store: &self.store,
            digests: &mut KnownDigests::default(),
        };
        saver.save(scratch.path()).map(Some)
    }

    fn restore(&mut self, session: SessionRef, state: &State) -> Result<()> {
        // All that can fail is tried before the application's data is touched.
        let mut dumped = None;
        if let (Some(dump), Some(command)) = (&state.dump, &self.sources.restore) {
            let scratch = private_folder()?;
            let copy = [(scratch.path(), dump)];
            restore(copy, &self.store, &mut KnownDigests::default())?;
            dumped = Some((command, scratch));
        }
        let folders = state.folders.iter();
        let folders = folders.map(|(folder, entry)| (folder.0.as_ref(), entry));
        restore(folders, &self.store, &mut self.digests)?;
        if let Some((command, scratch)) = dumped {
            command.run(session, Some(scratch.path()))?;
        }
        self.restored += 1;
        Ok(())
    }
}

fn cannot(verb: &str, session: SessionRef) -> String {
    format!("cannot {verb} the state before {session}")
}

fn private_folder() -> Result<TempDir> {
    tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .context("cannot make a temporary folder")
}
