//! Runs `docs/cookbook.md`: each `sh` block must succeed, and print the `text` block after it.

use bookstore::{Bookstore, Fault, Options};

use super::Recording;

#[test]
fn every_recipe_runs_and_prints_what_it_shows() {
    let recording = Recording::of(|site| bookstore::send_visitors(site, 25, 1));
    let shell = &recording.shell;
    shell.ok(
        "mv capture capture.ndjson; mv secrets secrets.txt; cp $TESTDATA/bookstore.log access.log",
    );
    let main = recording.fresh_shop("main");
    let branch = Bookstore::start_with(Options {
        data: shell.path("branch"),
        fault: Some(Fault::Logic),
        ..Options::default()
    });
    let branch = branch.unwrap();
    let targets = format!("MAIN={} BRANCH={}", main.url(), branch.url());

    let page = shell.ok("cat $TESTDATA/../docs/cookbook.md").stdout;
    let (mut recipes, mut printed) = (0, String::new());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => {
                // `wc` pads its numbers on some systems.
                printed = shell
                    .ok(&format!("{targets}\n{script}"))
                    .stdout
                    .trim_start()
                    .to_owned();
                recipes += 1;
            }
            ("text", shown) => assert_eq!(printed, shown, "recipe {recipes}"),
            (language, _) => panic!("a block of `{language}` would not be tested"),
        }
    }
    assert!(recipes > 10);
}
