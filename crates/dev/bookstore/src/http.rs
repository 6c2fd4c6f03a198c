//! Requests, read whole, and the usual responses.

use std::collections::HashMap;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};

pub struct Request {
    pub method: Method,
    pub path: String,
    headers: HeaderMap,
    /// From the query, a form or a multipart body.
    fields: HashMap<String, Bytes>,
    /// Empty for a form.
    pub body: Bytes,
}

impl Request {
    pub async fn read(incoming: axum::extract::Request) -> Result<Self> {
        let mut request = Self {
            method: incoming.method().clone(),
            path: incoming.uri().path().to_owned(),
            headers: incoming.headers().clone(),
            fields: HashMap::new(),
            body: Bytes::new(),
        };
        request.add_fields(incoming.uri().query().unwrap_or_default().as_bytes());
        match request.header("content-type").split(';').next() {
            Some("multipart/form-data") => {
                let mut parts = Multipart::from_request(incoming, &()).await?;
                while let Some(part) = parts.next_field().await? {
                    let name = part.name().unwrap_or_default().to_owned();
                    request.fields.insert(name, part.bytes().await?);
                }
            }
            Some("application/x-www-form-urlencoded") => {
                request.add_fields(&Bytes::from_request(incoming, &()).await?);
            }
            _ => request.body = Bytes::from_request(incoming, &()).await?,
        }
        Ok(request)
    }

    fn add_fields(&mut self, encoded: &[u8]) {
        let pairs = form_urlencoded::parse(encoded).into_owned();
        let fields = pairs.map(|(name, value)| (name, value.into()));
        self.fields.extend(fields);
    }

    pub fn segments(&self) -> Vec<&str> {
        self.path.split('/').skip(1).collect()
    }

    /// Empty if absent, as are fields and cookies.
    pub fn header(&self, name: &str) -> &str {
        let value = self.headers.get(name);
        value.and_then(|value| value.to_str().ok()).unwrap_or("")
    }

    pub fn file(&self, name: &str) -> &[u8] {
        self.fields.get(name).map_or(&[], |value| value)
    }

    pub fn field(&self, name: &str) -> &str {
        str::from_utf8(self.file(name)).unwrap_or("")
    }

    pub fn cookie(&self, name: &str) -> &str {
        let pairs = self.header("cookie").split(';');
        let mut pairs = pairs.filter_map(|pair| pair.trim().split_once('='));
        let found = pairs.find(|(known, _)| *known == name);
        found.map_or("", |(_, value)| value)
    }

    pub fn is_from_another_site(&self) -> bool {
        let origin = self.header("origin").split_once("://");
        origin.is_some_and(|(_, host)| host != self.header("host"))
    }
}

pub fn see_other(location: &str) -> Response {
    Redirect::to(location).into_response()
}

pub fn json(status: StatusCode, value: impl serde::Serialize) -> Response {
    (status, axum::Json(value)).into_response()
}

pub fn random_token() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// A version 4 UUID.
pub fn random_uuid() -> String {
    let hex = random_token();
    let (first, second, third) = (&hex[..8], &hex[8..12], &hex[13..16]);
    format!("{first}-{second}-4{third}-a{}-{}", &hex[17..20], &hex[20..])
}
