use crate::read::{fixture, one, read};

const IIS: &str = "#Software: Microsoft Internet Information Services 10.0\r\n";

#[test]
fn iis_columns_change_inside_a_file() {
    let log = read(fixture("iis.log"));
    assert_eq!(
        log.briefs(),
        [
            "192.0.2.1 2025-03-10T10:00:00Z GET /my%20caf%C3%A9.aspx?q=a+b 200",
            "fe80::1 2025-03-10T10:00:01Z GET /c++ 404",
            "203.0.113.9 2025-03-10T11:00:00Z POST /cart 302",
        ]
    );
    assert_eq!(
        log.requests[0].agent,
        "Bot/2.1 (compatible; +http://bot.example/)"
    );
    assert_eq!(
        log.requests[2].visitor(),
        ["shop.example", "", "sid=1; lang=en"]
    );
    assert_eq!((log.tally.notices, log.tally.rejected), (8, 0));
}

#[test]
fn columns_reach_every_later_chunk_whatever_wraps_them() {
    let directives = [
        "date time c-ip cs-method cs-uri-stem",
        "cs-uri-stem cs-method c-ip date time",
    ];
    let lines = [
        "2025-03-10 10:00:00 192.0.2.1 GET /a",
        "/b GET 192.0.2.1 2025-03-10 10:00:00",
    ];
    for prefix in ["", "2025-03-10T10:00:00Z stdout F "] {
        let part = |n: usize| {
            format!("{prefix}#Fields: {}\n", directives[n])
                + &format!("{prefix}{}\n", lines[n]).repeat(9000)
        };
        assert_eq!(
            read(part(0) + &part(1)).targets(),
            [["/a"; 9000], ["/b"; 9000]].concat()
        );
    }
}

#[test]
fn cloudfront_encodes_its_fields_again() {
    let log = fixture("cloudfront.log");
    let request = one(&log);
    assert_eq!(
        request.brief(),
        "192.0.2.1 2025-03-10T10:00:00Z GET /a%20b+c?q=%22x%22&p=100%25 200"
    );
    assert_eq!(
        request.visitor(),
        ["shop.example", "Mozilla/5.0 (X11; Linux)", "sid=1; lang=en"]
    );
    let last_line = log
        .trim_ascii_end()
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap();
    assert_eq!(one(last_line).brief(), request.brief());
}

#[test]
fn an_iis_log_without_its_head_has_the_default_columns() {
    let start = "2025-03-10 10:00:00 10.0.0.1 GET /a x=1 443 - 192.0.2.1 UA/1";
    for line in [
        format!("{start} - 200 0 0 15"),
        format!("{start} 200 0 0 15"),
    ] {
        assert_eq!(
            one(line).brief(),
            "192.0.2.1 2025-03-10T10:00:00Z GET /a?x=1 200"
        );
    }
}

#[test]
fn quoted_fields_and_runs_of_spaces_are_read() {
    let request = one(
        "#fields:  c-ip  date time cs-method cs-uri  cs(User-Agent) sc-status\n\
         192.0.2.1   2025-03-10 10:00:00.5   GET http://shop.example/a+b  \"UA \"\"1+2\"\"\"  200",
    );
    assert_eq!(
        request.brief(),
        "192.0.2.1 2025-03-10T10:00:00.5Z GET /a+b 200"
    );
    assert_eq!(request.visitor(), ["shop.example", "UA \"1+2\"", ""]);
}

#[test]
fn without_a_date_column_the_day_comes_from_the_directive() {
    let log = read(format!(
        "{IIS}#Date: 2025-03-10 23:00:00\n#Fields: time cs-method cs-uri-stem\n23:30:00 GET /\n00:30 GET /"
    ));
    assert_eq!(
        log.briefs(),
        [
            " 2025-03-10T23:30:00Z GET / -",
            " 2025-03-11T00:30:00Z GET / -"
        ]
    );
}

#[test]
fn a_line_with_another_number_of_fields_is_rejected() {
    let start = "2025-03-10 10:00:00 GET";
    let log = read(format!(
        "#Fields: date time cs-method cs-uri-stem c-ip\n{start} /a\n{start} /a b 192.0.2.1\n{start} /c 192.0.2.1"
    ));
    assert_eq!(
        (log.targets(), &log.tally.first_rejected[..]),
        (vec!["/c"], &[2, 3][..])
    );
}

#[test]
fn a_user_name_may_have_spaces() {
    let head = "#Fields: date time cs-method cs-uri-stem cs-username c-ip sc-status\n2025-03-10 10:00:00 GET /a";
    assert_eq!(
        one(format!("{head} Ann van Lee 192.0.2.1 200")).brief(),
        crate::read::BRIEF
    );
    assert_eq!(
        read(format!("{head} - 192.0.2.1 200 500")).tally.rejected,
        1
    );
}
