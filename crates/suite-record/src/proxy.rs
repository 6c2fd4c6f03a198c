//! One request, on its way to the application and back.

use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue, TRANSFER_ENCODING, UPGRADE};
use hyper::upgrade::OnUpgrade;
use hyper::{HeaderMap, Method, Request, Response, StatusCode, Version};
use hyper_util::rt::TokioIo;
use live_values::{MAX_SCANNED_BYTES, is_scanned};

use crate::entry::{Asked, Finished};
use crate::recorder::Recorder;
use crate::tap::Tap;
use crate::upstream::Upstream;

/// A longer request body passes, and only its length is recorded.
const MAX_REQUEST_BYTES: usize = 64 << 20;

type Answer = Response<Either<Tap, Full<Bytes>>>;

pub struct Proxy {
    upstream: Upstream,
    recorder: Recorder,
    has_warned: AtomicBool,
}

impl Proxy {
    pub fn new(upstream: Upstream, recorder: Recorder) -> Self {
        Self {
            upstream,
            recorder,
            has_warned: AtomicBool::new(false),
        }
    }

    pub async fn pass(&self, mut request: Request<Incoming>, peer: IpAddr) -> Answer {
        self.recorder.counts().requests.add(1);
        let Some(target) = request
            .uri()
            .path_and_query()
            .filter(|_| request.method() != Method::CONNECT)
        else {
            return own_answer(
                StatusCode::METHOD_NOT_ALLOWED,
                "This is a reverse proxy, and opens no tunnels.\n",
            );
        };
        let asked = Asked {
            time: jiff::Timestamp::now(),
            peer,
            method: request.method().clone(),
            target: target.to_string(),
            headers: request.headers().clone(),
        };
        let upgrade = request
            .headers()
            .contains_key(UPGRADE)
            .then(|| hyper::upgrade::on(&mut request));
        if upgrade.is_none() {
            drop_connection_headers(request.headers_mut());
            // Without it, some servers close the connection and do not say so.
            request
                .headers_mut()
                .insert(CONNECTION, HeaderValue::from_static("keep-alive"));
        }
        let request = request.map(|body| Tap::new(body, MAX_REQUEST_BYTES, &self.recorder.memory));
        let request_body = request.body().copy();
        let mut response = match self.upstream.send(request).await {
            Ok(response) => self.tapped(response, upgrade),
            Err(error) => return self.bad_gateway(&error),
        };
        self.recorder.counts().answered.add(1);
        let (status, response_headers) = (response.status().as_u16(), response.headers().clone());
        let (recorder, response_body) = (self.recorder.clone(), response.body().copy());
        let record = move || {
            recorder.record(Finished {
                asked,
                request_body: request_body.take(),
                status,
                response_headers,
                response_body: response_body.take(),
            })
        };
        response.body_mut().call_at_end(record).await;
        response.map(Either::Left)
    }

    fn tapped(
        &self,
        mut response: Response<Incoming>,
        upgrade: Option<OnUpgrade>,
    ) -> Response<Tap> {
        match upgrade.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
            Some(visitor) => drop(tokio::spawn(tunnel(
                visitor,
                hyper::upgrade::on(&mut response),
            ))),
            None => drop_connection_headers(response.headers_mut()),
        }
        response.headers_mut().remove(TRANSFER_ENCODING);
        *response.version_mut() = Version::HTTP_11;
        let content_type = response
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        let limit = if is_scanned(content_type) {
            MAX_SCANNED_BYTES
        } else {
            0
        };
        response.map(|body| Tap::new(body, limit, &self.recorder.memory))
    }

    fn bad_gateway(&self, error: &anyhow::Error) -> Answer {
        if !self.has_warned.swap(true, Relaxed) {
            self.recorder.warn(format!(
                "no response from {}: {}",
                self.upstream.origin(),
                error.root_cause()
            ));
        }
        own_answer(StatusCode::BAD_GATEWAY, "The application did not answer.\n")
    }
}

fn own_answer(status: StatusCode, text: &'static str) -> Answer {
    let mut response = Response::new(Either::Right(Full::from(text)));
    *response.status_mut() = status;
    response
}

/// These speak of one connection, and the proxy has two.
fn drop_connection_headers(headers: &mut HeaderMap) {
    headers.remove(CONNECTION);
    headers.remove("keep-alive");
    headers.remove("proxy-connection");
}

/// What follows an upgrade passes both ways, unrecorded.
async fn tunnel(visitor: OnUpgrade, application: OnUpgrade) {
    if let (Ok(visitor), Ok(application)) = tokio::join!(visitor, application) {
        let _ = tokio::io::copy_bidirectional(
            &mut TokioIo::new(visitor),
            &mut TokioIo::new(application),
        )
        .await;
    }
}
