//! `suite-update` night after night, and whatever can go wrong in one.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::json;

use crate::reduce::{bookstore, session, sorted_ids};
use crate::shell::Shell;

const UPDATE: &str = "suite-update --store suite.db";

/// Has the rows of four generated days in `day1` to `day4`.
fn days() -> Shell {
    let shell = Shell::new();
    for day in 1..=4_u64 {
        let visit = |number: u64| {
            let bits = (day * 1000 + number).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20;
            let pages = ('g'..='z')
                .zip(0..)
                .filter(|(_, page)| bits >> (2 * page) & 3 == 0);
            let pages: String = pages.map(|(name, _)| format!(" {name}")).collect();
            session(&format!("{day}-{number}"), &format!("home{pages}"))
        };
        shell.write("sessions", (0..60).map(visit).collect::<String>());
        shell.ok(&format!("ctx < sessions > day{day}"));
    }
    shell
}

#[test]
fn us7_displaces_us2_and_us8_is_not_stored() {
    let shell = bookstore();
    let feed = |input| {
        shell.ok(&format!(
            "ctx -q < {input} | {UPDATE} -k 1 --changes changes"
        ))
    };
    assert_eq!(sorted_ids(&feed("fig2")), "us2 us6");

    let night = feed("us7");
    assert_eq!(sorted_ids(&night), "us6 us7");
    assert!(
        night
            .stderr
            .contains("1 came in (us7), 1 displaced (us2 by us7)")
    );
    assert!(
        night.stderr.contains("2 of the 7 sessions seen") && night.stderr.contains("(64% saved)"),
        "{}",
        night.stderr
    );
    let displaced = json!({"type": "displaced", "session": "us2", "by": "us7"});
    assert_eq!(shell.ok("cat changes").records("displaced"), [displaced]);

    assert!(feed("us8").stderr.contains("none came in, none displaced"));
    assert!(feed("us7").stderr.contains("fed before"));
    assert_eq!(shell.ok(UPDATE).stdout, night.stdout);
}

#[test]
fn a_budget_on_the_stores_context_goes_by_all_the_traffic_fed() {
    let shell = Shell::new();
    let popular: String = (0..5)
        .map(|n| session(&format!("popular{n}"), "cart"))
        .collect();
    shell.write("day", popular + &session("rare", "help faq"));
    shell.ok(&format!("ctx < day | {UPDATE}"));

    assert_eq!(
        sorted_ids(&shell.ok(&format!("{UPDATE} | ctx | reduce --budget 1"))),
        "rare"
    );
    let informed = shell.ok(&format!("{UPDATE} --context | lattice | reduce --budget 1"));
    assert!(sorted_ids(&informed).starts_with("popular"));
    assert!(
        informed
            .stderr
            .contains("2 base requests (28.6% of the traffic)")
    );
}

#[test]
fn what_does_not_fit_the_store_is_refused_with_the_reason() {
    let shell = bookstore();
    shell.ok(&format!(
        "ctx < fig2 | {UPDATE} -k 2 --seed 5; cp suite.db before"
    ));
    let cases = [
        ("ctx", "-k 3", "made with -k 2"),
        ("ctx", "--heuristic one-per-node", "made with -k 2"),
        ("ctx", "--changes ./suite.db", "would overwrite the store"),
        ("ctx", "--seed 0", "made with --seed 5"),
        ("ctx --literal", "", "literal was false and is now true"),
        (
            "ctx | head -n 3 | tail -n 2",
            "",
            "outside the open and close records",
        ),
        ("cat", "", "pipe it through ctx first"),
    ];
    for (stage, flags, reason) in cases {
        shell.fails(&format!("cat us7 | {stage} | {UPDATE} {flags}"), reason);
    }
    shell.ok("cmp suite.db before");

    // SQLite's header has the format version at byte 60 and the application's id at 68.
    let store = fs::read(shell.path("suite.db")).unwrap();
    let changed = |at: usize| [&store[..at], &[2], &store[at + 1..]].concat();
    let files = [
        (changed(63), "it has format 2"),
        (changed(68), "not a store"),
        (b"x".to_vec(), "not a store"),
        (b"my notes\n".repeat(200), "not a store"),
        (store[..5000].to_vec(), "malformed"),
    ];
    for (bytes, reason) in files {
        shell.write("suite.db", &bytes);
        shell.fails(&format!("ctx < us7 | {UPDATE}"), reason);
        assert!(fs::read(shell.path("suite.db")).unwrap() == bytes);
    }
}

#[test]
fn reading_makes_no_store() {
    let shell = Shell::new();
    shell.fails(UPDATE, "there is no store suite.db, and no input");
    // A first night may hold all its sessions back.
    let ran = shell.ok(&format!("ctx -q | {UPDATE} -q; [ ! -e suite.db ]"));
    assert!(ran.stdout.is_empty() && ran.stderr.contains("there is no store suite.db yet"));
}

#[test]
fn a_store_of_version_1_opens_knows_its_batch_and_takes_more() {
    let shell = Shell::new();
    shell.ok(&format!(
        r#"cp "$TESTDATA"/stores/version-1* .; mv version-1.db suite.db; chmod u+w suite.db
           {UPDATE} | cmp - <(reduce -k 2 --seed 7 version-1-monday.ndjson)"#
    ));
    let again = shell.ok(&format!("{UPDATE} version-1-monday.ndjson"));
    assert!(again.stderr.contains("fed before"));
    shell.ok(&format!(
        "{UPDATE} version-1-tuesday.ndjson | cmp - <(cat version-1-*.ndjson | reduce -k 2 --seed 7)"
    ));
}

