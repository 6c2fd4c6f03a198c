use crate::read::{one, pairs, read, read_with};

const ALB: &str = r#"https 2025-03-10T10:00:02.5Z app/lb/01 CLIENT 10.0.0.5:80 0.0 2.5 0.0 302 302 30 12 "REQUEST" "UA \"1\"" AES TLSv1.3 arn:x "Root=1" "shop.example" "-" 0 2025-03-10T10:00:00.25Z "forward" "-" "-""#;

#[test]
fn an_alb_request_has_the_time_when_it_came() {
    let request = "POST https://Shop.Example:443/a?q=\\x22b c HTTP/1.1";
    for (logged, client) in [
        ("192.0.2.1:1", "192.0.2.1"),
        ("2001:db8::1:80", "2001:db8::1"),
        ("[::1]:80", "::1"),
    ] {
        let read = one(ALB.replace("CLIENT", logged).replace("REQUEST", request));
        assert_eq!(
            read.brief(),
            format!("{client} 2025-03-10T10:00:00.25Z POST /a?q=\"b c 302")
        );
        assert_eq!(read.visitor(), ["shop.example", "UA \"1\"", ""]);
    }
    assert_eq!(
        read(
            ALB.replace("CLIENT", "192.0.2.1:1")
                .replace("REQUEST", "- http://lb:80- -")
        )
        .tally
        .no_path,
        1
    );
}

#[test]
fn a_classic_balancer_logs_requests_and_connections() {
    let start = "2025-03-10T10:00:00.000000Z lb 192.0.2.1:1";
    let log = read(format!(
        "{start} - -1 -1 -1 503 0 0 0 \"GET http://shop.example:80/a HTTP/1.1\"\n\
         {start} 10.0.0.5:80 0.1 0.1 0.1 - - 82 305 \"- - - \" \"-\" - -"
    ));
    assert_eq!(log.briefs(), ["192.0.2.1 2025-03-10T10:00:00Z GET /a 503"]);
    assert_eq!(log.tally.no_path, 1);
}

fn haproxy(cookies: &str, end: &str) -> String {
    format!(
        "192.0.2.1:5120 [10/Mar/2025:10:00:00.250] fe~ be/s1 0/0/1/2/+3 200 +12 {cookies} ---- 1/1/0/0/0 0/0 {end}"
    )
}

#[test]
fn haproxys_captures_are_told_by_their_shape() {
    let end = r#"{text/html|Shop/1.0 (#7Bx#7D)|203.0.113.9, 10.0.0.1|Shop.Example:80} {a=b} "GET /a#23b?q=#22#C3#A9 HTTP/1.1" 0/0/0/0/0 x/TLSv1.3/AES"#;
    let request = one(haproxy("sid=1 sid=2", end));
    assert_eq!(
        request.brief(),
        "203.0.113.9 2025-03-10T10:00:00.25Z GET /a#b?q=\"%C3%A9 200"
    );
    assert_eq!(
        request.visitor(),
        ["shop.example", "Shop/1.0 ({x})", "sid=1"]
    );
    assert_eq!(request.response_headers, pairs(&[("set-cookie", "sid=2")]));
    assert_eq!(
        one(haproxy("- -", r#"{10.0.0.7} "GET / HTTP/1.1""#)).client,
        "192.0.2.1"
    );
}

#[test]
fn haproxy_logs_http_2_with_a_whole_url_and_local_time() {
    let line = haproxy("- -", r#""GET https://shop.example/a HTTP/2.0""#);
    let request = read_with(&["--time-zone", "+01:00"], line).only();
    assert_eq!(
        request.brief(),
        "192.0.2.1 2025-03-10T09:00:00.25Z GET /a 200"
    );
    assert_eq!(request.host, "shop.example");
    assert_eq!(one(haproxy("- -", r#""GET /cut-sho"#)).target, "/cut-sho");
}

#[test]
fn haproxys_other_lines_are_skipped() {
    let lines = [
        &haproxy("- -", r#""<BADREQ>""#),
        "192.0.2.1:1 [10/Mar/2025:10:00:00.250] fe be/s1 0/0/5007 212 -- 0/0/0/0/3 0/0",
        "192.0.2.1:1 [10/Mar/2025:10:00:00.250] fe/1: SSL handshake failure",
        "Connect from 192.0.2.1:1 to 10.0.0.1:80 (fe/HTTP)",
        "Proxy fe started.",
    ];
    let tally = read(
        lines
            .map(|line| format!("Mar 10 10:00:01 lb haproxy[7]: {line}\n"))
            .concat(),
    )
    .tally;
    assert_eq!((tally.no_path, tally.notices), (4, 1));
    tally.check("log").unwrap();
}

#[test]
fn envoy_and_istio_lines_are_read() {
    let start = r#"[2025-03-10T10:00:00.250Z] "GET /a?q="b"\n HTTP/2""#;
    let envoy = one(format!(
        r#"{start} 200 - 0 12 5 4 "192.0.2.1,10.0.0.1" "UA "1"" "id" "shop.example:8080" "10.0.0.5:80""#
    ));
    assert_eq!(
        envoy.brief(),
        r#"192.0.2.1 2025-03-10T10:00:00.25Z GET /a?q="b"\n 200"#
    );
    assert_eq!(envoy.visitor(), ["shop.example", "UA \"1\"", ""]);
    let istio = one(format!(
        r#"{start} 0 DC reset - "TLS error: 2" 0 0 5 - "-" "UA" "id" "shop" "-" outbound|80||shop - 10.0.0.9:80 [2001:db8::1]:5120 - default"#
    ));
    assert_eq!(
        (istio.client.as_str(), istio.status, istio.visitor()),
        ("2001:db8::1", None, ["shop", "UA", ""])
    );
    let tcp = r#"[2025-03-10T10:00:00.250Z] "- - -" 0 - 10 20 5 - "-" "-" "-" "-" "10.0.0.5:5432""#;
    assert_eq!(read(tcp).tally.no_path, 1);
}
