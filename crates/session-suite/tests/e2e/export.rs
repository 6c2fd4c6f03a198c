//! `suite-export`. What Hurl makes of its files is checked by `scripts/check-export`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::shell::Shell;

const HURL: &str = "suite-export --to hurl --out out";
const FORM: [&str; 2] = ["Content-Type", "application/x-www-form-urlencoded"];

fn session(id: &str, requests: &[Value]) -> String {
    let timed = requests.iter().zip(10..).map(|(request, second)| {
        let mut request = request.clone();
        request["time"] = format!("2025-03-10T10:00:{second}Z").into();
        request
    });
    let requests: Vec<_> = timed.collect();
    json!({"type": "session", "id": id, "host": "shop.example", "agent": "generated", "requests": requests})
        .to_string()
        + "\n"
}

fn get(target: &str) -> Value {
    json!({"method": "GET", "target": target, "status": 200})
}

fn login() -> [Value; 2] {
    let post = json!({
        "method": "POST", "target": "/login", "status": 303,
        "headers": [FORM, ["Origin", "https://shop.example"]],
        "body": {"text": "csrf={{token:csrf}}&user=ann&password={{secret:password:ann}}"},
        "live": [{"field": "form:csrf", "from": 0, "place": "input:csrf"}],
    });
    [get("/login"), post]
}

/// A form with a token, and a file that is not UTF-8.
fn upload(name: &str) -> Value {
    let head = r#"--B\r\nContent-Disposition: form-data; name="#;
    let body = format!(
        r#"{head}"t"\r\n\r\n{{{{secret:key}}}}\r\n{head}"f"; filename="{name}"\r\n\r\n\xff\r\n--B--\r\n"#
    );
    let encoded = Shell::new().ok(&format!("printf -- '{body}' | base64 -w0"));
    json!({
        "method": "POST", "target": "/", "body": {"base64": encoded.stdout},
        "headers": [["Content-Type", "multipart/form-data; boundary=B"]],
    })
}

fn script_of(requests: &[Value]) -> (String, String) {
    let shell = Shell::new();
    shell.write("suite", session("a1", requests));
    let ran = shell.ok(&format!("{HURL} suite; cat out/*.hurl"));
    (ran.stdout, ran.stderr)
}

fn files(shell: &Shell) -> String {
    let listing = "cd out; find . -mindepth 1 ! -type d -o -empty | LC_ALL=C sort";
    shell.ok(listing).stdout
}

#[test]
fn a_login_takes_its_token_from_the_page_and_its_password_from_a_secret() {
    let (script, said) = script_of(&login());
    for part in [
        "csrf_0: xpath \"string(//input[@name='csrf'",
        "POST {{loopback_0}}/login\n",
        "Origin: {{target}}\n",
        "[Form]\ncsrf: {{csrf_0}}\nuser: ann\npassword: {{password-ann}}\nHTTP 303\n",
    ] {
        assert!(script.contains(part), "no `{part}` in:\n{script}");
    }
    assert!(!script.contains("shop.example"), "{script}");
    assert!(said.contains("for password-ann"), "{said}");
}

#[test]
fn writes_go_only_to_loopback_unless_they_are_allowed() {
    let shell = Shell::new();
    let write = json!({"method": "DELETE", "target": "/a"});
    shell.write("suite", session("a1", &[write]));
    let guarded = shell.ok(&format!("{HURL} suite; cat out/*")).stdout;
    assert!(guarded.contains("OPTIONS {{target}}/\nHTTP *\n[Captures]\nloopback_0: "));
    assert!(guarded.contains("DELETE {{loopback_0}}/a\n"));
    let allowed = shell.ok(&format!("{HURL} --allow-writes suite; cat out/*"));
    assert!(allowed.stdout.contains("DELETE {{target}}/a\n"));
    assert!(!allowed.stdout.contains("OPTIONS"));
}

