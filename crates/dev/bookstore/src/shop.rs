//! What outlives a request, and the way to the pages and the API.

use std::collections::HashMap;

use anyhow::Result;
use axum::http::header::{CONTENT_TYPE, DATE, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use jiff::{SignedDuration, Timestamp};

use crate::api::Api;
use crate::database::Database;
use crate::http::Request;
use crate::pages::Pages;
use crate::visit::{COOKIE, Visit};
use crate::{Fault, Options};

const STYLE: &str = "body { font-family: sans-serif; max-width: 44em; margin: auto }\n";

/// What the handling of one request has to hand.
pub struct Context<'a> {
    pub request: &'a Request,
    pub database: Database,
    pub fault: Option<Fault>,
    pub now: Timestamp,
}

impl Context<'_> {
    pub fn minute(&self) -> String {
        self.now.strftime("%Y-%m-%d %H:%M").to_string()
    }
}

pub struct Shop {
    options: Options,
    visits: HashMap<String, Visit>,
    /// Accounts by bearer token.
    tokens: HashMap<String, String>,
}

impl Shop {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            visits: HashMap::new(),
            tokens: HashMap::new(),
        }
    }

    pub fn answer(&mut self, request: &Request) -> Result<Response> {
        let ahead = SignedDuration::from_hours(self.options.hours_ahead.into());
        let now = Timestamp::now().checked_add(ahead)?;
        let mut response = self.answer_at(now, request)?;
        let date = now.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
        response.headers_mut().insert(DATE, date.parse()?);
        Ok(response)
    }

    fn answer_at(&mut self, now: Timestamp, request: &Request) -> Result<Response> {
        if request.path == "/static/shop.css" {
            return Ok(([(CONTENT_TYPE, "text/css")], STYLE).into_response());
        }
        let context = Context {
            request,
            database: Database::open(&self.options.data)?,
            fault: self.options.fault,
            now,
        };
        if request.path.starts_with("/api/") {
            let tokens = &mut self.tokens;
            return Api { context, tokens }.answer();
        }
        let sent = request.cookie(COOKIE);
        let visit = self.visits.remove(sent).unwrap_or_else(Visit::anonymous);
        let mut pages = Pages { context, visit };
        let mut response = pages.answer()?;
        let visit = pages.visit;
        if visit.cookie != sent {
            let cookie = format!("{COOKIE}={}; Path=/; HttpOnly; SameSite=Lax", visit.cookie);
            response.headers_mut().insert(SET_COOKIE, cookie.parse()?);
        }
        self.visits.insert(visit.cookie.clone(), visit);
        Ok(response)
    }
}
