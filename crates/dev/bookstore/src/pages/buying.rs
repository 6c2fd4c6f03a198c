//! The cart, the checkout and orders.

use anyhow::Result;
use axum::response::Response;

use super::{Pages, escape, hidden, input, list, notice};
use crate::CARD_NUMBER;
use crate::http::{random_token, see_other};
use crate::orders::{Lines, MOST_COPIES, SHIPPING_CENTS, price};

impl Pages<'_> {
    fn cart_lines(&self) -> Result<Lines> {
        let books = self.context.database.books()?.into_iter();
        let chosen = books.filter_map(|book| {
            let copies = *self.visit.cart.get(&book.id)?;
            Some((book, copies))
        });
        Ok(chosen.collect())
    }

    pub(super) fn cart(&self) -> Result<Response> {
        let lines = self.cart_lines()?;
        if lines.is_empty() {
            return Ok(self.page("Your cart", "<p>It is empty.</p>"));
        }
        let items = lines.iter().map(|(book, copies)| {
            format!(
                r#"{copies} x {}, {} <a href="/cart/remove?book={}&amp;seal={}">Remove</a>"#,
                escape(&book.title),
                price(book.cents * copies),
                book.id,
                self.visit.seal,
            )
        });
        let content = list(items) + r#"<p><a href="/checkout">Check out</a></p>"#;
        Ok(self.page("Your cart", &content))
    }

    pub(super) fn add_to_cart(&mut self) -> Result<Response> {
        let request = self.context.request;
        let Some(book) = self.context.database.book(request.field("book"))? else {
            return Ok(self.not_found());
        };
        let Ok(added @ 1..=MOST_COPIES) = request.field("quantity").parse() else {
            let problem = format!("Choose from 1 to {MOST_COPIES} copies.");
            return Ok(self.page("Nothing was added", &notice(&problem)));
        };
        *self.visit.cart.entry(book.id).or_default() += added;
        Ok(see_other("/cart"))
    }

    pub(super) fn remove_from_cart(&mut self) -> Response {
        if let Ok(book) = self.context.request.field("book").parse() {
            self.visit.cart.remove(&book);
        }
        see_other("/cart")
    }

    pub(super) fn checkout_form(&mut self, problem: &str) -> Result<Response> {
        let lines = self.cart_lines()?;
        if lines.is_empty() {
            return Ok(see_other("/cart"));
        }
        let inputs = [
            hidden("attempt", self.visit.checkout_key.insert(random_token())),
            input("Street", "text", "street"),
            input("Card", "text", "card_number"),
        ];
        let content = format!(
            "{}<p>Total, with {} for shipping: <b class=\"total\">{}</b></p>\n{}",
            notice(problem),
            price(SHIPPING_CENTS),
            price(self.context.total_cents(&lines)),
            self.form("/checkout", &inputs.concat(), "Pay"),
        );
        Ok(self.page("Checkout", &content))
    }

    pub(super) fn check_out(&mut self, account: &str) -> Result<Response> {
        let request = self.context.request;
        let lines = self.cart_lines()?;
        let key = self.visit.checkout_key.take();
        if lines.is_empty() || key.as_deref() != Some(request.field("attempt")) {
            return self.checkout_form("Please look at your order once more.");
        }
        if request.field("card_number") != CARD_NUMBER {
            return self.checkout_form("Your card was declined.");
        }
        let street = request.field("street");
        let id = self.context.place_order(account, street, &lines)?;
        self.visit.cart.clear();
        Ok(see_other(&format!("/orders/{id}")))
    }

    pub(super) fn orders(&self, account: &str) -> Result<Response> {
        let orders = self.context.database.orders_of(account)?;
        let items = orders.iter().map(|order| {
            let (id, status) = (order.id, &order.status);
            format!(r#"<a href="/orders/{id}">Order {id}</a>, {status}"#)
        });
        Ok(self.page("Your orders", &list(items)))
    }

    pub(super) fn order(&self, account: &str, id: &str) -> Result<Response> {
        let Some(order) = self.context.database.order(account, id)? else {
            return Ok(self.not_found());
        };
        let mut content = list([
            escape(&order.contents).into_owned(),
            format!(r#"Total: <b class="total">{}</b>"#, price(order.cents)),
            format!("To {}", escape(&order.street)),
            format!("Ordered on {}", order.placed),
            format!("Status: {}", order.status),
        ]);
        if order.status == "placed" {
            content += &self.form(&format!("/orders/{}/cancel", order.id), "", "Cancel");
        }
        Ok(self.page(&format!("Order {}", order.id), &content))
    }

    pub(super) fn cancel_order(&self, account: &str, id: &str) -> Result<Response> {
        let Some(order) = self.context.database.order(account, id)? else {
            return Ok(self.not_found());
        };
        self.context.database.cancel(&order)?;
        Ok(see_other(&format!("/orders/{}", order.id)))
    }
}
