//! The shop is as strict as the replay tests need it to be, and its faults show.

use anyhow::Result;
use bookstore::{
    Bookstore, CARD_NUMBER, Fault, Options, PASSWORD, like_a_book, pursue, send_visitors,
    use_the_api,
};
use reqwest::blocking::Client;
use tempfile::TempDir;

/// A shop, and a client of it that sends what it is told to.
struct Bench {
    shop: Bookstore,
    client: Client,
    _data: TempDir,
}

impl Bench {
    fn new(fault: Option<Fault>) -> Result<Self> {
        let data = TempDir::new()?;
        let shop = Bookstore::start_with(Options {
            data: data.path().to_owned(),
            fault,
            ..Options::default()
        })?;
        Ok(Self {
            shop,
            client: visitors::client_builder().build()?,
            _data: data,
        })
    }

    fn get(&self, path: &str) -> Result<String> {
        let url = format!("{}{path}", self.shop.url());
        Ok(self.client.get(url).send()?.text()?)
    }

    fn post(&self, path: &str, form: String) -> Result<String> {
        let request = self.client.post(format!("{}{path}", self.shop.url()));
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        Ok(request.body(form).send()?.text()?)
    }

    /// The token that the page gave before the login.
    fn fill_the_cart_as_ada(&self) -> Result<String> {
        let seal = hidden(&self.get("/login")?, "seal");
        self.post("/cart/add", format!("{seal}&book=1&quantity=1"))?;
        self.post("/login", format!("{seal}&username=ada&password={PASSWORD}"))?;
        Ok(seal)
    }
}

/// A page's hidden input, as `name=value`.
fn hidden(page: &str, name: &str) -> String {
    let (_, rest) = page.split_once(&format!("\"{name}\" value=\"")).unwrap();
    format!("{name}={}", rest.split('"').next().unwrap())
}

#[test]
fn an_order_needs_both_live_tokens_and_the_card() -> Result<()> {
    let bench = Bench::new(None)?;
    let old_seal = bench.fill_the_cart_as_ada()?;
    let card = format!("card_number={CARD_NUMBER}");
    for (override_field, answer) in [
        (old_seal.as_str(), "has expired"),
        ("attempt=stale", "once more"),
        ("card_number=4000", "declined"),
        ("", "Order 4100"),
    ] {
        assert!(bench.shop.new_orders()?.is_empty());
        let page = bench.get("/checkout")?;
        let tokens = [hidden(&page, "seal"), hidden(&page, "attempt")].join("&");
        let page = bench.post("/checkout", format!("{tokens}&{card}&{override_field}"))?;
        assert!(page.contains(answer), "{page}");
    }
    let placed = ["ada: 1 x The Salt Road, $16.45, placed"];
    assert_eq!(bench.shop.new_orders()?, placed);
    Ok(())
}

#[test]
fn an_order_is_shown_to_its_owner_alone() -> Result<()> {
    let bench = Bench::new(None)?;
    assert!(bench.get("/api/orders/4097")?.contains("Unauthorized"));
    assert!(bench.get("/orders/4097")?.contains("<h1>Log in"));
    bench.fill_the_cart_as_ada()?;
    assert!(bench.get("/orders/4097")?.contains("<h1>Order 4097"));
    assert!(bench.get("/orders/4098")?.contains("<h1>Not found"));
    Ok(())
}

#[test]
fn each_fault_changes_what_it_says() -> Result<()> {
    for (fault, path, wrong) in [
        (Fault::Price, "/", "$13.50"),
        (Fault::Template, "/cart", "within 3 days"),
        (Fault::Link, "/books/2", "/shelves/poetry"),
        (Fault::Logic, "/checkout", "\"total\">$12.50"),
        (Fault::Login, "/account", "Log in"),
    ] {
        for planted in [None, Some(fault)] {
            let bench = Bench::new(planted)?;
            bench.fill_the_cart_as_ada()?;
            let page = bench.get(path)?;
            assert_eq!(page.contains(wrong), planted.is_some(), "{fault:?}: {page}");
        }
    }
    Ok(())
}

