//! Each test records a few exchanges, and then shows other pages to the replay side.

use live_values::{Capturer, Keep, LivePages, Observed, Page, requests_of};
use suite_records::{Body, Capture, Headers, Request};
use suite_redaction::Key;

/// A request as `METHOD target body`, and a response as `status location` or as its body.
type Step<'a> = (&'a str, &'a str);

fn response(text: &str) -> (u16, Headers, &[u8]) {
    let header = |name: &str, value: &str| vec![(name.to_owned(), value.to_owned())];
    match text
        .split_once(' ')
        .and_then(|(status, rest)| Some((status.parse().ok()?, rest)))
    {
        Some((302, location)) => (302, header("Location", location), b""),
        Some((201, pairs)) if pairs.starts_with("access_token=") => (
            201,
            header("Content-Type", "application/x-www-form-urlencoded"),
            pairs.as_bytes(),
        ),
        Some((status, body)) => (status, Vec::new(), body.as_bytes()),
        None if text.starts_with("<partial") => {
            (200, header("Content-Type", "text/xml"), text.as_bytes())
        }
        None => (200, Vec::new(), text.as_bytes()),
    }
}

fn captured(steps: &[Step]) -> Vec<Capture> {
    let capturer = Capturer::new(Key::random().unwrap(), Keep::default());
    let capture = |(line, answer): &Step| {
        let mut pieces = line.splitn(3, ' ').map(str::to_owned);
        let (status, headers, body) = response(answer);
        let request = Request {
            method: pieces.next().unwrap(),
            target: pieces.next().unwrap(),
            body: pieces.next().map(Body::Text),
            status: Some(status),
            ..Request::default()
        };
        capturer.capture(Observed {
            client: "203.0.113.9",
            host: None,
            request,
            response_headers: &headers,
            response_body: Some(body),
        })
    };
    steps.iter().map(capture).collect()
}

/// The live fields of the last request, as `address=value`, when the others are answered so.
fn found_in(requests: &[Request], live: &[&str]) -> Vec<String> {
    let mut pages = LivePages::new(requests);
    for (index, answer) in live.iter().enumerate() {
        let (_, headers, body) = response(answer);
        let target = &requests[index].target;
        pages.find(&requests[index]);
        let focus = pages.focus(index).unwrap_or_default();
        pages.take_in(index, target, Page::read(target, &headers, body, focus));
    }
    let found = pages.find(requests.last().unwrap());
    let mut found: Vec<_> = found
        .into_iter()
        .map(|(address, value)| format!("{address}={}", value.unwrap_or("?".into())))
        .collect();
    found.sort();
    found
}

fn found(recorded: &[Step], live: &[&str]) -> Vec<String> {
    found_in(&requests_of(captured(recorded)), live)
}

fn bodies(steps: &[Step]) -> Vec<String> {
    let texts = requests_of(captured(steps))
        .into_iter()
        .filter_map(|request| request.body);
    texts
        .map(|body| String::from_utf8(body.bytes().unwrap().unwrap().into()).unwrap())
        .collect()
}

#[test]
fn a_token_of_any_name_is_taken_from_wherever_it_came() {
    let pages = [
        "<input type=hidden name=zz value='TOKEN'>",
        "<script>'<input type=hidden name=zz value=1>'</script><p><INPUT type=hidden name=zz value=TOKEN>",
        "<meta name=anything content='TOKEN'>",
        "<a href='/x?a=1&#38;k&#x3d;TOKEN'>x</a>",
        "<script>// it's here\nstart({ticket: \"TOKEN\"})</script>",
        "<script>location.href = 'login.jsp?jsessionid=TOKEN';</script>",
        "<body data-state='{&quot;t&quot;:&quot;TOKEN&quot;}'>",
        r#"{"a":{"b":"TOKEN"}}"#,
        "302 /next;s=TOKEN",
        "302 /next#access_token=TOKEN&state=1",
        "<meta http-equiv=refresh content='0; url=/next?t=TOKEN'>",
        "201 access_token=TOKEN&scope=all",
        "<form><textarea name=zz>\nTOKEN</textarea>",
        r#"<partial-response><update id="f"><![CDATA[<input type=hidden name=zz value=TOKEN>]]></update>"#,
        "1|#||4|12|hiddenField|zz|TOKEN|",
        "<login-form csrf=TOKEN></login-form>",
        ")]}',\n{\"a\":\"TOKEN\"}",
    ];
    for page in pages {
        let recorded = page.replace("TOKEN", "3f9a1c07be55");
        let live = page.replace("TOKEN", "77c0ffee1234");
        let steps = [
            ("GET /", recorded.as_str()),
            ("POST /save zz=3f9a1c07be55", ""),
        ];
        assert_eq!(found(&steps, &[&live]), ["form:zz=77c0ffee1234"], "{page}");
    }
}

