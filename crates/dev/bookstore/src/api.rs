//! The JSON API. It sets no cookie.

use std::collections::HashMap;

use anyhow::Result;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};

use crate::API_KEY;
use crate::http::{json, random_token, random_uuid};
use crate::orders::MOST_COPIES;
use crate::shop::Context;

pub struct Api<'a> {
    pub context: Context<'a>,
    pub tokens: &'a mut HashMap<String, String>,
}

impl Api<'_> {
    pub fn answer(&mut self) -> Result<Response> {
        let request = self.context.request;
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let token = request.header("authorization").strip_prefix("Bearer ");
        let account = token.and_then(|token| self.tokens.get(token)).cloned();
        match (request.method.as_str(), &request.segments()[1..], account) {
            ("GET", ["books"], _) => self.books(),
            ("GET", ["stock"], _) => self.stock(),
            ("POST", ["tokens"], _) => self.log_in(&body),
            (_, ["orders", ..], None) => Ok(refusal(StatusCode::UNAUTHORIZED)),
            ("POST", ["orders"], Some(account)) => self.place_order(&account, &body),
            ("GET", ["orders", id], Some(account)) => self.order(&account, id),
            _ => Ok(refusal(StatusCode::NOT_FOUND)),
        }
    }

    fn books(&self) -> Result<Response> {
        let listing = json!({
            "request_id": random_uuid(),
            "served_at": format!("{:.3}", self.context.now),
            "books": self.context.database.books()?,
        });
        Ok(json(StatusCode::OK, listing))
    }

    fn stock(&self) -> Result<Response> {
        if self.context.request.header("x-api-key") != API_KEY {
            return Ok(refusal(StatusCode::UNAUTHORIZED));
        }
        let books = self.context.database.books()?;
        let copies: i64 = books.iter().map(|book| book.stock).sum();
        Ok(json(StatusCode::OK, json!({ "copies": copies })))
    }

    fn log_in(&mut self, body: &Value) -> Result<Response> {
        let name = body["username"].as_str().unwrap_or_default();
        let password = body["password"].as_str().unwrap_or_default();
        if !self.context.database.password_is_right(name, password)? {
            return Ok(refusal(StatusCode::UNAUTHORIZED));
        }
        let token = random_token();
        self.tokens.insert(token.clone(), name.to_owned());
        let grant = json!({ "token": token, "expires_in": 3600 });
        Ok(json(StatusCode::CREATED, grant))
    }

    fn place_order(&self, account: &str, body: &Value) -> Result<Response> {
        let book = self.context.database.book(&body["book"].to_string())?;
        let copies = body["quantity"].as_i64();
        let (Some(book), Some(copies @ 1..=MOST_COPIES)) = (book, copies) else {
            return Ok(refusal(StatusCode::UNPROCESSABLE_ENTITY));
        };
        let lines = vec![(book, copies)];
        let id = self.context.place_order(account, "the counter", &lines)?;
        Ok(json(StatusCode::CREATED, json!({ "order": { "id": id } })))
    }

    fn order(&self, account: &str, id: &str) -> Result<Response> {
        Ok(match self.context.database.order(account, id)? {
            Some(order) => json(StatusCode::OK, order),
            None => refusal(StatusCode::NOT_FOUND),
        })
    }
}

fn refusal(status: StatusCode) -> Response {
    json(status, json!({ "error": status.canonical_reason() }))
}
