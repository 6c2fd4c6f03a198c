//! The one way out: every request goes through a [`Sender`], and so to its target.

use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::header::{CONNECTION, CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, UPGRADE};
use reqwest::{Certificate, Client, Method};
use suite_records::{Body, Request};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout};
use url::{Host, Url};

use crate::reply::{Reply, read, root_cause};

/// The HTTP client can hold little more.
const MAX_URL_BYTES: usize = 65_000;
const MAX_HEADERS: usize = 1_000;
/// After this many responses in a row that did not come or did not end, the target is taken for hung.
const MAX_TIMEOUTS_IN_A_ROW: usize = 5;

/// Nothing is sent twice, so no request may meet a connection that the server is just closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct SenderSettings {
    pub target: Url,
    pub headers: Vec<(HeaderName, HeaderValue)>,
    pub timeout: Duration,
    /// The least time between two requests.
    pub interval: Option<Duration>,
    pub ca_cert: Option<PathBuf>,
    pub insecure: bool,
    pub keeps_connections: bool,
}

pub struct Sender {
    settings: SenderSettings,
    client: Client,
    next_turn: Mutex<Instant>,
    has_connected: AtomicBool,
    timeouts_in_a_row: AtomicUsize,
    /// Why the target could not be reached even once.
    unreachable: OnceLock<String>,
}

/// Joining would let `//other.test/` change the host. Setting the path and query cannot.
pub fn url_on(origin: &Url, target: &str) -> Url {
    let (path, query) = target
        .split_once('?')
        .map_or((target, None), |(path, query)| (path, Some(query)));
    let mut url = origin.clone();
    url.set_path(&path.replace('\\', "%5C"));
    url.set_query(query);
    url
}

