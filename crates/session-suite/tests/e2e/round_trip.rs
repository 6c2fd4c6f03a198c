//! From a recording of one mock application to a replay against another that has other tokens.

use std::fs;

use serde_json::json;

use crate::mock::{Message, Mock, Recorder, response};
use crate::shell::Shell;

const FORM: &str = "Content-Type: application/x-www-form-urlencoded";
const HTML: &str = "Content-Type: text/html";
const JSON: &str = "Content-Type: application/json";

/// Replays `capture`, and gives the exit status, the summary, and all that was written on the way.
fn replay(shell: &Shell, live: &Mock, secrets: &str) -> (i32, String, String) {
    shell
        .write("secrets", secrets)
        .ok("log2sess capture > suite");
    let ran = shell.run(&format!(
        "suite-replay --target {} --secrets secrets suite",
        live.url
    ));
    let files = ["capture", "suite"].map(|name| fs::read_to_string(shell.path(name)).unwrap());
    (ran.status, ran.stderr, files.concat() + &ran.stdout)
}

/// Answers 200 to everything, like a wiki: only the page tells whether a login has worked.
fn quiet_wiki(mark: &'static str) -> Mock {
    Mock::answering(move |seen| {
        let has_cookie = seen.header("cookie").contains(&format!("in-{mark}"));
        if has_cookie || seen.text() == format!("u=ann&x=hunter2&seal={mark}") {
            return response(
                200,
                &[HTML, &format!("Set-Cookie: sid=in-{mark}")],
                "<a href=/logout>Bye</a>",
            );
        }
        response(
            200,
            &[HTML],
            format!(
                "<form action=/login><input type=password name=x><input type=hidden name=seal value={mark}>"
            ),
        )
    })
}

#[test]
fn a_login_fails_and_works_as_recorded_and_a_silent_failure_shows() {
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &quiet_wiki("3f9a1c07be").url, "-o capture");
    recorder.send("GET /login", &[], "");
    recorder.send("POST /login", &[FORM], "u=ann&x=hunter1&seal=3f9a1c07be");
    recorder.send("POST /login", &[FORM], "u=ann&x=hunter2&seal=3f9a1c07be");
    recorder.send("GET /mine", &["Cookie: sid=in-3f9a1c07be"], "");
    recorder.stop("TERM");

    let live = quiet_wiki("77c0ffee12");
    let (status, summary, written) = replay(&shell, &live, "password=hunter2");
    assert_eq!(status, 0, "{summary}");
    assert!(!live.seen()[1].text().contains("hunter"));
    assert_eq!(live.seen()[3].header("cookie"), "sid=in-77c0ffee12");
    assert!(
        !written.contains("hunter") && !written.contains("in-3f9a") && !written.contains("in-77c0"),
        "{written}"
    );

    let (status, summary, _) = replay(&shell, &live, "password=stale");
    assert!(
        status == 1 && summary.contains("request 2, POST /login: the page asks for a password"),
        "{summary}"
    );
}

