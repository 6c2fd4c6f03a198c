//! `ctx`: what counts as an attribute.

use serde_json::{Value, json};

use crate::shell::{Ran, Shell};

/// A request from `METHOD TARGET [STATUS]`.
pub fn request(line: &str) -> Value {
    let words: Vec<_> = line.split(' ').collect();
    let status: u16 = words.get(2).map_or(200, |status| status.parse().unwrap());
    json!({"time": "2025-03-10T10:00:00Z", "method": words[0], "target": words[1], "status": status})
}

pub fn session(id: &str, requests: &[impl AsRef<str>]) -> Value {
    let requests: Vec<_> = requests.iter().map(|line| request(line.as_ref())).collect();
    json!({"type": "session", "id": id, "requests": requests})
}

pub fn with_sessions(sessions: &[Value]) -> Shell {
    let shell = Shell::new();
    shell.write(
        "in",
        sessions
            .iter()
            .map(|session| format!("{session}\n"))
            .collect::<String>(),
    );
    shell
}

/// The attributes of all rows, sorted, each once.
pub fn attributes(ran: &Ran) -> Vec<String> {
    let rows = ran.records("row").into_iter();
    let names =
        rows.flat_map(|row| serde_json::from_value::<Vec<String>>(row["attrs"].clone()).unwrap());
    names
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

fn attributes_of(flags: &str, requests: &[&str]) -> Vec<String> {
    attributes(&with_sessions(&[session("s", requests)]).ok(&format!("ctx {flags} < in")))
}

fn attributes_of_post(flags: &str, content_type: &str, body: &str) -> Vec<String> {
    let mut posted = session("s", &["POST /x"]);
    posted["requests"][0]["headers"] = json!([["Content-Type", content_type]]);
    posted["requests"][0]["body"] = json!({"text": body});
    attributes(&with_sessions(&[posted]).ok(&format!("ctx {flags} < in")))
}

const VISIT: [&str; 6] = [
    "GET /book/7?ref=home",
    "GET /book/8;jsessionid=AB12",
    "GET /logo.png",
    "GET /gone 404",
    "POST /logo.png",
    "GET /doku.php?id=start&do=edit",
];

#[test]
fn the_default_folds_ids_and_leaves_out_assets_and_404s() {
    assert_eq!(
        attributes_of("", &VISIT),
        ["GET /book/{id}", "GET /doku.php?do=edit", "POST /logo.png"]
    );
}

#[test]
fn literal_folds_and_drops_nothing() {
    assert_eq!(
        attributes_of("--literal", &VISIT),
        [
            "GET /book/7",
            "GET /book/8;jsessionid=AB12",
            "GET /doku.php",
            "GET /gone",
            "GET /logo.png",
            "POST /logo.png"
        ]
    );
}

#[test]
fn crawlers_and_sessions_without_attributes_are_dropped_and_counted() {
    let mut sessions = ["bot", "curl", "images"].map(|id| session(id, &["GET /"]));
    sessions[0]["agent"] = json!("Mozilla/5.0 (compatible; bingbot/2.0)");
    sessions[1]["agent"] = json!("curl/8.5.0");
    sessions[2] = session("images", &["GET /a.gif"]);
    let shell = with_sessions(&sessions);
    let ran = shell.ok("ctx in");
    assert_eq!(ran.records("session"), [sessions[1].clone()]);
    assert_eq!(
        ran.stderr,
        "ctx: 1 session with 1 attribute; dropped 1 of crawlers and 1 with no attribute\n"
    );
    assert_eq!(shell.ok("ctx --literal in").records("row").len(), 3);
}

#[test]
fn hosts_keep_attributes_apart() {
    let mut sessions = [session("a", &["GET /"]), session("b", &["GET /"])];
    sessions[0]["host"] = json!("shop.example");
    sessions[1]["host"] = json!("blog.example");
    assert_eq!(
        attributes(&with_sessions(&sessions).ok("ctx in")),
        ["GET blog.example/", "GET shop.example/"]
    );
}

#[test]
fn dispatch_parameters_count_in_bodies_too() {
    let form = "application/x-www-form-urlencoded";
    let json = "application/json";
    let multipart =
        "--b\r\nContent-Disposition: form-data; name=\"_method\"\r\n\r\nPUT\r\n--b--\r\n";
    for (content_type, body, expected) in [
        (form, "text=hi&do%5Bsave%5D=Speichern", "POST /x?do=save"),
        (form, "action=%27+OR+1%3D1", "POST /x?action={value}"),
        (
            "multipart/form-data; boundary=b",
            multipart,
            "POST /x?_method=PUT",
        ),
        (
            json,
            r#"{"operationName":"Cart","query":"query Cart { id }"}"#,
            "POST /x?operationName=Cart",
        ),
        (
            json,
            r#"{"operationName":null,"query":"mutation Pay($a: Int) { pay }"}"#,
            "POST /x?operationName=Pay",
        ),
        (
            json,
            r#"[{"query":"{ me { name } }"}]"#,
            "POST /x?operationName=me",
        ),
        (
            json,
            r#"{"jsonrpc":"2.0","method":"cart.add"}"#,
            "POST /x?method=cart.add",
        ),
        (
            json,
            r#"{"method":"card","item":{"action":"x"},"query":"red shoes"}"#,
            "POST /x",
        ),
    ] {
        assert_eq!(
            attributes_of_post("", content_type, body),
            [expected],
            "{body}"
        );
    }
}

#[test]
fn each_kind_gives_what_its_name_says() {
    let visit = [
        "GET /s?q=tv&page=2",
        "GET /a.css",
        "GET /item/3 302",
        "GET /s?page=2&q=tv",
    ];
    for (kinds, expected) in [
        (
            "name",
            &["name: GET /item/{id}", "name: GET /s (page, q)"][..],
        ),
        (
            "name-value",
            &[
                "name-value: GET /item/{id}",
                "name-value: GET /s (page=2, q=tv)",
            ],
        ),
        (
            "seq2",
            &[
                "seq2: GET /item/{id} > GET /s",
                "seq2: GET /s > GET /item/{id}",
            ],
        ),
        (
            "seq2-name",
            &[
                "seq2-name: GET /item/{id} > GET /s (page, q)",
                "seq2-name: GET /s (page, q) > GET /item/{id}",
            ],
        ),
        (
            "STATUS,base",
            &[
                "GET /item/{id}",
                "GET /s",
                "status: GET /item/{id} 3xx",
                "status: GET /s 2xx",
            ],
        ),
    ] {
        assert_eq!(attributes_of(&format!("--attrs {kinds}"), &visit), expected);
    }
}

#[test]
fn shapes_tell_kinds_of_value_apart() {
    let body = "a=&b=12&c=**bold**+text.&d=plain+words&e=word&pin=1234&password={{wrong:password}}";
    let shapes = [
        "a: empty",
        "b: number",
        "c: **",
        "c: .",
        "d: text",
        "e: text",
        "password: refused",
        "pin: hidden",
    ];
    assert_eq!(
        attributes_of_post("--attrs shape", "application/x-www-form-urlencoded", body),
        shapes.map(|shape| format!("shape: POST /x ({shape})"))
    );
    assert_eq!(
        attributes_of("--attrs shape", &["GET /s?tab=files&rev=r1234"]),
        ["shape: GET /s (rev: text)", "shape: GET /s (tab: files)"]
    );
}

#[test]
fn tokens_and_secrets_never_become_attributes() {
    let body = r#"{"user":{"name":"ann","password":"hunter2"},"csrf":"ab12","note":"4111111111111111",
        "ticket":"Zx8Qw3Er7Ty1Ui5Op9As2Df6","items":[{"n":1},{"n":2}]}"#;
    assert_eq!(
        attributes_of_post("--attrs name-value", "application/json", body),
        [
            "name-value: POST /x (csrf, items[].n=1, items[].n=2, note, ticket, user.name=ann, user.password)"
        ]
    );
    assert_eq!(
        attributes_of(
            "--attrs name-value",
            &["GET /a?_=1741600800123&0123456789abcdef0123456789abcdef=1&api_key=k&t=1741600800"]
        ),
        ["name-value: GET /a (api_key, t)"]
    );
}