impl Sender {
    pub fn new(settings: SenderSettings) -> Result<Self> {
        // It fails only if a provider is there already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but needs only a C compiler"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let loopback = [
            SocketAddr::from((Ipv4Addr::LOCALHOST, 0)),
            SocketAddr::from((Ipv6Addr::LOCALHOST, 0)),
        ];
        let mut builder = Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .resolve_to_addrs("localhost", &loopback)
            .pool_idle_timeout(IDLE_TIMEOUT)
            .http1_title_case_headers()
            .tls_danger_accept_invalid_certs(settings.insecure);
        if !settings.keeps_connections {
            builder = builder.pool_max_idle_per_host(0);
        }
        if settings.target.scheme() == "http" {
            // Spares reading the system's certificates.
            builder = builder.tls_certs_only([]);
        } else if let Some(path) = &settings.ca_cert {
            let pem = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let certificates = Certificate::from_pem_bundle(&pem).unwrap_or_default();
            ensure!(
                !certificates.is_empty(),
                "{} holds no PEM certificate",
                path.display()
            );
            builder = builder.tls_certs_merge(certificates);
        }
        Ok(Self {
            client: builder.build().context("cannot set up the HTTP client")?,
            settings,
            next_turn: Mutex::new(Instant::now()),
            has_connected: AtomicBool::new(false),
            timeouts_in_a_row: AtomicUsize::new(0),
            unreachable: OnceLock::new(),
        })
    }

    pub fn origin(&self) -> String {
        self.settings.target.origin().ascii_serialization()
    }

    /// The origin as the application sees it, which a `Host` header changes.
    pub fn apparent_origin(&self) -> String {
        let host = self.extra_headers().find(|(name, _)| *name == "host");
        host.map_or_else(
            || self.origin(),
            |(_, host)| format!("{}://{host}", self.settings.target.scheme()),
        )
    }

    pub fn extra_headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let headers = self.settings.headers.iter();
        headers.map(|(name, value)| {
            (
                name.as_str(),
                str::from_utf8(value.as_bytes()).unwrap_or_default(),
            )
        })
    }

    pub fn is_loopback(&self) -> bool {
        match self.settings.target.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }

    pub fn url_of(&self, target: &str) -> Url {
        url_on(&self.settings.target, target)
    }

    pub fn unreachable(&self) -> Option<&str> {
        self.unreachable.get().map(String::as_str)
    }

    /// Gives a hung target another chance, after a command that may have restarted it.
    pub fn forget_timeouts(&self) {
        self.timeouts_in_a_row.store(0, Relaxed);
    }

    /// Waits as the rate limit demands, and tells whether there is one.
    pub async fn wait_for_turn(&self) -> bool {
        let Some(interval) = self
            .settings
            .interval
            .filter(|_| self.why_not_to_send().is_none())
        else {
            return false;
        };
        let mut next_turn = self.next_turn.lock().await;
        let turn = (*next_turn).max(Instant::now());
        *next_turn = turn + interval;
        drop(next_turn);
        sleep_until(turn).await;
        true
    }

    fn why_not_to_send(&self) -> Option<&'static str> {
        let is_hung = self.timeouts_in_a_row.load(Relaxed) >= MAX_TIMEOUTS_IN_A_ROW;
        let unreachable = self.unreachable().map(|_| "the target cannot be reached");
        unreachable.or(is_hung.then_some("the target has stopped answering"))
    }

    /// No error holds the URL, which may hold a secret.
    pub async fn send(&self, request: reqwest::Request) -> Result<Reply> {
        if let Some(reason) = self.why_not_to_send() {
            bail!("not sent: {reason}");
        }
        let allowed = self.settings.timeout;
        let mut has_started = false;
        let exchange = timeout(allowed, async {
            let sent = self.client.execute(request).await;
            let response = sent.map_err(|error| self.explain(error))?;
            self.has_connected.store(true, Relaxed);
            has_started = true;
            read(response).await
        });
        let cause = match exchange.await {
            Ok(Ok(Some(reply))) => {
                self.forget_timeouts();
                return Ok(reply);
            }
            Ok(Err(error)) => return Err(error),
            Ok(Ok(None)) => anyhow!("the response did not end within 1 GiB"),
            Err(_) if has_started => anyhow!("the response did not end within {allowed:?}"),
            Err(_) => anyhow!("no response within {allowed:?}"),
        };
        self.timeouts_in_a_row.fetch_add(1, Relaxed);
        Err(cause)
    }

    pub fn build(&self, url: Url, request: Request) -> Result<reqwest::Request> {
        ensure!(
            url.as_str().len() <= MAX_URL_BYTES,
            "its URL is longer than 65,000 bytes"
        );
        ensure!(
            request.headers.len() <= MAX_HEADERS,
            "it has more than 1,000 headers"
        );
        let method = Method::from_bytes(request.method.as_bytes())
            .ok()
            .filter(|method| method != Method::CONNECT);
        let mut built =
            reqwest::Request::new(method.context("the method is not one to replay")?, url);
        let mut headers = HeaderMap::new();
        for (name, value) in &request.headers {
            let invalid = || format!("the header {name} is not valid");
            headers.append(
                name.parse::<HeaderName>().with_context(invalid)?,
                HeaderValue::from_bytes(value.as_bytes()).with_context(invalid)?,
            );
        }
        for (name, value) in self
            .settings
            .headers
            .iter()
            .filter(|(name, _)| name != "cookie")
        {
            headers.append(name, value.clone());
        }
        // Without `keep-alive`, some servers close the connection and do not say so.
        let upgrades = headers
            .get(UPGRADE)
            .is_some_and(|protocol| protocol != "h2c");
        headers
            .entry(CONNECTION)
            .or_insert(HeaderValue::from_static(if upgrades {
                "Upgrade"
            } else {
                "keep-alive"
            }));
        if let Some(body) = request.body {
            let bytes = match body {
                Body::Text(text) => text.into_bytes(),
                other => other.bytes()?.unwrap_or_default().into_owned(),
            };
            if !bytes.is_empty() || built.method() != Method::GET {
                headers.insert(CONTENT_LENGTH, bytes.len().into());
            }
            *built.body_mut() = Some(bytes.into());
        }
        *built.headers_mut() = headers;
        Ok(built)
    }

    fn explain(&self, error: reqwest::Error) -> anyhow::Error {
        let is_connect = error.is_connect();
        let cause = root_cause(error);
        if !is_connect {
            self.has_connected.store(true, Relaxed);
            return anyhow!("no response: {cause}");
        }
        if !self.has_connected.load(Relaxed) {
            self.unreachable.get_or_init(|| cause.clone());
        }
        anyhow!("cannot connect: {cause}")
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;
    use std::sync::Arc;

    use rustls::crypto::CryptoProvider;
    use rustls::{ServerConfig, ServerConnection, StreamOwned};

    use super::*;

    #[tokio::test]
    async fn https_needs_a_certificate_that_is_trusted() {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        let pem = tempfile::NamedTempFile::new().unwrap();
        fs::write(&pem, made.cert.pem()).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let target = format!(
            "https://localhost:{}",
            listener.local_addr().unwrap().port()
        );
        let sender = |ca_cert: Option<&std::path::Path>, insecure| {
            Sender::new(SenderSettings {
                target: target.parse().unwrap(),
                headers: Vec::new(),
                timeout: Duration::from_secs(30),
                interval: None,
                ca_cert: ca_cert.map(Into::into),
                insecure,
                keeps_connections: false,
            })
        };
        let cases = [
            (sender(Some(pem.path()), false), true),
            (sender(None, true), true),
            (sender(None, false), false),
        ];
        let key = made.signing_key.serialize_der().try_into().unwrap();
        let config = Arc::new(
            ServerConfig::builder_with_provider(CryptoProvider::get_default().unwrap().clone())
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(vec![made.cert.der().clone()], key)
                .unwrap(),
        );
        std::thread::spawn(move || {
            for tcp in listener.incoming().flatten() {
                let mut tls = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), tcp);
                let _ = tls
                    .read(&mut [0; 4096])
                    .and_then(|_| tls.write_all(b"HTTP/1.1 204 OK\r\n\r\n"));
            }
        });
        for (sender, is_trusted) in cases {
            let request = Request {
                method: "GET".into(),
                ..Request::default()
            };
            let reply = match sender {
                Ok(sender) => {
                    sender
                        .send(sender.build(sender.url_of("/"), request).unwrap())
                        .await
                }
                Err(no_system_certificates) => Err(no_system_certificates),
            };
            assert_eq!(reply.is_ok_and(|reply| reply.status == 204), is_trusted);
        }
    }
}
