//! Connections, from the first to the signal that ends them.

use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use suite_cli::Console;
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::sleep;

use crate::proxy::Proxy;

/// How long requests in flight may take to finish after a signal.
const GRACE: Duration = Duration::from_secs(5);

/// How long a connection may go without a whole request head.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

/// After a failed accept, such as for want of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub struct Signals([Signal; 2]);

impl Signals {
    pub fn new() -> io::Result<Self> {
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

pub async fn serve(
    listener: TcpListener,
    proxy: Arc<Proxy>,
    mut signals: Signals,
    warnings: &mut UnboundedReceiver<String>,
    console: &Console,
) {
    let (stop, _) = watch::channel(());
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, peer)) => drop(tokio::spawn(serve_connection(stream, peer.ip(), proxy.clone(), stop.subscribe()))),
                Err(_) => sleep(ACCEPT_PAUSE).await,
            },
            Some(warning) = warnings.recv() => console.warn(warning),
            () = signals.next() => break,
        }
    }
    drop(listener);
    stop.send_replace(());
    tokio::select! {
        () = stop.closed() => {}
        () = sleep(GRACE) => {}
        () = signals.next() => {}
    }
}

async fn serve_connection(
    stream: TcpStream,
    peer: IpAddr,
    proxy: Arc<Proxy>,
    mut stop: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    let service = service_fn(|request| {
        let proxy = proxy.clone();
        async move { Ok::<_, Infallible>(proxy.pass(request, peer).await) }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .half_close(true)
        .preserve_header_case(true)
        .auto_date_header(false)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let mut connection = pin!(connection);
    // A connection that breaks is the visitor's affair, and no fault of the recording.
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = stop.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}
