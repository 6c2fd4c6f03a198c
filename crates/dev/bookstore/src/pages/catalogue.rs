//! Finding books.

use anyhow::Result;
use axum::http::StatusCode;
use axum::response::Response;

use super::{Pages, escape, hidden, list};
use crate::Fault;
use crate::database::Book;
use crate::http::json;
use crate::orders::price;

const SHELVES: [&str; 4] = ["cooking", "fiction", "science", "travel"];
const BOOK_OF_THE_MONTH: &str = "1";

impl Pages<'_> {
    pub(super) fn home(&self) -> Result<Response> {
        let Some(mut featured) = self.context.database.book(BOOK_OF_THE_MONTH)? else {
            return Ok(self.not_found());
        };
        if self.context.fault == Some(Fault::Price) {
            featured.cents += 100;
        }
        let shelves = list(SHELVES.map(|name| format!(r#"<a href="/shelves/{name}">{name}</a>"#)));
        let content = format!("<p>Book of the month: {}</p>\n{shelves}", offer(&featured));
        Ok(self.page("Welcome", &content))
    }

    pub(super) fn search(&self) -> Result<Response> {
        let wanted = self.context.request.field("q").to_lowercase();
        let mut books = self.context.database.books()?;
        books.retain(|book| book.title.to_lowercase().contains(&wanted));
        let title = format!("Titles with “{wanted}”: {}", books.len());
        Ok(self.page(&title, &list(books.iter().map(offer))))
    }

    pub(super) fn shelf(&self, name: &str) -> Result<Response> {
        let mut books = self.context.database.books()?;
        books.retain(|book| book.shelf == name);
        if books.is_empty() {
            return Ok(self.not_found());
        }
        Ok(self.page(&format!("Shelf: {name}"), &list(books.iter().map(offer))))
    }

    pub(super) fn book(&self, id: &str) -> Result<Response> {
        let Some(book) = self.context.database.book(id)? else {
            return Ok(self.not_found());
        };
        let shelf = match self.context.fault {
            Some(Fault::Link) => "poetry",
            _ => &book.shelf,
        };
        let quantity = r#"<input type="number" name="quantity" value="1">"#;
        let inputs = hidden("book", book.id) + quantity;
        let content = format!(
            r#"<p class="price">{}</p>
<p>Published on {}. Copies in stock: {}.</p>
{}
<button onclick="like({})">Like it</button>
<p><a href="/shelves/{shelf}">More from this shelf</a></p>"#,
            price(book.cents),
            book.published,
            book.stock,
            self.form("/cart/add", &inputs, "Add to cart"),
            book.id,
        );
        Ok(self.page(&book.title, &content))
    }

    pub(super) fn add_like(&self, id: &str) -> Result<Response> {
        let Some(book) = self.context.database.book(id)? else {
            return Ok(self.not_found());
        };
        Ok(json(StatusCode::OK, self.context.database.add_like(&book)?))
    }
}

fn offer(book: &Book) -> String {
    let (id, title, price) = (book.id, escape(&book.title), price(book.cents));
    format!(r#"<a href="/books/{id}">{title}</a> <span class="price">{price}</span>"#)
}
