use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use session_needs::Order;
use suite_cli::{Console, Outcome, Tool, counted};
use suite_replay::conduct::{Secrets, listed, parse_target};
use url::Url;

use crate::folder::{Folder, stamp};
use crate::gaps::Gaps;
use crate::har;
use crate::hurl::{Needed, Script, Writes, write_private};
use crate::suite::Suite;

/// No such name resolves, so a reader that sends the requests reaches nothing by mistake.
const NOWHERE: &str = "http://target.invalid";

const EXAMPLES: &str = "\
Examples:
  suite-export --to har --target http://127.0.0.1:8080 suite.ndjson > suite.har
  suite-export --to hurl --out tests --secrets secrets.txt --secrets-out hurl.secrets suite.ndjson
  hurl --test --jobs 1 --variable target=http://127.0.0.1:8080 --secrets-file hurl.secrets tests/*.hurl";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One HAR 1.2 file on standard output, with a page for each session
    Har,
    /// One Hurl file for each session, in the folder --out
    Hurl,
}

/// Export a suite as a HAR file or as Hurl files.
///
/// Hurl files take tokens and created ids from the live responses, and check what suite-replay
/// checks. What a format cannot say is marked in the file and counted.
#[derive(clap::Parser)]
#[command(name = "suite-export", after_help = EXAMPLES)]
pub struct Cli {
    /// The sessions [default: standard input]
    suite: Option<PathBuf>,

    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Format,

    /// Export only the sessions of this host, where the suite has several
    #[arg(long, value_name = "NAME")]
    host: Option<String>,

    /// The order of the sessions [default: recorded, but the file's for a HAR file that only reads]
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    order: Option<Order>,

    /// The scheme, host and port of every URL [default: http://target.invalid]
    #[arg(long, value_name = "URL", value_parser = parse_target, help_heading = "HAR")]
    #[allow(rustdoc::bare_urls, reason = "this is help text")]
    target: Option<Url>,

    #[command(flatten)]
    hurl: HurlFlags,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Hurl")]
struct HurlFlags {
    /// The folder to write to. An earlier export's files are replaced, and all others are kept
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Let the files send more than GET, HEAD and OPTIONS to a target that is not loopback
    #[arg(long)]
    allow_writes: bool,

    /// The secrets file of suite-replay, to be translated into --secrets-out
    #[arg(long, value_name = "FILE", requires = "secrets_out")]
    secrets: Option<PathBuf>,

    /// Where to write those secrets for Hurl's --secrets-file, with mode 0600
    #[arg(long, value_name = "FILE", requires = "secrets")]
    secrets_out: Option<PathBuf>,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let suite = Suite {
            records: console.records(self.suite.as_deref())?,
            host: self.host,
            order: self.order,
        };
        let (gaps, mark) = match self.to {
            Format::Har => {
                ensure!(
                    self.hurl == HurlFlags::default(),
                    "--out, --allow-writes and --secrets are for --to hurl; a HAR file goes to standard output"
                );
                (to_har(suite, self.target, console)?, "a comment")
            }
            Format::Hurl => {
                ensure!(
                    self.target.is_none(),
                    "--target is for --to har; give Hurl `--variable target=URL` when it runs"
                );
                let gaps = self.hurl.export(suite, self.suite.as_deref(), console)?;
                (gaps, "`# NOTE`")
            }
        };
        if let Some(gaps) = gaps.described() {
            console.warn(format_args!("each marked by {mark}: {gaps}"));
        }
        Ok(Outcome::Done)
    }
}

fn to_har(suite: Suite, target: Option<Url>, console: &mut Console) -> Result<Gaps> {
    let target = target.map_or_else(|| NOWHERE.parse(), Ok)?;
    let (size, gaps) = har::export(suite, &target, &mut console.out)?;
    let origin = target.origin().ascii_serialization();
    console.summary(format_args!("{size}, addressed to {origin}"))?;
    Ok(gaps)
}

impl HurlFlags {
    fn export(self, suite: Suite, input: Option<&Path>, console: &mut Console) -> Result<Gaps> {
        let Some(out) = &self.out else {
            bail!("--to hurl writes a file for each session: name their folder with --out");
        };
        if let Some(path) = &self.secrets_out {
            let inputs = [input, self.secrets.as_deref()];
            ensure!(
                !inputs
                    .iter()
                    .any(|&input| suite_cli::would_overwrite(path, input)),
                "--secrets-out would overwrite an input"
            );
        }
        let secrets = self.secrets.as_deref().map(Secrets::open).transpose()?;
        let writes = match self.allow_writes {
            true => Writes::Anywhere,
            false => Writes::OnLoopback,
        };
        let folder = Folder::open(out)?;
        let (mut gaps, mut needed) = (Gaps::default(), Needed::default());
        let mut twins: HashMap<u128, u32> = HashMap::new();
        let progress = console.progress(None, "sessions");
        let size = suite.export(
            |session, placing| {
                let mut script = Script::placed(session, writes, placing, secrets.as_ref())?;
                stamp(&mut script.text);
                Ok(script)
            },
            |script| {
                let count = twins.entry(key_of(&script.name)).or_default();
                let name = match std::mem::replace(count, *count + 1) {
                    0 => format!("{}.hurl", script.name),
                    occurrence => format!("{}_{occurrence}.hurl", script.name),
                };
                folder.add(&name, script.text.as_bytes())?;
                for (name, content) in &script.bodies {
                    folder.add(name, content)?;
                }
                gaps.merge(script.gaps);
                needed.merge(script.needed);
                progress.inc(1);
                Ok(())
            },
        )?;
        drop(progress);
        let translated = secrets.map(|secrets| needed.file(&secrets)).transpose()?;
        if let Some((path, text)) = self.secrets_out.as_deref().zip(translated) {
            write_private(path, &text)?;
        }
        let cleared = folder.commit()?;
        let mut summary = format!("{size}, in {}", out.display());
        if cleared.removed > 0 {
            summary += &format!("; removed {}", counted(cleared.removed, "older file"));
        }
        summary += "\nRun them with `hurl --test --jobs 1 --variable target=URL`";
        match &self.secrets_out {
            Some(path) => summary += &format!(" and `--secrets-file {}`", path.display()),
            None if needed.names().next().is_none() => {}
            None => {
                let names = listed(needed.names());
                summary += &format!(" and `--secret NAME=VALUE` for {names}");
            }
        }
        console.summary(summary)?;
        if !cleared.edited.is_empty() {
            console.warn(format_args!(
                "kept, since they were edited, though the suite no longer has them: {}",
                listed(cleared.edited)
            ));
        }
        Ok(gaps)
    }
}

/// A quarter of the memory that the name would take.
fn key_of(name: &str) -> u128 {
    let mut key = [0; 16];
    key.copy_from_slice(&blake3::hash(name.as_bytes()).as_bytes()[..16]);
    u128::from_le_bytes(key)
}
