//! A small web shop to record, replay and break.
//!
//! It has what makes today's applications hard to replay: tokens in forms, links and headers, a
//! cookie that rotates at login, created ids and slugs, uploads, a JSON API, and pages with the time and a
//! nonce in them. Its data is one SQLite file in a folder. Logins and carts are in memory, so a
//! freshly started server knows none.
//!
//! ```
//! use bookstore::{Bookstore, PASSWORD, pursue};
//!
//! let data = tempfile::tempdir()?;
//! let shop = Bookstore::start(data.path())?;
//! pursue(shop.url(), "ada", PASSWORD, &["login", "buy"])?;
//! assert!(shop.new_orders()?[0].contains("The Salt Road"));
//! # anyhow::Ok(())
//! ```

mod api;
mod database;
mod fault;
mod http;
mod lists;
mod orders;
mod pages;
mod server;
mod shop;
mod traffic;
mod visit;

pub use fault::Fault;
pub use server::{Bookstore, Options};
pub use traffic::{like_a_book, pursue, send_visitors, use_the_api};

/// The password of the accounts `ada`, `ben` and `cleo`.
pub const PASSWORD: &str = "quiet-otter-lantern-7";

/// The password of the account `grace`.
pub const GRACE_PASSWORD: &str = "amber-kite-harbour-3";

/// The only card that the shop accepts.
pub const CARD_NUMBER: &str = "4242424242424242";

/// What `GET /api/stock` wants in `X-Api-Key`.
pub const API_KEY: &str = "bk_5d1e8c47a90b36f2e7c4";

/// Lines for `suite-replay --secrets` that serve generated visitors. Newcomers choose passwords of
/// their own, which are not here.
pub fn secrets() -> String {
    format!("password={PASSWORD}\ncard_number={CARD_NUMBER}\nx-api-key={API_KEY}\n")
}
