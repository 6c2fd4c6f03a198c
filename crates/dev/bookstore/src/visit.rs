use std::collections::BTreeMap;

use crate::http::random_token;

pub const COOKIE: &str = "sessionid";

/// What the server remembers of one browser.
pub struct Visit {
    pub cookie: String,
    /// The token against forged requests. Its field has a name that no framework uses, so a
    /// replay cannot know it from a list.
    pub seal: String,
    /// Good for one order, and new each time that the checkout page is shown.
    pub checkout_key: Option<String>,
    pub account: Option<String>,
    /// Quantities by book.
    pub cart: BTreeMap<i64, i64>,
}

impl Visit {
    pub fn anonymous() -> Self {
        Self {
            cookie: random_token(),
            seal: random_token(),
            checkout_key: None,
            account: None,
            cart: BTreeMap::new(),
        }
    }

    /// The cookie and the token both change; the cart stays.
    pub fn log_in(&mut self, account: &str) {
        *self = Self {
            account: Some(account.to_owned()),
            cart: std::mem::take(&mut self.cart),
            ..Self::anonymous()
        };
    }
}
