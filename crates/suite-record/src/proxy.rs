//! One request, on its way to the application and back.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue, TRANSFER_ENCODING, UPGRADE};
use hyper::upgrade::OnUpgrade;
use hyper::{HeaderMap, Method, Request, Response, StatusCode, Version};
use hyper_util::rt::TokioIo;
use live_values::{MAX_SCANNED_BYTES, is_scanned};

use crate::entry::{Asked, Finished};
use crate::recorder::Recorder;
use crate::tap::{SharedCopy, Tap};
use crate::upstream::Upstream;

/// A longer request body passes, and only its length is recorded.
const MAX_REQUEST_BYTES: usize = 64 << 20;

/// Each cause is told once, and no more causes than this.
const MAX_WARNINGS: usize = 16;

type Answer = Response<Either<Tap, Full<Bytes>>>;

pub struct Proxy {
    upstream: Upstream,
    recorder: Recorder,
    timeout: Duration,
    warnings: Mutex<HashSet<String>>,
}

impl Proxy {
    pub fn new(upstream: Upstream, recorder: Recorder, timeout: Duration) -> Self {
        Self {
            upstream,
            recorder,
            timeout,
            warnings: Mutex::default(),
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
        let sent = tokio::select! {
            biased;
            sent = self.upstream.send(request) => sent,
            () = request_body.stalled_for(self.timeout) => return self.timed_out(&request_body),
        };
        let mut response = match sent {
            Ok(response) => self.tapped(response, upgrade),
            Err(_) if request_body.has_broken() => {
                return own_answer(StatusCode::BAD_REQUEST, "The request's body was cut.\n");
            }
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
        let (origin, cause) = (self.upstream.origin(), error.root_cause());
        self.warn_once(format!("no response from {origin}: {cause}"));
        own_answer(StatusCode::BAD_GATEWAY, "The application did not answer.\n")
    }

    fn timed_out(&self, request_body: &SharedCopy) -> Answer {
        let (origin, timeout) = (self.upstream.origin(), self.timeout);
        if request_body.has_ended() {
            self.warn_once(format!(
                "no response from {origin} within {timeout:?} (--timeout)"
            ));
            own_answer(
                StatusCode::GATEWAY_TIMEOUT,
                "The application did not answer in time.\n",
            )
        } else {
            self.warn_once(format!(
                "a request's body stood still for {timeout:?} (--timeout)"
            ));
            own_answer(
                StatusCode::REQUEST_TIMEOUT,
                "The request's body did not arrive in time.\n",
            )
        }
    }

    pub fn warn_once(&self, warning: String) {
        let mut told = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if told.len() < MAX_WARNINGS && told.insert(warning.clone()) {
            self.recorder.warn(warning);
        }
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