#[test]
fn a_partial_response_renews_the_view_state() {
    let update = |state: &str| {
        format!(
            r#"<partial-response><update id="j_id1:jakarta.faces.ViewState:0"><![CDATA[{state}]]></update>"#
        )
    };
    let steps = [
        ("POST / a=b", &*update("-12:34")),
        ("POST / jakarta.faces.ViewState=-12%3A34", ""),
    ];
    assert_eq!(
        found(&steps, &[&update("56:78")]),
        ["form:jakarta.faces.ViewState=56:78"]
    );
}

#[test]
fn a_created_id_is_live_before_a_format() {
    let steps = [
        ("POST /issues.json a=b", r#"{"id":7}"#),
        ("GET /issues/7.json", ""),
    ];
    assert_eq!(found(&steps, &[r#"{"id":8}"#]), ["path:2=8"]);
}

#[test]
fn a_password_without_an_account_is_still_marked_as_one() {
    let steps = [
        (
            "GET /",
            "<form action=/in><input name=who><input type=password name=k></form>",
        ),
        ("POST /in who=&k=hunter2", "302 /home"),
    ];
    assert_eq!(bodies(&steps), ["who=&k={{secret:k:}}"]);
}

#[test]
fn each_form_keeps_its_own_token_when_the_forms_move() {
    let form = |id: u8, token: &str| {
        format!(
            "<form action=/cart><input type=hidden name=book value={id}><input type=hidden name=csrf value={token}></form>"
        )
    };
    let steps = [
        ("GET /", &*(form(1, "a") + &form(2, "b"))),
        ("POST /cart csrf=b&book=2", ""),
    ];
    assert_eq!(
        found(&steps, &[&(form(2, "x") + &form(1, "y"))]),
        ["form:book=2", "form:csrf=x"]
    );
}

#[test]
fn a_created_id_goes_where_it_is_meant_and_nowhere_else() {
    let last = r#"PUT /books/1?page=1 {"order_id":1,"quantity":1,"book":{"id":1}}"#;
    assert_eq!(
        found(
            &[("POST /checkout a=1", "302 /orders/1"), (last, "")],
            &["302 /orders/8"]
        ),
        ["json:/order_id=8"]
    );
    let steps = [
        (
            "POST /api/orders {}",
            r#"{"id":1,"n":1,"count":1,"paid":true}"#,
        ),
        ("GET /api/orders/1/lines/1?count=1&paid=true", ""),
    ];
    assert_eq!(
        found(&steps, &[r#"{"id":8,"n":3,"count":2,"paid":false}"#]),
        ["path:3=8"]
    );
}

#[test]
fn a_typed_value_that_a_page_echoes_stays_as_typed() {
    let steps = [
        (
            "GET /?q=blade2049",
            "<input type=hidden name=q value=blade2049>",
        ),
        ("GET /more?q=blade2049", ""),
    ];
    assert_eq!(
        found(&steps, &["<input type=hidden name=q value=other>"]),
        [""; 0]
    );
}

#[test]
fn a_link_is_followed_by_its_text_and_not_by_its_rank() {
    let steps = [
        ("GET /", "<a href=/b/1>Emma</a><a href=/b/2>Dune</a>"),
        ("GET /b/2", ""),
    ];
    assert_eq!(
        found(&steps, &["<a href=/b/2>Dune</a><a href=/b/1>Emma</a>"]),
        ["path:2=2"]
    );
    assert_eq!(
        found(&steps, &["<a href=/b/7>Dune</a><a href=/b/2>Emma</a>"]),
        ["path:2=7"]
    );
    assert_eq!(found(&steps, &["<a href=/b/1>Emma</a>"]), ["path:2=?"]);
}

#[test]
fn the_new_entry_of_a_list_is_told_from_an_old_one_with_its_id() {
    let list = |ids: &[u8]| {
        ids.iter()
            .map(|id| format!("<a href=/n/{id}>Edit</a>"))
            .collect::<String>()
    };
    let steps = [
        ("GET /", &*list(&[1])),
        ("POST /n t=x", &*list(&[1, 2])),
        ("GET /n/2", ""),
    ];
    assert_eq!(
        found(&steps, &[&list(&[1, 2]), &list(&[1, 2, 3])]),
        ["path:2=3"]
    );
    assert_eq!(found(&steps, &[&list(&[1]), &list(&[1])]), ["path:2=?"]);
}

#[test]
fn a_log_is_served_by_name_and_by_redirect() {
    let logged = |targets: [&str; 2]| {
        targets.map(|target| Request {
            method: "GET".into(),
            target: target.into(),
            ..Request::default()
        })
    };
    let page =
        "<a href='/x?do=a&_wpnonce=11'>a</a><a href='/x?do=b&_wpnonce=22&zz=77c0ffee1234'>b</a>";
    let requests = logged(["/", "/x?do=b&_wpnonce={{token:_wpnonce}}&zz=3f9a1c07be55"]);
    assert_eq!(
        found_in(&requests, &[page]),
        ["query:_wpnonce=22", "query:zz=77c0ffee1234"]
    );
    assert_eq!(
        found_in(&logged(["/new", "/cart/5"]), &["302 /cart/9"]),
        ["path:2=9"]
    );
}

#[test]
fn a_refused_password_is_marked_wrong() {
    let form = "<form action=/login><input name=user><input type=password name=x></form>";
    let attempt = "POST /login user=ann&x=guess";
    let refusals: [&[Step]; 5] = [
        &[(attempt, form)],
        &[(attempt, "401 no")],
        &[(attempt, r#"{"ok":false}"#)],
        &[(attempt, "<p>Wrong password</p>")],
        &[(attempt, "302 /"), ("GET /", form)],
    ];
    for refusal in refusals {
        assert_eq!(
            bodies(&[&[("GET /", form)], refusal].concat()),
            ["user=ann&x={{wrong:x:ann}}"],
            "{refusal:?}"
        );
    }
    let retried = bodies(&[
        ("GET /", form),
        (attempt, "hm"),
        ("POST /login user=ann&x=right", "302 /home"),
    ]);
    assert_eq!(
        retried,
        ["user=ann&x={{wrong:x:ann}}", "user=ann&x={{secret:x:ann}}"]
    );
}

#[test]
fn a_registration_that_leads_to_the_login_page_has_worked() {
    let form = "<form action=/login><input type=password name=password></form>";
    let steps = [
        ("POST /register user=ann&password=right", "302 /login"),
        ("GET /login", form),
    ];
    assert_eq!(
        bodies(&steps),
        ["user=ann&password={{secret:password:ann}}"]
    );
}

#[test]
fn a_token_that_a_login_gave_is_kept_nowhere_and_needs_no_secret() {
    let steps = [
        ("POST /login {}", r#"{"access_token":"k3J9xQ2mZp7LwT4v"}"#),
        ("GET /me?api_key=k3J9xQ2mZp7LwT4v&t=k3J9xQ2mZp7LwT4v", ""),
    ];
    let entries = captured(&steps);
    assert!(!serde_json::to_string(&entries).unwrap().contains("k3J9"));
    let requests = requests_of(entries);
    assert_eq!(
        requests[1].target,
        "/me?api_key={{token:api_key}}&t={{token:api_key}}"
    );
    assert_eq!(
        requests,
        requests_of(captured(&steps)),
        "the key must not show"
    );
}

#[test]
fn an_id_needs_no_telling_name_or_digit() {
    let steps = [
        ("POST /buy {}", r#"{"order":7,"books":7}"#),
        ("GET /orders/7/books/7", ""),
    ];
    assert_eq!(found(&steps, &[r#"{"order":9,"books":3}"#]), ["path:2=9"]);
    let steps = [("POST /paste a=b", "302 /p/xKQzpW"), ("GET /p/xKQzpW", "")];
    assert_eq!(found(&steps, &["302 /p/u7Tb2c"]), ["path:2=u7Tb2c"]);
}

#[test]
fn a_changed_password_stays_with_its_account() {
    let steps = [
        ("POST /login user=ann&password=one", "302 /"),
        (
            "POST /change old_password=one&new_password=two&new_password2=two",
            "302 /",
        ),
        ("POST /login user=ann&password=two", "302 /"),
    ];
    let (old, new) = ("{{secret:password:ann}}", "{{secret:new_password:ann}}");
    let changed = format!("old_password={old}&new_password={new}&new_password2={new}");
    assert_eq!(
        bodies(&steps)[1..],
        [changed, format!("user=ann&password={new}")]
    );
}

#[test]
fn a_message_in_a_redirect_shows_by_its_name() {
    let shape = |location| live_values::redirect_shape("/t/issue", location);
    assert_eq!(
        shape("issue17?@ok_message=made+17&@template=item"),
        "/t/*?@ok_message=*&@template=item"
    );
    assert_eq!(
        shape("http://other.test/u/ann@mail.test?token=word"),
        "/u/*"
    );
}

#[test]
fn a_token_in_a_name_is_hidden_and_live() {
    let (old, new) = (
        "3f9a1c07be553f9a1c07be553f9a1c07",
        "77c0ffee123477c0ffee123477c0ffee",
    );
    for page in [
        "<input type=hidden name=TOKEN value=1>",
        "<a href='/out?TOKEN=1'>Out</a>",
    ] {
        let (recorded, live) = (page.replace("TOKEN", old), page.replace("TOKEN", new));
        let steps = [
            ("GET /", recorded.as_str()),
            (&format!("GET /out?{old}=1"), ""),
        ];
        assert!(
            !serde_json::to_string(&captured(&steps))
                .unwrap()
                .contains(old)
        );
        assert_eq!(found(&steps, &[&live]), [format!("name:field-name={new}")]);
        let logged = ["/", "/out?{{token:field-name}}=1"].map(|target| Request {
            target: target.into(),
            ..Request::default()
        });
        assert_eq!(
            found_in(&logged, &[&live]),
            [format!("name:field-name={new}")]
        );
    }
}

#[test]
fn an_id_in_a_name_is_live_and_a_position_is_not() {
    let form = |ids: [u8; 2]| {
        ids.map(|id| format!("<select name=n[{id}]></select>"))
            .concat()
    };
    let steps = [("GET /", &*form([17, 18])), ("POST /cart n[18]=2", "")];
    assert_eq!(found(&steps, &[&form([40, 41])]), ["name:n[*]=41"]);
    let steps = [
        ("POST /items a=b", "302 /items/1"),
        ("POST /sort items[1]=x", ""),
    ];
    assert_eq!(found(&steps, &["302 /items/8"]), [""; 0]);
}

#[test]
fn the_new_entry_is_found_in_a_list_that_was_empty() {
    let old = r#"<a href="/notes/3">Old</a>"#;
    let both = format!(r#"{old}<a href="/notes/4">Mine</a>"#);
    let recorded = [
        ("GET /notes", old),
        ("POST /notes text=a", "302 /notes"),
        ("GET /notes", &*both),
        ("GET /notes/4", ""),
    ];
    let live = [
        "<p>No notes",
        "302 /notes",
        r#"<a href="/notes/1">Note 1</a>"#,
    ];
    assert_eq!(found(&recorded, &live), ["path:2=1"]);
}

#[test]
fn a_value_in_xml_may_hold_an_angle_bracket() {
    let page = |value| format!("<partial><ref>{value}</ref></partial>");
    let recorded = page("k3J9xQ2mZp7LwT4v");
    let recorded = [("GET /a", &*recorded), ("GET /b?ref=k3J9xQ2mZp7LwT4v", "")];
    assert_eq!(found(&recorded, &[&page("a&lt;b")]), ["query:ref=a<b"]);
}
