//! The order of a replay and of an export.

use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Recording, Visitor};
use crate::mock::{Mock, response};
use crate::shell::Shell;

/// Each request is a second and a line.
fn session(id: &str, needs: &[&str], requests: &[(u8, &str)]) -> Value {
    let request = |&(second, line): &(u8, &str)| {
        let (method, target) = line.split_once(' ').unwrap();
        let body = (method == "POST").then(|| json!({"text": "a=b"}));
        json!({"time": format!("2025-03-10T10:00:{second:02}Z"), "method": method, "target": target, "body": body})
    };
    json!({"type": "session", "id": id, "requests": Vec::from_iter(requests.iter().map(request)), "needs": needs})
}

fn shell_with(sessions: &[Value]) -> Shell {
    let shell = Shell::new();
    shell.write(
        "suite",
        sessions
            .iter()
            .map(|session| format!("{session}\n"))
            .collect::<String>(),
    );
    shell
}

/// The targets in the order in which they were answered. `/slow` takes its time.
fn answered(shell: &Shell, flags: &str) -> String {
    let order = std::sync::Arc::new(Mutex::new(Vec::new()));
    let noted = order.clone();
    let mock = Mock::answering(move |request| {
        if request.target() == "/slow" {
            sleep(Duration::from_millis(700));
        }
        noted.lock().unwrap().push(request.target().to_owned());
        response(200, &[], "")
    });
    shell.ok(&format!("suite-replay --target {} {flags} suite", mock.url));
    order.lock().unwrap().join(" ")
}

#[test]
fn a_suite_that_writes_runs_as_recorded_and_one_that_reads_as_written() {
    let reader = session("reader", &[], &[(5, "GET /list")]);
    let writing = shell_with(&[
        reader.clone(),
        session("writer", &[], &[(1, "POST /create")]),
    ]);
    assert_eq!(answered(&writing, ""), "/create /list");
    assert_eq!(answered(&writing, "--order suite"), "/list /create");
    let reading = shell_with(&[reader, session("other", &[], &[(1, "GET /first")])]);
    assert_eq!(answered(&reading, ""), "/list /first");
    assert_eq!(answered(&reading, "--order recorded"), "/first /list");

    for (flags, first) in [("", "/create"), ("--order suite", "/list")] {
        let har = writing.ok(&format!(
            "suite-export --to har {flags} suite | jq -r '.log.entries[0].request.url'"
        ));
        let hurl = writing.ok(&format!(
            "suite-export --to hurl --out tests {flags} suite; cat $(ls tests/*.hurl | head -n 1)"
        ));
        assert!(
            har.stdout.contains(first) && hurl.stdout.contains(first),
            "{flags}"
        );
    }
}

#[test]
fn jobs_pass_only_sessions_that_they_do_not_need() {
    let mut sessions = [
        session("maker", &[], &[(1, "POST /slow")]),
        session("user", &["maker"], &[(2, "GET /user")]),
        session("free", &[], &[(3, "GET /free")]),
    ];
    for flags in [
        "--jobs 2",
        "--jobs 3 --order suite",
        "--jobs 3 --after-session true",
    ] {
        assert_eq!(answered(&shell_with(&sessions), flags), "/free /slow /user");
    }
    // A suite from before needs were found says nothing of them, so any write may be needed.
    sessions[1]["needs"] = json!([]);
    assert!(answered(&shell_with(&sessions), "--jobs 3").starts_with("/slow"));
}

#[test]
fn a_need_holds_whatever_the_times_say() {
    for second in [1, 5] {
        let user = session("user", &["maker"], &[(1, "GET /user")]);
        let shell = shell_with(&[user, session("maker", &[], &[(second, "POST /slow")])]);
        assert_eq!(answered(&shell, "--jobs 2"), "/slow /user");
    }
}

#[test]
fn sessions_that_overlapped_take_turns() {
    let recording = Recording::of(|recorder| {
        let [mut author, mut moderator, mut reader] =
            [1, 2, 3].map(|number| Visitor::new(recorder, number));
        moderator.get("/");
        author.post("/notes", "title=Draft&draft=yes");
        moderator.post("/notes/101/publish", "by=me");
        author.get("/read/draft");
        reader.get("/read/draft");
        author.post("/notes/101/hide", "by=me");
        moderator.get("/read/draft");
    });
    let mut outputs = Vec::new();
    for flags in ["", "--jobs 4"] {
        let (notes, ran) =
            recording.replay("ctx sessions | reduce --heuristic one-per-node", flags);
        assert_eq!(notes.written(), ["Draft, publish, hide"]);
        let exchanges = ran.records("exchange").into_iter();
        outputs.push(Vec::from_iter(
            exchanges.map(|it| (it["session"].clone(), it["index"].clone())),
        ));
    }
    assert_eq!(outputs[0], outputs[1]);
    assert_eq!(
        outputs[0].chunk_by(|one, other| one.0 == other.0).count(),
        3
    );
}

#[test]
fn a_restored_state_takes_the_place_of_needed_sessions() {
    let mut maker = session("maker", &[], &[(1, "POST /create")]);
    maker["why"] = json!({"reason": "needed"});
    let shell = shell_with(&[maker, session("user", &["maker"], &[(2, "GET /user")])]);
    shell.write("data/file", "");
    assert_eq!(
        answered(&shell, "--save-state states --state-dir data"),
        "/create /user"
    );
    assert_eq!(
        answered(&shell, "--restore-state states --state-dir data"),
        "/user"
    );
}
