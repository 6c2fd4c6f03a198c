use crate::read::{BRIEF, LINE, START, one, read, read_with};

fn after_prefix(prefix: &str) -> String {
    LINE.replacen("192.0.2.1 - -", prefix, 1)
}

fn with_request(request: &str) -> String {
    format!(r#"{START} "{request}" 200 12 "-" "UA/1""#)
}

#[test]
fn common_and_combined_lines_are_read() {
    let request = one(LINE);
    assert_eq!(
        (request.brief().as_str(), request.visitor()),
        (BRIEF, ["", "UA/1", ""])
    );
    assert_eq!(
        one(format!(r#"{START} "GET /a HTTP/1.0" 200 -"#)).brief(),
        BRIEF
    );
}

#[test]
fn the_client_and_host_are_found_in_every_prefix() {
    for (prefix, client, host) in [
        ("192.0.2.1:5120 - -", "192.0.2.1", ""),
        ("[2001:db8::1]:5120 - -", "2001:db8::1", ""),
        ("2001:db8::1:80 - -", "2001:db8::1:80", ""),
        ("fe80::1%eth0 - -", "fe80::1", ""),
        ("::ffff:192.0.2.1 - -", "192.0.2.1", ""),
        ("[0:0:0:0:0:0:0:1] - -", "0:0:0:0:0:0:0:1", ""),
        ("unix: - -", "unix:", ""),
        ("- - -", "", ""),
        ("pc7.example.net - -", "pc7.example.net", ""),
        ("pc7.example.net - ann", "pc7.example.net", ""),
        ("pc7.example.net - Ann Lee", "pc7.example.net", ""),
        ("192.0.2.1 ident ann", "192.0.2.1", ""),
        ("192.0.2.1 - \"\"", "192.0.2.1", ""),
        ("192.0.2.1 - CORP\\\\ann [x] \\\"y\\\"", "192.0.2.1", ""),
        ("192.0.2.1 - 203.0.113.9", "192.0.2.1", ""),
        ("192.0.2.1 - a: b", "192.0.2.1", ""),
        ("192.0.2.1 - [192.0.2.1] - -", "192.0.2.1", ""),
        ("192.0.2.1,198.51.100.2 - -", "192.0.2.1", ""),
        ("192.0.2.1:1, 198.51.100.2:2 - ann", "192.0.2.1", ""),
        ("192.0.2.1 , 198.51.100.2 - -", "192.0.2.1", ""),
        ("unknown, 192.0.2.1 - -", "192.0.2.1", ""),
        ("10.0.0.2, 10.0.0.1 - -", "10.0.0.2", ""),
        ("10.0.0.2, 192.0.2.1, 198.51.100.2 - -", "192.0.2.1", ""),
        ("\"192.0.2.1, 198.51.100.2\" 10.0.0.1 - -", "192.0.2.1", ""),
        ("10.0.0.1 (192.0.2.1) - -", "192.0.2.1", ""),
        ("- 192.0.2.1 - -", "192.0.2.1", ""),
        (
            "Shop.Example.:443 192.0.2.1 - -",
            "192.0.2.1",
            "shop.example",
        ),
        (
            "shop 192.0.2.1, 198.51.100.2 - Ann Lee",
            "192.0.2.1",
            "shop",
        ),
        (
            "shop.example pc7.example.net - -",
            "pc7.example.net",
            "shop.example",
        ),
        ("shop.example - - -", "", "shop.example"),
        ("127.0.1.1:80 192.0.2.1 - -", "192.0.2.1", "127.0.1.1"),
        ("_ 192.0.2.1 - -", "192.0.2.1", ""),
        ("::ffff:192.0.2.1:5120 - -", "192.0.2.1", ""),
        ("access.log.1:41:192.0.2.1 - -", "192.0.2.1", ""),
        ("access.log:2001:db8::1 - ann", "2001:db8::1", ""),
        ("web-7d9f nginx 192.0.2.1 - -", "192.0.2.1", ""),
    ] {
        let request = one(after_prefix(prefix));
        assert_eq!(
            (request.client.as_str(), request.host.as_str()),
            (client, host),
            "{prefix}"
        );
    }
}

#[test]
fn odd_request_lines_give_their_target() {
    for (request, target) in [
        ("GET /a", "/a"),
        ("\x1b[1m\x1b[33mGET /a HTTP/1.1\x1b[0m", "/a"),
        ("GET /a null", "/a"),
        ("GET  /a  HTTP/1.1 ", "/a"),
        ("GET /a b c HTTP/2", "/a b c"),
        ("GET /a http/1.1", "/a"),
        (
            "GET HTTPS://ann:pw@shop.example:8443/a?b=//c HTTP/1.1",
            "/a?b=//c",
        ),
        ("GET http://shop.example HTTP/1.1", "/"),
        ("GET http://shop.example?q=1 HTTP/1.1", "/?q=1"),
        ("GET //shop.example/a HTTP/1.1", "//shop.example/a"),
        ("M-SEARCH /a HTTP/1.1", "/a"),
        (r#"GET /?q=\"a\" 200 \\x41 HTTP/1.1"#, r#"/?q="a" 200 \x41"#),
        (r"GET /?q=\x22\x5C\xC3\xa9\t HTTP/1.1", r#"/?q="\%C3%A9%09"#),
        (r"GET /caf\u00c3\u00a9 HTTP/1.1", "/caf%C3%A9"),
        (r#"GET /?q="a" b" HTTP/1.1"#, r#"/?q="a" b""#),
        (r"GET /é\q\", r"/%C3%A9\q\"),
    ] {
        let read = one(with_request(request));
        assert_eq!(
            (read.target.as_str(), read.status, read.host.as_str()),
            (target, Some(200), ""),
            "{request}"
        );
    }
    let latin = [
        START.as_bytes(),
        b" \"GET /caf\xe9 HTTP/1.1\" 200 1 \"-\" \"\xff\"",
    ]
    .concat();
    assert_eq!(
        (one(&latin).target, one(&latin).agent),
        ("/caf%E9".into(), "\u{fffd}".into())
    );
}

#[test]
fn requests_without_a_path_are_skipped() {
    for request in [
        "-",
        "",
        "- - -",
        "OPTIONS * HTTP/1.0",
        "CONNECT shop.example:443 HTTP/1.1",
        "PRI * HTTP/2.0",
        "GET",
        r"\x16\x03\x01 /\x02",
        r"\n",
        r#"{\"id\":1}\n"#,
        "GET a HTTP/1.1",
        "t3 12.1.2",
    ] {
        let tally = read(with_request(request)).tally;
        assert_eq!((tally.requests, tally.no_path), (0, 1), "{request}");
    }
}

#[test]
fn the_agent_and_added_fields_are_found_in_every_tail() {
    for (tail, client, visitor) in [
        (r#""-" "a \"b\" c\\""#, "192.0.2.1", ["", r#"a "b" c\"#, ""]),
        (
            r#""http://x/"y" "a "b" c""#,
            "192.0.2.1",
            ["", r#"a "b" c"#, ""],
        ),
        (r#""-" "cut sho"#, "192.0.2.1", ["", "cut sho", ""]),
        (r#"1532 "-" "UA" 40 900"#, "192.0.2.1", ["", "UA", ""]),
        (
            r#"- "C:\new" 13 "web@docker" "http://10.0.0.3:80" 2ms"#,
            "192.0.2.1",
            ["", r"C:\new", ""],
        ),
        (
            r#""-" "UA" 80 0.002 [ns-web-80] [] 10.0.0.3:80 12 0.002 200 9f1c"#,
            "192.0.2.1",
            ["", "UA", ""],
        ),
        (
            r#""-" "UA" "203.0.113.9, 10.0.0.1""#,
            "203.0.113.9",
            ["", "UA", ""],
        ),
        (r#""-" "UA" "10.0.0.3:8080""#, "192.0.2.1", ["", "UA", ""]),
        (
            r#""-" "UA" "-" "shop.example""#,
            "192.0.2.1",
            ["shop.example", "UA", ""],
        ),
        (
            r#""-" "UA" "-" "TLSv1.2" 0.002"#,
            "192.0.2.1",
            ["", "UA", ""],
        ),
        (
            r#""-" "UA" rt=0.1 host="shop.example""#,
            "192.0.2.1",
            ["shop.example", "UA", ""],
        ),
        (
            r#""-" "UA" "sid=1; a=\x22b\x22""#,
            "192.0.2.1",
            ["", "UA", r#"sid=1; a="b""#],
        ),
        (r#""sid=1""#, "192.0.2.1", ["", "", "sid=1"]),
        (r#""http://x/?a=1""#, "192.0.2.1", ["", "", ""]),
    ] {
        let request = one(format!(r#"{START} "GET /a HTTP/1.1" 200 12 {tail}"#));
        assert_eq!(
            (request.client.as_str(), request.visitor()),
            (client, visitor),
            "{tail}"
        );
    }
}

#[test]
fn stray_spacing_and_quoting_change_nothing() {
    for line in [
        format!("  {LINE} \t"),
        LINE.replace("] ", "]  ").replace("\" ", "\"  ").replace("- ", "-  "),
        LINE.replace("] ", "]\t").replace("\" ", "\"\t").replace("- ", "-\t").replace("200 ", "200\t"),
        r#""192.0.2.1" "-" "-" "[10/Mar/2025:12:00:00 +0200]" "GET /a HTTP/1.1" "200" "12" "-" "UA/1""#.to_owned(),
        format!("\x1b[32m{LINE}\x1b[0m"),
serde_json::to_string(LINE).unwrap(),
        format!("\"{}\"", LINE.replace('"', "\"\"")),
    ] {
        let request = one(&line);
        assert_eq!((request.brief().as_str(), request.agent.as_str()), (BRIEF, "UA/1"), "{line}");
    }
}

#[test]
fn apaches_ssl_request_log_has_a_size_and_no_status() {
    let line = r#"[10/Mar/2025:12:00:00 +0200] 192.0.2.1 TLSv1.3 TLS_AES_128_GCM_SHA256 "GET /a HTTP/1.1" 404"#;
    assert_eq!(one(line).brief(), "192.0.2.1 2025-03-10T10:00:00Z GET /a -");
}

#[test]
fn times_are_read_in_every_spelling() {
    let at = |time: &str| LINE.replace("10/Mar/2025:12:00:00 +0200", time);
    for (written, time) in [
        ("10/Mar/2025:06:30:00 -0330", "2025-03-10T10:00:00Z"),
        ("10/Mar/2025:12:00:00.25 +02:00", "2025-03-10T10:00:00.25Z"),
        ("10/Mar/2025:10:00:00:250 GMT", "2025-03-10T10:00:00.25Z"),
        ("1/MAR/2025 10:00:00", "2025-03-01T10:00:00Z"),
        ("10/Mär/2025:10:00:00 +0000", "2025-03-10T10:00:00Z"),
        ("10/juil./2025:10:00:00 +0000", "2025-07-10T10:00:00Z"),
        ("10/Sept/2025:10:00:00 +0000", "2025-09-10T10:00:00Z"),
        ("31/Dec/2016:23:59:60 +0000", "2017-01-01T00:00:00Z"),
        ("2025-03-10T12:00:00+02:00", "2025-03-10T10:00:00Z"),
    ] {
        assert_eq!(one(at(written)).time, time, "{written}");
    }
    for impossible in [
        "29/Feb/2025:10:00:00 +0000",
        "10/Mar/2025:25:00:00 +0000",
        "10/Xyz/2025:10:00:00 +0000",
    ] {
        assert_eq!(read(at(impossible)).tally.rejected, 1, "{impossible}");
    }
    let days = [
        "10/Mar/2025:10:00:00",
        "10/Jul/2025:10:00:00",
        "10/Jul/2025:10:00:00 +0000",
    ]
    .map(at)
    .join("\n");
    let zoned = read_with(&["--time-zone", "CET-1CEST,M3.5.0,M10.5.0/3"], &days).requests;
    let hours: Vec<_> = zoned.iter().map(|request| &request.time[11..13]).collect();
    assert_eq!(hours, ["09", "08", "10"]);
    assert_eq!(
        read_with(&["--time-zone", "-05:00"], &days).requests[0].time,
        "2025-03-10T15:00:00Z"
    );
}
