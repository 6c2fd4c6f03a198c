//! `reduce` on the paper's bookstore, whose lines are us1 to us8.

use serde_json::{Value, json};

use crate::shell::{Ran, Shell};

const BOOKSTORE: [&str; 8] = [
    "def reg log",
    "def reg log shop info",
    "def reg log login shop",
    "def reg log shop books",
    "def reg log",
    "def reg log login shop books",
    "def reg log login shop info",
    "def reg shop",
];

/// A session that gets these pages.
pub fn session(id: &str, pages: &str) -> String {
    let request = |page| json!({"method": "GET", "target": format!("/{page}"), "status": 200});
    let requests: Vec<Value> = pages.split(' ').map(request).collect();
    format!(
        "{{\"type\":\"session\",\"id\":\"{id}\",\"requests\":{}}}\n",
        json!(requests)
    )
}

/// Has each session in a file of its name, and the first six in `fig2`.
pub fn bookstore() -> Shell {
    let shell = Shell::new();
    for (number, pages) in (1..).zip(BOOKSTORE) {
        let id = format!("us{number}");
        shell.write(&id, session(&id, pages));
    }
    shell.ok("cat us[1-6] > fig2");
    shell
}

pub fn sorted_ids(ran: &Ran) -> String {
    let sessions = ran.records("session");
    let mut ids: Vec<&str> = sessions.iter().map(|s| s["id"].as_str().unwrap()).collect();
    assert_eq!(
        ids.len(),
        ran.stdout.lines().count(),
        "a suite holds nothing else"
    );
    ids.sort_unstable();
    ids.join(" ")
}

#[test]
fn the_papers_heuristics_give_the_papers_suites() {
    let shell = bookstore();
    let reduce = |input, flags| {
        sorted_ids(&shell.ok(&format!("cat {input} | ctx | lattice | reduce {flags}")))
    };

    assert_eq!(
        reduce("fig2", "--heuristic test-all-exec-requests"),
        "us2 us6"
    );
    assert_eq!(reduce("fig2", "-k 0"), "");
    assert_eq!(reduce("fig2", ""), "us2 us3 us4 us6");
    assert_eq!(
        reduce("us[2-6]", "--heuristic one-per-node"),
        "us2 us3 us4 us5 us6"
    );
    assert_eq!(reduce("fig2 us7 us8", "-k 1"), "us6 us7");
    assert_eq!(
        reduce("us[1-46]", "-k 3 --level-rule lowest"),
        "us1 us2 us3 us4 us6"
    );
    assert_eq!(
        reduce("us[1-467]", "-k 3 --level-rule lowest"),
        "us2 us3 us4 us6 us7"
    );
}

#[test]
fn the_summary_counts_what_went_in_and_out_and_what_is_missing() {
    let shell = bookstore();
    let said = |flags| shell.ok(&format!("ctx -q < fig2 | reduce {flags}")).stderr;

    assert_eq!(
        said("--heuristic cover"),
        "reduce: kept 2 of 6 sessions and 11 of 27 requests, covering 7 of 7 attributes; \
         the lower bound is 2 sessions, so this is optimal\n"
    );
    let gaps = "left uncovered: 1 base request (3.7% of the traffic): GET /info";
    assert!(said("--budget 1 --uncovered gaps").contains(gaps));
    let listed = json!({"type": "uncovered", "attr": "GET /info", "sessions": 1});
    assert_eq!(shell.ok("cat gaps").records("uncovered"), [listed]);
}

#[test]
fn the_short_form_gives_the_same_suite_but_serves_no_other_rule() {
    let shell = bookstore();
    shell.ok(
        "cat us? | ctx > rows; lattice < rows > whole; lattice --max-concepts 3 < rows > short",
    );

    shell.ok("for k in 0 1 2 3 4; do cmp <(reduce -k $k whole) <(reduce -k $k short); done");
    shell.fails(
        "reduce --level-rule closest short",
        "needs the whole lattice",
    );
}

#[test]
fn a_suite_can_be_reduced_again_and_the_seed_picks_among_equals() {
    let shell = bookstore();
    shell.ok("ctx < fig2 | reduce -k 4 | ctx | reduce -k 1 | cmp - <(ctx < fig2 | reduce -k 1)");
    let picks = "for seed in {0..15}; do cat us1 us5 | ctx | reduce --seed $seed; done | sort -u";
    assert_eq!(sorted_ids(&shell.ok(picks)), "us1 us5");
}

