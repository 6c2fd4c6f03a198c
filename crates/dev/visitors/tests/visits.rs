use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use visitors::Model;

const HOME: &str = r#"<a href="/about#top">About us</a> <a href="/logout">Leave</a>
    <a href="http://elsewhere.invalid/">Away</a> <iframe src="/frame"></iframe> <iframe src=""></iframe>"#;
const FRAME: &str = r#"<form id="order" method="post" action="/order"><input type="hidden" name="token" value="t1">
    <input name="who"><input name="off" disabled><select name="size"><option>S<option selected>M</select>
    <button name="go" value="quote">Quote</button><button name="go" value="buy">Buy</button></form>"#;
const BOXES: &str = r#"<title>Corner shop</title>
    <form id="boxes" method="post"><input type="checkbox" name="group" value="1" checked>
    <input type="checkbox" name="group" value="2"></form>"#;

/// The request lines and bodies that the model's visitors send to a small site.
fn traffic(model: &str, sessions: u32, seed: u64) -> Vec<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let target = format!("http://{}", listener.local_addr().unwrap());
    let (log, logged) = mpsc::channel();
    thread::spawn(move || {
        for stream in listener.incoming().take(1000) {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> = (&mut stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head
                .iter()
                .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut request = head[0].replace("HTTP/1.1", "");
            (&mut stream)
                .take(length.unwrap_or(0))
                .read_to_string(&mut request)
                .unwrap();
            let page = match request.trim() {
                "GET /" => HOME,
                "GET /frame" => FRAME,
                "GET /boxes" => BOXES,
                _ => "",
            };
            log.send(request.trim().to_owned()).unwrap();
            write!(
                stream.get_mut(),
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/html\r\n\r\n{page}"
            )
            .unwrap();
        }
    });
    model
        .parse::<Model>()
        .unwrap()
        .visit(&target, sessions, seed)
        .unwrap();
    logged.try_iter().collect()
}

const BUYER: &str = r#"
    avoid = "logout"
    [[roles]]
    accounts = [{ user = "user{n}" }]
    aims = { buy = 1 }
    [aims]
    buy = [
        { browse = [1, 1] },
        { submit = "order", press = "Buy", fill = { who = "{user}", size = "{current}" } },
        { follow = "no such link" },
        { open = "/never" },
    ]
"#;

#[test]
fn a_visitor_follows_links_and_fills_forms_until_a_step_fits_no_page() {
    assert_eq!(
        traffic(BUYER, 1, 0),
        [
            "GET /",
            "GET /frame",
            "GET /about",
            "POST /order token=t1&who=user0&size=M&go=buy"
        ]
    );
}

#[test]
fn mistakes_follow_the_seed() {
    let clumsy = format!("mistakes = 0.5\n{BUYER}");
    let sent = traffic(&clumsy, 12, 1);
    let right = |request: &&String| request.contains("who=user") && !request.contains("x&size");
    assert!((1..12).contains(&sent.iter().filter(right).count()));
    assert_eq!(sent, traffic(&clumsy, 12, 1));
    assert_ne!(sent, traffic(&clumsy, 12, 2));
}

#[test]
fn an_unknown_aim_is_named() {
    let error = BUYER
        .replace("buy = 1", "sell = 1")
        .parse::<Model>()
        .unwrap_err();
    assert!(error.to_string().contains("`sell`"));
}

const REGULARS: &str = r#"
    [[roles]]
    aims = { join = 1 }
    [[roles]]
    weight = 1000
    recall = "account"
    start = "/welcome/{user}"
    aims = { return = 1 }
    [aims]
    join = [
        { decide = { name = "{word}{n}" } },
        { open = "/join/{name}" },
        { expect = "^/join/(?<joined>\\S+)" },
        { leave = "account", note = { user = "{joined}" } },
        { leave = "bookmark of {name}", note = { link = "/kept/{name}/{n}" } },
    ]
    return = [{ recall = "bookmark of {user}" }, { open = "{link}" }]
"#;

#[test]
fn a_later_visitor_takes_the_notes_of_an_earlier_one() {
    let sent = traffic(REGULARS, 2, 0);
    let name = sent[2].strip_prefix("GET /join/").unwrap();
    let again = [
        format!("GET /welcome/{name}"),
        format!("GET /kept/{name}/0"),
    ];
    assert_eq!(sent[3..], again);
}

#[test]
fn the_pick_of_a_note_follows_the_seed() {
    let even = REGULARS.replace("1000", "1");
    let sent = traffic(&even, 30, 1);
    let kept = sent.iter().filter(|request| request.contains("/kept/"));
    assert!(kept.collect::<std::collections::HashSet<_>>().len() > 1);
    assert_eq!(sent, traffic(&even, 30, 1));
}

/// What one visitor sends for these steps, after the first page.
fn steps(steps: &str) -> Vec<String> {
    let model = format!(
        "start = '/boxes'\nroles = [{{ aims = {{ go = 1 }} }}]\naims = {{ go = [{steps}] }}"
    );
    traffic(&model, 1, 0).split_off(1)
}

#[test]
fn an_aim_ends_at_a_missing_note_or_an_unexpected_page() {
    assert!(steps("{ recall = 'nothing' }, { open = '/never' }").is_empty());
    assert!(steps("{ expect = '^/about' }, { open = '/never' }").is_empty());
}

#[test]
fn a_page_gives_facts_by_its_path_and_title() {
    let sent = steps(
        r"{ expect = '^/(?<path>\w+) (?<kind>\w+) shop$' },
          { submit = 'boxes', to = '/{path}/{kind}', fill = { group = '', 'group=2' = 'yes' } }",
    );
    assert_eq!(sent, ["POST /boxes/Corner group=2"]);
}

#[test]
fn a_note_needs_a_topic() {
    let model = REGULARS.replace(r#"leave = "account""#, r#"open = "/""#);
    let error = model.parse::<Model>().unwrap_err();
    assert!(error.to_string().contains("leave and note"));
}
