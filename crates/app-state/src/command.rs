//! The user's own commands.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::session::SessionRef;

/// A shell command, with the flag that gave it.
pub struct UserCommand {
    flag: &'static str,
    script: String,
}

impl UserCommand {
    pub fn new(flag: &'static str, script: Option<String>) -> Result<Option<Self>> {
        let Some(script) = script else {
            return Ok(None);
        };
        // An unset shell variable would otherwise pass for a restore that worked.
        ensure!(!script.trim().is_empty(), "{flag} is empty");
        Ok(Some(Self { flag, script }))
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
        let status = shell
            .status()
            .with_context(|| format!("cannot run {}", self.flag))?;
        // The script is not quoted: it may hold a database password.
        ensure!(status.success(), "{} failed ({status})", self.flag);
        Ok(())
    }
}
