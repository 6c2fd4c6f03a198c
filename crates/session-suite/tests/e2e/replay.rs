//! `suite-replay` on written suites, against servers that each set one trap.

use std::io::Write;
use std::net::{Shutdown, TcpListener};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::mock::{Mock, response};
use crate::shell::{Ran, Shell};

fn get(target: &str) -> Value {
    json!({"method": "GET", "target": target, "status": 200})
}

fn shell_with(sessions: &[Vec<Value>]) -> Shell {
    let line = |(id, requests)| {
        format!(
            "{}\n",
            json!({"type": "session", "id": format!("s{id}"), "requests": requests})
        )
    };
    let shell = Shell::new();
    shell.write(
        "suite",
        sessions.iter().enumerate().map(line).collect::<String>(),
    );
    shell
}

#[track_caller]
fn replay(shell: &Shell, mock: &Mock, flags: &str, status: i32) -> Ran {
    let ran = shell.run(&format!(
        "suite-replay --target {} {flags} < suite",
        mock.url
    ));
    assert_eq!(ran.status, status, "{}", ran.stderr);
    ran
}

fn plain_server() -> Mock {
    Mock::answering(|_| response(200, &[], "ok"))
}

#[test]
fn nothing_goes_anywhere_but_the_target() {
    let other = plain_server();
    let (url, host) = (other.url.clone(), other.url.replace("http://", ""));
    let mock = Mock::answering(move |_| response(302, &[&format!("Location: {url}/")], ""));
    let targets = [
        format!("//{host}/x"),
        format!("/\\{host}/x"),
        format!("http://{host}/x"),
        format!("@{host}"),
    ];
    let shell = shell_with(&[targets.iter().map(|target| get(target)).collect()]);
    let ran = shell.run(&format!(
        "http_proxy={0} ALL_PROXY={0} no_proxy= suite-replay --target {1} suite",
        other.url, mock.url
    ));
    assert_eq!(
        (ran.status, mock.seen().len(), other.seen().len()),
        (1, 4, 0)
    );
    assert_eq!(ran.records("exchange")[3]["sent"], format!("/@{host}"));
}

#[test]
fn writes_to_a_target_that_is_not_loopback_are_refused_before_the_first_request() {
    let mock = plain_server();
    let shell = shell_with(&[
        vec![get("/")],
        vec![json!({"method": "DELETE", "target": "/a"})],
    ]);
    // This address is not loopback, and yet leads to the mock.
    let script = format!(
        "suite-replay --target {} suite",
        mock.url.replace("127.0.0.1", "0.0.0.0")
    );
    assert!(
        shell
            .fails(&script, "--allow-writes")
            .stderr
            .contains("line 2")
    );
    assert!(mock.seen().is_empty());
    shell.ok(&format!("{script} --allow-writes"));
    assert_eq!(mock.seen().len(), 2);
}

#[test]
fn each_session_has_its_own_jar_whatever_domain_the_cookie_names() {
    let mock = Mock::answering(|_| {
        response(
            200,
            &["Set-Cookie: sid=c00kie-value; Domain=shop.test; Secure; Path=/"],
            "c00kie-value",
        )
    });
    let shell = shell_with(&[vec![get("/a"), get("/b")], vec![get("/c")]]);
    let ran = replay(&shell, &mock, "-H 'Cookie: beta=1'", 0);
    let cookies: Vec<String> = mock
        .seen()
        .iter()
        .map(|seen| seen.header("cookie").to_owned())
        .collect();
    assert_eq!(cookies, ["beta=1", "sid=c00kie-value; beta=1", "beta=1"]);
    assert!(!ran.stdout.contains("c00kie"));
}

