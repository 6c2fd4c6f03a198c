use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use request_fields::{NewValue, Syntax, rewrite_request};
use suite_records::{Body, Request};

const UPLOAD: &[u8] = b"--b\r\nContent-Disposition: form-data; name=\"x\"\r\n\r\nold\r\n\
--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.png\"\r\n\r\n\xFF--b\x00\r\n--b--\r\n";

fn multipart() -> Syntax {
    Syntax::of_body(Some("multipart/form-data; boundary=\"b\""), UPLOAD).unwrap()
}

fn listed(syntax: &Syntax, content: &[u8]) -> Vec<String> {
    let mut fields = Vec::new();
    syntax.scan(content, |field| {
        fields.push(format!(
            "{}:{}={}",
            field.part.label(),
            field.name,
            field.value
        ))
    });
    fields
}

#[test]
fn a_url_has_segments_parameters_and_a_query() {
    assert_eq!(
        listed(
            &Syntax::Target,
            b"http://h/a%20b/c+;sid=1?do%5Bsave%5D=x+y&&flag#top"
        ),
        [
            "path:1=a b",
            "path:2=c+",
            "parameter:sid=1",
            "query:do[save]=x y",
            "query:flag="
        ]
    );
}

#[test]
fn json_leaves_are_named_by_pointer() {
    let json = br#"{"a":[1,null,{"b/c":"x\"y"}],"d":{},"e":true}"#;
    assert_eq!(
        listed(&Syntax::Json, json),
        ["json:/a/0=1", "json:/a/2/b~1c=x\"y", "json:/e=true"]
    );
}

#[test]
fn a_json_value_borrows_the_name_beside_it() {
    let mut keys = Vec::new();
    Syntax::Json.scan(
        br#"[{"name":"pin","value":"1"},{"pw":{"first":"2"}}]"#,
        |field| keys.push(field.key.to_owned()),
    );
    assert_eq!(keys, ["name", "pin", "pw"]);
}

#[test]
fn an_upload_keeps_its_bytes_when_a_neighbour_changes() {
    assert_eq!(
        listed(&multipart(), UPLOAD),
        ["form:x=old", "filename:f=a.png", "file:f="]
    );
    let changed = multipart().rewrite(UPLOAD, |address, _| {
        (address == "form:x").then(|| "new".into())
    });
    let at = UPLOAD.windows(3).position(|bytes| bytes == b"old").unwrap();
    assert_eq!(
        changed.unwrap(),
        [&UPLOAD[..at], b"new", &UPLOAD[at + 3..]].concat()
    );
}

#[test]
fn text_shows_elements_attributes_and_literals() {
    let text = b"<w:Pw t=\"1\">a&amp;b</w:Pw> login(pin: \"4\") k=v\nkey: z";
    assert_eq!(
        listed(&Syntax::Text, text),
        [
            "text:t=1",
            "text:Pw=a&b",
            "text:pin=4",
            "text:k=v",
            "text:key=z"
        ]
    );
}

#[test]
fn a_field_inside_a_field_is_escaped_for_both() {
    let changed = Syntax::Target.rewrite(b"/?next=%2Fa%3Fk%3D1&k=1", |address, _| {
        (address == "query:next>query:k").then(|| "&".into())
    });
    assert_eq!(changed.unwrap(), b"/?next=%2Fa%3Fk%3D%2526&k=1");
}

#[test]
fn json_is_found_under_the_wrong_type_and_numbers_stay_numbers() {
    let mut request = Request {
        headers: vec![(
            "Content-Type".into(),
            "application/x-www-form-urlencoded".into(),
        )],
        body: Some(Body::Text(r#"{"a":1,"b":"1","c":"1"}"#.into())),
        ..Request::default()
    };
    rewrite_request(&mut request, |_, field| {
        Some(NewValue {
            text: "2".into(),
            as_number: field.key == "c",
        })
    });
    assert_eq!(
        request.body,
        Some(Body::Text(r#"{"a":2,"b":"2","c":2}"#.into()))
    );
}

#[test]
fn deep_nesting_hides_nothing() {
    let json = format!("{}{{\"pin\":7}}", "[".repeat(100_000));
    let mut keys = Vec::new();
    Syntax::Json.scan(json.as_bytes(), |field| keys.push(field.key.to_owned()));
    assert_eq!(keys, ["pin"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_value_that_was_put_in_is_read_back(value in "\\PC{1,20}") {
        let cases: [(Syntax, &[u8]); 4] = [
            (Syntax::Target, b"/old?a=old"),
            (Syntax::Form, b"a=old&b=old"),
            (Syntax::Json, br#"["old",{"a":"old"}]"#),
            (Syntax::Text, br#"f(a: "old", b: "old")"#),
        ];
        for (syntax, content) in cases {
            let changed = syntax.rewrite(content, |_, _| Some(value.as_str().into())).unwrap();
            let mut values = Vec::new();
            syntax.scan(&changed, |field| values.push(field.value.to_owned()));
            prop_assert_eq!(values, [value.clone(), value.clone()]);
        }
    }

    #[test]
    fn any_content_can_be_rewritten(content in r#"([{}\[\]"'\\:,=&;/?#<>%@é a1]|\r\n|--b|"""|<!\[CDATA\[|\]\]>|</|\)|name=|filename=|http://){0,40}"#) {
        for syntax in [Syntax::Target, Syntax::Form, Syntax::Json, Syntax::Text, multipart()] {
            prop_assert_eq!(syntax.rewrite(content.as_bytes(), |_, _| None), None);
            syntax.rewrite(content.as_bytes(), |_, _| Some("x".into()));
        }
    }
}

#[test]
fn a_semicolon_separates_only_where_nothing_else_does() {
    assert_eq!(listed(&Syntax::Form, b"a=1;b=2"), ["form:a=1", "form:b=2"]);
    assert_eq!(
        listed(&Syntax::Form, b"a=1;b=2&c"),
        ["form:a=1;b=2", "form:c="]
    );
    assert_eq!(listed(&Syntax::Form, b"a=1;b"), ["form:a=1;b"]);
}

#[test]
fn an_id_in_a_name_is_replaced_alone() {
    let changed = Syntax::Form.rewrite(b"a%5B17%5D%5Bn%5D=17", |address, _| {
        (address == "name:a[*][n]").then(|| "8".into())
    });
    assert_eq!(changed.unwrap(), b"a%5B8%5D%5Bn%5D=17");
}
