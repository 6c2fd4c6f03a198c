//! The user's own commands.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::session::SessionRef;

/// The process groups of the commands that are running, or `None` once they were killed.
#[derive(Clone)]
pub struct Running(Arc<Mutex<Option<Vec<Pid>>>>);

impl Running {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Some(Vec::new()))))
    }

    /// Tells whether there was any. No other starts afterwards.
    pub fn kill(&self) -> bool {
        let groups = self.groups().take().unwrap_or_default();
        for group in &groups {
            // It fails for one that has just ended.
            let _ = kill_process_group(*group, Signal::KILL);
        }
        !groups.is_empty()
    }

    fn groups(&self) -> MutexGuard<'_, Option<Vec<Pid>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A group of its own keeps Ctrl-C from stopping a restore halfway.
    fn run(&self, command: &mut Command) -> Result<ExitStatus> {
        let mut locked = self.groups();
        let groups = locked.as_mut().context("interrupted")?;
        let mut child = command.process_group(0).spawn()?;
        let group = Pid::from_child(&child);
        groups.push(group);
        drop(locked);
        let status = child.wait();
        if let Some(groups) = &mut *self.groups() {
            groups.retain(|other| *other != group);
        }
        Ok(status?)
    }
}

/// A shell command, with the flag that gave it.
pub struct UserCommand {
    flag: &'static str,
    script: String,
    running: Running,
}

impl UserCommand {
    pub fn new(
        flag: &'static str,
        script: Option<&str>,
        running: &Running,
    ) -> Result<Option<Self>> {
        let Some(script) = script else {
            return Ok(None);
        };
        // An unset shell variable would otherwise pass for a restore that worked.
        ensure!(!script.trim().is_empty(), "{flag} is empty");
        Ok(Some(Self {
            flag,
            script: script.to_owned(),
            running: running.clone(),
        }))
    }

    /// The session reaches the command through its environment alone, so an id is never code.
    pub fn run(&self, session: SessionRef, state_dir: Option<&Path>) -> Result<()> {
        let mut shell = Command::new("sh");
        shell
            .args(["-e", "-c", &self.script])
            .env("SESSION_ID", session.id)
            .env("SESSION_OCCURRENCE", session.occurrence.to_string())
            .env("SESSION_KEY", session.key())
            .envs(state_dir.map(|path| ("STATE_DIR", path)))
            // Our own standard input and output carry records.
            .stdin(Stdio::null())
            .stdout(io::stderr());
        let status = self
            .running
            .run(&mut shell)
            .with_context(|| format!("cannot run {}", self.flag))?;
        // The script is not quoted: it may hold a database password.
        ensure!(status.success(), "{} failed ({status})", self.flag);
        Ok(())
    }
}