#[test]
fn scripted_clients_leave_their_traces() -> Result<()> {
    let Bench { shop, _data, .. } = Bench::new(None)?;
    assert!(pursue(shop.url(), "grace", PASSWORD, &["login", "upload"]).is_err());
    pursue(shop.url(), "dan", PASSWORD, &["register", "upload"])?;
    like_a_book(shop.url())?;
    use_the_api(shop.url())?;

    assert_eq!(shop.select("SELECT account FROM uploads")?, ["dan"]);
    assert_eq!(shop.select("SELECT title FROM books WHERE likes")?.len(), 1);
    let placed = ["ada: 1 x Lattices & Orders, $45.95, placed"];
    assert_eq!(shop.new_orders()?, placed);
    Ok(())
}

#[test]
fn a_seed_settles_what_visitors_buy() -> Result<()> {
    let orders = |seed| {
        let bench = Bench::new(None)?;
        send_visitors(bench.shop.url(), 25, seed)?;
        bench.shop.new_orders()
    };
    let first = orders(0)?;
    assert!(!first.is_empty());
    assert_eq!(orders(0)?, first);
    assert_ne!(orders(1)?, first);
    Ok(())
}

#[test]
fn a_list_gets_a_slug_of_its_own_and_takes_books_from_members() -> Result<()> {
    let bench = Bench::new(None)?;
    let seal = hidden(&bench.get("/login")?, "seal");
    let refused = bench.post("/lists", format!("{seal}&title=Mine"))?;
    assert!(refused.contains("<h1>Log in"));

    bench.fill_the_cart_as_ada()?;
    let seal = hidden(&bench.get("/lists")?, "seal");
    for (path, fields, answer) in [
        ("/lists", "title=Rainy+days!", "/lists/rainy-days/books"),
        ("/lists", "title=Rainy+Days", "/lists/rainy-days-2/books"),
        ("/lists", "title=?", "needs a title"),
        (
            "/lists/rainy-days-2/books",
            "book=9&remark=Bright",
            "from ada",
        ),
        ("/lists/rainy-days/books", "book=99", "no such book"),
        ("/lists/sunny-days/books", "book=9", "<h1>Not found"),
    ] {
        let page = bench.post(path, format!("{seal}&{fields}"))?;
        assert!(page.contains(answer), "{page}");
    }
    let written = [
        "list ada | Rainy Days",
        "list ada | Rainy days!",
        "suggestion ada | Rainy Days | Winter Stars | Bright",
    ];
    assert_eq!(bench.shop.writes()?, written);
    Ok(())
}

#[test]
fn each_write_adds_a_line() -> Result<()> {
    let Bench { shop, _data, .. } = Bench::new(None)?;
    assert!(shop.writes()?.is_empty());
    pursue(
        shop.url(),
        "dan",
        "his own words",
        &["register", "upload", "buy"],
    )?;
    like_a_book(shop.url())?;
    like_a_book(shop.url())?;
    let before = shop.writes()?;
    pursue(
        shop.url(),
        "dan",
        "his own words",
        &["login", "cancel_earlier"],
    )?;

    let after = shop.writes()?;
    assert!(before.iter().all(|line| after.contains(line)));
    let kinds: Vec<_> = after
        .iter()
        .flat_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(
        kinds,
        ["account", "cancellation", "like", "like", "order", "upload"]
    );
    Ok(())
}

#[test]
fn visitors_use_what_earlier_ones_made_and_write_the_same_again() -> Result<()> {
    let model: visitors::Model = include_str!("../src/visitors.toml").parse()?;
    let (first, second) = (Bench::new(None)?, Bench::new(None)?);
    let summary = model.visit(first.shop.url(), 200, 0)?;
    assert!(
        summary.aims.values().all(|(reached, _)| *reached > 0),
        "{summary}"
    );
    for query in [
        "SELECT account FROM orders WHERE status = 'cancelled' AND account GLOB '*[0-9]'",
        "SELECT slug FROM lists JOIN suggestions ON list = slug
         WHERE lists.account != suggestions.account",
    ] {
        assert!(!first.shop.select(query)?.is_empty(), "{query}");
    }
    send_visitors(second.shop.url(), 200, 0)?;
    assert_eq!(second.shop.writes()?, first.shop.writes()?);
    Ok(())
}
