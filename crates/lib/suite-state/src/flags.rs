//! From the command line to checked settings.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, io, path};

use anyhow::{Context, Result, bail, ensure};

use crate::AppState;
use crate::command::{Running, UserCommand};
use crate::keeper::Keeper;
use crate::sources::{Mode, Sources};

/// The flags for state, to be flattened into a tool's own.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Application state", about = None, long_about = None)]
pub struct StateFlags {
    /// Save the state before each session in the folder STORE. Use it with the original suite
    #[arg(long, value_name = "STORE")]
    pub save_state: Option<PathBuf>,

    /// Before each session, restore the state that --save-state saved for it
    #[arg(long, value_name = "STORE")]
    pub restore_state: Option<PathBuf>,

    /// Start every session from one state, which is saved in STORE on first use
    #[arg(long, value_name = "STORE")]
    pub fixed_state: Option<PathBuf>,

    /// A folder in which the application keeps its state; may be repeated
    #[arg(long, value_name = "DIR")]
    pub state_dir: Vec<PathBuf>,

    /// A shell command that writes the state into the empty folder $STATE_DIR
    #[arg(long, value_name = "COMMAND")]
    pub save_command: Option<String>,

    /// A shell command that loads the state from the folder $STATE_DIR
    #[arg(long, value_name = "COMMAND")]
    pub restore_command: Option<String>,

    /// A shell command to run before each session, with $SESSION_ID, $SESSION_OCCURRENCE and
    /// $SESSION_KEY, which joins the two in a file name
    #[arg(long, value_name = "COMMAND")]
    pub before_session: Option<String>,

    /// A shell command to run after each session, such as one that collects its coverage
    #[arg(long, value_name = "COMMAND")]
    pub after_session: Option<String>,
}

impl StateFlags {
    /// Checks the flags and opens the store, for a replay of `jobs` sessions at a time.
    pub fn open(self, jobs: usize) -> Result<AppState> {
        let running = Running::new();
        let before =
            UserCommand::new("--before-session", self.before_session.as_deref(), &running)?;
        let after = UserCommand::new("--after-session", self.after_session.as_deref(), &running)?;
        let keeper = self.keeper(jobs, &running)?.map(Mutex::new);
        Ok(AppState {
            keeper,
            before,
            after,
            running,
        })
    }

    fn keeper(&self, jobs: usize, running: &Running) -> Result<Option<Keeper>> {
        let sources = self.sources(running)?;
        let Some((mode, store)) = self.mode()? else {
            ensure!(
                sources.is_empty(),
                "--state-dir, --save-command and --restore-command need one of --save-state, \
                 --restore-state and --fixed-state"
            );
            return Ok(None);
        };
        ensure!(
            jobs == 1,
            "{} needs --jobs 1: sessions side by side would share one state",
            mode.flag()
        );
        sources.check_for(mode)?;
        let store = resolve(store)?;
        check_apart(&sources.folders, &store)?;
        Keeper::open(mode, &store, sources).map(Some)
    }

    fn mode(&self) -> Result<Option<(Mode, &Path)>> {
        match (&self.save_state, &self.restore_state, &self.fixed_state) {
            (None, None, None) => Ok(None),
            (Some(store), None, None) => Ok(Some((Mode::Save, store))),
            (None, Some(store), None) => Ok(Some((Mode::Restore, store))),
            (None, None, Some(store)) => Ok(Some((Mode::Fixed, store))),
            _ => bail!("give only one of --save-state, --restore-state and --fixed-state"),
        }
    }

    fn sources(&self, running: &Running) -> Result<Sources> {
        let folders = self.state_dir.iter().map(|folder| resolve(folder));
        Ok(Sources {
            folders: folders.collect::<Result<_>>()?,
            save: UserCommand::new("--save-command", self.save_command.as_deref(), running)?,
            restore: UserCommand::new(
                "--restore-command",
                self.restore_command.as_deref(),
                running,
            )?,
        })
    }
}

/// The one true name of a path, whose end may not exist yet.
fn resolve(given: &Path) -> Result<PathBuf> {
    let failed = || format!("cannot find {}", given.display());
    let absolute = path::absolute(given).with_context(failed)?;
    let found = fs::canonicalize(&absolute);
    let is_missing = matches!(&found, Err(error) if error.kind() == io::ErrorKind::NotFound);
    match (absolute.parent(), absolute.file_name()) {
        (Some(parent), Some(name)) if is_missing => Ok(resolve(parent)?.join(name)),
        _ => found.with_context(failed),
    }
}

/// A restore deletes what was not saved, so nothing else of ours may lie in its way.
fn check_apart(folders: &[PathBuf], store: &Path) -> Result<()> {
    let current = env::current_dir().context("cannot find the current folder")?;
    for (index, folder) in folders.iter().enumerate() {
        let shown = folder.display();
        ensure!(
            !current.starts_with(folder),
            "--state-dir {shown} holds the current folder, which a restore would reset: \
             run the replay from outside it"
        );
        let others = folders[..index].iter().map(PathBuf::as_path);
        for other in others.chain([store]) {
            ensure!(
                !other.starts_with(folder) && !folder.starts_with(other),
                "--state-dir {shown} and {} overlap: keep them apart",
                other.display()
            );
        }
    }
    Ok(())
}
