use crate::read::{BRIEF, LINE, options, pairs, read_with, text};

#[test]
fn a_format_is_taken_bare_or_as_its_directive() {
    for format in [
        r#"%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-agent}i""#,
        r#"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%400,501{User-agent}i\""#,
        r#""%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\"" combined"#,
        "LogFormat \"%a %l %u %t \\\"%m %U%q %H\\\" %s %O \\\n\\\"%{Referer}i\\\" \\\"%{User-Agent}i\\\"\" mine",
        r#"CustomLog logs/a.log "%h %l %u %t \"%r\" %>s %b \"-\" \"%{User-Agent}i\"""#,
        "%{client}a %l %u %t &quot;%r&quot; %s %b &quot;-&quot; &quot;%{User-Agent}i&quot;",
        r#"$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent""#,
        "log_format main '$remote_addr - $remote_user [$time_local] ' # who\n  '\"$request_method $uri$is_args$args $server_protocol\" '\n \"${status} $bytes_sent \\\"-\\\" \\\"$http_user_agent\\\"\";",
    ] {
        for prefix in ["", "Mar 10 12:00:01 web1 httpd: "] {
            let request = read_with(&["--log-format", format], format!("{prefix}{LINE}")).only();
            assert_eq!(
                (request.brief().as_str(), request.agent.as_str()),
                (BRIEF, "UA/1"),
                "{format}"
            );
        }
    }
}

#[test]
fn the_quirks_of_combined_logs_hold_in_a_layout() {
    let format = r#"%{X-Forwarded-For}i %u %t %v "%r" %>s "%{User-Agent}i" %{sid}C"#;
    let line = r#"192.0.2.1:80, 10.0.0.1 Ann [x] Lee [10/Mar/2025:12:00:00 +0200]  Shop.Example "GET /a\"b" c HTTP/1.1" 200 "UA \"1\"" k"#;
    let request = read_with(&["--log-format", format], line).only();
    assert_eq!(request.brief(), BRIEF.replace("/a", "/a\"b\" c"));
    assert_eq!(request.visitor(), ["shop.example", "UA \"1\"", "sid=k"]);
    assert_eq!(
        read_with(&["--log-format", format], line.replace("\" k", "\" -"))
            .only()
            .cookies,
        ""
    );
}

#[test]
fn nginx_gives_cookies_headers_and_bodies() {
    let format = "$msec|$remote_addr|$request_method|$scheme://$host$request_uri|$status|$http_cookie|$sent_http_set_cookie|$http_x_api_version|$request_body";
    let line = r"1741600800.250|192.0.2.1|POST|https://shop.example/a?b|302|sid=1|sid=2; Path=/|3|a=\x221|2\x22";
    let request = read_with(&["--log-format", format], line).only();
    assert_eq!(
        request.brief(),
        "192.0.2.1 2025-03-10T10:00:00.25Z POST /a?b 302"
    );
    assert_eq!(
        (request.visitor(), &request.body),
        (["shop.example", "", "sid=1"], &text("a=\"1|2\""))
    );
    assert_eq!(
        request.headers,
        pairs(&[
            ("x-api-version", "3"),
            ("content-type", "application/x-www-form-urlencoded")
        ])
    );
    assert_eq!(
        request.response_headers,
        pairs(&[("set-cookie", "sid=2; Path=/")])
    );
}

#[test]
fn nginxs_escape_setting_is_obeyed() {
    for (escape, logged, target) in [
        ("json", r"/\u00e9\\", r"/%C3%A9\"),
        ("none", r"/\x41\", r"/\x41\"),
    ] {
        let format = format!(
            r#"log_format f escape={escape} '{{"a":"$time_iso8601","b":"$request_method","c":"$request_uri"}} $args';"#
        );
        let line = format!(r#"{{"a":"2025-03-10T10:00:00Z","b":"GET","c":"{logged}"}} "#);
        assert_eq!(
            read_with(&["--log-format", &format], line).only().target,
            target
        );
    }
}

#[test]
fn apaches_time_patterns_are_read() {
    for (format, time) in [
        (
            "[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t]",
            "[10/Mar/2025 12:00:00.250 +0200]",
        ),
        (
            "%{begin:%m/%d/%y %H.%M.%S}t.%{usec_frac}t",
            "03/10/25 11.00.00.250000",
        ),
        ("%{msec}t", "1741600800250"),
        ("%{sec}t.%{msec_frac}t", "1741600800.250"),
        (
            "%t %{usec}t",
            "[10/Mar/2025:10:00:00 +0000] 1741600800250000",
        ),
    ] {
        let log = read_with(
            &[
                "--time-zone=+01:00",
                "--log-format",
                &format!("{format} %r"),
            ],
            format!("{time} GET / HTTP/1.1"),
        );
        assert_eq!(log.only().time, "2025-03-10T10:00:00.25Z", "{format}");
    }
}

#[test]
fn lines_of_other_formats_are_read_only_on_request() {
    let log = format!("1741600800 GET /own\n{LINE}");
    let strict = read_with(&["--log-format", "$msec $request"], &log);
    assert_eq!((strict.targets(), strict.tally.rejected), (vec!["/own"], 1));
    assert_eq!(
        read_with(
            &["--log-format", "$msec $request", "--log-format", "auto"],
            &log
        )
        .targets(),
        ["/own", "/a"]
    );
}

#[test]
fn a_format_that_cannot_work_is_refused_with_its_cause() {
    for (format, cause) in [
        ("%h %r", "has no time"),
        ("$msec $status", "has no request"),
        ("%t %r %b%s", "nothing between them"),
        ("%t %r %{Cookie", "never closed"),
        ("log_format a '$msec $request", "never closed"),
    ] {
        let message = format!("{:#}", options(&["--log-format", format]).unwrap_err());
        assert!(
            message.starts_with("--log-format: ") && message.contains(cause),
            "{message}"
        );
    }
}
