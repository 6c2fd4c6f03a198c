use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use suite_records::{Body, Request};
use suite_redaction::{
    Key, Placeholder, Role, is_session_cookie, looks_like_token, redact_request, redact_target,
    redact_text,
};

const CLIENT: Option<&str> = Some("203.0.113.9");

fn redacted(headers: &[(&str, &str)], body: &str) -> Request {
    let mut request = Request {
        target: "/".into(),
        headers: headers
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect(),
        body: Some(Body::Text(body.into())),
        ..Request::default()
    };
    redact_request(&mut request, CLIENT, &());
    request
}

#[test]
fn ordinary_targets_stay() {
    for target in [
        "/",
        "/password/reset?show_password=1&page_token=abc",
        "/?secretary=ann&nextPageToken=9f8e7d6c5b4a3f2e&max_tokens=100&remember_password=yes",
        "/?p=12&key=title&code=DE&sid=4",
        "/img/logo@2x.png?ver=4.9.8.1&_=1741600000000",
        "/a?r=0.4111111111111111&compass=n&author=ann",
        "/api/webhooks/0b0e3c52-6a7d-4f0e-9c1b-2f1d8e7a6b5c/hooks/507f1f77bcf86cd799439011",
        "/react-hook-form/resolvers/v2/9f8e7d6c5b4a3f2e9f8e7d6c5b4a3f2e9f8e7d6c",
        "/ann/webhook/tree/9f8e7d6c5b4a3f2e9f8e7d6c5b4a3f2e9f8e7d6c",
        "/hookah/products/AlFakherDoubleApple250g",
        "/resettlement/reports/k3J9xQ2mZp7LwT4vZq8Vb1Nc",
        "/verified/users/k3J9xQ2mZp7LwT4vZq8Vb1Nc",
        "/TOYS/BABY/B08N5WRWNW1234567XYZAB",
        "/api/webhooks/01ARZ3NDEKTSV4RRFFQ69G5FAV/deliveries",
        "/file/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
        "/blobs/sha256:9f8e7d6c5b4a3f2e9f8e7d6c5b4a3f2e?9f8e7d6c5b4a3f2e9f8e7d6c5b4a3f2e",
        "/blog/reset/2025/how-to-reset-a-wrt54g-router-in-5-steps",
        "/how-to-reset-a-router/9f8e7d6c5b4a3f2e9f8e7d6c5b4a3f2e.html",
        "/?ctl00_Main_Grid1_ctl02_Check=1&507f1f77bcf86cd799439011=1&node=VXNlcjoxMjM0NTY3",
        "/orders/0b0e3c52-6a7d-4f0e-9c1b-2f1d8e7a6b5c?q=%7B%7B7*7%7D%7D",
    ] {
        assert_eq!(redact_target(target, CLIENT), target);
    }
}

#[test]
fn secrets_in_targets_become_placeholders() {
    for (target, expected) in [
        ("/a?apiKey=x", "/a?apiKey={{secret:apiKey}}"),
        (
            "/a;jsessionid=AB?_wpnonce=1",
            "/a;jsessionid={{token:jsessionid}}?_wpnonce={{token:_wpnonce}}",
        ),
        ("/?u=a%2Bb&p=x", "/?u=a%2Bb&p={{secret:p:a~2Bb}}"),
        (
            "/(S(lit3py55t21z5v55vlm25s55))/a.aspx",
            "/{{token:aspsessionid}}/a.aspx",
        ),
        ("/app/(X(1)F(abc))/", "/app/{{token:aspsessionid}}/"),
        ("/?u=&p=x", "/?u=&p={{secret:p:}}"),
        ("/reset/9f8e7d6c5b4a3f2e", "/reset/{{secret:reset}}"),
        (
            "/resetpassword/7/k3J9xQ2mZp7LwT4vZq8Vb1Nc",
            "/resetpassword/7/{{secret:resetpassword}}",
        ),
        ("/pay?n=4111+1111+1111+1111", "/pay?n={{secret:n}}"),
        ("/pay/DE89370400440532013000", "/pay/{{secret:iban}}"),
        (
            "/from/203.0.113.9?ip=198.51.100.7",
            "/from/192.0.2.1?ip=192.0.2.1",
        ),
        (
            "/?next=/a?token%3Dx",
            "/?next=%2Fa%3Ftoken%3D%7B%7Bsecret%3Atoken%7D%7D",
        ),
        ("/?a=1;token=x;b=2", "/?a=1;token={{secret:token}};b=2"),
        (
            "/bot12:k3J9xQ2mZp7LwT4v/getMe",
            "/bot{{secret:bot_token}}/getMe",
        ),
        (
            "/services/T012AB/B034CD/k3J9xQ2mZp7LwT4vZq8Vb1Nc",
            "/services/T012AB/B034CD/{{secret:webhook}}",
        ),
        (
            "/?9f8e7d6c5b4a3f2e9f8e7d6c5b4a3f2e=1",
            "/?{{token:field-name}}=1",
        ),
        ("/#access_token=x", "/#access_token={{secret:access_token}}"),
    ] {
        assert_eq!(redact_target(target, CLIENT), expected);
    }
}

