//! What `reduce` and the other tools do with needs.

use serde_json::{Value, json};

use super::{Recording, Visitor, lines_of};

/// The last visitor edits the second of three notes that the first wrote, and does all that the first did.
fn edit_of_another_s_note() -> Recording {
    Recording::of(|recorder| {
        let mut writer = Visitor::new(recorder, 1);
        writer.post("/login", "username=admin&password=first-pass-1");
        for title in ["One", "Two", "Three"] {
            writer.get("/help");
            writer.post("/notes", &format!("title={title}"));
        }
        let mut editor = Visitor::new(recorder, 2);
        editor.post("/login", "username=admin&password=first-pass-1");
        editor.get("/help");
        editor.post("/notes/102/edit", "text=more");
        editor.post("/notes", "title=Own");
    })
}

fn reasons(suite: &[Value]) -> Vec<&str> {
    suite
        .iter()
        .map(|session| session["why"]["reason"].as_str().unwrap())
        .collect()
}

#[test]
fn every_heuristic_adds_the_needed_requests_first() {
    let recording = edit_of_another_s_note();
    let pin = format!("--budget 2 --pin {}", recording.id(1));
    for flags in [
        "-k 0",
        "--heuristic cover",
        "--heuristic greedy",
        "--heuristic hgs",
        "--heuristic cover --budget 2",
        &pin,
    ] {
        let reduced = recording.0.ok(&format!(
            "ctx sessions | lattice | reduce {flags} | tee suite"
        ));
        let suite = reduced.records("session");
        assert_eq!(
            (suite.len(), &suite[0]["why"]),
            (2, &json!({"reason": "needed"})),
            "{flags}"
        );
        assert_eq!(lines_of(&suite[0]), ["POST /login", "POST /notes"]);
        assert_eq!(suite[1]["needs"], json!([suite[0]["id"]]));
        assert!(
            reduced.stderr.contains("kept 1 of 2 sessions")
                && reduced
                    .stderr
                    .contains("added 1 needed session, cut down to 2 requests")
        );
        assert_eq!(
            recording.replay("cat suite", "--order suite").0.written(),
            ["Two, edit", "Own"]
        );
    }
    // A second reduction neither chooses the needed session nor loses it, whoever makes the rows.
    recording.0.ok(
        r#"ctx sessions | reduce -k 0 > suite
           ctx suite | lattice --full | reduce -k 5 --level-rule lowest | jq -c 'del(.why)' > again
           jq -c 'del(.why)' suite | cmp - again
           jq -c '., {type: "row", session: .id, attrs: [.requests | length | tostring]}' suite | reduce | jq -c 'del(.why)' | cmp - again
           ctx sessions | reduce -k 0 --pins suite | jq -c 'del(.why)' | cmp - again"#,
    );
}

#[test]
fn needs_count_towards_a_budget() {
    let recording = edit_of_another_s_note();
    let reduce = |flags: &str| recording.sessions(&format!("ctx sessions | reduce {flags}"));
    for heuristic in [
        "",
        "--heuristic random",
        "--heuristic greedy",
        "--heuristic cover",
        "-k 2",
    ] {
        assert!(reduce(&format!("{heuristic} --budget 1")).len() <= 1);
        for budget in [6, 7, 8, 9, 12, 18] {
            let suite = reduce(&format!("{heuristic} --budget {budget} --cost requests"));
            assert!(
                suite
                    .iter()
                    .map(|session| lines_of(session).len())
                    .sum::<usize>()
                    <= budget
            );
        }
    }
    assert_eq!(
        reasons(&reduce("--budget 9 --cost requests")),
        ["needed", "coverage"]
    );
    assert_eq!(reduce("--budget 1")[0]["id"], recording.id(0));
    let pin = format!("ctx sessions | reduce --budget 1 --pin {}", recording.id(1));
    recording.0.fails(&pin, "2 sessions with what they need");
}

