//! From a recording of one mock application to a replay against another that has other tokens.

use std::fs;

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
fn nothing_planted_in_a_request_reaches_any_output() {
    let echo =
        || Mock::answering(|seen| response(200, &[HTML], format!("{}{}", seen.head, seen.text())));
    let shell = Shell::new();
    let recorder = Recorder::start(&shell, &echo().url, "-o capture");
    let headers = [
        "X-Forwarded-For: 203.0.113.9",
        "True-Client-IP: 203.0.113.9",
        "Forwarded: for=203.0.113.9",
        "User-Agent: app (planted@mail.test; 203.0.113.9)",
        "Referer: http://shop.test/?access_token=planted",
        "Cookie: sid=planted-1; theme=planted-2",
        "X-Api-Key: planted",
        "Proxy-Authorization: Basic planted",
    ];
    let multipart =
        "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nplanted\r\n--b--\r\n";
    for (content_type, body) in [
        (
            FORM,
            "password=planted&note=my+card+is+4111+1111+1111+1111&from=203.0.113.9",
        ),
        (
            JSON,
            r#"{"user":{"password":"planted"},"card":4111111111111111,"cc":["planted@mail.test"]}"#,
        ),
        ("Content-Type: multipart/form-data; boundary=b", multipart),
        (
            "Content-Type: text/xml",
            "<a password='planted'><card>4111-1111-1111-1111</card></a>",
        ),
    ] {
        recorder.send(
            "POST /to/planted@mail.test;jsessionid=planted?api_key=planted",
            &[&headers[..], &[content_type]].concat(),
            body,
        );
    }
    recorder.stop("TERM");

    let live = echo();
    let (_, summary, written) = replay(
        &shell,
        &live,
        "password=given\napi_key=given\nx-api-key=given\ncard=4242424242424242",
    );
    assert!(
        live.seen()[1]
            .text()
            .contains(r#""password":"given"},"card":4242424242424242"#),
        "{summary}"
    );
    for planted in [
        "planted",
        "203.0.113.9",
        "1111 1111",
        "1111-1111",
        "11111111",
        "given",
        "42424242",
    ] {
        assert!(!written.contains(planted), "{planted} in {written}");
    }
}
