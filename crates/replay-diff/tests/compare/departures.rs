use replay_diff::Settings;
use serde_json::json;

use crate::run::{NONE, Run, changes, changes_in, report};

/// One request for each kind of departure, and one that ran as recorded for each `""`.
fn departing(kinds: &[&str]) -> Run {
    let mut run = kinds.iter().fold(Run::new(), |run, _| run.html("<p>Hello"));
    for (record, kind) in run.records.iter_mut().zip(kinds) {
        if !kind.is_empty() {
            record["departures"] = json!([{"kind": kind, "detail": format!("bad {kind}")}]);
        }
    }
    run
}

#[test]
fn replays_that_fail_alike_do_not_pass() {
    for (kinds, found) in [
        (&["", "", "login"][..], &["as recorded → bad login"][..]),
        (&["", "failure", "failure"], &["as recorded → bad failure"]),
        (&["", "", "failure"], &[]),
        (&["", "status", "status"], &["as recorded → bad status"]),
        (&["body", "body", "status"], &["as recorded → bad status"]),
        (&["", "status"], &[]),
        (&["", "body", "invalid"], &[]),
    ] {
        let run = departing(kinds);
        assert_eq!(changes(&run, &run), found, "{kinds:?}");
        let allowing = Settings {
            allow_departures: true,
            ..Settings::default()
        };
        assert_eq!(changes_in(&report(&run, &run, None, &allowing)), NONE);
    }
}

#[test]
fn a_second_replay_that_could_not_log_in_teaches_no_noise() {
    let [expected, actual] = ["<p>Welcome", "<p>Broken"].map(|page| Run::new().html(page));
    let found = report(
        &expected,
        &actual,
        Some(&departing(&["login"])),
        &Settings::default(),
    );
    assert_eq!(changes_in(&found), ["Welcome → Broken"]);
}
