//! Just enough of a browser for the shop: one cookie, redirects, links and forms.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::header::{CONTENT_TYPE, COOKIE, HeaderName, LOCATION, ORIGIN, REFERER, SET_COOKIE};
use reqwest::{Client, Method, RequestBuilder, redirect};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::page::{Input, Page};

const MOST_REDIRECTS: usize = 5;
const BOUNDARY: &str = "----BookstoreFormBoundary";
/// What every file input is given. It is not UTF-8, and has both kinds of line end.
const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff\xfe\x00\x01";

pub struct Browser {
    site: String,
    cookie: Option<String>,
    page: Page,
    client: Client,
    runtime: Runtime,
}

impl Browser {
    /// A client that has sent nothing yet.
    pub fn new(site: &str, agent: &str) -> Result<Self> {
        // It fails only if a provider is installed already.
        #[allow(deprecated, reason = "the other provider needs cmake")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .user_agent(agent)
            .redirect(redirect::Policy::none())
            .timeout(Duration::from_secs(60))
            .tls_certs_only([])
            .no_proxy()
            .build()?;
        Ok(Self {
            site: site.trim_end_matches('/').to_owned(),
            cookie: None,
            page: Page::default(),
            client,
            runtime: Builder::new_current_thread().enable_all().build()?,
        })
    }

    /// A browser on the home page.
    pub fn open(site: &str, agent: &str) -> Result<Self> {
        let mut browser = Self::new(site, agent)?;
        browser.go("/")?;
        browser.fetch(Method::GET, "/static/shop.css", &[], None)?;
        Ok(browser)
    }

    pub fn page(&self) -> &Page {
        &self.page
    }

    pub fn go(&mut self, target: &str) -> Result<&Page> {
        self.navigate(self.request(Method::GET, target))
    }

    /// Follows the first link with this text.
    pub fn follow(&mut self, text: &str) -> Result<&Page> {
        let links = self.page.links();
        let link = links.iter().find(|(known, _)| known == text);
        let (_, target) = link.with_context(|| format!("{} has no {text}", self.page.target))?;
        self.go(target)
    }

    /// Sends the form whose action ends so, with these inputs typed in.
    pub fn submit(&mut self, action_end: &str, typed: &[(&str, &str)]) -> Result<&Page> {
        let mut form = self.page.form(action_end)?;
        for &(name, value) in typed {
            let input = form.inputs.iter_mut().find(|input| input.name == name);
            input.with_context(|| format!("no input {name}"))?.value = value.to_owned();
        }
        if !form.is_post {
            return self.go(&format!("{}?{}", form.action, encode_form(&form.inputs)));
        }
        let (kind, body) = if form.inputs.iter().any(|input| input.is_file) {
            let kind = format!("multipart/form-data; boundary={BOUNDARY}");
            (kind, encode_multipart(&form.inputs))
        } else {
            let kind = "application/x-www-form-urlencoded".to_owned();
            (kind, encode_form(&form.inputs).into_bytes())
        };
        let request = self.request(Method::POST, &form.action);
        self.navigate(request.header(CONTENT_TYPE, kind).body(body))
    }

    pub fn log_in(&mut self, name: &str, password: &str) -> Result<&Page> {
        self.follow("Log in")?;
        self.submit("/login", &[("username", name), ("password", password)])
    }

    /// Does what the script behind "Wish for it" does on a book's page.
    pub fn wish(&mut self) -> Result<Page> {
        let seal = self.page.meta("page-seal").context("no seal on the page")?;
        let target = self.page.target.replace("/books/", "/wishes/");
        self.fetch(Method::POST, &target, &[("X-Page-Seal", &seal)], None)
    }

    /// A call to the API: a POST if it has a body.
    pub fn call(
        &mut self,
        target: &str,
        headers: &[(&str, &str)],
        body: Option<Value>,
    ) -> Result<Page> {
        let method = body.as_ref().map_or(Method::GET, |_| Method::POST);
        self.fetch(method, target, headers, body)
    }

    /// A request that leaves the page as it is.
    fn fetch(
        &mut self,
        method: Method,
        target: &str,
        headers: &[(&str, &str)],
        json: Option<Value>,
    ) -> Result<Page> {
        let mut request = self.request(method, target);
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        if let Some(json) = json {
            request = request.header(CONTENT_TYPE, "application/json");
            request = request.body(json.to_string());
        }
        Ok(self.send(request)?.0)
    }

    fn request(&self, method: Method, target: &str) -> RequestBuilder {
        let (site, is_safe) = (&self.site, method.is_safe());
        let mut request = self.client.request(method, format!("{site}{target}"));
        if !self.page.target.is_empty() {
            request = request.header(REFERER, format!("{site}{}", self.page.target));
            if !is_safe {
                request = request.header(ORIGIN, site);
            }
        }
        match &self.cookie {
            Some(cookie) => request.header(COOKIE, cookie),
            None => request,
        }
    }

    fn navigate(&mut self, mut request: RequestBuilder) -> Result<&Page> {
        for _ in 0..=MOST_REDIRECTS {
            let (page, location) = self.send(request)?;
            let Some(location) = location else {
                self.page = page;
                return Ok(&self.page);
            };
            request = self.request(Method::GET, &location);
        }
        bail!("too many redirects")
    }

    /// Gives the response, and where it redirects to.
    fn send(&mut self, request: RequestBuilder) -> Result<(Page, Option<String>)> {
        let response = self.runtime.block_on(async { request.send().await })?;
        let header = |name: HeaderName| response.headers().get(name)?.to_str().ok();
        if let Some(cookie) = header(SET_COOKIE) {
            self.cookie = cookie.split(';').next().map(str::to_owned);
        }
        let location = header(LOCATION).map(str::to_owned);
        let page = Page {
            target: response.url().as_str().replacen(&self.site, "", 1),
            status: response.status().as_u16(),
            body: self.runtime.block_on(response.bytes())?.to_vec(),
        };
        Ok((page, location))
    }
}

fn encode_form(inputs: &[Input]) -> String {
    let pairs = inputs.iter().map(|input| (&input.name, &input.value));
    let mut encoded = form_urlencoded::Serializer::new(String::new());
    encoded.extend_pairs(pairs).finish()
}

fn encode_multipart(inputs: &[Input]) -> Vec<u8> {
    let mut body = Vec::new();
    for input in inputs {
        let (details, content) = match input.is_file {
            true => (
                "; filename=\"shelf.png\"\r\nContent-Type: image/png",
                PICTURE,
            ),
            false => ("", input.value.as_bytes()),
        };
        let disposition = format!("Content-Disposition: form-data; name=\"{}\"", input.name);
        body.extend(format!("--{BOUNDARY}\r\n{disposition}{details}\r\n\r\n").bytes());
        body.extend(content);
        body.extend(b"\r\n");
    }
    body.extend(format!("--{BOUNDARY}--\r\n").bytes());
    body
}
