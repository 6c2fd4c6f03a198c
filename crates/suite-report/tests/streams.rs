//! What a report says, given each kind of stream.

use serde_json::{Value, json};
use suite_records::Reader;
use suite_report::{Inputs, Report, Settings};

fn stream(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

fn report(streams: &[&str]) -> Report {
    let mut inputs = Inputs::default();
    for stream in streams {
        inputs
            .read(Reader::new(stream.as_bytes(), "in"), "in")
            .unwrap();
    }
    Report::new(inputs, Settings::default())
}

#[track_caller]
fn says(streams: &[&str], sentences: &[&str]) {
    let markdown = report(streams).markdown();
    for sentence in sentences {
        assert!(
            markdown.contains(sentence),
            "no `{sentence}` in:\n{markdown}"
        );
    }
}

fn session(id: &str, targets: &[&str]) -> Value {
    let requests: Vec<Value> = targets
        .iter()
        .map(|target| json!({"method": "GET", "target": target}))
        .collect();
    json!({"type": "session", "id": id, "requests": requests})
}

fn chosen(id: &str, targets: &[&str]) -> Value {
    let mut session = session(id, targets);
    session["why"] = json!({"reason": "use-case", "level": 1, "adds": 2, "only": ["GET /cart"]});
    session
}

/// As `ctx --literal` writes them, after dropping one session of five requests.
fn with_rows(sessions: &[Value]) -> String {
    let mut records = vec![
        json!({"type": "open", "tool": "sessions-to-context", "format": 1, "settings": {"literal": true}}),
    ];
    let mut requests_in = 5;
    for session in sessions {
        let requests = session["requests"].as_array().unwrap();
        let attrs: Vec<String> = requests
            .iter()
            .map(|request| format!("GET {}", request["target"].as_str().unwrap()))
            .collect();
        requests_in += requests.len();
        records.extend([
            session.clone(),
            json!({"type": "row", "session": session["id"], "attrs": attrs}),
        ]);
    }
    let counts = json!({"sessions_in": sessions.len() + 1, "requests_in": requests_in});
    records.push(json!({"type": "close", "tool": "sessions-to-context", "counts": counts}));
    stream(records)
}

fn traffic() -> [Value; 3] {
    [
        session("a", &["/book/1", "/cart"]),
        session("b", &["/book/1"]),
        session("c", &["/book/2", "/book/1"]),
    ]
}

fn suite() -> String {
    stream([chosen("a", &["/book/1", "/cart"])])
}

fn finding(text: &str) -> Value {
    json!({
        "type": "finding", "kind": "text", "session": "a", "index": 1, "method": "GET", "target": text,
        "place": text, "expected": {"before": "Total ", "changed": "12"}, "actual": {"before": "Total ", "changed": text},
        "count": 3, "sessions": 2, "replay": text,
    })
}

fn comparison(exchanges: u64, findings: u64) -> Value {
    json!({"type": "comparison", "sessions": 2, "exchanges": exchanges, "differing": 3 * findings, "findings": findings})
}

#[test]
fn the_suite_is_set_against_its_traffic() {
    says(
        &[&with_rows(&traffic()), &suite()],
        &[
            "**4 sessions reduced to 1.** The suite has 25% of the sessions and 20% of the requests (2).",
            "**1 of 3 routes not reached.** 33% of all sessions use one of them.",
            "- `GET /book/2`, used by 1",
            "- `a`, 2 requests `use case, level 1` `Alone reaches GET /cart`",
        ],
    );
}

#[test]
fn sessions_without_rows_get_the_default_routes() {
    says(
        &[&stream(traffic()), &suite()],
        &["3 sessions reduced to 1", "The suite has all 2 routes."],
    );
    says(
        &[&suite()],
        &["A suite of 1 session", "The suite reaches 2 routes"],
    );
}

#[test]
fn neither_order_nor_repeats_nor_concatenation_matter() {
    let (sessions, rows, suite) = (stream(traffic()), with_rows(&traffic()), suite());
    let findings = stream([finding("13"), comparison(9, 1)]);
    let body = |streams: &[&str]| {
        report(streams)
            .html()
            .split("<footer")
            .next()
            .unwrap()
            .to_owned()
    };
    let expected = body(&[&rows, &suite, &findings]);
    assert_eq!(
        body(&[&findings, &suite, &sessions, &rows, &rows]),
        expected
    );
    assert_eq!(
        body(&[&format!("{suite}{findings}{rows}{sessions}")]),
        expected
    );
}

#[test]
fn days_of_traffic_add_up() {
    let [a, b, c] = traffic();
    says(
        &[&with_rows(&[a]), &with_rows(&[b, c]), &suite()],
        &["5 sessions reduced to 1"],
    );
}

#[test]
fn a_suite_that_was_reduced_again_is_the_traffic() {
    let first = with_rows(&[
        chosen("a", &["/book/1", "/cart"]),
        chosen("b", &["/book/1"]),
    ]);
    says(&[&first, &suite()], &["3 sessions reduced to 1"]);
    says(&[&first], &["A suite of 2 sessions"]);
}

#[test]
fn routes_under_other_rules_are_never_mixed() {
    let older = [chosen("old", &["/book/1", "/book/2", "/cart"])];
    let traffic = with_rows(&traffic());
    says(
        &[&traffic, &stream(older.clone())],
        &["Not counted: 1 session of the suite"],
    );
    says(&[&traffic, &with_rows(&older)], &["Every route is reached"]);
}

#[test]
fn concepts_stand_in_for_missing_rows() {
    let concepts =
        stream([json!({"type": "concept", "id": 0, "sessions": ["1", "2"], "intent": ["a"]})]);
    says(&[&concepts], &["Context of 2 objects"]);
}

#[test]
fn only_a_whole_comparison_of_something_is_good_news() {
    says(
        &[&stream([comparison(9, 0)])],
        &["✓ **No differences.** Compared 9 responses in 2 sessions."],
    );
    says(
        &[&stream([comparison(0, 0)])],
        &["! **Nothing was compared.**"],
    );
    says(&[&stream([comparison(9, 2)])], &["✗ **2 differences.**"]);
    says(
        &[&stream([finding("13")])],
        &["totals are missing", "```diff\n- Total 12\n+ Total 13\n```"],
    );
}

#[test]
fn what_needs_attention_comes_first() {
    let coverage = stream([
        json!({"type": "coverage", "file": "small.py", "lost": 1, "lost_lines": [[4, 4]]}),
        json!({"type": "coverage", "file": "same.py", "a_covered": 5, "b_covered": 5}),
        json!({"type": "coverage", "file": "large.py", "lost": 4, "lost_lines": [[1, 3], [9, 9]]}),
        json!({"type": "summary", "a_covered": 10, "b_covered": 5, "lost": 5, "gained": 0}),
    ]);
    let streams = [
        &*suite(),
        &coverage,
        &stream([finding("13"), comparison(9, 1)]),
    ];
    says(
        &streams,
        &[
            "# Suite report\n\n- ✗ **1 difference.** 3 of 9 responses in 2 sessions changed.\n- ! **5 lines of coverage lost.** B keeps 50%",
            "- `large.py`: 4 lost (lines 1-3, 9), 0 gained\n- `small.py`: 1 lost (lines 4), 0 gained\n\n",
        ],
    );
}

#[test]
fn a_replays_troubles_are_grouped_by_path() {
    let exchange = |index: u32, target: &str, response: Value| json!({"type": "exchange", "session": "a", "index": index, "method": "GET", "target": target, "response": response});
    let replay = stream([
        exchange(
            0,
            "/a?x=1",
            json!({"status": 500, "body": {"text": "private"}}),
        ),
        exchange(1, "/a?x=2", json!({"status": 500})),
        exchange(2, "/b", Value::Null),
    ]);
    let sentences = [
        "✗ **1 request got no response, 2 server errors.** Replayed 3 requests in 1 session.",
        "- `no response` for `GET /b`, 1 time\n- `status 500` for `GET /a?x=1`, 2 times",
    ];
    says(&[&replay], &sentences);
    assert!(!report(&[&replay]).html().contains("private"));
}

#[test]
fn sizes_are_plotted_and_a_far_larger_original_is_only_named() {
    let size = |heuristic: &str, k: Option<u32>, sessions: u32| json!({"type": "size", "heuristic": heuristic, "k": k, "sessions": sessions});
    let sizes = stream([
        size("original", None, 9_000),
        size("k-limited", Some(1), 50),
        size("k-limited", Some(2), 100),
    ]);
    let plot = report(&[&sizes]).plot().unwrap();
    assert!(plot.contains(r#"points="244,149 410,48 ""#), "{plot}");
    assert!(plot.contains(">original: 9,000</text>"));
}

#[test]
fn foreign_text_stays_text() {
    let text = "<img src=x>\u{202e}";
    let mut suite = chosen(text, &[text]);
    suite["agent"] = text.into();
    suite["why"] = json!({"reason": text, "only": [text]});
    let others = stream([
        suite,
        finding(text),
        json!({"type": "coverage", "file": text, "lost": 1}),
    ]);
    let html = report(&[&with_rows(&[session(text, &[text])]), &others]).html();
    assert!(!html.contains("<img") && !html.contains('\u{202e}'));
    assert!(html.contains("&#60;img src=x&#62;\\u{202e}"));
}

#[test]
fn a_list_that_is_cut_says_so() {
    let findings = stream((0..2_001).map(|number| finding(&number.to_string())));
    let report = report(&[&findings]);
    assert!(
        report
            .html()
            .contains("Only the first 2,000 of 2,001 are listed.")
    );
    assert!(report.markdown().contains("And 1,991 more."));
}