#[test]
fn text_from_a_log_stays_text_and_what_is_left_out_is_counted() {
    let (script, said) = script_of(&[
        get("//other.test/?{{x}}#"),
        json!({"method": "PUT", "target": "/", "body": {"text": "`\nGET http://a/\n{{x}}"}}),
        json!({"method": "GET http://a/\nGET", "target": "/\n@cookie_storage_clear"}),
        json!({"method": "POST", "target": "/unlogged"}),
    ]);
    assert!(script.contains(r"GET {{target}}//other.test/?\u{7B}{x}}%23"));
    assert!(script.contains(r"`\`\nGET http://a/\n\u{7B}{x}}`"));
    assert!(!script.contains("\nGET http") && !script.contains("@cookie"));
    assert!(script.contains("# NOTE: left out, since its body was never logged: POST /unlogged"));
    assert!(said.contains("2 requests left out"), "{said}");
}

#[test]
fn a_live_value_with_no_source_is_marked() {
    let mut request = get("/a?id=7");
    request["live"] = json!([{"field": "query:id", "from": 9, "place": "input:id"}]);
    let (script, said) = script_of(&[request]);
    assert!(
        script.contains("# NOTE: query:id is as recorded"),
        "{script}"
    );
    assert!(said.contains("1 value not live"), "{said}");
}

#[test]
fn only_a_form_that_holds_the_time_of_its_page_waits() {
    for (stamp, waits) in [(1_741_600_810, true), (1_700_000_000, false)] {
        let [page, mut post] = login();
        post["body"]["text"] = format!("csrf={stamp}").into();
        let (script, _) = script_of(&[page, post]);
        assert_eq!(script.contains("[Options]\ndelay: 1000ms\n"), waits);
    }
}

#[test]
fn secrets_are_translated_into_a_private_file_and_nowhere_else() {
    let shell = Shell::new();
    shell.write("suite", session("a1", &login()));
    let export = format!("{HURL} --secrets given --secrets-out made suite");
    shell.write("given", "pin=1\n");
    shell.fails(&export, "no line for password (for ann)");
    assert!(!shell.path("out").exists() && !shell.path("made").exists());

    shell.write("given", "password=hunter2\nunused=x\n");
    let ran = shell.ok(&format!("{export}; cat out/*"));
    assert!(!(ran.stdout + &ran.stderr).contains("hunter2"));
    assert_eq!(shell.ok("cat made").stdout, "password-ann=hunter2\n");
    let mode = fs::metadata(shell.path("made")).unwrap().permissions();
    assert_eq!(mode.mode() & 0o777, 0o600);
    let over_input = format!("{HURL} --secrets given --secrets-out ./given suite");
    shell.fails(&over_input, "would overwrite an input");
}

#[test]
fn an_export_replaces_its_own_files_and_no_others() {
    let shell = Shell::new();
    let (kept, twin) = (session("a1", &[get("/")]), session("b2", &[get("/")]));
    let odd = session("../x", &[upload("../../run.hurl")]);
    shell.write("old", [&*kept, &twin, &twin, &odd].concat());
    shell.write("new", kept).write("out/notes.txt", "mine");
    shell.ok(&format!("{HURL} old"));
    let before = files(&shell);
    assert_eq!(before.lines().count(), 6, "{before}");
    assert!(before.contains("-b2_1.hurl\n") && before.contains("/run.hurl.txt\n"));

    let ran = shell.ok(&format!("{HURL} new"));
    assert!(ran.stderr.contains("removed 3 older files"));
    let name = "20250310T100010.000-a1.hurl";
    assert_eq!(files(&shell), format!("./{name}\n./notes.txt\n"));

    shell.ok(&format!(
        "cp out/{name} out/copy.hurl; echo '# mine' >> out/{name}"
    ));
    shell.fails(&format!("{HURL} old"), "was edited");
    let ran = shell.ok(&format!("tail -n 1 old | {HURL}"));
    assert!(
        ran.stderr
            .contains(&format!("no longer has them: {name}\n"))
    );
    assert!(files(&shell).contains("./copy.hurl"));
    assert_eq!(
        shell.ok(&format!("tail -n 1 out/{name}")).stdout,
        "# mine\n"
    );
}

