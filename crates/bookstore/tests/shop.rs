//! The shop is as strict as the replay tests need it to be, and its faults show.

use anyhow::Result;
use bookstore::{Bookstore, Browser, CARD_NUMBER, Fault, Options, PASSWORD, send_visitors};
use tempfile::TempDir;

fn start(fault: Option<Fault>) -> Result<(Bookstore, TempDir)> {
    let folder = TempDir::new()?;
    let options = Options {
        data: folder.path().to_owned(),
        fault,
        ..Options::default()
    };
    Ok((Bookstore::start_with(options)?, folder))
}

fn at_the_checkout(shop: &Bookstore) -> Result<Browser> {
    let mut browser = Browser::open(shop.url(), "Test")?;
    browser.log_in("ada", PASSWORD)?;
    browser.follow("The Salt Road")?;
    browser.submit("/cart/add", &[])?;
    browser.follow("Check out")?;
    Ok(browser)
}

#[test]
fn a_stale_token_or_another_card_buys_nothing() -> Result<()> {
    let (shop, _folder) = start(None)?;
    let card = ("card_number", CARD_NUMBER);
    for (typed, status) in [
        ([card, ("seal", "stale")], 403),
        ([card, ("attempt", "stale")], 200),
        ([card, ("card_number", "4000")], 200),
    ] {
        let mut browser = at_the_checkout(&shop)?;
        assert_eq!(browser.submit("/checkout", &typed)?.status, status);
    }
    assert!(shop.new_orders()?.is_empty());
    Ok(())
}

#[test]
fn orders_need_their_owner() -> Result<()> {
    let (shop, _folder) = start(None)?;
    let mut browser = Browser::open(shop.url(), "Test")?;
    assert_eq!(browser.call("/api/orders/4097", &[], None)?.status, 401);
    browser.log_in("ada", "wrong")?;
    assert_eq!(browser.go("/orders/4097")?.target, "/login");
    browser.log_in("ada", PASSWORD)?;
    assert_eq!(browser.go("/orders/4097")?.status, 200);
    assert_eq!(browser.go("/orders/4098")?.status, 404);
    Ok(())
}

#[test]
fn each_fault_changes_what_it_says() -> Result<()> {
    let (sound, _folder) = start(None)?;
    for (fault, target, wrong) in [
        (Fault::Price, "/", "$13.50"),
        (Fault::Template, "/cart", "within 3 days"),
        (Fault::Link, "/books/2", "/shelves/poetry"),
        (Fault::Logic, "/checkout", "\"total\">$12.50"),
    ] {
        let (faulty, _folder) = start(Some(fault))?;
        let page = at_the_checkout(&faulty)?.go(target)?.text();
        assert!(page.contains(wrong), "{fault:?}: {page}");
        let page = at_the_checkout(&sound)?.go(target)?.text();
        assert!(!page.contains(wrong), "{fault:?}: {page}");
    }
    Ok(())
}

#[test]
fn a_seed_settles_what_visitors_do_and_they_do_everything() -> Result<()> {
    let outcome = |seed| {
        let (shop, _folder) = start(None)?;
        send_visitors(shop.url(), 60, seed)?;
        for trace in [
            "caption FROM uploads",
            "account FROM wishes",
            "name FROM accounts WHERE name LIKE 'reader%'",
            "account FROM orders WHERE street = 'the counter'",
            "account FROM orders WHERE status = 'cancelled'",
        ] {
            let rows = shop.select(&format!("SELECT {trace}"))?;
            assert!(!rows.is_empty(), "seed {seed}: no {trace}");
        }
        shop.new_orders()
    };
    assert_eq!(outcome(0)?, outcome(0)?);
    Ok(())
}