#[test]
fn explain_names_the_kept_session_that_stands_for_one() {
    let shell = bookstore();
    let explain = |flags| {
        let ran = shell.ok(&format!("ctx < fig2 | reduce {flags}"));
        let answer = ran.records("stand-in").remove(0);
        json!([
            answer["relation"],
            answer["by"],
            answer["also"],
            answer["uncovered"]
        ])
    };
    assert_eq!(
        explain("-k 1 --explain us6"),
        json!(["kept", "us6", [], []])
    );
    assert_eq!(
        explain("-k 1 --explain us3"),
        json!(["contained", "us6", [], []])
    );
    assert_eq!(
        explain("--pin us1 --explain us5"),
        json!(["same", "us1", [], []])
    );
    assert_eq!(
        explain("--budget 1 --explain us2"),
        json!(["overlaps", "us6", [], ["GET /info"]])
    );
    assert_eq!(
        explain("--budget 2 --pin us3 --pin us4 --explain us6")[2]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(explain("-k 0 --explain us1")[0], "none");
}

#[test]
fn pins_are_read_from_a_list_or_a_suite() {
    let shell = bookstore();
    shell.write("list", "\u{feff}# ours\r\n\r\n us1  # a first visit\r\nus3");
    let pinned = |file| sorted_ids(&shell.ok(&format!("ctx < fig2 | reduce -k 1 --pins {file}")));
    assert_eq!(pinned("list"), "us1 us2 us3 us6");
    assert_eq!(pinned("us4"), "us2 us4 us6");
}

#[test]
fn the_sweep_gives_each_k_until_every_row_is_in() {
    let shell = bookstore();
    let sizes = |flags| -> Value {
        let sizes = shell
            .ok(&format!("ctx < fig2 | lattice | reduce --sweep {flags}"))
            .records("size");
        let figures = |s: Value| {
            json!([
                s.get("k").unwrap_or(&s["heuristic"]),
                s["sessions"],
                s["requests"],
                s["attributes"]
            ])
        };
        sizes.into_iter().map(figures).collect()
    };
    let expected = json!([
        ["original", 6, 27, 7],
        ["one-per-node", 5, 24, 7],
        ["cover", 2, 11, 7],
        [0, 0, 0, 0],
        [1, 2, 11, 7],
        [2, 4, 21, 7],
        [3, 4, 21, 7],
        [4, 5, 24, 7]
    ]);
    assert_eq!(sizes(""), expected);
    assert_eq!(sizes("-k 1").as_array().unwrap().len(), 5);
    assert_eq!(sizes("--level-rule lowest")[6], json!([3, 5, 24, 7]));
}

#[test]
fn empty_input_gives_an_empty_suite_and_bad_input_none() {
    let shell = bookstore();
    for flags in [
        "",
        "--heuristic cover",
        "--heuristic hgs",
        "--budget 5",
        "--level-rule lowest",
    ] {
        assert_eq!(
            shell
                .ok(&format!("reduce {flags}; ctx | lattice | reduce {flags}"))
                .stdout,
            ""
        );
    }
    shell.ok("ctx < fig2 | lattice > whole");
    let cut = shell.fails("head -n 16 whole | reduce", "line 16: the stream is cut");
    assert!(cut.records("session").is_empty() && cut.records("error").len() == 1);
    shell.fails("reduce --heuristic random whole", "needs --budget");
    shell.fails("reduce --cost requests whole", "--cost needs");
}

#[test]
fn made_up_addresses_do_not_tell_sessions_apart() {
    let line = |visitor: u32| {
        let request = "GET /@bob@social.test/to;ann@corp.test?from=ann%40corp.test HTTP/1.1";
        format!("192.0.2.{visitor} - - [10/Mar/2025:10:00:{visitor} +0000] \"{request}\" 200 1\n")
    };
    let shell = Shell::new();
    shell.write("log", String::from_iter((10..20).map(line)));
    for flags in ["", "--literal", "--attrs name-value"] {
        let suite = shell.ok(&format!("log2sess log | ctx {flags} | reduce"));
        assert_eq!(suite.records("session").len(), 1, "{flags}");
    }
}