#[test]
fn a_missing_secret_is_named_first_and_a_given_one_is_sent_but_never_written() {
    let mock = Mock::answering(|seen| response(200, &[], format!("{} {}", seen.head, seen.text())));
    let headers = [
        ["Content-Length", "5"],
        ["Authorization", "Basic {{secret:password:ann}}"],
        ["Origin", "https://shop.test"],
    ];
    let body = json!({"text": "user=bob&password={{secret:password:bob}}"});
    let shell = shell_with(&[vec![
        get("/"),
        json!({"method": "POST", "target": "/?k={{secret:api_key}}", "headers": headers, "body": body}),
    ]]);
    let refused = replay(&shell, &mock, "", 2).stderr;
    assert!(
        refused.contains("api_key, password (for ann, bob)") && mock.seen().is_empty(),
        "{refused}"
    );

    shell.write(
        "secrets",
        "password=hunter 2&\npassword:ann=hunter3\napi_key=hunter4\n",
    );
    let ran = replay(&shell, &mock, "--secrets secrets", 0);
    let seen = &mock.seen()[1];
    assert_eq!(
        (seen.target(), &*seen.text()),
        ("/?k=hunter4", "user=bob&password=hunter%202%26")
    );
    assert_eq!(
        (seen.header("authorization"), seen.header("origin")),
        ("Basic YW5uOmh1bnRlcjM=", &*mock.url)
    );
    assert!(
        !ran.stdout.contains("hunter") && !ran.stdout.contains("YW5u"),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_logged_post_is_reported_and_not_sent() {
    let mock = plain_server();
    let cached = json!({"method": "GET", "target": "/logo.png", "status": 304});
    let shell = shell_with(&[vec![
        json!({"method": "POST", "target": "/buy", "status": 200}),
        cached,
    ]]);
    let ran = replay(&shell, &mock, "", 1);
    assert_eq!(
        ran.records("exchange")[0]["failure"],
        "not sent: its body was never logged"
    );
    assert_eq!(
        (
            ran.records("close")[0]["counts"]["departed_requests"].as_u64(),
            mock.seen().len()
        ),
        (Some(1), 1)
    );
}

#[test]
fn output_is_in_suite_order_whatever_finishes_first() {
    let mock = Mock::answering(|seen| {
        sleep(Duration::from_millis(if seen.target() == "/0" {
            200
        } else {
            0
        }));
        response(200, &[], seen.target())
    });
    let shell = shell_with(
        &(0..300)
            .map(|page| vec![get(&format!("/{page}"))])
            .collect::<Vec<_>>(),
    );
    let exchanges = replay(&shell, &mock, "--jobs 8", 0).records("exchange");
    let bodies: Vec<_> = exchanges
        .iter()
        .map(|exchange| exchange["response"]["body"]["text"].as_str().unwrap())
        .collect();
    assert_eq!(
        bodies,
        (0..300).map(|page| format!("/{page}")).collect::<Vec<_>>()
    );
}

#[test]
fn one_occurrence_of_one_session_can_be_replayed_alone() {
    let (mock, shell) = (
        plain_server(),
        shell_with(&[vec![get("/a")], vec![get("/b")]]),
    );
    shell.ok("cat suite suite > twice; mv twice suite");
    let exchanges = replay(&shell, &mock, "--session s1:1", 0).records("exchange");
    assert_eq!(
        (
            exchanges.len(),
            &exchanges[0]["occurrence"],
            &exchanges[0]["target"]
        ),
        (1, &json!(1), &json!("/b"))
    );
    assert!(
        replay(&shell, &mock, "--session s9", 2)
            .stderr
            .contains("no session s9")
    );
}

#[test]
fn a_server_that_misbehaves_fails_that_request_alone() {
    let packed = Shell::new();
    packed.ok("head -c 70M /dev/zero | gzip -1 | gzip > twice");
    let bomb = std::fs::read(packed.path("twice")).unwrap();
    let mock = Mock::driving(move |seen, stream| match seen.target() {
        "/hang" => {}
        "/reset" => stream.shutdown(Shutdown::Both).unwrap(),
        "/endless" => stream.write_all(b"HTTP/1.1 200 OK\r\n\r\nmore").unwrap(),
        "/headers" => {
            let head = format!("HTTP/1.1 200 OK\r\n{}", "X-More: more\r\n".repeat(100_000));
            let _ = stream.write_all(head.as_bytes());
        }
        "/bomb" => stream
            .write_all(&response(200, &["Content-Encoding: gzip, gzip"], &bomb))
            .unwrap(),
        _ => stream.write_all(&response(200, &[], "")).unwrap(),
    });
    for (target, timeout, cause) in [
        ("/hang", "1s", "no response within"),
        ("/endless", "1s", "the response did not end"),
        ("/reset", "1m", "no response: "),
        ("/headers", "1m", "no response: "),
        ("/bomb", "1m", "the response expands to more than 64 MiB"),
    ] {
        let shell = shell_with(&[vec![get(target), get("/")]]);
        let exchanges =
            replay(&shell, &mock, &format!("--timeout {timeout}"), 1).records("exchange");
        let failure = exchanges[0]["failure"].as_str().unwrap();
        assert!(failure.starts_with(cause), "{failure}");
        assert_eq!(exchanges[1]["response"]["status"], 200);
    }
    let dropped = json!({"method": "GET", "target": "/reset", "status": 444});
    replay(&shell_with(&[vec![get("/"), dropped]]), &mock, "", 0);
}

#[test]
fn a_hung_target_is_given_up_and_every_request_is_still_accounted_for() {
    for answer in ["", "HTTP/1.1 200 OK\r\n\r\nnever ends"] {
        let mock = Mock::answering(move |_| answer.into());
        let shell = shell_with(&[vec![get("/"); 50]]);
        let exchanges = replay(&shell, &mock, "--timeout 50ms", 1).records("exchange");
        assert_eq!(
            exchanges[49]["failure"],
            "not sent: the target has stopped answering"
        );
    }
}

#[test]
fn a_request_that_cannot_be_sent_is_reported() {
    let headers = vec![["X-More", "more"]; 40_000];
    let shell = shell_with(&[vec![
        json!({"method": "GET", "target": "/", "headers": headers}),
        json!({"method": "CONNECT", "target": "/"}),
        get(&"/long".repeat(20_000)),
    ]]);
    let exchanges = replay(&shell, &plain_server(), "", 1).records("exchange");
    let kinds: Vec<_> = exchanges
        .iter()
        .map(|exchange| &exchange["departures"][0]["kind"])
        .collect();
    assert_eq!(kinds, ["invalid"; 3]);
}

#[test]
fn a_refused_secret_is_a_departure_at_the_login() {
    let mock =
        Mock::answering(|seen| response(if seen.target() == "/api" { 401 } else { 200 }, &[], ""));
    let body = json!({"text": "user=bob&password={{secret:password:bob}}"});
    let shell = shell_with(&[
        vec![json!({"method": "POST", "target": "/login", "status": 302, "body": body})],
        vec![
            json!({"method": "GET", "target": "/api", "status": 200, "headers": [["X-Key", "{{secret:key}}"]]}),
        ],
        vec![get("/api")],
    ]);
    shell.write("secrets", "password=wrong one\nkey=wrong too");
    let exchanges = replay(&shell, &mock, "--secrets secrets", 1).records("exchange");
    let kinds: Vec<_> = exchanges
        .iter()
        .map(|exchange| &exchange["departures"][0]["kind"])
        .collect();
    assert_eq!(kinds, ["login", "login", "status"]);
}

#[test]
fn input_that_is_empty_endless_or_deep_is_refused_before_the_first_request() {
    let (mock, shell) = (plain_server(), shell_with(&[vec![get("/?word=heron")]]));
    let deep = |start: &str| format!("{start}{}", "[".repeat(100_000));
    shell
        .write("deep", deep(r#"{"type":"session","id":"a","why":"#))
        .write("deep.toml", deep("value = "))
        .write("typo.toml", "\n[[value]]\nfield = 'wrod'\ntext = 'otter'\n")
        .write("binary", b"a=\xff\x00");
    for (flags, cause) in [
        ("/dev/null", "holds no session"),
        ("deep", "deep: line 1"),
        ("binary", "binary: line 1"),
        ("--secrets binary", "cannot read binary"),
        ("--secrets /dev/zero", "limit of 16 MiB"),
        ("--rules deep.toml", "deep.toml: line 1"),
        (
            "--rules typo.toml",
            "typo.toml: line 2: no request has a field `wrod`",
        ),
    ] {
        let said = replay(&shell, &mock, flags, 2).stderr;
        assert!(said.contains(cause), "{said}");
    }
    assert!(mock.seen().is_empty());
}

#[test]
fn a_signal_lets_a_restore_finish_and_a_second_one_ends_it() {
    let (mock, shell) = (plain_server(), shell_with(&vec![vec![get("/")]; 2]));
    // As a terminal does, this signals the replay's whole process group.
    let interrupt = "kill -INT -$PPID; until grep -q waiting said; do sleep 0.05; done";
    let restoring = |then: &str| {
        format!(
            r#"mkdir -p tmp; set -m; TMPDIR=tmp suite-replay --target {} suite --fixed-state states \
                --save-command 'touch "$STATE_DIR/a"' --restore-command '{interrupt}; {then}' 2> said &
            wait $! || {{ status=$?; cat said >&2; rmdir tmp; exit $status; }}"#,
            mock.url
        )
    };
    shell.fails(&restoring("touch restored"), "interrupted: the output");
    assert!(shell.path("restored").exists());
    shell.fails(&restoring("kill -INT -$PPID; sleep 600"), "half restored");
}

#[test]
fn a_target_that_is_not_there_is_an_error() {
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    shell_with(&[vec![get("/")]]).fails(
        &format!("suite-replay --target http://{address} suite"),
        "cannot reach",
    );
}

#[test]
fn a_failed_command_stops_the_run() {
    let (mock, shell) = (
        plain_server(),
        shell_with(&[vec![get("/a")], vec![get("/b")], vec![get("/c")]]),
    );
    replay(
        &shell,
        &mock,
        "--before-session 'test $SESSION_ID != s1'",
        2,
    );
    assert_eq!(mock.seen().len(), 1);
}

#[test]
fn an_interrupt_ends_the_run_with_an_error() {
    let mock = Mock::driving(|_, _| {});
    let script = format!(
        "suite-replay --target {} suite --before-session 'kill -TERM $PPID'",
        mock.url
    );
    assert_eq!(
        shell_with(&[vec![get("/")]])
            .fails(&script, "interrupted")
            .records("close")
            .len(),
        0
    );
}

#[test]
fn the_rate_holds_over_all_jobs() {
    let (mock, shell, start) = (
        plain_server(),
        shell_with(&vec![vec![get("/")]; 11]),
        Instant::now(),
    );
    replay(&shell, &mock, "--jobs 11 --rate 25", 0);
    assert!(start.elapsed() >= Duration::from_millis(400));
}

#[test]
fn a_rule_finds_what_only_the_text_of_a_page_shows() {
    let mock = Mock::answering(|_| response(200, &[], "<p>Your code is <b id=code>otter</b>"));
    let shell = shell_with(&[vec![get("/"), get("/check?word=heron")]]);
    shell.write(
        "rules.toml",
        "[[value]]\nfield = 'word'\nselector = '#code'\n",
    );
    replay(&shell, &mock, "--rules rules.toml", 0);
    assert_eq!(mock.seen()[1].target(), "/check?word=otter");
}

#[test]
fn sessions_of_several_hosts_need_a_choice() {
    let (mock, shell) = (plain_server(), Shell::new());
    let line = |host| {
        format!(
            "{}\n",
            json!({"type": "session", "id": host, "host": host, "requests": [get("/")]})
        )
    };
    shell.write("suite", line("a.test") + &line("b.test"));
    assert!(
        replay(&shell, &mock, "", 2)
            .stderr
            .contains("a.test, b.test: choose one with --host")
    );
    assert_eq!(
        replay(&shell, &mock, "--host b.test", 0).records("exchange")[0]["session"],
        "b.test"
    );
}