#[test]
fn of_equal_sessions_cover_and_a_budget_take_one_that_needs_less() {
    let recording = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/notes", "title=New&draft=yes");
        Visitor::new(recorder, 2).post("/notes/101/publish", "by=me");
        Visitor::new(recorder, 3).post("/notes", "title=Newer");
        for visitor in 4..20 {
            let mut reader = Visitor::new(recorder, visitor);
            reader.get(if visitor == 11 {
                "/notes/102"
            } else {
                "/notes/101"
            });
            reader.get("/about");
        }
    });
    for flags in [
        "--heuristic cover",
        "--budget 4",
        "--heuristic cover --cost requests",
    ] {
        for seed in 0..3 {
            let suite = recording.sessions(&format!("ctx sessions | reduce {flags} --seed {seed}"));
            let readers = suite
                .iter()
                .map(lines_of)
                .filter(|lines| lines.contains(&"GET /about".to_owned()));
            assert_eq!(Vec::from_iter(readers), [["GET /notes/102", "GET /about"]]);
        }
    }
}

#[test]
fn a_maker_that_ctx_drops_is_kept_and_a_crawler_keeps_nothing() {
    let recording = Recording::of(|recorder| {
        for (number, title) in [(1, "Kept"), (2, "Crawled")] {
            let mut robot = Visitor::new(recorder, number);
            robot.headers.push("User-Agent: Googlebot/2.1".to_owned());
            robot.post("/notes", &format!("title={title}"));
        }
        recorder.send("GET /notes/102", &["User-Agent: Googlebot/2.1"], "");
        Visitor::new(recorder, 4).post("/notes/101/edit", "text=more");
    });
    let (notes, ran) = recording.replay("ctx sessions | lattice | reduce", "");
    assert_eq!(notes.written(), ["Kept, edit"]);
    assert!(!ran.stderr.contains("no row"), "{}", ran.stderr);
}

#[test]
fn a_store_drops_a_needed_session_with_the_last_that_needs_it() {
    let recording = edit_of_another_s_note();
    let update =
        |rows: &str| recording.sessions(&format!("{rows} | ctx | suite-update --store store -k 0"));
    assert_eq!(reasons(&update("cat sessions")), ["needed", "use-case"]);
    assert_eq!(reasons(&update("true")), ["needed", "use-case"]);
    let larger = r#"jq -sc '{type: "session", id: "new", host: .[0].host, requests: ([.[].requests[] | {method, target, body: (.body | select(tostring | test("Two") | not))}] + [{method: "GET", target: "/more"}])}' sessions"#;
    assert_eq!(reasons(&update(larger)), ["use-case"]);
    let store = rusqlite::Connection::open(recording.0.path("store")).unwrap();
    let needed = store.query_row("SELECT count(*) FROM needed", [], |row| row.get(0));
    assert_eq!(needed, Ok(0));
}

#[test]
fn a_need_that_a_script_adds_keeps_the_whole_session() {
    let recording = edit_of_another_s_note();
    let suite =
        recording.sessions("jq -c 'del(.uses, .setup, .needed_by)' sessions | ctx | reduce -k 0");
    assert_eq!(reasons(&suite), ["needed", "use-case"]);
    assert_eq!(lines_of(&suite[0]).len(), 11);
}

#[test]
fn the_report_and_the_exports_tell_needs_apart() {
    let recording = edit_of_another_s_note();
    let shell = &recording.0;
    shell.ok("ctx sessions | lattice | tee lattice | reduce -k 0 > suite; suite-report lattice suite -o page.html");
    shell.ok("grep -q '2 sessions reduced to 1' page.html; grep -q 'needs their data' page.html");
    // As if the editor had come by a bookmark, and not by the list.
    let exported = shell.ok("jq -c 'del(.requests[3]?.live)' suite | suite-export --to hurl --out tests; cat tests/*.hurl");
    assert!(
        exported.stderr.contains("1 value not live"),
        "{}",
        exported.stderr
    );
    assert!(exported.stdout.contains("NOTE: path:2 is as recorded"));
}

#[test]
fn a_cluster_is_told_to_keep_a_capture_together() {
    let keys = edit_of_another_s_note()
        .0
        .ok("log2sess --partition-keys capture | cut -f 1 | sort -u");
    assert_eq!(keys.stdout, "ffffffffffffffff\n");
}
