use replay_diff::{Settings, compare};
use serde_json::json;

use crate::run::{NONE, Run, changes, changes_in, report};

/// Each session with its number of requests.
fn sessions(sessions: &[(&str, u32)]) -> Run {
    let requests = sessions
        .iter()
        .flat_map(|(id, requests)| (0..*requests).map(move |page| (id, page)));
    requests.fold(Run::new(), |run, (id, page)| {
        run.page(id, &format!("/{page}"), &format!("<p>{id} {page}"))
    })
}

fn kinds(expected: &Run, actual: &Run) -> Vec<String> {
    let findings = report(expected, actual, None, &Settings::default()).findings;
    findings
        .iter()
        .map(|found| format!("{} {} ×{}", found.kind, found.first.session, found.count))
        .collect()
}

fn error_of(expected: &Run, actual: &Run) -> String {
    let result = compare(
        expected.input(),
        actual.input(),
        None,
        &Settings::default(),
        |_| {},
    );
    format!("{:#}", result.unwrap_err())
}

#[test]
fn the_order_of_sessions_does_not_count() {
    let (old, new) = (
        sessions(&[("a", 2), ("b", 3), ("c", 1)]),
        sessions(&[("c", 1), ("b", 3), ("a", 2)]),
    );
    let found = report(&old, &new, Some(&new), &Settings::default());
    assert_eq!(changes_in(&found), NONE);
    assert_eq!(
        (
            found.totals.sessions,
            found.totals.exchanges,
            found.unrepeated
        ),
        (3, 6, 0)
    );
}

#[test]
fn what_one_side_lacks_is_a_finding() {
    let full = sessions(&[("a", 3), ("b", 2), ("c", 2)]);
    let cut = sessions(&[("a", 1), ("c", 1)]);
    assert_eq!(
        kinds(&full, &cut),
        [
            "missing-exchange a ×2",
            "missing-session b ×2",
            "missing-exchange c ×1"
        ]
    );
    assert_eq!(
        kinds(&cut, &full),
        [
            "extra-exchange a ×2",
            "extra-session b ×2",
            "extra-exchange c ×1"
        ]
    );
    assert_eq!(
        kinds(&sessions(&[("a", 1)]), &Run::new()),
        ["missing-session a ×1"]
    );
}

#[test]
fn a_reduced_suite_is_compared_with_its_part_of_the_full_one() {
    let settings = Settings {
        shared_sessions: true,
        ..Settings::default()
    };
    let (full, reduced) = (
        sessions(&[("a", 2), ("b", 1), ("c", 1)]),
        Run::new().page("b", "/0", "<p>b 7"),
    );
    assert_eq!(
        changes_in(&report(&full, &reduced, None, &settings)),
        ["0 → 7"]
    );
    assert_eq!(
        changes_in(&report(&reduced, &full, None, &settings)),
        ["7 → 0"]
    );
    let strangers = compare(
        full.input(),
        sessions(&[("z", 1)]).input(),
        None,
        &settings,
        |_| {},
    );
    assert!(
        strangers
            .unwrap_err()
            .to_string()
            .contains("share no session")
    );
}

#[test]
fn twins_are_told_apart_and_the_command_replays_one() {
    let twins = |second_price| {
        let mut run = Run::new()
            .page("a", "/", "9.99")
            .page("b", "/", second_price);
        run.records[1]["session"] = "a".into();
        run.records[1]["occurrence"] = 1.into();
        run.target("http://127.0.0.1:8080")
    };
    let findings = report(&twins("9.99"), &twins("8.99"), None, &Settings::default()).findings;
    assert_eq!(
        findings[0].replay,
        "suite-replay --target http://127.0.0.1:8080 --session a:1 < 'my suite.ndjson'"
    );
}

#[test]
fn equal_bodies_are_not_decoded() {
    let run = |body| Run::new().respond("s", "/", json!({"status": 200, "body": {"base64": body}}));
    assert_eq!(changes(&run("not base64"), &run("not base64")), NONE);
    assert!(
        error_of(&run("not base64"), &run("AA==")).starts_with("run: line 1: a body is not base64")
    );
}

#[test]
fn a_replay_that_is_cut_or_empty_is_refused() {
    let whole = sessions(&[("a", 1)]).target("http://127.0.0.1:8080");
    let mut cut = whole.clone();
    cut.records.pop();
    assert!(error_of(&whole, &cut).contains("the stream is cut"));
    assert!(error_of(&cut, &whole).contains("the stream is cut"));
    assert!(error_of(&Run::new(), &whole).contains("holds no exchange"));
}

#[test]
fn two_replays_without_any_response_do_not_pass() {
    let run = Run::new().respond("s", "/", serde_json::Value::Null);
    let outcome =
        replay_diff::compare(run.input(), run.input(), None, &Settings::default(), |_| {});
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .contains("nothing was compared")
    );
}
