//! HAR and GoReplay files.

use log_formats::Options;
use serde_json::{Value, json};
use suite_records::Body;

use crate::damage::gzip;
use crate::read::{error, fixture, one, pairs, read, text, try_read};

fn entry(url: &str, kind: &str, status: u16) -> Value {
    json!({
        "startedDateTime": "2025-03-10T10:00:00Z",
        "_resourceType": kind,
        "request": {"method": "GET", "url": url},
        "response": {"status": status},
    })
}

fn har(entries: &[Value]) -> String {
    json!({"log": {"comment": "entries", "entries": entries, "pages": [{"entries": [{}]}]}})
        .to_string()
}

#[test]
fn a_har_file_gives_its_sites_requests_with_their_bodies() {
    let log = read(fixture("login.har"));
    assert_eq!(
        log.briefs(),
        [
            " 2025-03-10T10:00:00.25Z GET /login?next=%2F 200",
            " 2025-03-10T10:00:05Z POST /login 302"
        ]
    );
    assert_eq!((log.tally.other_sites, log.tally.rejected), (2, 0));
    let [page, post] = &log.requests[..] else {
        panic!()
    };
    assert_eq!(
        (page.line, page.visitor()),
        (7, ["shop.example", "UA/1", ""])
    );
    assert_eq!(
        (&page.headers, &page.body),
        (&pairs(&[("accept", "text/html")]), &None)
    );
    assert_eq!(page.response_body, text("<form>"));
    assert_eq!(
        page.response_headers,
        pairs(&[
            ("set-cookie", "sid=1"),
            ("set-cookie", "lang=en"),
            ("content-type", "text/html")
        ])
    );
    assert_eq!(
        (post.cookies.as_str(), &post.body),
        ("sid=1", &text("user=ann%40shop.example&note=a+%26+b"))
    );
    assert_eq!(
        post.headers,
        pairs(&[("content-type", "application/x-www-form-urlencoded")])
    );
}

#[test]
fn the_site_is_that_of_the_first_page() {
    let file = har(&[
        entry("https://ads.example/0", "ping", 200),
        entry("http://short.example/1", "document", 301),
        entry("http://localhost:3000/2", "document", 200),
        entry("http://localhost:9000/3", "xhr", 200),
        entry("https://login.example/4", "document", 200),
    ]);
    assert_eq!(read(&file).targets(), ["/2"]);
    assert_eq!(
        try_read(&file, &Options::default().with_site("LocalHost"))
            .unwrap()
            .targets(),
        ["/2", "/3"]
    );
    let hosts = ["ads.example/0", "api.example/1", "www.api.example:443/2"];
    assert_eq!(
        read(har(&hosts.map(|url| entry(
            &format!("https://{url}"),
            "xhr",
            200
        ))))
        .targets(),
        ["/1", "/2"]
    );
}

#[test]
fn a_huge_body_is_left_out_and_the_file_goes_on() {
    let mut entries = vec![entry("http://shop.example/", "document", 200); 2];
    entries[0]["response"]["content"] = json!({"text": "BODY"});
    let log = read(har(&entries).replace("BODY", &("a".repeat(997) + "\\\\\\\"").repeat(9000)));
    assert_eq!(log.requests.len(), 2);
    assert_eq!(
        log.requests[0].response_body,
        Some(Body::Omitted {
            bytes: 9_009_000,
            digest: None
        })
    );
}

#[test]
fn a_huge_upload_is_kept_even_if_its_fields_repeat_it() {
    let mut entries = [entry("http://shop.example/", "document", 200)];
    entries[0]["request"]["postData"] = json!({"a_text": "BODY", "params": [{"value": "BODY"}]});
    let body = "a".repeat(40 << 20);
    let file = har(&entries)
        .replace("a_text", "text")
        .replace("BODY", &body);
    assert!(one(file).body == Some(Body::Text(body)));
}

#[test]
fn a_cut_har_file_is_an_error_and_a_broken_entry_is_rejected() {
    let file = fixture("login.har");
    for length in 20..file.trim_ascii_end().len() {
        assert!(error(&file[..length]).ends_with(": the HAR file is cut short"));
    }
    let log = read(
        har(&[
            json!({"request": 1}),
            entry("http://shop.example/", "document", 0),
        ])
        .repeat(2),
    );
    assert_eq!(
        (
            log.requests.len(),
            log.requests[0].status,
            log.tally.rejected
        ),
        (2, None, 2)
    );
    assert_eq!(read(har(&[])).tally, Default::default());
}

const SEPARATOR: &str = "\n🐵🙈🙉\n";

fn message(kind: u8, id: &str, http: impl AsRef<[u8]>) -> Vec<u8> {
    [
        format!("{kind} {id} 1741600800250000000 0\n").as_bytes(),
        http.as_ref(),
        SEPARATOR.as_bytes(),
    ]
    .concat()
}

#[test]
fn goreplay_responses_find_their_requests() {
    let zipped = [
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n".to_vec(),
        gzip(b"page"),
    ]
    .concat();
    let log = read(
        [
            message(2, "c", "HTTP/1.1 404 Not Found\r\n\r\n"),
            message(1, "a", "GET /a HTTP/1.1\r\nHost: shop.example\r\nX-Real-IP: 192.0.2.1\r\nCookie: a=1\r\ncookie: b=2\r\n\r\n"),
            message(1, "b", "POST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\na=\r\n2;x\r\n\n1\r\n0\r\n\r\n"),
            message(3, "b", "HTTP/1.1 500 Oops\r\n\r\n"),
            message(2, "b", "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 302 Found\r\nLocation: /\r\n\r\n"),
            message(2, "a", zipped),
            message(1, "c", "PUT /c HTTP/1.1\r\nContent-Length: 9\r\n\r\nlost"),
        ]
        .concat(),
    );
    let [get, post, put] = &log.requests[..] else {
        panic!()
    };
    assert_eq!(get.brief(), "192.0.2.1 2025-03-10T10:00:00.25Z GET /a 200");
    assert_eq!(
        (get.line, get.visitor(), &get.response_body),
        (6, ["shop.example", "", "a=1; b=2"], &text("page"))
    );
    assert_eq!(
        (post.status, &post.body, &post.headers),
        (Some(302), &text("a=\n1"), &vec![])
    );
    assert_eq!(
        (put.status, &put.body),
        (
            Some(404),
            &Some(Body::Omitted {
                bytes: 9,
                digest: None
            })
        )
    );
}

#[test]
fn a_goreplay_file_may_end_anyhow() {
    let whole = message(1, "a", "POST /a HTTP/1.1\r\nContent-Length: 1\r\n\r\nx");
    for missing in [0, 1, SEPARATOR.len() - 1, SEPARATOR.len()] {
        assert_eq!(one(&whole[..whole.len() - missing]).body, text("x"));
        let log = read([&whole, &whole[..whole.len() - missing]].concat());
        assert_eq!(log.targets(), ["/a"; 2]);
    }
}

#[test]
fn a_huge_goreplay_body_is_left_out() {
    let length = log_formats::MAX_LINE_BYTES + (1 << 20);
    let upload = format!(
        "PUT /a HTTP/1.1\r\nContent-Length: {length}\r\n\r\n{}",
        "x".repeat(length)
    );
    let log = read(
        [
            message(1, "a", upload),
            message(1, "b", "GET /b HTTP/1.1\r\n\r\n"),
        ]
        .concat(),
    );
    assert_eq!((log.targets(), log.requests[1].line), (vec!["/a", "/b"], 7));
    assert_eq!(
        log.requests[0].body,
        Some(Body::Omitted {
            bytes: length as u64,
            digest: None
        })
    );
}
