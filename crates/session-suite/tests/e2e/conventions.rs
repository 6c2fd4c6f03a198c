//! What holds for every tool.

use crate::shell::Shell;

const PROGRAMS: [&str; 14] = [
    "suite-record",
    "log-to-sessions",
    "log2sess",
    "sessions-to-context",
    "ctx",
    "context-to-lattice",
    "lattice",
    "lattice-reduce",
    "reduce",
    "suite-update",
    "suite-replay",
    "coverage-diff",
    "replay-diff",
    "suite-report",
];

#[test]
fn every_program_tells_its_version() {
    let shell = Shell::new();
    for program in PROGRAMS {
        let version = shell.ok(&format!("{program} --version")).stdout;
        assert!(
            version.contains(env!("CARGO_PKG_VERSION")),
            "{program}: {version}"
        );
    }
}

#[test]
fn a_wrong_flag_leaves_an_error_record() {
    let shell = Shell::new();
    for program in PROGRAMS {
        let ran = shell.fails(&format!("{program} --no-such-flag"), "--no-such-flag");
        assert_eq!(ran.records("error")[0]["tool"], program);
    }
}
