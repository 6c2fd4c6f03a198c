//! The paper's with_state replay.

use bookstore::{PASSWORD, pursue};

use super::Recording;

/// Dan registers in one session, and buys in the next, which alone is in `suite`.
fn dan_comes_back() -> Recording {
    let recording = Recording::of(|url| {
        pursue(url, "dan", PASSWORD, &["register"])?;
        pursue(url, "dan", PASSWORD, &["login", "buy"])
    });
    recording.shell.ok("tail -n 1 sessions > suite");
    recording
}

#[test]
fn a_session_gets_the_account_that_a_dropped_session_made() {
    let recording = dan_comes_back();
    let stateless = recording.fresh_shop("stateless");
    assert_eq!(recording.replay(&stateless, "suite").status, 1);
    assert!(stateless.new_orders().unwrap().is_empty());

    let original = recording.fresh_shop("data");
    recording.replay_as_recorded(&original, "--save-state states --state-dir data sessions");
    drop(original);
    recording.shell.ok("rm -r data");

    let shop = recording.fresh_shop("data");
    for _ in 0..2 {
        recording.replay_as_recorded(&shop, "--restore-state states --state-dir data suite");
        assert_eq!(shop.new_orders().unwrap(), recording.orders);
    }
}

#[test]
fn a_fixed_state_lets_one_name_be_registered_twice() {
    let recording = dan_comes_back();
    recording.shell.ok("head -n 1 sessions | sed p > twins");
    let shop = recording.fresh_shop("data");
    let hook = r#"--after-session 'echo "$SESSION_OCCURRENCE" | tee -a seen'"#;
    let flags = format!("--fixed-state fixed --state-dir data {hook} twins");
    let replay = recording.replay_as_recorded(&shop, &flags);

    assert_eq!(recording.read("seen"), "0\n1\n");
    assert!(replay.stdout.lines().all(|line| line.starts_with('{')));
    assert_eq!(recording.replay(&shop, "twins").status, 1);
}

#[test]
fn a_failed_restore_stops_the_run_before_its_session() {
    let recording = dan_comes_back();
    let shop = recording.fresh_shop("data");
    let commands = r#"--save-command 'cp data/* "$STATE_DIR"' --restore-command false"#;
    let replay = recording.replay(&shop, &format!("--fixed-state fixed {commands} sessions"));

    assert_eq!(replay.status, 2);
    assert!(
        replay.stderr.contains("--restore-command failed"),
        "{}",
        replay.stderr
    );
    assert_eq!(replay.records("error").len(), 1);
    assert!(shop.new_orders().unwrap().is_empty());
}