#[test]
fn no_body_keeps_its_secret() {
    for body in [
        "user%5Bpassword%5D=hunter2",
        "pass=hunter2&again=hunter2",
        r#"{"a":[{"newPassword":"hunter2"}]}"#,
        r#"{"password":"hunter2"#,
        r#"[{"name":"pwd","value":"hunter2"}]"#,
        r#"{"query":"mutation { login(password: \"hunter2\") }"}"#,
        "data=%7B%22client_secret%22%3A%22hunter2%22%7D",
        "<login><Password>hunter2</Password></login>",
        "<user pwd='hunter2'>ann</user>",
        "user: ann\npassword: hunter2\n",
        "password: $hunter2\n",
        "u=&p=hunter2",
        "cache_password=hunter2",
        "page_access_token=hunter2",
        "remember_token=9f8e7d6c5b4ahunter2",
        "user=ann\r\npassword=my hunter2\r\n",
        "user: ann\npassword: my hunter2\n",
        r#"<a><param name="password">hunter2</param></a>"#,
        r#"<a><add key="password" type="text" value="hunter2"/></a>"#,
        "<member><name>password</name><value><string>hunter2</string></value></member>",
        "url=postgres://ann:hunter2@db/x",
        r#"{"hunter2@mail.test":1}"#,
        "write to hunter2@mail.test today",
    ] {
        let kept = format!("{:?}", redacted(&[], body));
        assert!(!kept.contains("hunter2"), "{kept}");
    }
}

#[test]
fn a_token_among_subprotocols_is_hidden() {
    let request = redacted(
        &[(
            "Sec-WebSocket-Protocol",
            "graphql-transport-ws, 9f8e7d6c5b4a3f2e",
        )],
        "",
    );
    assert_eq!(
        request.headers[0].1,
        "graphql-transport-ws, {{secret:sec-websocket-protocol}}"
    );
}

#[test]
fn a_graphql_variable_is_no_password() {
    let query =
        "mutation($pw: String!) {\n a(\n  password: $pw\n )\n b(\n  password: $pw) {\n id } }";
    assert!(matches!(redacted(&[], query).body, Some(Body::Text(kept)) if kept == query));
}

#[test]
fn a_body_in_utf_16_is_not_kept() {
    let request = redacted(&[("Content-Type", "text/xml; charset=UTF-16")], "<\0a\0>\0");
    assert!(matches!(request.body, Some(Body::Omitted { bytes: 6, .. })));
}

#[test]
fn the_account_is_kept_and_other_people_are_made_up() {
    let request = redacted(
        &[],
        "email=ann%40mail.test&password=x&friend=bob%40mail.test&tel=%2B1+415-867-5309",
    );
    let Some(Body::Text(body)) = request.body else {
        panic!()
    };
    assert!(
        body.starts_with(
            "email=ann%40mail.test&password={{secret:password:ann@mail.test}}&friend=user-"
        ),
        "{body}"
    );
    assert!(body.contains("tel=%2B1%20415-555-01"), "{body}");
    assert!(!format!("{:?}", redacted(&[], "email=ann%40mail.test")).contains("ann"));
    assert!(!redact_text("bot (ann@mail.test)", None).contains("ann"));
}

