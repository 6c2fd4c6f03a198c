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

/// The request lines and bodies that the model's visitors send to a three-page site.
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
