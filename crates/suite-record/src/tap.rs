//! Bodies that stream through while a copy is taken.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

/// The start of a body, or all of it.
#[derive(Default)]
pub struct Copied {
    pub bytes: Vec<u8>,
    /// How much has passed, copied or not.
    pub length: u64,
    has_ended: bool,
    has_broken: bool,
    /// When the latest bytes passed.
    moved: Option<Instant>,
    /// This copy's share of the memory for all copies.
    memory: Option<OwnedSemaphorePermit>,
}

impl Copied {
    pub fn is_whole(&self) -> bool {
        self.has_ended && self.bytes.len() as u64 == self.length
    }

    fn add(&mut self, data: &[u8], limit: usize, memory: &Arc<Semaphore>) {
        let has_gap = self.bytes.len() as u64 != self.length;
        self.length += data.len() as u64;
        self.moved = Some(Instant::now());
        if has_gap || self.length > limit as u64 {
            return;
        }
        let Ok(more) = memory.clone().try_acquire_many_owned(data.len() as u32) else {
            return;
        };
        match &mut self.memory {
            Some(held) => held.merge(more),
            None => self.memory = Some(more),
        }
        self.bytes.extend_from_slice(data);
    }
}

/// A copy that grows while its body streams.
#[derive(Clone, Default)]
pub struct SharedCopy(Arc<Mutex<Copied>>);

impl SharedCopy {
    fn lock(&self) -> MutexGuard<'_, Copied> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_ended(&self) -> bool {
        self.lock().has_ended
    }

    pub fn has_broken(&self) -> bool {
        self.lock().has_broken
    }

    /// Is ready once no byte has passed for this long.
    pub async fn stalled_for(&self, time: Duration) {
        let mut since = Instant::now();
        loop {
            sleep_until(since + time).await;
            match self.lock().moved.filter(|&moved| moved > since) {
                Some(moved) => since = moved,
                None => return,
            }
        }
    }

    pub fn take(&self) -> Copied {
        std::mem::take(&mut self.lock())
    }
}

type Waiting = Pin<Box<dyn Future<Output = ()> + Send>>;
type Polled = Option<hyper::Result<Frame<Bytes>>>;

pub struct Tap {
    body: Incoming,
    copy: SharedCopy,
    limit: usize,
    memory: Arc<Semaphore>,
    /// Called once, when the body ends or is dropped. The end waits for what it returns.
    at_end: Option<Box<dyn FnOnce() -> Waiting + Send>>,
    held_back: Option<(Waiting, Polled)>,
}

impl Tap {
    /// Copies up to `limit` bytes, as far as `memory` has room for them.
    pub fn new(body: Incoming, limit: usize, memory: &Arc<Semaphore>) -> Self {
        let copy = SharedCopy::default();
        copy.lock().has_ended = body.is_end_stream();
        Self {
            body,
            copy,
            limit,
            memory: memory.clone(),
            at_end: None,
            held_back: None,
        }
    }

    pub fn copy(&self) -> SharedCopy {
        self.copy.clone()
    }

    pub async fn call_at_end<W: Future<Output = ()> + Send + 'static>(
        &mut self,
        call: impl FnOnce() -> W + Send + 'static,
    ) {
        if self.body.is_end_stream() {
            call().await;
        } else {
            self.at_end = Some(Box::new(|| Box::pin(call())));
        }
    }

    /// Copies a frame, and tells whether it is the last.
    fn note(&self, polled: &Polled) -> bool {
        let mut copy = self.copy.lock();
        match polled {
            Some(Ok(frame)) => {
                copy.add(
                    frame.data_ref().map_or(&[], |data| data),
                    self.limit,
                    &self.memory,
                );
                copy.has_ended = frame.is_trailers() || self.body.is_end_stream();
            }
            Some(Err(_)) => copy.has_broken = true,
            None => copy.has_ended = true,
        }
        copy.has_ended
    }
}

impl Body for Tap {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Polled> {
        if self.held_back.is_none() {
            let polled = ready!(Pin::new(&mut self.body).poll_frame(context));
            let is_last = self.note(&polled);
            match self.at_end.take_if(|_| is_last) {
                Some(call) => self.held_back = Some((call(), polled)),
                None => return Poll::Ready(polled),
            }
        }
        if let Some((waiting, _)) = &mut self.held_back {
            ready!(waiting.as_mut().poll(context));
        }
        Poll::Ready(self.held_back.take().and_then(|(_, polled)| polled))
    }

    fn is_end_stream(&self) -> bool {
        self.held_back.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        if let Some(call) = self.at_end.take() {
            drop(call());
        }
    }
}
