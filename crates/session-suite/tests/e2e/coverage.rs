//! `coverage-diff`.

use crate::shell::Shell;

fn lcov(file: &str, covered: &[u32]) -> String {
    let lines = (1..=10).map(|line| format!("DA:{line},{}\n", u8::from(covered.contains(&line))));
    format!("SF:{file}\n{}end_of_record\n", lines.collect::<String>())
}

#[test]
fn two_formats_of_one_run_do_not_differ() {
    let ran = Shell::new()
        .ok("coverage-diff $TESTDATA/coverage/cart.jacoco.xml - < $TESTDATA/coverage/cart.lcov");
    let last = ran.stdout.lines().last().unwrap();
    let fixed = r#"{"type":"summary","a_covered":2,"b_covered":2,"lost":0,"gained":0,"#;
    assert!(last.starts_with(fixed), "{last}");
    assert_eq!(ran.records("coverage").len(), 2);
}

#[test]
fn a_loss_fails_unless_the_threshold_allows_it() {
    let shell = Shell::new();
    shell
        .write("a", lcov("f", &[1, 2, 3, 4]))
        .write("b", lcov("f", &[1, 2, 9]));
    let ran = shell.run("coverage-diff a b --format table");
    assert_eq!(ran.status, 1);
    assert_eq!(
        ran.stdout,
        "File                       A            B  Lost  Gained  Lost lines\n\
         f                4/10  40.0%  3/10  30.0%     2       1  3-4\n\
         Total of 1 file  4/10  40.0%  3/10  30.0%     2       1\n"
    );
    assert_eq!(shell.run("coverage-diff a b --max-lost 49%").status, 1);
    shell.ok("coverage-diff a b --max-lost 50%; coverage-diff a b --max-lost 2");
}

#[test]
fn a_folder_is_narrowed_to_a_suite() {
    let shell = Shell::new();
    let session = |id: &str| format!("{{\"type\":\"session\",\"id\":\"{id}\",\"requests\":[]}}\n");
    shell
        .write("runs/aa-0.lcov", lcov("f", &[1]))
        .write("runs/aa-1.lcov", lcov("f", &[1, 2]))
        .write("runs/bb-0.lcov", lcov("f", &[5, 6]))
        .write("one", session("aa"))
        .write("twins", session("aa").repeat(2))
        .write("stranger", session("cc"));
    for (suite, lost) in [("one", 3), ("twins", 2)] {
        let ran = shell.run(&format!("coverage-diff runs runs --b-suite {suite}"));
        assert_eq!(ran.records("summary")[0]["lost"], lost);
    }
    shell.fails(
        "coverage-diff runs runs --a-suite stranger",
        "no report for session cc",
    );
    shell.fails(
        "coverage-diff runs/aa-0.lcov runs --a-suite one",
        "is no folder",
    );
}

#[test]
fn reports_that_share_no_file_get_a_prefix_that_works() {
    let shell = Shell::new();
    shell
        .write(
            "a",
            lcov("/ci/main/src/f", &[1]) + &lcov("/ci/main/vendor/g", &[1]),
        )
        .write("b", lcov("src/f", &[1]));
    shell.fails("coverage-diff a b", "try --strip-prefix /ci/main/");
    let ran = shell.ok("coverage-diff a b --strip-prefix /ci/main/ --exclude vendor");
    assert_eq!(ran.records("coverage")[0]["file"], "src/f");
    shell.fails("coverage-diff a b --include lib", "leave no file of a");
}
