//! `log2sess` on the formats of other servers.

use crate::shell::Shell;

fn targets(shell: &Shell, arguments: &str) -> Vec<Vec<String>> {
    let sessions = shell
        .ok(&format!("log2sess {arguments}"))
        .records("session");
    let of_session = |session: &serde_json::Value| {
        let requests = session["requests"].as_array().unwrap().iter();
        requests
            .map(|request| request["target"].as_str().unwrap().to_owned())
            .collect()
    };
    sessions.iter().map(of_session).collect()
}

#[test]
fn one_visit_is_followed_through_every_format_and_hosts_stay_apart() {
    let sessions = targets(
        &Shell::new(),
        "--ignore-cookies \"$TESTDATA/formats/mixed.log\"",
    );
    assert_eq!(
        sessions,
        [
            vec!["/combined?q=\"a\"%C3%A9"],
            vec!["/vhost"],
            vec![
                "/ssl",
                "/iis",
                "/nginx",
                "/docker",
                "/kubernetes",
                "/syslog",
                "/syslog"
            ],
            vec!["/alb", "/haproxy\"", "/envoy"],
        ]
    );
}

#[test]
fn recordings_give_one_session_each() {
    let shell = Shell::new();
    assert_eq!(
        targets(&shell, "\"$TESTDATA/formats/login.har\""),
        [["/login?next=%2F", "/login"]]
    );
    assert_eq!(
        targets(&shell, "< \"$TESTDATA/formats/cart.gor\""),
        [["/cart", "/cart"]]
    );
}

#[test]
fn an_unknown_layout_is_refused_until_it_is_described() {
    let shell = Shell::new();
    shell.write("own.log", "2025-03-10 12:00:00|192.0.2.1|GET|/a|200\n");
    shell.fails(
        "log2sess own.log",
        "own.log: line 1: most of the input is in no known format",
    );
    shell.fails(
        "log2sess --log-format '%h|%m|%U' own.log",
        "the format has no time",
    );
    let ran = shell.ok("log2sess --log-format '%{%F %T}t|%h|%m|%U|%s' --time-zone +02:00 own.log");
    assert_eq!(
        ran.records("session")[0]["requests"][0]["time"],
        "2025-03-10T10:00:00Z"
    );
}
