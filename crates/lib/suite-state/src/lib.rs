//! Saves and restores an application's state around each replayed session.
//!
//! This is the paper's *with_state* replay: the state is saved before each session of the
//! original suite, and restored before that session of any reduced suite.
//!
//! ```
//! use suite_state::StateFlags;
//! use std::fs;
//!
//! let scratch = tempfile::tempdir()?;
//! let (data, store) = (scratch.path().join("data"), scratch.path().join("states"));
//! fs::create_dir(&data)?;
//! fs::write(data.join("page.txt"), "before")?;
//! let folders = StateFlags { state_dir: vec![data.clone()], ..StateFlags::default() };
//!
//! let saving = StateFlags { save_state: Some(store.clone()), ..folders.clone() }.open(1)?;
//! saving.before_session("a1", 0)?;
//! fs::write(data.join("page.txt"), "after")?;
//!
//! let restoring = StateFlags { restore_state: Some(store), ..folders }.open(1)?;
//! restoring.before_session("a1", 0)?;
//! assert_eq!(fs::read_to_string(data.join("page.txt"))?, "before");
//! # anyhow::Ok(())
//! ```

mod command;
mod digests;
mod entry;
mod flags;
mod keeper;
mod restore;
mod save;
mod session;
mod sources;
mod store;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use command::{Running, UserCommand};
pub use flags::StateFlags;
use keeper::Keeper;
use session::SessionRef;

/// What happens around each session of one replay. Any error must stop that replay.
pub struct AppState {
    keeper: Option<Mutex<Keeper>>,
    before: Option<UserCommand>,
    after: Option<UserCommand>,
    running: Running,
}

impl AppState {
    /// Whether nothing was asked for. Otherwise the application may restart between sessions.
    pub fn is_idle(&self) -> bool {
        self.keeper.is_none() && self.before.is_none() && self.after.is_none()
    }

    /// Whether each session starts from a saved state, and so sees nothing that another session wrote.
    pub fn restores(&self) -> bool {
        self.keeper().is_some_and(|keeper| keeper.restores())
    }

    /// Finds what would stop the replay at this session, without touching the application.
    pub fn check(&self, id: &str, occurrence: u32) -> Result<()> {
        let session = SessionRef { id, occurrence };
        self.keeper().map_or(Ok(()), |keeper| keeper.check(session))
    }

    /// Saves or restores the state, then runs `--before-session`. It blocks.
    pub fn before_session(&self, id: &str, occurrence: u32) -> Result<()> {
        let session = SessionRef { id, occurrence };
        if let Some(mut keeper) = self.keeper() {
            keeper.prepare(session)?;
        }
        if let Some(command) = &self.before {
            let ran = command.run(session, None);
            ran.with_context(|| format!("before {session}"))?;
        }
        Ok(())
    }

    /// Runs `--after-session`. It blocks.
    pub fn after_session(&self, id: &str, occurrence: u32) -> Result<()> {
        let session = SessionRef { id, occurrence };
        if let Some(command) = &self.after {
            let ran = command.run(session, None);
            ran.with_context(|| format!("after {session}"))?;
        }
        Ok(())
    }

    /// Kills the commands that are running, and tells whether there were any. No signal from the
    /// terminal reaches them.
    pub fn kill_commands(&self) -> bool {
        self.running.kill()
    }

    /// What was saved and restored, if anything.
    pub fn summary(&self) -> Option<String> {
        self.keeper()?.summary()
    }

    fn keeper(&self) -> Option<MutexGuard<'_, Keeper>> {
        let locked = self.keeper.as_ref()?.lock();
        Some(locked.unwrap_or_else(PoisonError::into_inner))
    }
}
