//! Sessions side by side, and their output in the suite's order.

use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use app_state::AppState;
use redaction::{cookies, is_secret_name};
use suite_cli::{Console, Outcome};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::spawn_blocking;

use crate::player::play;
use crate::rules::Rules;
use crate::scrub::Scrubber;
use crate::secrets::Secrets;
use crate::send::Sender;
use crate::suite::{Numbered, Suite};
use crate::tally::Tally;
use crate::transcript::Transcript;

pub const TOOL: &str = "suite-replay";

/// How many finished sessions may wait behind a slow one.
const MAX_WAITING: usize = 128;

/// Every response is searched for this many secrets, and for those that its session sends.
const MAX_HIDDEN_IN_ADVANCE: usize = 32;

/// What all sessions of a run share.
pub struct Replay {
    pub sender: Sender,
    pub secrets: Secrets,
    pub rules: Rules,
    pub state: AppState,
    pub jobs: usize,
    pub send_without_body: bool,
}

/// Where one session's transcript will arrive.
type Slot = oneshot::Receiver<Result<Transcript>>;

impl Replay {
    /// Requests go out from a thread of their own, so that a slow reader cannot time them out.
    pub fn run(self: Arc<Self>, suite: Suite, console: &mut Console) -> Result<Outcome> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let requests = suite.requests;
        let progress = console.progress(Some(requests), "requests");
        let (queue, slots) = mpsc::channel();
        let (writing, writer_gone) = oneshot::channel::<()>();
        let room = Semaphore::new(self.jobs + MAX_WAITING);
        let mut tally = Tally::default();
        thread::scope(|scope| {
            let (replay, room) = (&self, &room);
            let sending = scope.spawn(move || {
                let sent = runtime.block_on(async {
                    tokio::select! {
                        started = replay.start_all(suite, queue, room) => started,
                        interruption = interrupted() => interruption,
                        _ = writer_gone => Ok(()),
                    }
                });
                // Ends the sessions in flight, and waits for a restore that is under way.
                drop(runtime);
                sent
            });
            let written = slots
                .into_iter()
                .map_while(|slot: Slot| slot.blocking_recv().ok())
                .try_for_each(|transcript| {
                    let counted = transcript?.write_to(&mut console.out)?;
                    progress.inc(counted.requests());
                    tally.add(counted);
                    room.add_permits(1);
                    anyhow::Ok(())
                });
            drop(writing);
            written.and(sending.join().ok().context("internal error")?)
        })?;
        drop(progress);
        ensure!(
            tally.requests() == requests,
            "internal error: a session stopped without a result"
        );
        self.conclude(&tally, console)
    }

    fn conclude(&self, tally: &Tally, console: &mut Console) -> Result<Outcome> {
        if let Some(cause) = self.sender.unreachable() {
            bail!("cannot reach {}: {cause}", self.sender.origin());
        }
        console.out.record(&tally.close())?;
        if let Some(summary) = self.state.summary() {
            console.summary(summary)?;
        }
        console.summary(tally)?;
        Ok(if tally.left_the_recording() {
            Outcome::Differences
        } else {
            Outcome::Done
        })
    }

    async fn start_all(
        self: &Arc<Self>,
        suite: Suite,
        queue: mpsc::Sender<Slot>,
        room: &Semaphore,
    ) -> Result<()> {
        let jobs = Arc::new(Semaphore::new(self.jobs));
        for session in suite.into_sessions() {
            let session = session?;
            room.acquire().await?.forget();
            let Ok(job) = jobs.clone().acquire_owned().await else {
                break;
            };
            let (result, slot) = oneshot::channel();
            if queue.send(slot).is_err() {
                break;
            }
            let replay = self.clone();
            tokio::spawn(async move {
                let transcript = replay.play_in_its_state(session).await;
                if transcript.is_err() {
                    job.semaphore().close();
                }
                let _ = result.send(transcript);
            });
        }
        // The writer ends the run, once it has taken every slot.
        drop(queue);
        std::future::pending().await
    }

    async fn play_in_its_state(self: Arc<Self>, numbered: Numbered) -> Result<Transcript> {
        let playing = |numbered| async {
            play(&self, numbered)
                .await
                .context("cannot write to a temporary file")
        };
        if self.state.is_idle() || self.sender.unreachable().is_some() {
            return playing(numbered).await;
        }
        let (id, occurrence) = (numbered.session.id.clone(), numbered.occurrence);
        let hook = |call: fn(&AppState, &str, u32) -> Result<()>| {
            let (replay, id) = (self.clone(), id.clone());
            spawn_blocking(move || call(&replay.state, &id, occurrence))
        };
        hook(AppState::before_session).await??;
        self.sender.forget_timeouts();
        let transcript = playing(numbered).await?;
        hook(AppState::after_session).await??;
        Ok(transcript)
    }

    /// Hides whatever the user gave, from a session's first response on.
    pub fn scrubber(&self) -> Scrubber {
        let mut scrubber = Scrubber::default();
        for (name, value) in self.secrets.iter().take(MAX_HIDDEN_IN_ADVANCE) {
            scrubber.hide_secret(name, value);
        }
        for (name, value) in self.sender.extra_headers() {
            if name == "cookie" {
                cookies(value).for_each(|(name, value)| scrubber.hide_secret(name, value));
            } else if is_secret_name(name) || redaction::looks_like_token(value) {
                scrubber.hide_secret(name, value);
            }
        }
        scrubber
    }
}

async fn interrupted() -> Result<()> {
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    bail!("interrupted: the output holds only the sessions that had finished")
}
