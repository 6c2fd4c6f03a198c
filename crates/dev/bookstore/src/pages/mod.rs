//! The pages: their routes, and the template that they share.

mod accounts;
mod buying;
mod catalogue;
mod lists;

use anyhow::Result;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use html_escape::encode_quoted_attribute as escape;

use crate::Fault;
use crate::http::{random_token, see_other};
use crate::shop::Context;
use crate::visit::Visit;

pub struct Pages<'a> {
    pub context: Context<'a>,
    pub visit: Visit,
}

impl Pages<'_> {
    pub fn answer(&mut self) -> Result<Response> {
        let request = self.context.request;
        let changes_things = !request.method.is_safe() || request.path == "/cart/remove";
        if changes_things && !self.is_sealed() {
            let page = self.page("Refused", "<p>This form has expired.</p>");
            return Ok((StatusCode::FORBIDDEN, page).into_response());
        }
        match (request.method.as_str(), request.segments().as_slice()) {
            ("GET" | "HEAD", [""]) => self.home(),
            ("GET", ["search"]) => self.search(),
            ("GET", ["shelves", name]) => self.shelf(name),
            ("GET", ["books", id]) => self.book(id),
            ("POST", ["books", id, "likes"]) => self.add_like(id),
            ("GET", ["cart"]) => self.cart(),
            ("POST", ["cart", "add"]) => self.add_to_cart(),
            ("GET", ["cart", "remove"]) => Ok(self.remove_from_cart()),
            ("GET", ["lists"]) => self.reading_lists(""),
            ("GET", ["lists", slug]) => self.reading_list(slug),
            ("GET", ["register"]) => Ok(self.registration_form("")),
            ("POST", ["register"]) => self.register(),
            ("GET", ["login"]) => Ok(self.login_form("")),
            ("POST", ["login"]) => self.log_in(),
            ("POST", ["logout"]) => Ok(self.log_out()),
            (_, ["account" | "checkout" | "lists" | "orders" | "uploads", ..]) => {
                match self.visit.account.clone() {
                    Some(account) => self.answer_member(&account),
                    None => Ok(see_other("/login")),
                }
            }
            _ => Ok(self.not_found()),
        }
    }

    fn answer_member(&mut self, account: &str) -> Result<Response> {
        let request = self.context.request;
        match (request.method.as_str(), request.segments().as_slice()) {
            ("GET", ["account"]) => self.account(account),
            ("POST", ["uploads"]) => self.add_upload(account),
            ("GET", ["uploads", id]) => self.upload(id),
            ("GET", ["uploads", id, "file"]) => self.uploaded_file(id),
            ("POST", ["lists"]) => self.start_list(account),
            ("POST", ["lists", slug, "books"]) => self.add_to_list(account, slug),
            ("GET", ["checkout"]) => self.checkout_form(""),
            ("POST", ["checkout"]) => self.check_out(account),
            ("GET", ["orders"]) => self.orders(account),
            ("GET", ["orders", id]) => self.order(account, id),
            ("POST", ["orders", id, "cancel"]) => self.cancel_order(account, id),
            _ => Ok(self.not_found()),
        }
    }

    fn is_sealed(&self) -> bool {
        let request = self.context.request;
        let sent = [request.field("seal"), request.header("x-page-seal")];
        sent.contains(&self.visit.seal.as_str()) && !request.is_from_another_site()
    }

    fn not_found(&self) -> Response {
        let page = self.page("Not found", "<p>We have nothing of that name.</p>");
        (StatusCode::NOT_FOUND, page).into_response()
    }

    fn form(&self, action: &str, inputs: &str, button: &str) -> String {
        let encoding = match inputs.contains(r#"type="file""#) {
            true => r#" enctype="multipart/form-data""#,
            false => "",
        };
        format!(
            r#"<form method="post" action="{action}"{encoding}>
<input type="hidden" name="seal" value="{}">
{inputs}<button>{button}</button>
</form>"#,
            self.visit.seal
        )
    }

    fn page(&self, title: &str, content: &str) -> Response {
        let account_links = match &self.visit.account {
            Some(account) => format!(
                r#"<a href="/account">Account</a> <a href="/orders">Orders</a> {}"#,
                self.form("/logout", "", &format!("Log out {account}"))
            ),
            None => r#"<a href="/login">Log in</a> <a href="/register">Register</a>"#.to_owned(),
        };
        let return_days = match self.context.fault {
            Some(Fault::Template) => 3,
            _ => 30,
        };
        let html = format!(
            include_str!("layout.html"),
            title = escape(title),
            content = content,
            account_links = account_links,
            return_days = return_days,
            seal = self.visit.seal,
            nonce = random_token(),
            now = self.context.now.strftime("%Y-%m-%d %H:%M:%S"),
        );
        Html(html).into_response()
    }
}

fn input(label: &str, kind: &str, name: &str) -> String {
    format!("<label>{label} <input type=\"{kind}\" name=\"{name}\"></label>\n")
}

fn hidden(name: &str, value: impl std::fmt::Display) -> String {
    format!("<input type=\"hidden\" name=\"{name}\" value=\"{value}\">\n")
}

/// Why a form came back, if it did. As in most applications, the status is still 200.
fn notice(problem: &str) -> String {
    match problem {
        "" => String::new(),
        _ => format!("<p class=\"problem\">{problem}</p>\n"),
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    let items = items.into_iter().map(|item| format!("<li>{item}</li>\n"));
    format!("<ul>\n{}</ul>", items.collect::<String>())
}
