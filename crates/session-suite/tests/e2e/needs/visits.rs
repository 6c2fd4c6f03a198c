//! One visit is one session.

use std::sync::atomic::{AtomicU32, Ordering};

use super::{Recording, Visitor, lines_of};
use crate::mock::{Mock, response};
use crate::shell::Shell;

fn targets(recording: &Recording) -> Vec<String> {
    let sessions = recording.sessions("cat sessions");
    sessions
        .iter()
        .map(|session| lines_of(session).join(" ").replace("GET ", ""))
        .collect()
}

#[test]
fn a_cookie_of_the_application_s_own_takes_over_at_the_login() {
    let count = AtomicU32::new(0);
    let application = Mock::answering(move |request| {
        let cookie = |name: &str| {
            format!(
                "Set-Cookie: {name}=value{:08}",
                count.fetch_add(1, Ordering::Relaxed)
            )
        };
        match request.target() {
            "/" => response(200, &[&cookie("site_session")], ""),
            "/enter" => response(
                200,
                &[
                    "Set-Cookie: known=yes",
                    &cookie("who"),
                    "Set-Cookie: site_session=; Max-Age=0",
                ],
                "",
            ),
            _ => response(200, &[], ""),
        }
    });
    // Two testers with one address and one agent.
    let recording = Recording::on(&application, |recorder| {
        let mut visitors = [1, 1].map(|number| Visitor::new(recorder, number));
        for visitor in &mut visitors {
            visitor.get("/");
            visitor.post("/enter", "user=ann&password=Fern-8-quartz");
        }
        for (visitor, target) in [(0, "/a"), (1, "/b"), (0, "/c")] {
            visitors[visitor].get(target);
        }
    });
    assert_eq!(
        targets(&recording),
        ["/ POST /enter /a /c", "/ POST /enter /b"]
    );
}

#[test]
fn bearer_tokens_tell_visitors_of_one_address_apart() {
    let count = AtomicU32::new(0);
    let application = Mock::answering(move |request| match request.target() {
        "/auth/token" => {
            let token = format!(
                "aB3xK9mQ2pL7vR4t{:08}",
                count.fetch_add(1, Ordering::Relaxed)
            );
            response(
                200,
                &["Content-Type: application/json"],
                format!(r#"{{"access_token":"{token}"}}"#),
            )
        }
        _ => response(200, &[], ""),
    });
    let recording = Recording::on(&application, |recorder| {
        let get = |target: &str, header: &str| {
            drop(recorder.send(&format!("GET {target}"), &[header], ""))
        };
        let referer = "Referer: http://shop.test/";
        for _ in 0..3 {
            get("/", "Accept: text/html");
            get("/app", referer);
            let grant = recorder.send(
                "POST /auth/token",
                &[referer],
                "username=ann&password=Fern-8-quartz",
            );
            let bearer = format!(
                "Authorization: Bearer {}",
                grant.text().split('"').nth(3).unwrap()
            );
            get("/", "Accept: text/html");
            get("/flows", &bearer);
            get("/icon", referer);
        }
    });
    assert_eq!(
        targets(&recording),
        ["/ /app POST /auth/token / /flows /icon"; 3]
    );
}

#[test]
fn an_agent_is_part_of_a_private_address_and_many_at_a_public_one_are_told_of() {
    let shell = Shell::new();
    let run = |address: &str| {
        let line = |agent| {
            format!(
                "{address} - - [10/Mar/2025:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5 \"-\" \"Browser/{agent}\"\n"
            )
        };
        let ran = shell
            .write(
                "log",
                (0..60).map(|agent| line(agent % 30)).collect::<String>(),
            )
            .ok("log2sess log");
        (
            ran.records("session").len(),
            ran.stderr.contains("30 user agents"),
        )
    };
    for private in [
        "10.0.0.1",
        "127.0.0.1",
        "172.31.0.9",
        "192.168.1.1",
        "::1",
        "fd00::7",
    ] {
        assert_eq!(run(private), (30, false), "{private}");
    }
    for public in ["172.32.0.9", "100.1.2.3", "2001:db8::1"] {
        assert_eq!(run(public), (1, true), "{public}");
    }
    let recording = Recording::of(|recorder| {
        for agent in ["User-Agent: one", "User-Agent: two"] {
            recorder.send("GET /", &[agent], "");
        }
    });
    assert_eq!(targets(&recording).len(), 2);
}