fn api(token: &'static str, id: u32) -> Mock {
    Mock::answering(move |seen: &Message| {
        let is_known = seen.header("authorization") == format!("Bearer {token}")
            && seen.header("x-xsrf-token") == format!("{id}{token}=");
        match seen.target() {
            "/token" => response(
                200,
                &[JSON, &format!("Set-Cookie: XSRF-TOKEN={id}{token}%3D")],
                format!(r#"{{"jwt":"{token}"}}"#),
            ),
            "/notes" if is_known => response(201, &[JSON], format!(r#"{{"id":{id}}}"#)),
            target if is_known && target == format!("/notes/{id}/files?page=1") => {
                response(204, &[], "")
            }
            _ => response(403, &[], ""),
        }
    })
}

#[test]
fn a_bearer_token_a_cookie_and_a_created_id_reach_headers_paths_and_uploads() {
    let upload = |id: u32| {
        let start = format!(
            "--b\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\n{id}\r\n--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\n\r\n"
        );
        [start.as_bytes(), b"\xFF1\x00\r\n--b--\r\n"].concat()
    };
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &api("k3J9xQ2mZp7LwT4v", 1).url, "-o capture");
    let known = [
        "Authorization: Bearer k3J9xQ2mZp7LwT4v",
        "Cookie: XSRF-TOKEN=1k3J9xQ2mZp7LwT4v%3D",
        "X-XSRF-TOKEN: 1k3J9xQ2mZp7LwT4v=",
    ];
    recorder.send(
        "POST /token",
        &[JSON],
        r#"{"login":"ann","password":"hunter2"}"#,
    );
    recorder.send("POST /notes", &known, "{}");
    recorder.send(
        "PUT /notes/1/files?page=1",
        &[
            &known[..],
            &["Content-Type: multipart/form-data; boundary=b"],
        ]
        .concat(),
        upload(1),
    );
    recorder.stop("TERM");

    let live = api("Zq8Vb1Nc6Xm3Ks0d", 250);
    let (status, summary, written) = replay(&shell, &live, "password:ann=hunter2");
    assert_eq!(status, 0, "{summary}");
    assert_eq!(live.seen()[2].body, upload(250));
    assert!(
        !written.contains("k3J9") && !written.contains("Zq8V"),
        "{written}"
    );
}

#[test]
fn secrets_are_filled_in_with_no_other_byte_changed() {
    let plain = || Mock::answering(|_| response(200, &[], ""));
    let bodies = [
        (FORM, "a=1;password=SECRET;b=2"),
        (
            JSON,
            r#"{"user":{"password":"SECRET"},"card":4242424242424242}"#,
        ),
        ("Content-Type: text/xml", "<password>\n SECRET\n</password>"),
    ];
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &plain().url, "-o capture");
    for (content_type, body) in bodies {
        recorder.send("POST /bot12:k3J9xQ2mZp7LwT4v/send", &[content_type], body);
    }
    recorder.stop("TERM");

    let live = plain();
    replay(
        &shell,
        &live,
        "password=given\ncard=4242424242424242\nbot_token=7",
    );
    let seen = live.seen();
    assert_eq!(seen[0].target(), "/bot7/send");
    assert_eq!(
        seen.iter().map(Message::text).collect::<Vec<_>>(),
        bodies.map(|(_, body)| body.replace("SECRET", "given"))
    );
}

/// Its form has a token and an id in names, and its login hands out a token for its own scheme.
fn odd_shop(token: &'static str, line: u32) -> Mock {
    Mock::answering(move |seen| match seen.target() {
        "/login" => response(200, &[JSON], format!(r#"{{"ticket":"t{token}"}}"#)),
        "/cart" => response(
            200,
            &[HTML],
            format!(
                "<form><input name='quantity[{line}]'><input type=hidden name={token} value=1>"
            ),
        ),
        _ if seen.text() == format!("quantity%5B{line}%5D=2&{token}=1")
            && seen.header("authorization") == format!("Acme t{token}") =>
        {
            response(204, &[], "")
        }
        _ => response(403, &[], ""),
    })
}

#[test]
fn names_and_an_unknown_scheme_are_live() {
    let (recorded, fresh) = (
        "3f9a1c07be553f9a1c07be553f9a1c07",
        "77c0ffee123477c0ffee123477c0ffee",
    );
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &odd_shop(recorded, 17).url, "-o capture");
    recorder.send("POST /login", &[FORM], "user=ann&password=hunter2");
    recorder.send("GET /cart", &[], "");
    let saved = recorder.send(
        "POST /save",
        &[FORM, &format!("Authorization: Acme t{recorded}")],
        format!("quantity%5B17%5D=2&{recorded}=1"),
    );
    assert_eq!(saved.target(), "204");
    recorder.stop("TERM");

    let (status, summary, written) = replay(&shell, &odd_shop(fresh, 40), "password=hunter2");
    assert_eq!(status, 0, "{summary}");
    assert!(
        !written.contains(recorded) && !written.contains(fresh),
        "{written}"
    );
}

#[test]
fn a_visit_with_and_without_www_is_one_session() {
    let entry = |method, url, status, location: &str, page: &str| {
        let name = if location.is_empty() {
            "X-None"
        } else {
            "Location"
        };
        json!({
            "startedDateTime": "2025-03-10T10:00:00Z",
            "request": {"method": method, "url": url, "headers": [{"name": "Origin", "value": "https://a.test"}]},
            "response": {
                "status": status, "headers": [{"name": name, "value": location}],
                "content": {"mimeType": "text/html", "text": page},
            },
        })
    };
    let entries = [
        entry("GET", "http://a.test/", 301, "https://a.test/", ""),
        entry("GET", "https://a.test/", 302, "https://www.a.test/", ""),
        entry(
            "GET",
            "https://www.a.test/",
            200,
            "",
            "<a href=//a.test/go?seal=3f9a1c07be>Go</a>",
        ),
        entry("POST", "https://a.test/go?seal=3f9a1c07be", 200, "", ""),
    ];
    let shell = Shell::new();
    shell.write("capture", json!({"log": {"entries": entries}}).to_string());
    let live = Mock::answering(|_| response(200, &[HTML], "<a href=/go?seal=77c0ffee12>Go</a>"));
    let (status, summary, _) = replay(&shell, &live, "");
    assert_eq!(status, 0, "{summary}");
    let [home, go] = &live.seen()[..] else {
        panic!("{summary}")
    };
    assert_eq!([home.target(), go.target()], ["/", "/go?seal=77c0ffee12"]);
    assert_eq!(go.header("origin"), live.url);
    for host in ["a.test", "www.a.test"] {
        let sessions = shell
            .ok(&format!("log2sess --host {host} capture"))
            .records("session");
        assert_eq!(sessions[0]["requests"].as_array().unwrap().len(), 2);
    }
}
