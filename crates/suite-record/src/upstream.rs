//! The application behind the proxy. No request can name another.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hyper::body::Incoming;
use hyper::header::HOST;
use hyper::{Request, Response, Uri, Version};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

use crate::tap::Tap;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// Below the shortest keep-alive time in common use, so that a server seldom closes a
/// connection just as a request is put on it.
const IDLE_TIMEOUT: Duration = Duration::from_millis(1500);

pub struct Upstream {
    uri: Uri,
    rewrites_host: bool,
    client: Client<HttpsConnector<HttpConnector>, Tap>,
}

pub fn parse_upstream(text: &str) -> Result<Uri> {
    let uri: Uri = text.parse()?;
    ensure!(
        matches!(uri.scheme_str(), Some("http" | "https")),
        "it must start with http:// or https://"
    );
    ensure!(
        uri.path() == "/" && uri.query().is_none() && !text.contains('@'),
        "paths pass unchanged, so give only the scheme, host and port"
    );
    Ok(uri)
}

pub fn origin_of(uri: &Uri) -> String {
    uri.to_string().trim_end_matches('/').to_owned()
}

impl Upstream {
    pub fn new(uri: Uri, rewrites_host: bool, ca_cert: Option<&Path>) -> Result<Self> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let tls = tls_config(uri.scheme_str() == Some("https"), ca_cert)?;
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls)
            .https_or_http()
            .enable_http1()
            .wrap_connector(tcp);
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .http1_preserve_header_case(true)
            .build(connector);
        Ok(Self {
            uri,
            rewrites_host,
            client,
        })
    }

    pub fn origin(&self) -> String {
        origin_of(&self.uri)
    }

    pub async fn send(&self, mut request: Request<Tap>) -> Result<Response<Incoming>> {
        let mut parts = self.uri.clone().into_parts();
        parts.path_and_query = request.uri().path_and_query().cloned();
        *request.uri_mut() = Uri::from_parts(parts)?;
        *request.version_mut() = Version::HTTP_11;
        if self.rewrites_host {
            request.headers_mut().remove(HOST);
        }
        Ok(self.client.request(request).await?)
    }
}

fn tls_config(is_https: bool, ca_cert: Option<&Path>) -> Result<ClientConfig> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but needs only a C compiler"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let mut roots = RootCertStore::empty();
    match ca_cert {
        None if is_https => return Ok(builder.try_with_platform_verifier()?.with_no_client_auth()),
        None => {}
        Some(path) => {
            let certificates = CertificateDer::pem_file_iter(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            roots.add_parsable_certificates(certificates.flatten());
            ensure!(
                !roots.is_empty(),
                "{} holds no PEM certificate",
                path.display()
            );
        }
    }
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}
