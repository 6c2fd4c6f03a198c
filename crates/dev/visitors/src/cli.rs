use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use suite_cli::{Console, Outcome, Tool};

use crate::Model;

/// Send generated visitors to an application on loopback, one after the other.
#[derive(clap::Parser)]
#[command(name = "visit")]
pub struct Cli {
    /// The visitors' roles and aims
    model: PathBuf,

    /// The application, or the recorder in front of it
    #[arg(long, value_name = "URL")]
    target: String,

    #[arg(long, value_name = "N")]
    sessions: u32,

    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let read = || fs::read_to_string(&self.model)?.parse::<Model>();
        let model = read().with_context(|| self.model.display().to_string())?;
        console.summary(model.visit(&self.target, self.sessions, self.seed)?)?;
        Ok(Outcome::Done)
    }
}
