//! One visitor's browser: cookies, redirects, frames and history.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use anyhow::{Context, Result};
use regex::Regex;
use reqwest::blocking::{Client, ClientBuilder, RequestBuilder};
use reqwest::header::{ACCEPT, CONNECTION, CONTENT_TYPE, LOCATION, ORIGIN, REFERER};
use reqwest::redirect::Policy;
use url::Url;

use crate::fill::Entry;
use crate::form::Form;
use crate::page::{Page, resolve, target_of};

const AGENT: &str = "Mozilla/5.0 (X11; Linux x86_64) generated-visitor/1";
const BOUNDARY: &str = "----generated-visitor";

/// Ends a visit that loops.
const MAX_REQUESTS: u32 = 500;

/// For a client that keeps cookies, and speaks plain HTTP with no proxy.
pub fn client_builder() -> ClientBuilder {
    // reqwest wants a provider even for plain HTTP. This fails only if one is there already.
    #[allow(deprecated, reason = "no TLS is spoken")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().cookie_store(true);
    builder.no_proxy().tls_certs_only([])
}

pub(crate) struct Browser<'a> {
    client: Client,
    embedded: Option<&'a Regex>,
    cached: HashSet<Url>,
    /// Every page so far, the latest last.
    pub history: Vec<Page>,
    pub requests: u32,
}

impl<'a> Browser<'a> {
    /// Each visitor comes from a loopback address of their own, as from their own home.
    pub fn new(visitor: u32, embedded: Option<&'a Regex>) -> Result<Self> {
        let address = Ipv4Addr::from(u32::from(Ipv4Addr::new(127, 1, 0, 1)) + visitor % (1 << 23));
        let client = client_builder()
            // Only Linux has all of 127/8 without being told.
            .local_address(cfg!(target_os = "linux").then_some(IpAddr::V4(address)))
            .user_agent(AGENT)
            .redirect(Policy::none())
            .timeout(Duration::from_secs(60))
            .build()?;
        Ok(Self {
            client,
            embedded,
            cached: HashSet::new(),
            history: Vec::new(),
            requests: 0,
        })
    }

    pub fn open(&mut self, url: Url) -> Result<()> {
        self.load(self.client.get(url))
    }

    pub fn submit(&mut self, form: &Form, entries: &[Entry]) -> Result<()> {
        let pairs = entries.iter().map(|entry| (&entry.name, &entry.value));
        let encoded = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(pairs)
            .finish();
        let mut url = form.action.clone();
        if !form.posts {
            url.set_query(Some(&encoded));
            return self.open(url);
        }
        let (content_type, body) = match form.is_multipart {
            true => (
                format!("multipart/form-data; boundary={BOUNDARY}"),
                multipart(entries),
            ),
            false => (
                "application/x-www-form-urlencoded".to_owned(),
                encoded.into_bytes(),
            ),
        };
        let origin = url.origin().ascii_serialization();
        self.load(
            self.client
                .post(url)
                .header(ORIGIN, origin)
                .header(CONTENT_TYPE, content_type)
                .body(body),
        )
    }

    /// Sends a request and all that a browser sends in its wake.
    fn load(&mut self, request: RequestBuilder) -> Result<()> {
        let mut pending = vec![request];
        while let Some(request) = pending.pop().filter(|_| self.requests < MAX_REQUESTS) {
            let response = self.send(request, "text/html,*/*;q=0.8")?;
            let header = |name| {
                response
                    .headers()
                    .get(name)
                    .and_then(|value| value.to_str().ok())
            };
            let url = response.url().clone();
            let next = header(LOCATION).and_then(|location| resolve(&url, location));
            let is_html = header(CONTENT_TYPE).is_some_and(|media| media.contains("html"));
            let body = response.bytes()?;
            if let Some(next) = next {
                pending.push(self.client.get(next));
            } else if is_html {
                let page = Page::parse(url, &String::from_utf8_lossy(&body));
                pending.extend(
                    page.loads
                        .iter()
                        .rev()
                        .map(|url| self.client.get(url.clone())),
                );
                let is_wanted = |url: &&Url| {
                    self.embedded
                        .is_some_and(|wanted| wanted.is_match(target_of(url)))
                };
                let embedded: Vec<_> = page.embedded.iter().filter(is_wanted).cloned().collect();
                self.history.push(page);
                embedded
                    .into_iter()
                    .try_for_each(|url| self.fetch_once(url))?;
            }
        }
        Ok(())
    }

    fn fetch_once(&mut self, url: Url) -> Result<()> {
        if self.cached.insert(url.clone()) {
            self.send(self.client.get(url), "*/*")?.bytes()?;
        }
        Ok(())
    }

    fn send(
        &mut self,
        mut request: RequestBuilder,
        accept: &str,
    ) -> Result<reqwest::blocking::Response> {
        self.requests += 1;
        if let Some(page) = self.history.last() {
            request = request.header(REFERER, page.url.as_str());
        }
        request
            .header(ACCEPT, accept)
            // As browsers say. Without it some servers close the connection unannounced.
            .header(CONNECTION, "keep-alive")
            .send()
            .context("the application did not answer")
    }
}

fn multipart(entries: &[Entry]) -> Vec<u8> {
    let mut body = Vec::new();
    for Entry {
        name,
        value,
        is_file,
    } in entries
    {
        body.extend(
            format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{name}\"").bytes(),
        );
        if *is_file {
            let (media, content) = file_named(value);
            body.extend(format!("; filename=\"{value}\"\r\nContent-Type: {media}\r\n\r\n").bytes());
            body.extend(content);
        } else {
            body.extend(format!("\r\n\r\n{value}").bytes());
        }
        body.extend(b"\r\n");
    }
    body.extend(format!("--{BOUNDARY}--\r\n").bytes());
    body
}

fn file_named(name: &str) -> (&'static str, Vec<u8>) {
    if name.ends_with(".gif") {
        let one_pixel = b"GIF89a\x01\0\x01\0\x80\0\0\x20\x60\xa0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;";
        return ("image/gif", one_pixel.to_vec());
    }
    let text = if name.is_empty() {
        String::new()
    } else {
        format!("This is {name}.\n")
    };
    ("application/octet-stream", text.into_bytes())
}
