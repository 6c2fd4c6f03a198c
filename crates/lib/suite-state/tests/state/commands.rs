//! State by the user's commands, and the commands around each session.

use crate::{Scratch, assert_refused};

const SAVE: [&str; 2] = ["--save-command", r#"cp @/database "$STATE_DIR/dump""#];
const RESTORE: [&str; 2] = ["--restore-command", r#"cp "$STATE_DIR/dump" @/database"#];

#[test]
fn each_session_gets_back_what_the_command_saved_for_it() {
    let scratch = Scratch::new();
    let flags = [["--save-state", "@/store"], SAVE].concat();
    let saving = scratch.open(&flags).unwrap();
    for id in ["a", "b", "c"] {
        scratch.write("database", id);
        saving.before_session(id, 0).unwrap();
    }
    let flags = [["--restore-state", "@/store"], RESTORE].concat();
    let restoring = scratch.open(&flags).unwrap();
    for id in ["b", "a"] {
        restoring.before_session(id, 0).unwrap();
        assert_eq!(scratch.read("database"), id);
    }
}

#[test]
fn a_restore_that_fails_in_any_of_its_steps_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("database", "rows");
    let failing = ["--restore-command", "(exit 3); true"];
    let flags = [["--fixed-state", "@/store"], SAVE, failing].concat();
    let state = scratch.open(&flags).unwrap();
    state.before_session("a", 0).unwrap();
    assert_refused(
        state.before_session("b", 0),
        "cannot restore the state before session b: --restore-command failed (exit status: 3)",
    );
}

#[test]
fn a_save_that_wrote_nothing_is_an_error() {
    let scratch = Scratch::new();
    let flags = ["--save-state", "@/store", "--save-command", "true"];
    let state = scratch.open(&flags).unwrap();
    assert_refused(state.before_session("a", 0), "wrote nothing");
}

#[test]
fn the_command_before_a_session_sees_the_restored_state() {
    let scratch = Scratch::new();
    scratch.write("data/page", "saved");
    scratch.save("a");
    scratch.write("data/page", "changed");
    let flags = [
        ["--restore-state", "@/store"],
        ["--state-dir", "@/data"],
        ["--before-session", "cat @/data/page > @/log"],
        ["--after-session", r#"echo " $SESSION_KEY" >> @/log"#],
    ];
    let state = scratch.open(&flags.concat()).unwrap();
    state.before_session("a", 0).unwrap();
    state.after_session("a", 0).unwrap();
    assert_eq!(scratch.read("log"), "saved a-0\n");
}

#[test]
fn an_id_stays_text() {
    let scratch = Scratch::new();
    let marker = scratch.path("marker");
    let id = format!("../../'\"; $(touch {})", marker.display());
    let note = r#"printf '%s %s' "$SESSION_ID" "$SESSION_OCCURRENCE" > @/seen"#;
    let flags = [
        ["--save-state", "@/store"],
        ["--state-dir", "@/data"],
        ["--before-session", note],
    ];
    let state = scratch.open(&flags.concat()).unwrap();
    state.before_session(&id, 2).unwrap();

    assert_eq!(scratch.read("seen"), format!("{id} 2"));
    assert!(!marker.exists());
    let key = suite_records::session_key(&id, 2);
    assert!(scratch.path(&format!("store/states/{key}.json")).exists());
}

#[test]
fn commands_around_sessions_go_with_jobs_and_their_failure_is_an_error() {
    let flags = Scratch::new().flags(&["--after-session", "false"]);
    let state = flags.open(4).unwrap();
    assert!(!state.is_idle());
    assert_refused(state.after_session("a", 1), "a (occurrence 1)");
}