#[test]
fn bad_input_or_a_signal_changes_no_file() {
    let shell = Shell::new();
    shell.write("suite", session("a1", &[get("/")]));
    shell.write("other", session("b2", &[get("/")]));
    shell.ok(&format!("{HURL} suite"));
    let before = files(&shell);
    for (input, cause) in [
        ("cat other; head -c 50 suite", "line 2"),
        ("true", "no session"),
        ("sed s/2025-03/never/ other", "line 1: a request's time"),
        (
            "cat other; sed s/shop/blog/ suite",
            "choose one with --host",
        ),
        (r#"echo '{"type":"capture"}'"#, "goes through log2sess"),
    ] {
        shell.fails(&format!("({input}) | {HURL}"), cause);
        assert_eq!(files(&shell), before);
    }
    let interrupted = format!(
        "mkfifo pipe; exec 3<> pipe; cat other >&3; {HURL} pipe &
        until [ -d out/.suite-export.tmp ]; do sleep 0.01; done; kill $!; wait $!"
    );
    shell.fails(&interrupted, "interrupted");
    assert_eq!(files(&shell), before);
}

#[test]
fn a_har_file_has_a_page_for_each_session_and_names_only_the_target() {
    let shell = Shell::new();
    let unlogged = json!({"method": "POST", "target": "/a|b?q=x+%7B&%"});
    let twin = session("b2", &[unlogged]);
    shell.write("suite", session("a1", &login()) + &twin + &twin);
    let ran = shell.ok("suite-export --to har suite");
    assert!(!ran.stdout.contains("shop.example"));
    assert!(ran.stderr.contains("2 requests whose body is unknown"));
    let log = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["log"];
    assert_eq!(log["pages"][2]["id"], log["entries"][3]["pageref"]);
    assert_ne!(log["pages"][2]["id"], log["pages"][1]["id"]);
    let request = &log["entries"][2]["request"];
    assert_eq!(request["url"], "http://target.invalid/a%7Cb?q=x+%7B&%25");
    assert_eq!(
        request["queryString"][0],
        json!({"name": "q", "value": "x {"})
    );
    assert_eq!(request["bodySize"], -1);
    shell.fails("suite-export --to har - < /dev/null", "no session");
}

#[test]
fn log2sess_reads_a_har_file_back_into_the_same_sessions() {
    let shell = Shell::new();
    let omitted = json!({"method": "PUT", "target": "/b", "body": {"omitted": {"bytes": 9}}});
    let made = session("a1", &[&login()[..], &[upload("a.gif"), omitted]].concat());
    shell.write("made", made.repeat(2));
    // A log cannot tell the body of a POST, and a HAR file cannot tell that it is unknown.
    shell.ok("grep -v POST $TESTDATA/bookstore.log | log2sess > logged");
    for name in ["made", "logged"] {
        let essence = |script: &str| -> Vec<String> {
            let sessions = shell.ok(script).records("session").into_iter();
            let essences = sessions.map(|session| {
                let requests = session["requests"].as_array().unwrap().iter();
                let kept = ["time", "method", "target", "status", "body"];
                let requests = requests.map(|request| kept.map(|key| &request[key]));
                format!("{} {:?}", session["agent"], requests.collect::<Vec<_>>())
            });
            let mut essences: Vec<_> = essences.collect();
            essences.sort();
            essences
        };
        let before = essence(&format!("cat {name}"));
        let after = essence(&format!(
            "suite-export --to har {name} | log2sess --keep-secrets"
        ));
        assert!(before.len() >= 2);
        assert_eq!(before, after);
    }
}

#[test]
fn recorded_statuses_are_not_asserted_after_a_write_that_was_left_out() {
    let logged = json!({"method": "POST", "target": "/login", "status": 303});
    let (script, _) = script_of(&[get("/login"), logged, get("/account")]);
    let (before, after) = script.split_once("left out").unwrap();
    assert!(before.contains("HTTP 200\n"), "{script}");
    assert!(
        after.contains("HTTP *\n[Asserts]\nstatus < 500\n"),
        "{script}"
    );
}
