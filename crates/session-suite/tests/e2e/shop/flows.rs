//! Logins, tokens and created ids replay with no rule, and the shop's own data shows it.

use bookstore::{PASSWORD, like_a_book, pursue, send_visitors, use_the_api};

use super::Recording;

#[test]
fn a_reduced_suite_places_its_order_on_a_fresh_shop() {
    let recording = Recording::of(|url| {
        pursue(url, "", "", &["choose"])?;
        pursue(url, "ada", PASSWORD, &["login", "buy"])?;
        pursue(url, "ben", PASSWORD, &["login", "search", "buy", "cancel"])
    });
    recording
        .shell
        .ok("ctx < sessions | lattice | reduce -k 1 > suite");
    assert_eq!(recording.read("sessions").lines().count(), 3);
    assert_eq!(recording.read("suite").lines().count(), 2);

    // Without Ada's order before it, Ben's gets another id, which the cancellation must use.
    let shop = recording.fresh_shop("fresh");
    recording.replay_as_recorded(&shop, "suite");
    assert!(recording.orders[1].ends_with("cancelled"));
    assert_eq!(shop.new_orders().unwrap(), recording.orders[1..]);
}

#[test]
fn a_new_account_uploads_the_same_bytes_and_gets_them_back() {
    let recording = Recording::of(|url| pursue(url, "dan", PASSWORD, &["register", "upload"]));
    let shop = recording.fresh_shop("fresh");
    recording.replay_as_recorded(&shop, "sessions");

    let query = "SELECT account || caption || hex(content) FROM uploads";
    let recorded = recording.fresh_shop("recorded").select(query).unwrap();
    assert_eq!(recorded.len(), 1);
    assert_eq!(shop.select(query).unwrap(), recorded);
}

#[test]
fn tokens_reach_links_and_headers() {
    let recording = Recording::of(|url| {
        pursue(url, "", "", &["reconsider"])?;
        like_a_book(url)
    });
    let shop = recording.fresh_shop("fresh");
    let replay = recording.replay_as_recorded(&shop, "sessions");

    assert!(super::last_page(&replay, "GET /cart").contains("It is empty"));
    let liked = shop.select("SELECT title FROM books WHERE likes").unwrap();
    assert_eq!(liked, ["A Winter on the Night Train"]);
}

#[test]
fn an_api_client_uses_the_live_bearer_token_and_order_id() {
    let recording = Recording::of(use_the_api);
    let shop = recording.fresh_shop("fresh");
    pursue(shop.url(), "ben", PASSWORD, &["login", "buy"]).unwrap();
    let replay = recording.replay_as_recorded(&shop, "sessions");

    assert_eq!(shop.new_orders().unwrap()[1..], recording.orders);
    assert!(super::last_page(&replay, "GET /api/orders/").contains(r#""id":4101"#));
}

#[test]
fn generated_visitors_buy_the_same_again_also_side_by_side() {
    let recording = Recording::of(|url| send_visitors(url, 30, 1));
    assert_eq!(recording.read("sessions").lines().count(), 30);
    let shop = recording.fresh_shop("fresh");
    recording.replay_as_recorded(&shop, "--jobs 4 sessions");

    let (mut recorded, mut replayed) = (recording.orders, shop.new_orders().unwrap());
    recorded.sort();
    replayed.sort();
    assert!(recorded.len() > 2);
    assert_eq!(replayed, recorded);
}

#[test]
fn two_replays_with_a_wrong_password_do_not_pass() {
    let recording = Recording::of(|url| pursue(url, "ada", PASSWORD, &["login", "search"]));
    recording
        .shell
        .write("secrets", "password=not the right one");
    for name in ["main", "branch"] {
        recording.replay(
            &recording.fresh_shop(name),
            &format!("sessions > {name}.ndjson"),
        );
    }
    let compared = recording.shell.run("replay-diff main.ndjson branch.ndjson");
    assert_eq!(compared.status, 1, "{}", compared.stderr);
    assert_eq!(compared.records("finding")[0]["place"], "login");
}
