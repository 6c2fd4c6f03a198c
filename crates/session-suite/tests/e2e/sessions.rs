//! `log2sess`: its inputs, flags and errors.

use serde_json::{Value, json};

use crate::shell::{Ran, Shell};

fn line(client: u8, time: &str, target: &str) -> String {
    format!(
        "192.0.2.{client} - - [10/Mar/2025:{time}:00 +0000] \"GET {target} HTTP/1.1\" 200 5 \"-\" \"UA\"\n"
    )
}

/// Each session as its targets joined by spaces, in the order written.
fn outline(ran: &Ran) -> Vec<String> {
    let targets = |session: Value| {
        let requests = session["requests"].as_array().unwrap().iter();
        requests
            .map(|request| request["target"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    ran.records("session").into_iter().map(targets).collect()
}

fn shell_with_two_logs() -> Shell {
    let shell = Shell::new();
    shell
        .write(
            "logs/access.log.1",
            line(1, "10:00", "/a") + &line(2, "10:10", "/admin/x"),
        )
        .write(
            "logs/new/access.log",
            line(1, "10:44", "/b") + &line(1, "11:29", "/c"),
        );
    shell
}

#[test]
fn standard_input_files_and_folders_give_the_same_sessions() {
    let shell = shell_with_two_logs();
    let ran = shell.ok("log2sess logs");
    assert_eq!(outline(&ran), ["/a /b", "/admin/x", "/c"]);
    assert_eq!(
        ran.stderr,
        "log2sess: 4 requests in 3 sessions, by address\n"
    );
    for script in [
        "cat logs/new/access.log logs/access.log.1 | log2sess",
        "log2sess logs/new/access.log - < logs/access.log.1",
        "log2sess <(cat logs/new/access.log) <(cat logs/access.log.1)",
        "ln -s new/access.log logs/current; log2sess logs logs/access.log.1",
        "log2sess logs > logs/out.ndjson; cat logs/out.ndjson",
    ] {
        assert_eq!(shell.ok(script).stdout, ran.stdout, "{script}");
    }
    assert_eq!(shell.ok("log2sess < /dev/null").stdout, "");
}

#[test]
fn a_folder_may_hold_other_files_unless_they_are_most_of_it() {
    let shell = shell_with_two_logs();
    shell
        .write("logs/error.log", "it broke\n".repeat(99))
        .write("logs/.notes", "hidden\n".repeat(99));
    let ran = shell.ok("log2sess -q logs");
    assert_eq!(outline(&ran).len(), 3);
    assert_eq!(
        ran.stderr,
        "log2sess: passed over 1 file in no known format: logs/error.log\n"
    );
    shell.fails("log2sess logs/error.log", "no known format");
    shell.write("logs/other.log", "what is this\n".repeat(99));
    shell.fails(
        "log2sess logs",
        "logs/other.log: line 1: most of the input is in no known format",
    );
}

#[test]
fn the_gap_and_the_filters() {
    let shell = shell_with_two_logs();
    for (flags, expected) in [
        ("--gap 46m", &["/a /b /c", "/admin/x"][..]),
        ("--gap 1d --exclude-path /admin", &["/a /b /c"]),
        ("--path '/*/x' --path /c", &["/admin/x", "/c"]),
        (
            "--since 2025-03-10T10:10 --until 2025-03-10T11:29Z",
            &["/admin/x", "/b"],
        ),
        ("--since '2025-03-10 12:00' --time-zone +01:00", &["/c"]),
        ("--until 2025-03-10", &[]),
    ] {
        assert_eq!(
            outline(&shell.ok(&format!("log2sess logs {flags}"))),
            expected,
            "{flags}"
        );
    }
    shell.fails("log2sess logs --gap 45", "with its unit");
    shell.fails("log2sess logs --since yesterday", "--since");
    shell.fails("log2sess logs --path admin", "starts with /");
}

#[test]
fn virtual_hosts_stay_apart_and_one_can_be_picked() {
    let shell = Shell::new();
    shell.write(
        "log",
        format!(
            "shop.example:443 {}blog.example:443 {}",
            line(1, "10:00", "/a"),
            line(1, "10:01", "/b")
        ),
    );
    assert_eq!(outline(&shell.ok("log2sess log")), ["/a", "/b"]);
    assert_eq!(
        outline(&shell.ok("log2sess log --host Blog.Example:443")),
        ["/b"]
    );
    assert!(
        shell
            .ok("log2sess -q log --host typo")
            .stderr
            .contains("no request through")
    );
}

#[test]
fn unreadable_lines_are_counted_named_and_can_be_kept() {
    let shell = Shell::new();
    shell.write(
        "log",
        line(1, "10:00", "/a") + "what?\n" + &line(1, "10:01", "/b"),
    );
    let ran = shell.ok("log2sess log --rejected bad");
    assert!(
        ran.stderr
            .contains("1 unreadable line skipped (log: line 2)"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        shell.ok("cat bad; ls -l bad | cut -c1-10").stdout,
        "what?\n-rw-------\n"
    );
    shell.fails("log2sess log --rejected log", "both read and written");
    assert_eq!(shell.ok("wc -l < log").stdout.trim(), "3");
}

#[test]
fn a_failure_writes_an_error_record_and_no_session() {
    let shell = shell_with_two_logs();
    shell.ok("log2sess logs > sessions");
    for (script, cause) in [
        ("log2sess logs missing", "cannot open missing"),
        ("log2sess <(yes endless)", "no known format"),
        (
            "log2sess sessions",
            "sessions: line 1: most of the input is in no known format",
        ),
    ] {
        let ran = shell.fails(script, cause);
        assert_eq!(
            (ran.records("error").len(), ran.records("session").len()),
            (1, 0)
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_night_whose_output_fails_leaves_the_carry_file_as_it_was() {
    let shell = shell_with_two_logs();
    assert_eq!(
        shell
            .ok("log2sess --carry open logs/access.log.1; cp open before")
            .stdout,
        ""
    );
    shell.write("today", line(1, "10:44", "/b") + &line(1, "23:59", "/c"));
    shell.fails(
        "log2sess --carry open today > /dev/full",
        "cannot write to standard output",
    );
    shell.ok(r#"[ "$(cat open)" = "$(cat before)" ]"#);
    let ran = shell.ok("log2sess --carry open today");
    assert_eq!(outline(&ran), ["/a /b", "/admin/x"]);
    assert!(ran.stderr.contains("1 open session held over"));
    assert_eq!(outline(&shell.ok("log2sess --carry open --flush")), ["/c"]);
}

#[test]
fn partitions_by_key_give_the_sessions_of_the_whole() {
    let shell = shell_with_two_logs();
    let by_partition = shell.ok(r#"log2sess --partition-keys logs > keyed
        cut -f1 keyed | sort -u > keys; [ "$(wc -l < keys)" -eq 2 ]
        while read -r key; do grep "^$key" keyed | cut -f3- | log2sess; done < keys | sort"#);
    assert_eq!(by_partition.stdout, shell.ok("log2sess logs | sort").stdout);
}

fn har_entry(second: u8, request: Value, set_cookie: &str, page: &str) -> Value {
    let headers = [("Content-Type", "text/html"), ("Set-Cookie", set_cookie)];
    json!({
        "startedDateTime": format!("2025-03-10T10:00:{second:02}.000Z"),
        "request": request,
        "response": {
            "status": 200,
            "headers": headers.map(|(name, value)| json!({"name": name, "value": value})),
            "content": {"mimeType": "text/html", "text": page},
        },
    })
}

#[test]
fn a_har_file_gives_a_session_with_live_values_and_no_secret() {
    let form = "<form method=post action=/in><input type=hidden name=seal value=f3k9x2m7q1w8z5r4><input type=password name=word></form>";
    let kind = "application/x-www-form-urlencoded";
    let login = json!({
        "method": "POST", "url": "https://shop.example/in",
        "headers": [{"name": "Cookie", "value": "sid=crumb1234"}, {"name": "Content-Type", "value": kind}],
        "postData": {"mimeType": kind, "text": "seal=f3k9x2m7q1w8z5r4&user=ann&word=hunter2"},
    });
    let entries = [
        har_entry(
            0,
            json!({"method": "GET", "url": "https://shop.example/"}),
            "sid=crumb1234",
            form,
        ),
        har_entry(
            1,
            json!({"method": "GET", "url": "https://ads.example/pixel"}),
            "id=1",
            "",
        ),
        har_entry(2, login, "sid=crumb5678", "Welcome"),
    ];
    let shell = Shell::new();
    shell.write(
        "visit.har",
        json!({"log": {"version": "1.2", "entries": entries}}).to_string(),
    );
    let ran = shell.ok("log2sess visit.har");
    assert_eq!(outline(&ran), ["/ /in"]);
    assert_eq!(
        ran.records("session")[0]["requests"][1]["live"][0]["place"],
        "input:seal"
    );
    assert_eq!(shell.ok("log2sess visit.har").stdout, ran.stdout);

    let held = shell.ok("log2sess --carry open visit.har; cat open").stdout;
    assert_eq!(shell.ok("log2sess --carry open --flush").stdout, ran.stdout);
    for secret in ["hunter2", "crumb", "Welcome"] {
        assert!(
            !ran.stdout.contains(secret) && !held.contains(secret),
            "{secret}"
        );
    }
}

#[test]
fn a_capture_that_was_cut_is_read_up_to_the_cut() {
    let capture = |format: u8, second: u8| {
        format!(
            r#"{{"type":"capture","format":{format},"visitor":"5f","client":"192.0.2.1","request":{{"time":"2025-03-10T10:00:0{second}.250000Z","method":"GET","target":"/{second}"}}}}"#
        )
    };
    let shell = Shell::new();
    shell.write(
        "capture",
        format!(
            "{}\n{}\n{}",
            capture(1, 1),
            capture(1, 2),
            &capture(1, 3)[..60]
        ),
    );
    let ran = shell.ok("log2sess capture");
    assert_eq!(outline(&ran), ["/1 /2"]);
    assert!(
        ran.stderr.contains("capture: line 3") && !ran.stdout.contains("192.0.2.1"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        shell
            .ok("log2sess --keep-client capture")
            .records("session")[0]["client"],
        "192.0.2.1"
    );
    shell
        .write("newer", capture(99, 1))
        .fails("log2sess newer", "line 1: the capture has format 99");
}

#[test]
fn a_folder_may_hold_loops_fifos_and_stale_locks() {
    let shell = shell_with_two_logs();
    let ran =
        shell.ok("ln -s .. logs/new/up; ln -s gone logs/.#lock; mkfifo logs/fifo; log2sess logs");
    assert_eq!(outline(&ran), ["/a /b", "/admin/x", "/c"]);
    shell.fails("ln -s gone logs/lost.log; log2sess logs", "logs/lost.log");
}

#[test]
fn endless_blank_lines_are_refused_or_in_a_folder_passed_over() {
    let shell = shell_with_two_logs();
    shell.fails(
        "log2sess <(cat logs/access.log.1; yes '')",
        "no request follows",
    );
    shell.write(
        "logs/blank",
        "\n".repeat(11_000_000) + &line(1, "10:01", "/x"),
    );
    let ran = shell.ok("log2sess logs");
    assert_eq!(outline(&ran), ["/a /b", "/admin/x", "/c"]);
    assert!(ran.stderr.contains("no known format: logs/blank"));
}

#[test]
fn a_carry_file_and_its_key_must_be_regular_files() {
    let shell = shell_with_two_logs();
    shell.fails(
        "mkfifo one; log2sess --carry one logs",
        "one: --carry needs",
    );
    shell.fails(
        "mkfifo two.key; log2sess --carry two logs",
        "two.key: --carry needs",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_night_that_is_killed_while_it_writes_leaves_nothing_and_can_be_run_again() {
    let shell = shell_with_two_logs();
    // More output than a pipe holds, so the run waits for its reader.
    let long = line(3, "12:00", &"/ab".repeat(300)).repeat(3000);
    shell.write("today", long + &line(1, "23:59", "/z"));
    shell.ok(r#"mkdir state; mkfifo out; export TMPDIR=state
        log2sess --carry state/open logs; cp state/open before
        for signal in TERM KILL; do
            log2sess --carry state/open today > out &
            { head -c1; kill -$signal $!; ! wait $!; } < out
            cmp state/open before; [ "$(ls -A state | xargs)" = "open open.key" ]
        done"#);
    let nights =
        shell.ok("{ log2sess --carry state/open today; log2sess --carry state/open --flush; }");
    let targets = outline(&nights);
    let long = vec!["/ab".repeat(300); 3000].join(" ");
    assert!(targets == ["/a /b", "/c", &long, "/z"]);
}

#[test]
fn a_carry_file_of_version_1_is_continued() {
    Shell::new().ok("cp $TESTDATA/stored/carry-v1.* .; chmod 600 carry-v1.*
        tail -n +31 $TESTDATA/bookstore.log | log2sess --carry carry-v1.ndjson --flush - > sessions
        log2sess $TESTDATA/bookstore.log | cmp - sessions");
}

#[test]
fn a_capture_of_version_1_gives_its_sessions_with_their_live_values() {
    let sessions = Shell::new().ok("log2sess $TESTDATA/stored/capture-v1.ndjson");
    let sessions = sessions.records("session");
    let lengths = sessions
        .iter()
        .map(|session| session["requests"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(lengths), [7, 11]);
    let download = sessions[1]["requests"][10]["live"].to_string();
    assert!(
        download.contains("location:/uploads/*>path:2"),
        "{download}"
    );
}
