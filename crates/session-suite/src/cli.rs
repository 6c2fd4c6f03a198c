//! `session-suite`: the way in to the other programs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use clap_complete::Shell;
use suite_cli::{Console, Outcome, Tool, counted, write_file};

use crate::{Program, man, programs};

const EXAMPLES: &str = "\
Examples:
  log2sess < access.log | ctx | lattice | reduce -k 3 > suite.ndjson
  suite-replay --target http://127.0.0.1:8080 suite.ndjson > new.ndjson
  replay-diff old.ndjson new.ndjson";

/// Turn a web application's traffic into a small regression suite.
///
/// The work is done by small programs that are joined by pipes. Each has its own --help. This one
/// lists them, and writes their man pages and shell completions.
#[derive(Parser)]
#[command(name = "session-suite", after_help = overview(), disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Subcommand)]
enum Task {
    /// Write every program's man page
    ///
    /// They go to DIR/man1. By default DIR is the share/man beside the programs' own folder, where
    /// man finds them.
    Man {
        /// The folder that holds man1 [default: share/man beside the programs' folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Print completions for every program
    ///
    /// For bash or zsh, add `source <(session-suite completions SHELL)` to the shell's start-up
    /// file. For fish, add `session-suite completions fish | source`.
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let mut all = programs();
        all.push(Program::of::<Self>(None));
        match self.task {
            None => write!(
                console.out,
                "{}",
                suite_cli::command::<Self>().render_help()
            )?,
            Some(Task::Man { folder }) => {
                let folder = folder.map_or_else(installed_man_folder, Ok)?.join("man1");
                let pages = counted(write_pages(&all, &folder)?, "man page");
                console.summary(format_args!("wrote {pages} to {}", folder.display()))?;
            }
            Some(Task::Completions { shell }) => {
                console.out.write_all(&completions(&all, shell))?
            }
        }
        Ok(Outcome::Done)
    }
}

fn overview() -> String {
    let lines = programs().into_iter().map(|program| {
        let about = program.command.get_about().unwrap_or_default();
        let name = program.short_name.unwrap_or(program.command.get_name());
        format!("  {name:15}{about}\n")
    });
    format!("Programs:\n{}\n{EXAMPLES}", String::from_iter(lines))
}

fn installed_man_folder() -> Result<PathBuf> {
    let program = env::current_exe().context("cannot find the programs' folder; name a folder")?;
    let prefix = program.ancestors().nth(2).unwrap_or(Path::new("/"));
    Ok(prefix.join("share/man"))
}

fn write_pages(all: &[Program], folder: &Path) -> Result<u64> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut written = 0;
    for program in all {
        let page = man::page(program, all)?;
        for name in program.names() {
            write_file(&folder.join(format!("{name}.1")), &page)?;
            written += 1;
        }
    }
    Ok(written)
}

/// Made in memory, since the generator panics on a failed write.
fn completions(all: &[Program], shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    for program in all {
        for name in program.names() {
            clap_complete::generate(shell, &mut program.command.clone(), name, &mut script);
        }
    }
    script
}
