//! `replay-diff`.

use serde_json::json;

use crate::shell::Shell;

/// Two sessions that each see one page.
fn replay(time: &str, visitors: u32, title: &str) -> String {
    let exchange = |session: &str, text: String| {
        let response = json!({"status": 200, "headers": [["content-type", "text/html"]], "body": {"text": text}});
        json!({
            "type": "exchange", "session": session, "index": 0, "time": time,
            "method": "GET", "target": format!("/{session}"), "response": response,
        })
    };
    let home = exchange("home", format!("<p>{visitors} online at {time}"));
    format!(
        "{home}\n{}\n",
        exchange("book", format!("<h1>Read {title} now"))
    )
}

fn shell_with_replays(changed_title: &str) -> Shell {
    let shell = Shell::new();
    shell
        .write("main", replay("2025-03-10T10:00:00Z", 3, "Dune"))
        .write("again", replay("2025-03-10T10:00:09Z", 5, "Dune"))
        .write("tomorrow", replay("2025-03-11T08:15:00Z", 8, "Dune"))
        .write("branch", replay("2025-03-11T08:15:00Z", 8, changed_title));
    shell
}

#[test]
fn the_same_version_gives_no_finding_even_from_pipes() {
    let shell = shell_with_replays("Emma");
    let ran =
        shell.ok("cat main | replay-diff - <(cat tomorrow) --noise <(cat again) --junit out.xml");
    let totals = r#"{"type":"comparison","sessions":2,"exchanges":2,"differing":0,"findings":0,"unlisted":0}"#;
    assert_eq!(ran.stdout.trim_end(), totals);
    assert!(
        shell
            .ok("cat out.xml")
            .stdout
            .contains(r#"tests="1" failures="0""#)
    );
}

#[test]
fn a_change_gives_one_finding_and_status_1() {
    let shell = shell_with_replays("Emma");
    let ran = shell.run("replay-diff main branch --noise again --differing sessions");
    assert_eq!((ran.status, ran.records("finding").len()), (1, 1));
    assert_eq!(shell.ok("cat sessions").stdout, "book:0\n");
    assert_eq!(
        shell
            .run("replay-diff main branch --noise again --format text")
            .stdout,
        "text at body > h1\n  in GET /book (session book, request 0)\n  - Read Dune now\n  + Read Emma now\n  \
         replay: suite-replay --target \"$TARGET\" --session book:0 < \"$SUITE\"\n\n"
    );
}

#[test]
fn text_from_a_response_stays_text() {
    let shell = shell_with_replays("&lt;/failure&gt;\u{1b}[2J");
    let text = shell
        .run("replay-diff main branch --noise again --format text")
        .stdout;
    assert!(text.contains(r"</failure>\u{1b}[2J"), "{text}");
    let xml = shell
        .run("replay-diff main branch --noise again --format junit")
        .stdout;
    assert_eq!(xml.matches("</failure>").count(), 1, "{xml}");
    assert!(!xml.contains('\u{1b}'));
}

#[test]
fn wrong_input_is_an_error() {
    let shell = shell_with_replays("Emma");
    shell.fails("head -c 300 main | replay-diff main -", "line 2");
    shell.fails("replay-diff main absent", "cannot open absent");
    shell.fails("replay-diff main branch --noise ./branch", "every change");
    shell.fails(
        "replay-diff main branch --rules /dev/zero",
        "limit of 16 MiB",
    );
    shell.write(
        "deep",
        format!("selectors = ['{}']", ":not(".repeat(100_000)),
    );
    shell.fails("replay-diff main branch --rules deep", "64 brackets");
    shell.fails("replay-diff - -", "only one input");
    shell.fails(
        "replay-diff main branch --compare raw,text",
        "no other comparator",
    );
    shell.fails(
        "replay-diff main branch --junit ./main",
        "would be overwritten",
    );
}

#[test]
fn no_earlier_pass_outlives_a_run_that_fails_or_is_killed() {
    let shell = shell_with_replays("Emma");
    let passing = "replay-diff main main --junit out.xml --differing sessions";
    let junit = || std::fs::read_to_string(shell.path("out.xml")).unwrap();
    shell.ok(passing);
    shell.fails(
        "replay-diff main absent --junit out.xml --differing sessions",
        "absent",
    );
    assert!(junit().contains(r#"<error message="cannot open absent"#));
    assert!(!shell.path("sessions").exists());

    shell.ok(passing);
    shell.run(
        "mkfifo pipe; replay-diff main pipe --junit out.xml & exec 3> pipe; kill -KILL $!; wait",
    );
    assert!(junit().contains(r#"<error message="the comparison did not finish"#));
}

#[test]
fn findings_fail_the_run_even_if_nothing_reads_them() {
    let shell = shell_with_replays("Emma");
    let script = "mkfifo pipe; replay-diff main pipe | { exec <&-; cat branch > pipe; }";
    assert_eq!(shell.run(script).status, 1);
}
