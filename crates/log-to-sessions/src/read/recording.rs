//! HAR and GoReplay files, which hold responses and so become what the recorder would have written.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use jiff::Timestamp;
use live_values::{Capturer, Keep, Observed};
use log_formats::Hit;
use request_fields::split_origin;
use suite_records::{Body, Capture, Request};
use suite_redaction::Key;

use super::{LogName, bare_host};
use crate::Settings;

/// Reads each file by itself, so that the order of files does not matter.
pub struct Recordings {
    key: Key,
    keep: Keep,
    /// The host that `--host` names.
    host: Option<String>,
    current: Option<(Arc<LogName>, Recording)>,
}

/// What is learnt from one file.
pub struct Recording {
    capturer: Capturer,
    /// The name that its site goes by.
    host: OnceLock<String>,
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
            host: settings.filter.host.clone(),
            current: None,
        })
    }

    /// It learns from a file's earlier responses what is secret, so it must see them in order.
    pub fn of(&mut self, log: &Arc<LogName>) -> &Recording {
        self.current
            .take_if(|(current, _)| !Arc::ptr_eq(current, log));
        let fresh = || Recording {
            capturer: Capturer::new(self.key.clone(), self.keep),
            host: self.host.clone().map(OnceLock::from).unwrap_or_default(),
        };
        &self.current.get_or_insert_with(|| (log.clone(), fresh())).1
    }
}

impl Recording {
    /// The hit and its capture. A visit that goes to a host with and without `www.` is one visit,
    /// and the redirect that leads from one to the other, or to HTTPS, is no part of it.
    pub fn read<'a>(&'a self, hit: &Hit<'a>) -> Result<Option<(Hit<'a>, Box<Capture>)>> {
        if only_changes_origin(hit) {
            return Ok(None);
        }
        let first = self.host.get_or_init(|| hit.host.to_owned());
        let host = if is_one_site(first, hit.host) {
            first
        } else {
            hit.host
        };
        let hit = Hit { host, ..*hit };
        Ok(Some((hit, Box::new(capture(&hit, &self.capturer)?))))
    }
}

fn is_one_site(host: &str, other: &str) -> bool {
    host.trim_start_matches("www.") == other.trim_start_matches("www.")
}

fn only_changes_origin(hit: &Hit) -> bool {
    let leads_here = |(name, location): (&str, &str)| {
        let (origin, target) = split_origin(location);
        let host = bare_host(origin);
        let is_lasting = matches!(hit.status, Some(301 | 307 | 308));
        name.eq_ignore_ascii_case("location")
            && (target == hit.target || (target.is_empty() && hit.target == "/"))
            && is_one_site(&host, hit.host)
            && (is_lasting || host != hit.host)
    };
    matches!(hit.status, Some(301..=308)) && hit.response_headers.iter().any(leads_here)
}

fn capture(hit: &Hit, capturer: &Capturer) -> Result<Capture> {
    let mut headers = hit.headers.to_vec();
    if !hit.cookies.is_empty() {
        headers.push(("Cookie".to_owned(), hit.cookies.to_owned()));
    }
    // A recording that shows no body means that there was none, which a log never says.
    let takes_body = !suite_records::is_read_method(hit.method);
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
