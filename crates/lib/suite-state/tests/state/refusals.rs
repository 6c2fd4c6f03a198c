//! Mistakes that would lose data, or give a replay that only looks right.

use crate::{Scratch, assert_refused};

#[test]
fn a_folder_that_was_not_saved_is_left_alone() {
    let scratch = Scratch::new();
    scratch.save("a");
    let fixed = scratch.with_folder("--fixed-state");
    fixed.before_session("a", 0).unwrap();
    scratch.write("date/thesis", "years of work");
    for mode in ["--restore-state", "--fixed-state"] {
        let flags = [mode, "@/store", "--state-dir", "@/date"];
        let state = scratch.open(&flags).unwrap();
        assert_refused(state.check("a", 0), "was not saved");
        assert_refused(state.before_session("a", 0), "was not saved");
    }
    assert_eq!(scratch.read("date/thesis"), "years of work");
}

#[test]
fn a_saved_folder_may_be_spelled_another_way() {
    let scratch = Scratch::new();
    scratch.save("a");
    std::os::unix::fs::symlink("data", scratch.path("alias")).unwrap();
    for spelling in ["@/alias/", "@/store/../data/."] {
        let flags = ["--restore-state", "@/store", "--state-dir", spelling];
        scratch.open(&flags).unwrap().check("a", 0).unwrap();
    }
}

#[test]
fn half_of_a_state_is_not_restored() {
    let scratch = Scratch::new();
    scratch.write("uploads/file", "");
    let folders = ["--state-dir", "@/data", "--state-dir", "@/uploads"];
    let flags = [&["--save-state", "@/store"][..], &folders].concat();
    let saving = scratch.open(&flags).unwrap();
    saving.before_session("a", 0).unwrap();
    assert_refused(scratch.restore("a"), "uploads was saved too");
}

#[test]
fn a_missing_state_is_named_and_a_saved_one_is_not_overwritten() {
    let scratch = Scratch::new();
    scratch.save("a");
    let restoring = scratch.with_folder("--restore-state");
    assert_refused(restoring.check("b", 0), "no state for session b");
    assert_refused(restoring.check("a", 1), "a (occurrence 1)");
    let saving = scratch.with_folder("--save-state");
    assert_refused(saving.check("a", 0), "already holds a state");
}

#[test]
fn only_our_own_stores_are_used() {
    let scratch = Scratch::new();
    scratch.write("letters/one", "");
    let newer = r#"{"format":"session-suite states","version":2}"#;
    scratch.write("newer/store.json", newer);
    for (mode, store, cause) in [
        ("--save-state", "@/letters", "is not a store"),
        ("--restore-state", "@/missing", "there is no store"),
        ("--restore-state", "@/newer", "newer release"),
    ] {
        assert_refused(scratch.open(&[mode, store, "--state-dir", "@/data"]), cause);
    }
}

#[test]
fn flags_that_cannot_work_are_refused() {
    let scratch = Scratch::new();
    for (flags, cause) in [
        ("--state-dir @/data", "need one of"),
        ("--save-state @/s", "needs --state-dir or --save-command"),
        ("--save-state @/s --fixed-state @/s", "only one of"),
        ("--fixed-state @/s --save-command a", "--restore-command"),
        ("--fixed-state @/s --restore-command=", "is empty"),
        ("--save-state @/data/s --state-dir @/data", "overlap"),
        ("--save-state @/s --state-dir .", "the current folder"),
        ("--save-state @/s --state-dir @/typo", "is not a folder"),
    ] {
        let words: Vec<&str> = flags.split(' ').collect();
        let checked = scratch.open(&words).and_then(|state| state.check("a", 0));
        assert_refused(checked, cause);
    }
    let flags = scratch.flags(&["--save-state", "@/s", "--state-dir", "@/data"]);
    assert_refused(flags.open(2), "needs --jobs 1");
}