#[test]
fn numbers_are_found_in_every_layout() {
    for number in [
        "+1.415.867.5309",
        "+1 (415) 867-5309",
        "(415) 867-5309",
        "3782 822463 10005",
        "GB82 WEST 1234 5698 7654 32",
        "NO93 8601 1117 947",
    ] {
        let text = format!("call {number} now");
        assert_ne!(redact_text(&text, None), text);
    }
}

#[test]
fn headers_lose_credentials_cookies_and_addresses() {
    let headers = [
        ("Authorization", "Basic YW5uOmh1bnRlcjI="),
        ("X-Upstream", "Bearer abc"),
        ("Cookie", "XSRF-TOKEN=q1w2e3r4%3D; theme=dark"),
        ("X-XSRF-TOKEN", "q1w2e3r4="),
        ("X-Forwarded-For", "unknown"),
        ("X-Edge", "198.51.100.7, 2001:db8::1"),
    ];
    let values: Vec<String> = redacted(&headers, "")
        .headers
        .into_iter()
        .map(|(_, value)| value)
        .collect();
    let expected = [
        "Basic {{secret:password:ann}}",
        "Bearer {{secret:x-upstream}}",
        "XSRF-TOKEN={{cookie:XSRF-TOKEN}}; theme={{cookie:theme}}",
        "{{cookie:XSRF-TOKEN}}",
    ];
    assert_eq!(values, expected);
}

#[test]
fn a_visitor_cannot_plant_a_placeholder() {
    for target in [
        "/?q={{secret:password}}",
        "/?q={{{secret:password}}}",
        "/?q={{{{secret:password}}",
    ] {
        let kept = redact_target(target, None);
        assert!(
            !suite_redaction::is_placeholder(&request_fields::percent_decoded(kept.as_bytes())),
            "{kept}"
        );
    }
}

#[test]
fn tokens_are_told_from_words() {
    for token in [
        "3f9a1c07be",
        "k3J9xQ2mZp7LwT4v",
        "0b0e3c52-6a7d-4f0e-9c1b-2f1d8e7a6b5c",
        "zqkxwvbnmrtplkjhgfdsaw",
    ] {
        assert!(looks_like_token(token), "{token}");
    }
    for word in [
        "1741600000",
        "the-art-of-war_17",
        "getUserProfileById",
        "2025-03-10T10:00:00Z",
        "internationalization",
    ] {
        assert!(!looks_like_token(word), "{word}");
    }
}

#[test]
fn session_cookies_are_told_from_others() {
    for name in [
        "JSESSIONID",
        "PHPSESSID",
        "_shop_session",
        "__Host-sid",
        "DokuWiki",
        "ASP.NET_SessionId",
    ] {
        assert!(is_session_cookie(name), "{name}");
    }
    for name in ["csrftoken", "_ga", "_hjSessionUser_1", "theme"] {
        assert!(!is_session_cookie(name), "{name}");
    }
}

#[test]
fn a_key_file_is_private_and_lasts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/key");
    let tag = Key::load_or_create(&path).unwrap().tag("a");
    assert_eq!(Key::load_or_create(&path).unwrap().tag("a"), tag);
    assert_ne!(Key::random().unwrap().tag("a"), tag);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_quick_test_misses_nothing(
        target in r"/([/?&=]|[/?&=;#+:,-]|u|p|x|token|key|api_|tel|ip|%40|a@b\.cd|9f8e7d6c5b|8675309|4111111111111111|203\.0\.113\.9|::1:2|203-0-113-9|hooks|bot1:|k3J9xQ2mZp7LwT4vZq8Vb1Nc|=1|YW5uQG1haWwudGVzdA|AKIAABCDEFGHIJKLMNOP){0,9}",
    ) {
        let mut request = Request { target: target.clone(), ..Request::default() };
        redact_request(&mut request, CLIENT, &());
        prop_assert_eq!(redact_target(&target, CLIENT), request.target);
    }

    #[test]
    fn a_placeholder_reads_back(name in "\\PC{0,9}", account in proptest::option::of("\\PC{0,9}")) {
        let placeholder = Placeholder { role: Role::Secret, name, account };
        let text = format!("a {placeholder}");
        prop_assert_eq!(Placeholder::find_all(&text).collect::<Vec<_>>(), [(2..text.len(), placeholder)]);
    }
}
