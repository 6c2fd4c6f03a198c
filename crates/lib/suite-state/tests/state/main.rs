//! Saving and restoring, through the flags.

mod commands;
mod folders;
mod refusals;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use suite_state::{AppState, StateFlags};
use tempfile::TempDir;

#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    state: StateFlags,
}

/// A scratch folder with an empty `data/` in it. In flags, `@` stands for its path.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        fs::create_dir(scratch.path("data")).unwrap();
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn flags(&self, flags: &[&str]) -> StateFlags {
        let root = self.0.path().to_str().unwrap();
        let words = ["replay"].iter().chain(flags);
        Cli::parse_from(words.map(|word| word.replace('@', root))).state
    }

    fn open(&self, flags: &[&str]) -> Result<AppState> {
        self.flags(flags).open(1)
    }

    /// With `data/` as the state and `store/` as the store.
    fn with_folder(&self, mode: &str) -> AppState {
        let flags = [mode, "@/store", "--state-dir", "@/data"];
        self.open(&flags).unwrap()
    }

    fn save(&self, id: &str) {
        let state = self.with_folder("--save-state");
        state.before_session(id, 0).unwrap();
    }

    fn restore(&self, id: &str) -> Result<()> {
        self.with_folder("--restore-state").before_session(id, 0)
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = format!("{:#}", result.err().expect("it was not refused"));
    assert!(message.contains(cause), "no `{cause}` in: {message}");
}
