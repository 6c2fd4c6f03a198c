//! Generated visitors, who follow the shop's links and fill its forms, sometimes wrongly.

mod browser;
mod page;

use anyhow::{Context, Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::{API_KEY, CARD_NUMBER, PASSWORD};
pub use browser::Browser;
pub use page::Page;

const MEMBERS: [&str; 3] = ["ada", "ben", "cleo"];
const SEARCHES: [&str; 6] = ["salt", "winter", "road", "garden", "café", "dragons"];
const STREETS: [&str; 3] = ["1 Elm Row", "8 Mill Lane", "23 Quay Side"];
const AGENTS: [&str; 2] = [
    "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Safari/605.1.15",
];

/// Sends `count` visitors to the shop at `site`, one after another.
///
/// The seed settles what each does. None relies on what an earlier one did, so any of their
/// sessions can be replayed alone on a fresh shop.
pub fn send_visitors(site: &str, count: u32, seed: u64) -> Result<()> {
    for number in 1..=count {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(number.into());
        let visited = visit(site, format!("reader{seed}n{number}"), random);
        visited.with_context(|| format!("visitor {number}"))?;
    }
    Ok(())
}

fn visit(site: &str, new_name: String, mut random: ChaCha8Rng) -> Result<()> {
    let aim = random.random_range(0..20);
    let browser = match aim {
        // Without a cookie, only the agent tells these clients apart.
        0 => Browser::new(site, &format!("okhttp/4.12.0 {new_name}"))?,
        _ => Browser::open(site, AGENTS[random.random_range(0..AGENTS.len())])?,
    };
    let mut visitor = Visitor { browser, random };
    match aim {
        0 => visitor.use_the_api(),
        1..=2 => visitor.join(&new_name),
        3..=4 => visitor.look_after_the_account(),
        5..=8 => visitor.log_in().and_then(|()| visitor.buy()),
        9..=11 => visitor.fill_the_cart_and_leave(),
        _ => visitor.look_around(),
    }
}

struct Visitor {
    browser: Browser,
    random: ChaCha8Rng,
}

impl Visitor {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    fn one_in(&mut self, cases: u32) -> bool {
        self.random.random_ratio(1, cases)
    }

    /// False if the page has no link to such a target.
    fn follow_any(&mut self, prefix: &str) -> Result<bool> {
        let links = self.browser.page().links();
        let targets = links.iter().map(|(_, target)| target.as_str());
        let fitting: Vec<&str> = targets.filter(|link| link.starts_with(prefix)).collect();
        if !fitting.is_empty() {
            let target = self.pick(&fitting);
            self.browser.go(target)?;
        }
        Ok(!fitting.is_empty())
    }

    fn expect_to_be_at(&self, prefix: &str) -> Result<()> {
        let Page { target, status, .. } = self.browser.page();
        ensure!(
            target.starts_with(prefix) && *status == 200,
            "expected {prefix}, but {target} answered {status}"
        );
        Ok(())
    }

    fn find_a_book(&mut self) -> Result<()> {
        if self.one_in(2) {
            let words = self.pick(&SEARCHES);
            self.browser.submit("/search", &[("q", words)])?;
            if self.follow_any("/books/")? {
                return Ok(());
            }
        }
        if self.browser.page().target != "/" {
            self.browser.follow("Home")?;
        }
        self.follow_any("/shelves/")?;
        self.follow_any("/books/")?;
        self.expect_to_be_at("/books/")
    }

    fn look_around(&mut self) -> Result<()> {
        for _ in 0..self.random.random_range(0..3) {
            self.find_a_book()?;
            if self.one_in(3) {
                self.browser.follow("More from this shelf")?;
            }
        }
        Ok(())
    }

    fn fill_the_cart(&mut self) -> Result<()> {
        for _ in 0..self.random.random_range(1..3) {
            self.find_a_book()?;
            let copies = self.pick(&["1", "1", "2", "3"]);
            self.browser.submit("/cart/add", &[("quantity", copies)])?;
        }
        self.expect_to_be_at("/cart")
    }

    fn fill_the_cart_and_leave(&mut self) -> Result<()> {
        self.fill_the_cart()?;
        let last_step = self.pick(&["Remove", "Check out", "Home"]);
        self.browser.follow(last_step).map(drop)
    }

    fn log_in(&mut self) -> Result<()> {
        let name = self.pick(&MEMBERS);
        if self.one_in(5) {
            self.browser.log_in(name, "not-what-it-was")?;
        }
        let landed = self.browser.log_in(name, PASSWORD)?;
        ensure!(landed.target == "/", "{name} could not log in");
        Ok(())
    }

    fn buy(&mut self) -> Result<()> {
        self.fill_the_cart()?;
        self.browser.follow("Check out")?;
        let street = self.pick(&STREETS);
        let typed = [("street", street), ("card_number", CARD_NUMBER)];
        self.browser.submit("/checkout", &typed)?;
        self.expect_to_be_at("/orders/")?;
        if self.one_in(4) {
            self.browser.submit("/cancel", &[])?;
        }
        if self.one_in(3) {
            self.browser.submit("/logout", &[])?;
        }
        Ok(())
    }

    fn join(&mut self, name: &str) -> Result<()> {
        self.browser.follow("Register")?;
        let email = format!("{name}@example.org");
        let typed = |name| {
            [
                ("username", name),
                ("email", email.as_str()),
                ("password", PASSWORD),
            ]
        };
        if self.one_in(3) {
            self.browser.submit("/register", &typed("ada"))?;
        }
        self.browser.submit("/register", &typed(name))?;
        self.expect_to_be_at("/account")?;
        if self.one_in(2) {
            self.buy()?;
        }
        Ok(())
    }

    fn look_after_the_account(&mut self) -> Result<()> {
        self.log_in()?;
        match self.random.random_range(0..3) {
            0 => {
                self.find_a_book()?;
                ensure!(self.browser.wish()?.status == 200, "a wish was refused");
                self.browser.follow("Account")?;
            }
            1 => {
                self.browser.follow("Account")?;
                self.browser
                    .submit("/uploads", &[("caption", "My shelf")])?;
                self.browser.follow("Download")?;
            }
            _ => {
                // The oldest order is one that every fresh shop has.
                let links = self.browser.follow("Orders")?.links();
                let oldest = links.iter().find(|(text, _)| text.starts_with("Order "));
                self.browser.go(&oldest.context("no old order")?.1)?;
            }
        }
        self.expect_to_be_at("/")
    }

    fn use_the_api(&mut self) -> Result<()> {
        let login = json!({ "username": self.pick(&MEMBERS), "password": PASSWORD });
        let shelf_place = self.random.random_range(0..12usize);
        let client = &mut self.browser;
        let grant = client.call("/api/tokens", &[], Some(login))?.json()?;
        let bearer = format!("Bearer {}", grant["token"].as_str().context("no token")?);
        let headers = [("Authorization", bearer.as_str())];
        let listing = client.call("/api/books", &headers, None)?.json()?;
        let wanted = json!({ "book": listing["books"][shelf_place]["id"], "quantity": 1 });
        let placed = client.call("/api/orders", &headers, Some(wanted))?.json()?;
        let target = format!("/api/orders/{}", placed["order"]["id"]);
        let order = client.call(&target, &headers, None)?;
        ensure!(order.status == 200, "{target} answered {}", order.status);
        let key = [("X-Api-Key", API_KEY)];
        client.call("/api/stock", &key, None).map(drop)
    }
}