#[test]
fn coverage_reports_give_a_line_each() {
    let shell = with_sessions(&[session("a", &["GET /"]), session("b", &["GET /"])]);
    shell.write(
        "cov/a-0.lcov",
        "SF:app.php\nDA:1,1\nDA:2,0\nend_of_record\n",
    );
    shell.fails(
        "ctx --coverage cov in",
        "line 2: cov holds no report for session b",
    );
    shell.write(
        "cov/b-0.lcov",
        "SF:app.php\nDA:1,0\nDA:2,3\nend_of_record\n",
    );
    assert_eq!(
        attributes(&shell.ok("ctx --coverage cov in")),
        ["line: app.php:1", "line: app.php:2"]
    );
    assert_eq!(
        attributes(&shell.ok("ctx --coverage cov --attrs base in")).len(),
        3
    );
}

#[test]
fn a_second_run_replaces_rows_and_keeps_unknown_records() {
    let shell = with_sessions(&[
        session("s", &VISIT),
        json!({"type": "note", "text": "mine"}),
    ]);
    let once = shell.ok("ctx in");
    assert_eq!(once.records("note").len(), 1);
    assert_eq!(shell.ok("ctx --literal in | ctx").stdout, once.stdout);
}

#[test]
fn tables_come_from_sessions_or_from_bare_rows() {
    let shell = with_sessions(&[
        session("a", &["GET /x", "GET /y"]),
        session("b", &["GET /y"]),
    ]);
    assert_eq!(shell.ok("ctx --to fimi in").stdout, "1 2\n2\n");
    assert_eq!(
        shell
            .ok("ctx in | grep -v '\"requests\":\\[' | ctx --to fimi")
            .stdout,
        "1 2\n2\n"
    );
    shell.fails(
        "ctx in | grep '\"row\"' | ctx",
        "line 1: a row without sessions",
    );
}

#[test]
fn a_converted_context_keeps_its_empty_columns() {
    let shell = with_sessions(&[
        json!({"type": "open", "tool": "context-to-lattice", "format": 1, "settings": {"unused_attributes": ["wings"]}}),
        json!({"type": "row", "session": "boat", "attrs": ["engine"]}),
        json!({"type": "close", "tool": "context-to-lattice"}),
    ]);
    assert!(shell.ok("ctx --to cxt in").stdout.contains("\nwings\n"));
}

#[test]
fn a_broken_session_is_named_and_leaves_the_stream_unclosed() {
    let shell = with_sessions(&[
        session("a", &["GET /"]),
        json!({"type": "session", "id": "b"}),
    ]);
    let ran = shell.fails(
        "ctx in",
        "in: line 2: broken record: missing field `requests`",
    );
    assert_eq!(
        (ran.records("close").len(), ran.records("error").len()),
        (0, 1)
    );
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let visit = |n: u32| {
        session(
            &n.to_string(),
            &[format!("GET /tag/t{}?page={}", n % 977, n % 3)],
        )
    };
    let shell = with_sessions(&(0..9000).map(visit).collect::<Vec<_>>());
    for flags in ["--attrs base,name-value", "--learn-routes"] {
        shell.ok(&format!(
            "cmp <(ctx {flags} --threads 1 in) <(ctx {flags} --threads 5 in)"
        ));
    }
}
