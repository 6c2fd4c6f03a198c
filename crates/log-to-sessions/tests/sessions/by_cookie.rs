use log_to_sessions::Settings;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

#[track_caller]
fn assert_sessions(visits: &[Visit], expected: &[&str]) {
    assert_eq!(outline(&run(&json(visits), &Settings::default())), expected);
}

#[test]
fn the_first_request_and_a_rotation_at_login_stay_in_the_session() {
    let visits = [
        visit(0, "/a").setting("PHPSESSID=one"),
        visit(9, "/login")
            .with("PHPSESSID=one")
            .posted()
            .setting("PHPSESSID=two"),
        visit(10, "/c").with("PHPSESSID=two"),
    ];
    assert_sessions(&visits, &["/a /login /c"]);
    assert_sessions(&visits.map(|visit| visit.setting("")), &["/a /login /c"]);
}

#[test]
fn two_users_behind_one_address_stay_apart() {
    let (ann, bob) = ("theme=dark; sid=ann", "theme=dark; sid=bob");
    let in_turns = [
        visit(0, "/a1").with(ann).posted(),
        visit(1, "/b1").with(bob),
        visit(2, "/a2").with(ann),
        visit(3, "/b2").with(bob),
    ];
    assert_sessions(&in_turns, &["/a1 /a2", "/b1 /b2"]);
    assert_sessions(
        &[visit(0, "/a").with(ann), visit(0, "/b").with(bob)],
        &["/a", "/b"],
    );
    let one_after_the_other = [
        visit(0, "/a1"),
        visit(1, "/a2").with(ann).posted(),
        visit(2, "/b1"),
        visit(3, "/b2").with(bob),
    ];
    assert_sessions(&one_after_the_other, &["/a1 /a2", "/b1 /b2"]);
}

#[test]
fn the_agent_tells_whose_first_request_it_was() {
    let visits = [
        visit(0, "/a1").by("Ann"),
        visit(1, "/b1").by("Bob"),
        visit(2, "/b2").by("Bob").with("sid=bob"),
        visit(3, "/a2").by("Ann").with("sid=ann"),
    ];
    assert_sessions(&visits, &["/a1 /a2", "/b1 /b2"]);
}

#[test]
fn a_forgery_token_tells_browsers_apart_until_they_log_in() {
    let visits = [
        visit(0, "/a1").setting("csrftoken=ann"),
        visit(1, "/b1").setting("csrftoken=bob"),
        visit(2, "/a2")
            .with("csrftoken=ann")
            .posted()
            .setting("sessionid=ann"),
        visit(3, "/b2")
            .with("csrftoken=bob")
            .posted()
            .setting("sessionid=bob"),
        visit(4, "/a3").with("csrftoken=same; sessionid=ann"),
        visit(5, "/b3").with("csrftoken=same; sessionid=bob"),
    ];
    assert_sessions(&visits, &["/a1 /a2 /a3", "/b1 /b2 /b3"]);
}

#[test]
fn a_cookie_follows_its_visitor_to_another_address_but_not_past_the_gap_or_to_another_host() {
    let other_host = Visit {
        host: "blog.example".into(),
        ..visit(2, "/blog")
    };
    let visits = [
        visit(0, "/a"),
        visit(1, "/b").at("198.51.100.7"),
        other_host,
        visit(1 + GAP, "/c"),
    ];
    assert_sessions(
        &visits.map(|visit| visit.with("JSESSIONID=one")),
        &["/a /b", "/blog", "/c"],
    );
}

#[test]
fn a_client_that_keeps_no_cookies_is_one_session() {
    let mut visits: Vec<_> = (0..3)
        .map(|n| visit(n, &format!("/{n}")).setting(&format!("sid=s{n}")))
        .collect();
    visits.extend([
        visit(5, "/a").setting("sid=kept"),
        visit(6, "/b").with("sid=kept"),
    ]);
    assert_sessions(&visits, &["/0 /1 /2", "/a /b"]);
}

#[test]
fn a_cookie_that_changes_with_every_response_is_followed() {
    let visits: Vec<_> = (0..3)
        .map(|n| {
            visit(n * 100, &format!("/{n}")).with(&format!("_shop_session={}{n}", "k".repeat(80)))
        })
        .collect();
    assert_sessions(&visits, &["/0 /1 /2"]);
}

#[test]
fn placeholders_and_other_cookies_are_no_keys() {
    for cookie in [
        "REDACTED",
        "sid=REDACTED",
        "sid=-",
        "sid=",
        "sid=deleted",
        "theme=dark",
        "_ga=GA1.2.3",
    ] {
        let visits = [
            visit(0, "/a1"),
            visit(1, "/b").at("192.0.2.2"),
            visit(2, "/a2").by("Other"),
        ];
        assert_sessions(&visits.map(|visit| visit.with(cookie)), &["/a1 /a2", "/b"]);
    }
}

#[test]
fn a_named_cookie_goes_before_the_known_ones_and_all_can_be_ignored() {
    let log = json(&[
        visit(0, "/a").with("sid=shared; who=ann"),
        visit(1, "/b").with("sid=shared; who=bob"),
    ]);
    let named = Settings {
        cookies: vec!["who".into()],
        ..Settings::default()
    };
    assert_eq!(outline(&run(&log, &named)), ["/a", "/b"]);

    let log = json(&[
        visit(0, "/a").with("sid=ann"),
        visit(1, "/b").with("sid=bob"),
    ]);
    assert_eq!(
        outline(&run(
            &log,
            &Settings {
                ignore_cookies: true,
                ..Settings::default()
            }
        )),
        ["/a /b"]
    );
}

#[test]
fn where_responses_show_their_cookies_every_user_of_a_crowd_is_found() {
    for seed in 0..10 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut visits, mut expected) = (Vec::new(), Vec::new());
        for user in 0..30 {
            let (mut second, mut cookie) = (random.random_range(0..3 * GAP), String::new());
            let mut targets = Vec::new();
            for step in 0..random.random_range(2..9) {
                let client = format!("192.0.2.{}", random.random_range(1..3));
                let mut next = visit(second, &format!("/u{user}/{step}"))
                    .at(&client)
                    .with(&cookie);
                if step == 0 || random.random_bool(0.3) {
                    cookie = format!("sid=u{user}s{step}");
                    next = next.setting(&cookie);
                }
                targets.push(next.target.clone());
                visits.push(next);
                second += random.random_range(0..GAP);
            }
            expected.push(targets.join(" "));
        }
        expected.sort();
        let records = run(&json(&visits), &Settings::default());
        assert_eq!(outline(&records), expected, "seed {seed}");
        assert_eq!(
            run(&json(&visits), &cramped(&Settings::default())),
            records,
            "seed {seed}"
        );
    }
}

#[test]
fn a_named_cookie_that_no_request_has_is_pointed_out() {
    let settings = Settings {
        cookies: vec!["basket".into()],
        ..Settings::default()
    };
    let warnings = |cookie| {
        let log = json(&[visit(0, "/").with(cookie)]);
        try_run(&[&log], &settings).unwrap().1.warnings
    };
    assert!(warnings("baskets=a1")[0].contains("--cookie had no effect"));
    assert!(warnings("basket=a1").is_empty());
}
