//! Connections, from the first to the signal that ends them.

use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::watch;
use tokio::time::sleep;

use crate::Counts;
use crate::proxy::Proxy;
use crate::recorder::Writer;

/// How long requests in flight may take to finish after a signal.
const GRACE: Duration = Duration::from_secs(5);

/// How long a connection may go without a whole request head.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

/// After a failed accept, such as for want of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

struct Signals([Signal; 2]);

impl Signals {
    fn new() -> io::Result<Self> {
        // A capture that meets `ulimit -f` is a full disk, and must not end the traffic.
        drop(signal(SignalKind::from_raw(
            rustix::process::Signal::XFSZ.as_raw(),
        ))?);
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

/// The port, and the signals that will close it.
pub struct Listener {
    runtime: Runtime,
    socket: TcpListener,
    signals: Signals,
}

impl Listener {
    pub fn bind(address: &str) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let socket = runtime
            .block_on(TcpListener::bind(address))
            .with_context(|| format!("cannot listen on {address}"))?;
        let signals = runtime.block_on(async { Signals::new() })?;
        Ok(Self {
            runtime,
            socket,
            signals,
        })
    }

    pub fn serving(self, proxy: Proxy, writer: Writer) -> Server {
        Server {
            listener: self,
            proxy: Arc::new(proxy),
            writer,
        }
    }
}

/// A recorder that has its port and its capture, and is ready to serve.
pub struct Server {
    listener: Listener,
    proxy: Arc<Proxy>,
    writer: Writer,
}

impl Server {
    /// Where visitors connect.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.socket.local_addr()
    }

    /// Serves until `end` is ready, or SIGINT or SIGTERM comes.
    pub fn run_until(self, end: impl Future<Output = ()>, warn: impl Fn(String)) -> Arc<Counts> {
        let Self {
            listener,
            proxy,
            mut writer,
        } = self;
        let Listener {
            runtime,
            socket,
            mut signals,
        } = listener;
        runtime.block_on(async {
            let (mut end, (stop, _)) = (pin!(end), watch::channel(()));
            loop {
                tokio::select! {
                    accepted = socket.accept() => match accepted {
                        Ok((stream, peer)) => {
                            tokio::spawn(serve_connection(stream, peer.ip(), proxy.clone(), stop.subscribe()));
                        }
                        Err(error) => {
                            proxy.warn_once(format!("cannot take a connection: {error}"));
                            sleep(ACCEPT_PAUSE).await;
                        }
                    },
                    Some(warning) = writer.warnings.recv() => warn(warning),
                    () = signals.next() => break,
                    () = &mut end => break,
                }
            }
            drop(socket);
            stop.send_replace(());
            tokio::select! {
                () = stop.closed() => {}
                () = sleep(GRACE) => {}
                () = signals.next() => {}
            }
        });
        // Cuts the exchanges that are still open, and so hands them to the writer.
        drop((runtime, proxy));
        writer.finish(warn)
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
