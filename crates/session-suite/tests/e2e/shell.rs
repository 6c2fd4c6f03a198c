//! Shell scripts in a scratch folder, with the tools on `PATH`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub struct Shell {
    folder: TempDir,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Bash with `-e` and `pipefail`. `$TESTDATA` is the project's `testdata/`.
    pub fn command(&self, script: &str) -> Command {
        let this_test = env::current_exe().unwrap();
        let tools = this_test.ancestors().nth(2).unwrap();
        let mut command = Command::new("bash");
        command
            .args(["-e", "-o", "pipefail", "-c", script])
            .current_dir(self.folder.path())
            .env(
                "PATH",
                format!("{}:{}", tools.display(), env::var("PATH").unwrap()),
            )
            .env(
                "TESTDATA",
                Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata"),
            )
            // Whatever a tool keeps for its user stays in the scratch folder.
            .env("HOME", self.folder.path())
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, script: &str) -> Ran {
        let output = self.command(script).output().unwrap();
        Ran {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn ok(&self, script: &str) -> Ran {
        let ran = self.run(script);
        assert_eq!(ran.status, 0, "{script}\n{}", ran.stderr);
        ran
    }

    /// Asserts exit status 2 and a message that holds `cause`.
    #[track_caller]
    pub fn fails(&self, script: &str, cause: &str) -> Ran {
        let ran = self.run(script);
        assert_eq!(ran.status, 2, "{script}\n{}", ran.stderr);
        assert!(
            ran.stderr.contains(cause),
            "no `{cause}` in: {}",
            ran.stderr
        );
        ran
    }
}

impl Ran {
    /// The records of one type on stdout.
    pub fn records(&self, kind: &str) -> Vec<Value> {
        let all = self
            .stdout
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        all.filter(|record| record["type"] == kind).collect()
    }
}
