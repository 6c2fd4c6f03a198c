use suite_records::Body;

use crate::read::{BRIEF, error, fixture, one, options, pairs, read, read_with, text};

#[test]
fn caddy_gives_headers_and_no_placeholders() {
    let log = read(fixture("caddy.log"));
    assert_eq!(
        log.briefs(),
        [
            "192.0.2.1 2025-03-10T10:00:00.5Z GET /a?x=1&y=2 200",
            "203.0.113.9 2025-03-10T10:00:01Z POST /logout 502",
            "2001:db8::1 2025-03-10T10:00:02.25Z GET /console 200",
        ]
    );
    let [page, post, _] = &log.requests[..] else {
        panic!()
    };
    assert_eq!(page.visitor(), ["shop.example", "UA/1", ""]);
    assert_eq!(
        (&page.headers, &page.response_headers),
        (&pairs(&[("accept", "application/json")]), &vec![])
    );
    assert_eq!(
        (post.cookies.as_str(), &post.body),
        ("sid=1; lang=en", &text(""))
    );
    assert_eq!(post.headers, pairs(&[("origin", "https://shop.example")]));
    assert_eq!(
        post.response_headers,
        pairs(&[("set-cookie", "sid=2"), ("set-cookie", "a=b")])
    );
    assert_eq!((log.tally.notices, log.tally.rejected), (2, 0));
}

#[test]
fn the_usual_keys_need_no_map() {
    for line in [
        r#"{"ClientAddr":"10.0.0.1:5","ClientHost":"192.0.2.1, 10.0.0.2","DownstreamStatus":200,"OriginStatus":500,"RequestHost":"shop.example","RequestMethod":"GET","RequestPath":"/a","StartLocal":"2025-03-10T11:00:00+01:00","StartUTC":"2025-03-10T10:00:00Z","level":"info","msg":"","request_User-Agent":"UA/1","time":"2025-03-10T10:00:09Z"}"#,
        r#"{"time_local":"10/Mar/2025:12:00:00 +0200","remote_addr":"192.0.2.1","request":"GET /a HTTP/1.1","status":"200","request_time":"0.1","http_user_agent":"UA/1","host":"shop.example","http_x_forwarded_for":""}"#,
        r#"{ "msec": "1741600800.000", "remote_addr": "10.0.0.1", "http_x_forwarded_for": "192.0.2.1", "request_method": "GET", "request_uri": "/a", "uri": "/index.php", "args": "", "status": 200, "server_name": "_", "http_host": "shop.example", "ua": "UA/1", "upstream_time": 0.1, 0.2, "upstream_status": -, "gzip": , "tags": [] }"#,
        r#"{"start_time":"2025-03-10T10:00:00.000Z","method":"GET","path":"/a","response_code":200,"authority":"shop.example:80","user_agent":"UA/1","x_forwarded_for":null,"downstream_remote_address":"192.0.2.1:5120"}"#,
        r#"{"@timestamp":1741600800000,"http":{"request":{"method":"GET"},"response":{"status_code":200}},"url":{"original":"/a","domain":"shop.example"},"source.ip":"192.0.2.1","user_agent":{"original":"UA/1"},"host":{"name":"web1"}}"#,
        r#"{"httpRequest":{"requestMethod":"GET","requestUrl":"https://shop.example/a","status":200,"userAgent":"UA/1","remoteIp":"192.0.2.1"},"timestamp":"2025-03-10T10:00:00Z","severity":"INFO"}"#,
        r#"{"time":"[10/Mar/2025:12:00:00 +0200]","remoteIP":"192.0.2.1","host":"shop.example","request":"/a","query":"","method":"GET","status":"200","userAgent":"UA\/1"}"#,
        r#"{"date":"2025-03-10","time":"10:00:00","c-ip":"192.0.2.1","cs-method":"GET","cs-uri-stem":"/a","cs-uri-query":"-","sc-status":"200","cs(User-Agent)":"UA/1","x-host-header":"shop.example"}"#,
    ] {
        // The second time, the keys are those that the scanner expects.
        let log = read(format!("{line}\n{line}"));
        assert_eq!(log.briefs(), [BRIEF; 2], "{line}");
        assert_eq!(
            log.requests[1].visitor(),
            ["shop.example", "UA/1", ""],
            "{line}"
        );
    }
}

