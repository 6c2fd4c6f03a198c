use log_to_sessions::Settings;
use serde_json::{Value, json};

use crate::support::*;

const CLIENT: &str = "203.0.113.77";

fn with_headers(visit: Visit, headers: &[(&str, &str)]) -> String {
    let mut line: Value = serde_json::from_str(&visit.json()).unwrap();
    for (name, value) in headers {
        line["request"]["headers"][name] = json!([value]);
    }
    format!("{line}\n")
}

#[test]
fn secrets_and_addresses_leave_every_place_of_a_line_unless_they_are_kept() {
    let plain = || visit(0, "/").at(CLIENT);
    let at = |target: &str| visit(0, target).at(CLIENT);
    let cases = [
        (at("/in?user=ann&password=hunter2").combined(), "hunter2"),
        (
            at("/cart;jsessionid=0A1B2C3D4E5F6071?x=1").combined(),
            "0A1B2C3D4E5F6071",
        ),
        (at("/invite?to=ann.lee%40mail.test").combined(), "ann.lee"),
        (at(&format!("/geo?x={CLIENT}")).combined(), CLIENT),
        (plain().by("Bot (ann.lee@mail.test)").combined(), "ann.lee"),
        (
            plain()
                .by(&format!("WordPress; pingback from {CLIENT}"))
                .combined(),
            CLIENT,
        ),
        (
            at("/go?x=q7Zk2mPw9LrT").with("sid=q7Zk2mPw9LrT").json(),
            "q7Zk2mPw9LrT",
        ),
        (
            with_headers(
                plain(),
                &[("Accept", "*/*"), ("Authorization", "Bearer q7Zk2mPw9LrT")],
            ),
            "q7Zk2mPw9LrT",
        ),
        (
            with_headers(
                plain(),
                &[("X-Back", "https://shop.example/in?password=hunter2")],
            ),
            "hunter2",
        ),
        (
            with_headers(
                plain().with("sid=q7Zk2mPw9LrT"),
                &[("X-Echo", "q7Zk2mPw9LrT")],
            ),
            "q7Zk2mPw9LrT",
        ),
    ];
    for (line, secret) in cases {
        // The same text from somebody else must not teach that it is harmless.
        let log = line.replacen(CLIENT, "198.51.100.1", usize::from(secret != CLIENT)) + &line;
        let records = run(&log, &Settings::default());
        assert!(
            !records.contains(secret) && !records.contains(CLIENT),
            "{records}"
        );
        assert!(
            run(
                &log,
                &Settings {
                    keep_secrets: true,
                    ..Settings::default()
                }
            )
            .contains(secret),
            "{line}"
        );
    }
}

#[test]
fn an_agent_seen_before_still_loses_its_own_clients_address() {
    let agent = format!("Probe/{CLIENT}");
    let log = combined(&[
        visit(0, "/a").by(&agent),
        visit(1, "/b").by(&agent).at(CLIENT),
    ]);
    let sessions = parse(&run(&log, &Settings::default()));
    assert!(!sessions[1].agent.as_ref().unwrap().contains(CLIENT));
}

#[test]
fn ids_come_from_what_is_left_after_redaction() {
    let records = |password: &str| {
        run(
            &visit(0, &format!("/in?password={password}")).combined(),
            &Settings::default(),
        )
    };
    assert_eq!(records("hunter2"), records("swordfish"));
}

#[test]
fn logged_headers_are_kept_but_for_those_of_the_connection() {
    let headers = [
        ("accept", "text/\"html\""),
        ("Accept-Encoding", "gzip"),
        ("x-page", "2"),
    ];
    let sessions = parse(&run(
        &with_headers(visit(0, "/").with("sid=one"), &headers),
        &Settings::default(),
    ));
    let kept = [headers[0], headers[2]].map(|(name, value)| (name.to_owned(), value.to_owned()));
    assert_eq!(sessions[0].requests[0].headers, kept);
}
