//! What holds for every tool.

use std::collections::BTreeSet;
use std::fs;

use crate::shell::Shell;

fn names() -> BTreeSet<String> {
    let programs = session_suite::programs();
    let names = programs.iter().flat_map(|program| program.names());
    names.chain(["session-suite"]).map(str::to_owned).collect()
}

#[test]
fn the_list_of_programs_has_every_binary() {
    let sources = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/bin")).unwrap();
    let binaries = sources.map(|source| {
        source
            .unwrap()
            .file_name()
            .to_string_lossy()
            .replace(".rs", "")
    });
    assert_eq!(names(), binaries.collect());
}

#[test]
fn every_program_tells_its_version() {
    let shell = Shell::new();
    for program in names() {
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
    for program in names() {
        let ran = shell.fails(&format!("{program} --no-such-flag"), "--no-such-flag");
        assert_eq!(ran.records("error")[0]["tool"], program);
    }
}

#[test]
fn every_name_has_a_man_page_with_its_flags_and_examples() {
    let shell = Shell::new();
    shell.ok("session-suite man pages");
    for program in session_suite::programs() {
        for name in program.names() {
            let page = fs::read_to_string(shell.path(&format!("pages/man1/{name}.1"))).unwrap();
            let page = page.replace("\\-", "-");
            assert!(page.contains(".SH EXAMPLES\n.nf\n"), "{name}");
            let flags = program
                .command
                .get_arguments()
                .filter(|flag| !flag.is_hide_set());
            for flag in flags.filter_map(|flag| flag.get_long()) {
                assert!(page.contains(&format!("--{flag}")), "{name} --{flag}");
            }
        }
    }
}

#[test]
fn bash_completes_flags_and_values_under_both_names() {
    let complete = |line: &str| {
        let script = format!(
            r#"eval "$(session-suite completions bash)"
            COMP_WORDS=({line}) COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            [[ $(complete -p "$COMP_WORDS") =~ -F\ ([^ ]+) ]]
            "${{BASH_REMATCH[1]}}" "$COMP_WORDS" "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[*]}}""#
        );
        Shell::new().ok(&script).stdout
    };
    assert_eq!(complete("reduce --heuristic co"), "cover\n");
    assert_eq!(complete("lattice-reduce --bud"), "--budget\n");
    assert_eq!(complete("suite-replay --allow-w"), "--allow-writes\n");
}
