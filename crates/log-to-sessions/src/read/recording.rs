//! HAR and GoReplay files, which hold responses and so become what the recorder would have written.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use live_values::{Capturer, Keep, Observed};
use log_formats::Hit;
use redaction::Key;
use suite_records::{Body, Capture, Request};

use super::LogName;
use crate::Settings;

/// Gives each file a capturer of its own, so that the order of files does not matter.
pub struct Recordings {
    key: Key,
    keep: Keep,
    current: Option<(Arc<LogName>, Capturer)>,
}

impl Recordings {
    pub fn new(key: Option<&Key>, settings: &Settings) -> Result<Self> {
        let key = key.cloned().map_or_else(Key::random, Ok)?;
        Ok(Self {
            key,
            keep: Keep {
                client: false,
                secrets: settings.keep_secrets,
            },
            current: None,
        })
    }

    /// It learns from a file's earlier responses what is secret, so it must see them in order.
    pub fn capturer(&mut self, log: &Arc<LogName>) -> &Capturer {
        self.current
            .take_if(|(current, _)| !Arc::ptr_eq(current, log));
        let fresh = || (log.clone(), Capturer::new(self.key.clone(), self.keep));
        &self.current.get_or_insert_with(fresh).1
    }
}

pub fn capture(hit: &Hit, capturer: &Capturer) -> Result<Capture> {
    let mut headers = hit.headers.to_vec();
    if !hit.cookies.is_empty() {
        headers.push(("Cookie".to_owned(), hit.cookies.to_owned()));
    }
    // A recording that shows no body means that there was none, which a log never says.
    let takes_body = !matches!(hit.method, "GET" | "HEAD" | "OPTIONS");
    let request = Request {
        time: Timestamp::from_microsecond(hit.time)?.to_string(),
        method: hit.method.to_owned(),
        target: hit.target.to_owned(),
        status: hit.status,
        body: hit.body.cloned().or_else(|| {
            (takes_body && announces_no_body(&headers)).then(|| Body::Text(String::new()))
        }),
        headers,
        ..Request::default()
    };
    let response_body = hit
        .response_body
        .map(Body::bytes)
        .transpose()
        .unwrap_or_default()
        .flatten();
    Ok(capturer.capture(Observed {
        client: hit.client,
        host: Some(hit.host.to_owned()).filter(|host| !host.is_empty()),
        request,
        response_headers: &hit.response_headers.to_vec(),
        response_body: response_body.as_deref(),
    }))
}

fn announces_no_body(headers: &[(String, String)]) -> bool {
    suite_records::header(headers, "content-length").is_none_or(|length| length.trim() == "0")
}
