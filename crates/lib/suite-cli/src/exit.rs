//! From arguments to exit status.

use std::io::Write;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Error, Result, anyhow};
use clap::{ArgMatches, Args, Command, FromArgMatches};
use suite_records::{Failure, UpstreamFailure};

use crate::wording::bounded;
use crate::{Console, Outcome, Tool};

const FAILED: u8 = 2;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct CommonFlags {
    /// Write no summary and no progress to stderr
    #[arg(short, long)]
    quiet: bool,

    /// Threads for computing; no output depends on it [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// A tool's whole command line, for help, man pages and completions.
pub fn command<T: Tool>() -> Command {
    CommonFlags::augment_args(T::command()).version(env!("CARGO_PKG_VERSION"))
}

/// Runs a tool as the whole program.
pub fn main<T: Tool>() -> ExitCode {
    let command = command::<T>();
    let invoked_as = std::env::args_os()
        .next()
        .and_then(|path| Some(Path::new(&path).file_name()?.to_str()?.to_owned()));
    let name = invoked_as.unwrap_or_else(|| command.get_name().to_owned());
    let Ok(mut console) = Console::new(name) else {
        return ExitCode::from(FAILED);
    };
    let matches = match command.try_get_matches() {
        Ok(matches) => matches,
        Err(usage) => {
            let _ = usage.print();
            if !usage.use_stderr() {
                return ExitCode::SUCCESS;
            }
            return fail::<T>(console, &anyhow!("its command line is wrong"));
        }
    };
    let result = catch_unwind(AssertUnwindSafe(|| run::<T>(&matches, &mut console)))
        .unwrap_or_else(|_| Err(anyhow!("internal error")));
    match result {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Differences) => ExitCode::FAILURE,
        Err(_) if console.out.reader_left() => ExitCode::SUCCESS,
        Err(error) => {
            console.warn(format_args!("{error:#}"));
            fail::<T>(console, &error)
        }
    }
}

fn run<T: Tool>(matches: &ArgMatches, console: &mut Console) -> Result<Outcome> {
    let common = CommonFlags::from_arg_matches(matches)?;
    console.quiet = common.quiet;
    if let Some(threads) = common.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build_global()?;
    }
    // Once glibc has freed a block this large, it reuses smaller ones instead of asking the kernel anew.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(2 << 20)));
    let outcome = T::from_arg_matches(matches)?.run(console)?;
    console.out.flush()?;
    Ok(outcome)
}

/// Ends the output with an `error` record, so that no later stage takes it for whole.
fn fail<T: Tool>(mut console: Console, error: &Error) -> ExitCode {
    let spoils_a_file = T::APPENDS && console.out_is_file();
    if !console.out_is_terminal() && !spoils_a_file {
        let failure = match error.downcast_ref::<UpstreamFailure>() {
            Some(upstream) => upstream.failure.clone(),
            None => Failure {
                tool: console.name.clone(),
                // Later lines may quote the input, which must not reach a suite's file.
                message: bounded(format!("{error:#}").lines().next().unwrap_or_default()),
            },
        };
        let _ = console.out.record(&failure);
    }
    let _ = console.out.flush();
    ExitCode::from(FAILED)
}
