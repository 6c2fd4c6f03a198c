//! The thread that writes the capture, and the queue that shields traffic from it.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use live_values::Capturer;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{Semaphore, oneshot};

use crate::counts::{Count, Counts};
use crate::entry::Finished;
use crate::output::Output;

const MAX_QUEUED: usize = 10_000;

/// For the bodies of all exchanges that are open or queued.
const MAX_COPIED_BYTES: usize = 256 << 20;

/// How long the end of a response waits for its record to be written.
const PATIENCE: Duration = Duration::from_millis(250);

/// At the end, an output that takes nothing for this long is given up.
const LAST_PATIENCE: Duration = Duration::from_secs(3);

/// Dropping the sender tells that the exchange has been dealt with.
type Job = (Finished, oneshot::Sender<()>);

struct Shared {
    counts: Arc<Counts>,
    /// While the output is behind, no response waits for it.
    is_behind: AtomicBool,
    /// Tells an output that takes nothing from a large body that takes time to search.
    is_writing: AtomicBool,
    dropped: Count,
    warnings: UnboundedSender<String>,
}

/// The traffic's side. No call blocks.
#[derive(Clone)]
pub struct Recorder {
    queue: mpsc::SyncSender<Job>,
    shared: Arc<Shared>,
    pub memory: Arc<Semaphore>,
}

/// The writing thread, which ends when the last [`Recorder`] is gone.
pub struct Writer {
    pub warnings: UnboundedReceiver<String>,
    shared: Arc<Shared>,
    ended: mpsc::Receiver<()>,
}

impl Recorder {
    pub fn start(capturer: Capturer, output: Output) -> (Self, Writer) {
        let (queue, jobs) = mpsc::sync_channel(MAX_QUEUED);
        let (warn, warnings) = unbounded_channel();
        let (running, ended) = mpsc::channel();

        let shared = Arc::new(Shared {
            counts: Arc::default(),
            is_behind: AtomicBool::new(false),
            is_writing: AtomicBool::new(false),
            dropped: Count::default(),
            warnings: warn,
        });
        let recorder = Self {
            queue,
            shared: shared.clone(),
            memory: Arc::new(Semaphore::new(MAX_COPIED_BYTES)),
        };
        let writing = shared.clone();
        thread::spawn(move || {
            writing.write_all(&jobs, &capturer, output);
            drop(running);
        });
        (
            recorder,
            Writer {
                warnings,
                shared,
                ended,
            },
        )
    }

    pub fn counts(&self) -> &Counts {
        &self.shared.counts
    }

    pub fn warn(&self, message: String) {
        self.shared.warn(message);
    }

    /// Queues an exchange at once. Awaiting the result holds the response's end back until the
    /// record is written, so that what a visitor has received survives a kill.
    pub fn record(&self, finished: Finished) -> impl Future<Output = ()> + use<> {
        let (done, written) = oneshot::channel();
        let shared = self.shared.clone();
        if self.queue.try_send((finished, done)).is_err() && shared.dropped.add(1) == 0 {
            shared.warn(
                "the output is too slow: some requests pass without being recorded".to_owned(),
            );
        }
        async move {
            if !shared.is_behind.load(Relaxed)
                && tokio::time::timeout(PATIENCE, written).await.is_err()
            {
                shared.is_behind.store(true, Relaxed);
            }
        }
    }
}

impl Shared {
    fn warn(&self, message: String) {
        let _ = self.warnings.send(message);
    }

    fn write_all(&self, jobs: &mpsc::Receiver<Job>, capturer: &Capturer, mut output: Output) {
        let next = || {
            jobs.try_recv().or_else(|_| {
                self.is_behind.store(false, Relaxed);
                jobs.recv()
            })
        };
        while let Ok((finished, _done)) = next() {
            // A fault in reading one page must not end the recording.
            let Ok((line, lacks_body)) =
                catch_unwind(AssertUnwindSafe(|| finished.into_line(capturer)))
            else {
                self.counts.output_failed.add(1);
                continue;
            };
            self.is_writing.store(true, Relaxed);
            let written = output.write_lines(&line);
            self.is_writing.store(false, Relaxed);
            match written {
                Ok(()) => {
                    self.counts.recorded.add(1);
                    self.counts.bodies_omitted.add(lacks_body.into());
                }
                Err(error) => {
                    let is_closed = error.kind() == ErrorKind::BrokenPipe;
                    let count = if is_closed {
                        &self.counts.output_closed
                    } else {
                        &self.counts.output_failed
                    };
                    if count.add(1) == 0 {
                        self.warn(format!(
                            "cannot write the capture: {error}; traffic still passes"
                        ));
                    }
                }
            }
        }
    }
}

impl Writer {
    /// Waits for the queue to be written, unless the output has stopped taking it.
    pub fn finish(mut self, warn: impl Fn(String)) -> Arc<Counts> {
        let progress = || {
            (
                self.shared.counts.recorded.get(),
                self.shared.is_writing.load(Relaxed),
            )
        };
        loop {
            let before @ (_, was_writing) = progress();
            let has_ended =
                self.ended.recv_timeout(LAST_PATIENCE) != Err(mpsc::RecvTimeoutError::Timeout);
            if has_ended || (was_writing && progress() == before) {
                break;
            }
        }
        while let Ok(warning) = self.warnings.try_recv() {
            warn(warning);
        }
        self.shared.counts.clone()
    }
}