#[test]
fn a_stage_that_dies_halfway_changes_nothing() {
    let shell = days();
    shell.ok(&format!("{UPDATE} day1; cp suite.db before"));
    shell.fails(&format!("head -n 41 day2 | {UPDATE}"), "the stream is cut");
    shell.fails(&format!("head -c 5000 day2 | {UPDATE}"), "broken record");
    shell.fails(
        &format!("(cat sessions; echo '{{') | ctx | {UPDATE}"),
        "ctx failed",
    );
    shell.ok(&format!(
        "cmp suite.db before; {UPDATE} day2 | cmp - <(cat day[12] | reduce)"
    ));
}

#[test]
fn a_full_disk_at_any_point_leaves_the_store_whole() {
    let shell = days();
    let before = shell.ok(&format!("{UPDATE} day1 --context")).stdout;
    let after = shell
        .ok(&format!("cp suite.db before; {UPDATE} day2 --context"))
        .stdout;
    let needed_kib = shell.path("suite.db").metadata().unwrap().len() / 1024;
    for kib in (0..needed_kib).step_by(6) {
        // Past the limit, writes fail as they do on a full disk.
        let limited = format!("cp before suite.db; trap '' XFSZ; ulimit -f {kib}; {UPDATE} day2");
        shell.fails(&limited, "suite.db was not updated");
        assert!(
            shell.ok(&format!("{UPDATE} --context")).stdout == before,
            "{kib} KiB"
        );
        assert!(
            shell.ok(&format!("{UPDATE} day2 --context")).stdout == after,
            "{kib} KiB"
        );
    }
}

#[test]
fn writers_at_once_take_turns() {
    let shell = days();
    for _ in 0..5 {
        let ran = shell.ok(&format!(
            "rm -f suite.db; for day in 1 2 3 4 4; do {UPDATE} -q day$day > /dev/null & runs+=($!); done
             for run in ${{runs[@]}}; do wait $run; done
             {UPDATE} | cmp - <(cat day? | reduce -q)"
        ));
        assert!(
            ran.stderr.contains("of the 240 sessions seen"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn after_each_of_200_kills_the_store_is_whole_and_the_night_can_be_run_again() {
    let shell = days();
    let context = |input: &str| shell.ok(&format!("{UPDATE} --context {input}")).stdout;
    let first = context("day1");
    let stored = fs::read(shell.path("suite.db")).unwrap();
    let start = Instant::now();
    let second = context("day2");
    let whole_run = start.elapsed();

    let mut within_a_transaction = 0;
    for kill in 0..200_u32 {
        // Every fifth kill hits the run that makes the store.
        let (file, day, before, after) = match kill % 5 {
            0 => (&[][..], "day1", "", &first),
            _ => (&stored[..], "day2", &*first, &second),
        };
        shell.write("suite.db", file);
        let mut command = shell.command(&format!("exec {UPDATE} -q {day}"));
        let mut run = command.stdout(Stdio::null()).spawn().unwrap();
        let mut pause = whole_run * (kill.wrapping_mul(2_654_435_761) >> 22) / 1024;
        if kill % 2 == 0 {
            wait_for_journal(&shell, &mut run);
            pause /= 3;
        }
        thread::sleep(pause);
        run.kill().unwrap();
        run.wait().unwrap();
        within_a_transaction += u32::from(shell.path("suite.db-journal").exists());

        let found = context("<(ctx -q)");
        assert!(found == before || found == *after, "kill {kill}");
        assert!(context(day) == *after, "kill {kill}");
    }
    assert!(within_a_transaction > 0, "no kill tested anything");
}

fn wait_for_journal(shell: &Shell, run: &mut Child) {
    while !shell.path("suite.db-journal").exists() && run.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_micros(200));
    }
}

#[cfg(feature = "log-to-sessions")]
#[test]
fn the_nightly_line_keeps_a_session_whole_over_midnight_and_a_failed_night() {
    let shell = Shell::new();
    let line = |client, time, path| {
        format!("10.0.0.{client} - - [{time}:00 +0000] \"GET /{path} HTTP/1.1\" 200 5\n")
    };
    shell.write(
        "1.log",
        line(1, "10/Mar/2025:09:00", "help") + &line(2, "10/Mar/2025:23:58", "cart"),
    );
    shell.write(
        "2.log",
        line(2, "11/Mar/2025:00:03", "pay") + &line(3, "11/Mar/2025:23:00", "faq"),
    );
    let night = |log, flags| format!("log2sess --carry open.ndjson {log} | ctx | {UPDATE} {flags}");

    shell.ok(&night("1.log", ""));
    shell.fails(
        &night("2.log", "--changes no/such/folder"),
        "was not updated",
    );
    shell.ok(&night("2.log", ""));
    let suite = shell.ok(&night("--flush", "")).stdout;
    assert_eq!(
        suite,
        shell
            .ok("log2sess 1.log 2.log | ctx | lattice | reduce")
            .stdout
    );
    assert_eq!(suite.lines().count(), 3);
}