fn with_time(keys: &str) -> String {
    format!(r#"{{"time":"2025-03-10T10:00:00Z",{keys}}}"#)
}

#[test]
fn targets_are_unescaped_and_joined_with_their_query() {
    for (keys, target) in [
        (
            r#""request":"GET /\"\\\u00e9\ud83d\ude00\x22\xE9 HTTP/1.1""#,
            r#"/"\%C3%A9%F0%9F%98%80"%E9"#,
        ),
        (r#""method":"GET","uri":"/a","args":"x=1""#, "/a?x=1"),
        (r#""method":"GET","request":"/a","query":"?x=1""#, "/a?x=1"),
        (r#""method":"GET","uri":"/a?x=1","args":"x=1""#, "/a?x=1"),
        (r#""method":"GET","request_uri":"/a","args":"q=/a""#, "/a"),
    ] {
        assert_eq!(one(with_time(keys)).target, target, "{keys}");
    }
    assert_eq!(
        read(with_time(r#""request":"","status":400"#))
            .tally
            .no_path,
        1
    );
    assert_eq!(
        read(with_time(r#""request":"\u0016\u0003","status":400"#))
            .tally
            .no_path,
        1
    );
}

#[test]
fn a_logged_body_gets_a_type_and_is_checked_against_its_length() {
    let post = |keys: &str| {
        one(with_time(&format!(
            r#""request":"POST /a HTTP/1.1",{keys}"#
        )))
    };
    let json = post(r#""request_body":"{\"a\":1}","content_length":"7""#);
    assert_eq!(
        (json.body, json.headers),
        (
            text(r#"{"a":1}"#),
            pairs(&[("content-type", "application/json")])
        )
    );
    assert_eq!(
        post(r#""body":"a=1","content_type":"text/plain""#).headers,
        pairs(&[("content-type", "text/plain")])
    );
    assert_eq!(
        post(r#""body":"a=","content_length":3"#).body,
        Some(Body::Omitted {
            bytes: 3,
            digest: None
        })
    );
    assert_eq!(post(r#""body":"","content_length":3"#).body, None);
    assert_eq!(
        post(r#""body":"\u0000\xff""#).body,
        Some(Body::Base64("AP8=".into()))
    );
}

#[test]
fn messages_give_no_request_and_do_not_hide_an_unknown_format() {
    let admin = with_time(r#""level":"info","logger":"admin.api","method":"POST","uri":"/load""#);
    assert_eq!(read(admin).tally.notices, 1);
    assert_eq!(
        read(with_time(
            r#""request_method":"OPTIONS","request_uri":"","status":405"#
        ))
        .tally
        .no_path,
        1
    );
    assert!(error(with_time(r#""level":"info","m":"GET","p":"/a""#)).contains("no known format"));
}

#[test]
fn a_time_may_have_an_exponent() {
    assert_eq!(
        one(r#"{"ts":1.7416008005e+09,"request":"GET /"}"#).time,
        "2025-03-10T10:00:00.5Z"
    );
}

#[test]
fn joined_set_cookie_headers_are_parted() {
    let cookies = [
        "a=1; Expires=Mon, 10 Mar 2025 10:00:00 GMT; Path=/",
        "sid=2",
    ];
    let request = one(with_time(&format!(
        r#""request":"GET / HTTP/1.1","set_cookie":"{}""#,
        cookies.join(", ")
    )));
    assert_eq!(
        request.response_headers,
        pairs(&cookies.map(|cookie| ("set-cookie", cookie)))
    );
}

#[test]
fn a_header_cannot_forge_another() {
    let request = one(with_time(
        r#""request":"GET / HTTP/1.1","headers":{"X-A":"1\r\nx-b:2","bad name":"3"}"#,
    ));
    assert_eq!(request.headers, pairs(&[("x-a", "1  x-b:2")]));
}

#[test]
fn a_map_names_other_keys_and_overrides_the_usual_ones() {
    let map = "time=at, client=peer.ip,method=v,target=u,status=s,cookie.sid=session,body=b,header.X-Tenant=t";
    let line = r#"{"at":1741600800,"time":0.2,"peer":{"ip":"192.0.2.1"},"xff":"10.0.0.1","v":"PUT","u":"/a","path":"/var/log","s":200,"session":"k","b":"x","t":"7"}"#;
    let request = read_with(&["--json-keys", map], line).only();
    assert_eq!(request.brief(), BRIEF.replace("GET", "PUT"));
    assert_eq!(
        (request.cookies.as_str(), request.body, request.headers),
        ("sid=k", text("x"), pairs(&[("x-tenant", "7")]))
    );
    let refused = format!("{:#}", options(&["--json-keys", "when=at"]).unwrap_err());
    assert!(
        refused.starts_with("--json-keys: there is no field \"when\"; there are time,"),
        "{refused}"
    );
}

#[test]
fn cut_and_glued_objects_are_told_apart() {
    let line = with_time(r#""request":"GET /a HTTP/1.1""#);
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    let log = read(format!(
        "{line}{line}\n{}\n{deep}\n{{\"a\":1}}",
        &line[..line.len() - 1]
    ));
    assert_eq!(
        (log.requests.len(), &log.tally.first_rejected[..]),
        (2, &[2, 3, 4][..])
    );
}

#[test]
fn captures_pass_in_any_key_order_and_an_error_record_is_refused() {
    let records = [
        r#"{"type":"capture","visitor":"a"}"#,
        r#"{ "request": {"method": "GET"}, "type": "capture" }"#,
    ];
    assert_eq!(read(records.join("\n")).captures, records);
    let failure = |tool| format!(r#"{{"message":"disk full","tool":"{tool}","type":"error"}}"#);
    let after_a_capture = |tool| format!("{}\n\n{}", records[0], failure(tool));
    assert_eq!(
        error(after_a_capture("ctx")),
        "log: line 3: ctx failed: disk full"
    );
    // A recorder that could not start spoils none of the runs before it.
    read(after_a_capture("suite-record"))
        .tally
        .check("log")
        .unwrap();
    assert_eq!(
        error(failure("suite-record")),
        "log: line 1: suite-record failed: disk full"
    );
}

#[test]
fn keys_that_are_data_do_not_crowd_out_those_of_later_lines() {
    let line = |number| with_time(&format!(r#""key{number}":1,"method":"GET","uri":"/a""#)) + "\n";
    let lines: String = (0..5000).map(line).collect();
    let last = with_time(r#""k":1,"verb":"GET","request_uri":"/b""#);
    let log = read(lines + &last);
    assert_eq!((log.requests.len(), log.targets()[5000]), (5001, "/b"));
}
