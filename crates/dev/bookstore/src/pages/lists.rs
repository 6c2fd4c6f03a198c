//! Reading lists. Anyone reads them, and members write them.

use anyhow::Result;
use axum::response::Response;

use super::{Pages, escape, input, list, notice};
use crate::http::see_other;
use crate::lists::slug_of;

/// An older list is reached only by its link.
const LISTS_SHOWN: u32 = 8;

impl Pages<'_> {
    pub(super) fn reading_lists(&self, problem: &str) -> Result<Response> {
        let newest = self.context.database.newest_lists(LISTS_SHOWN)?;
        let links = newest.iter().map(|found| {
            let (slug, title) = (&found.slug, escape(&found.title));
            format!(r#"<a href="/lists/{slug}">{title}</a>"#)
        });
        let mut content = notice(problem) + &list(links);
        if self.visit.account.is_some() {
            content += &self.form("/lists", &input("Title", "text", "title"), "Start a list");
        }
        Ok(self.page("Reading lists", &content))
    }

    pub(super) fn start_list(&self, account: &str) -> Result<Response> {
        let title = self.context.request.field("title");
        if slug_of(title).is_empty() {
            return self.reading_lists("A list needs a title.");
        }
        let slug = self.context.database.add_list(account, title)?;
        Ok(see_other(&format!("/lists/{slug}")))
    }

    pub(super) fn reading_list(&self, slug: &str) -> Result<Response> {
        let database = &self.context.database;
        let Some(title) = database.list_title(slug)? else {
            return Ok(self.not_found());
        };
        let mut content = list(database.suggestions(slug)?.iter().map(|entry| {
            let (book, account) = (entry.book, &entry.account);
            let (title, remark) = (escape(&entry.title), escape(&entry.remark));
            format!(r#"<a href="/books/{book}">{title}</a>, from {account}: {remark}"#)
        }));
        if self.visit.account.is_some() {
            let inputs = input("Book number", "number", "book") + &input("Why", "text", "remark");
            content += &self.form(&format!("/lists/{slug}/books"), &inputs, "Add a book");
        }
        Ok(self.page(&title, &content))
    }

    pub(super) fn add_to_list(&self, account: &str, slug: &str) -> Result<Response> {
        let (request, database) = (self.context.request, &self.context.database);
        if database.list_title(slug)?.is_none() {
            return Ok(self.not_found());
        }
        let Some(book) = database.book(request.field("book"))? else {
            return Ok(self.page("Nothing was added", &notice("We have no such book.")));
        };
        database.suggest(slug, &book, account, request.field("remark"))?;
        Ok(see_other(&format!("/lists/{slug}")))
    }
}
