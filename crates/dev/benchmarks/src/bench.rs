//! The work folder: inputs, peers and the commands that run in it.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, iter};

use anyhow::{Context, Result, ensure};

use crate::Timing;

pub struct Bench {
    work: PathBuf,
    data: Option<PathBuf>,
    programs: PathBuf,
    runs: usize,
}

impl Bench {
    pub(crate) fn new(work: Option<PathBuf>, data: Option<PathBuf>, runs: usize) -> Result<Self> {
        let example = env::current_exe()?;
        let target = example
            .ancestors()
            .nth(3)
            .context("not run from a target folder")?;
        let work = path::absolute(work.unwrap_or_else(|| target.join("bench")))?;
        fs::create_dir_all(&work)?;
        Ok(Self {
            work,
            data: data.map(path::absolute).transpose()?,
            programs: target.join("release"),
            runs: runs.max(1),
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.work.join(name)
    }

    /// Whether `--data` has this file. Scripts reach it as `"$DATA/name"`.
    pub fn has_data(&self, name: &str) -> bool {
        let found = self.data_path(name).is_some();
        if !found {
            eprintln!("left out: rows that need {name} from --data");
        }
        found
    }

    pub fn data_path(&self, name: &str) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join(name)).filter(|path| path.exists())
    }

    /// Writes an input into the work folder, unless an earlier run did.
    pub fn generate(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if self.path(name).exists() {
            return Ok(());
        }
        eprintln!("generating {name}");
        let partial = self.path(&format!("{name}.{}.partial", std::process::id()));
        let mut file = BufWriter::with_capacity(1 << 20, File::create(&partial)?);
        write(&mut file)?;
        file.into_inner()?.sync_all()?;
        Ok(fs::rename(partial, self.path(name))?)
    }

    /// Like [`Self::generate`], from a script's output.
    pub fn derive(&self, name: &str, script: &str) -> Result<()> {
        if !self.path(name).exists() {
            eprintln!("generating {name}");
            self.output(&format!(
                "{{ {script}; }} > '{name}.partial'; mv '{name}.partial' '{name}'"
            ))?;
        }
        Ok(())
    }

    /// Installs packages from PyPI for the `python` that scripts run.
    pub fn pip_install(&self, packages: &[&str]) -> Result<()> {
        let packages = packages.join(" ");
        self.output(&format!(
            "[ -d venv ] || python3 -m venv venv; venv/bin/pip install -q --disable-pip-version-check {packages}"
        ))?;
        Ok(())
    }

    /// Bash in the work folder, with our programs on `PATH` and `$PEERS` naming `scripts/peers`.
    pub fn command(&self, script: &str) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [self.programs.clone(), self.path("venv/bin")];
        let mut command = Command::new("bash");
        command
            .args(["-e", "-o", "pipefail", "-c", script])
            .current_dir(&self.work)
            .env(
                "PATH",
                env::join_paths(folders.into_iter().chain(env::split_paths(&inherited)))?,
            )
            .env(
                "PEERS",
                Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../scripts/peers"),
            )
            .envs(self.data.iter().map(|data| ("DATA", data)))
            .stdin(Stdio::null());
        Ok(command)
    }

    /// Runs a script untimed and gives its stdout, trimmed.
    pub fn output(&self, script: &str) -> Result<String> {
        let output = self.command(script)?.stderr(Stdio::inherit()).output()?;
        ensure!(
            output.status.success(),
            "`{script}` failed: {}",
            output.status
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// One run, its stdout thrown away.
    pub fn time_once(&self, script: &str) -> Result<Timing> {
        Timing::of(self.command(script)?.stdout(Stdio::null()))
            .with_context(|| format!("`{script}`"))
    }

    /// The median of `--runs` runs.
    pub fn time(&self, script: &str) -> Result<Timing> {
        self.side_by_side([script]).map(|[timing]| timing)
    }

    /// Medians of scripts that take turns, so that all meet the same machine.
    pub fn side_by_side<const N: usize>(&self, scripts: [&str; N]) -> Result<[Timing; N]> {
        let mut timings = [const { Vec::new() }; N];
        for _ in 0..self.runs {
            for (script, runs) in iter::zip(scripts, &mut timings) {
                runs.push(self.time_once(script)?);
            }
        }
        Ok(timings.map(|mut runs| {
            runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
            runs[runs.len() / 2]
        }))
    }
}
