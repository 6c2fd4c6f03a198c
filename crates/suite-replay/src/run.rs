//! Sessions side by side, and their output in the suite's order.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use suite_records::{Open, append_record};
use suite_state::AppState;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{RwLock, Semaphore, oneshot};
use tokio::task::{JoinSet, spawn_blocking};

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

/// What all sessions of a run share.
pub struct Replay {
    pub sender: Sender,
    pub secrets: Secrets,
    /// What each session's own scrubber starts from.
    pub scrubber: Scrubber,
    pub rules: Rules,
    pub state: AppState,
    pub jobs: usize,
    pub send_without_body: bool,
    pub longest_pause: Option<Duration>,
}

/// Where one session's transcript will arrive.
type Slot = oneshot::Receiver<Result<Transcript>>;

/// Each save, restore and command holds it for reading while it runs.
type StateWork = Arc<RwLock<()>>;

impl Replay {
    /// Requests go out from a thread of their own, so that a slow reader cannot time them out.
    pub fn run(
        self: Arc<Self>,
        suite: Suite,
        open: &Open,
        output: &mut impl Write,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Tally> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let requests = suite.requests;
        let (queue, slots) = mpsc::channel();
        let (writing, writer_gone) = oneshot::channel();
        let room = Semaphore::new(self.jobs + MAX_WAITING);
        let mut tally = Tally::default();
        write_record(output, open)?;
        thread::scope(|scope| {
            let (replay, room) = (&self, &room);
            let sending = scope
                .spawn(move || runtime.block_on(replay.send_all(suite, queue, room, writer_gone)));
            let written = slots
                .into_iter()
                .map_while(|slot: Slot| slot.blocking_recv().ok())
                .try_for_each(|transcript| {
                    tally.add(transcript?.write_to(output)?);
                    progress(tally.requests(), requests);
                    room.add_permits(1);
                    anyhow::Ok(())
                });
            drop(writing);
            written.and(sending.join().ok().context("internal error")?)
        })?;
        ensure!(
            tally.requests() == requests,
            "internal error: a session stopped without a result"
        );
        write_record(output, &tally.close())?;
        tally.states = self.state.summary();
        Ok(tally)
    }

    /// Ends when the writer does, or at a signal, but not in the middle of a save or restore.
    async fn send_all(
        self: &Arc<Self>,
        suite: Suite,
        queue: mpsc::Sender<Slot>,
        room: &Semaphore,
        writer_gone: oneshot::Receiver<()>,
    ) -> Result<()> {
        let mut signals = Signals::catch()?;
        let work = StateWork::default();
        let ended = tokio::select! {
            started = self.start_all(suite, queue, room, &work) => started,
            () = signals.next() => Err(anyhow!("interrupted: the output holds only the sessions that had finished")),
            _ = writer_gone => Ok(()),
        };
        if work.try_write().is_err() {
            let notice = "waiting for a save, restore or command to finish; interrupt to end it";
            let _ = writeln!(io::stderr(), "{TOOL}: {notice}");
            tokio::select! {
                _ = work.write() => {}
                () = signals.next() => if self.state.kill_commands() {
                    bail!("interrupted in a command: the application may be left half restored");
                }
            }
        }
        ended
    }

    /// Dropping this future ends the sessions in flight.
    async fn start_all(
        self: &Arc<Self>,
        suite: Suite,
        queue: mpsc::Sender<Slot>,
        room: &Semaphore,
        work: &StateWork,
    ) -> Result<()> {
        let jobs = Arc::new(Semaphore::new(self.jobs));
        let mut playing = JoinSet::new();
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
            let (replay, work) = (self.clone(), work.clone());
            while playing.try_join_next().is_some() {}
            playing.spawn(async move {
                let transcript = replay.play_in_its_state(session, work).await;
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

    async fn play_in_its_state(
        self: Arc<Self>,
        numbered: Numbered,
        work: StateWork,
    ) -> Result<Transcript> {
        if self.state.is_idle() {
            return play(&self, numbered).await;
        }
        let (id, occurrence) = (numbered.session.id.clone(), numbered.occurrence);
        let hook = |call: fn(&AppState, &str, u32) -> Result<()>| {
            let (replay, id, work) = (self.clone(), id.clone(), work.clone());
            async move {
                let busy = work.read_owned().await;
                let hook = spawn_blocking(move || {
                    let _busy = busy;
                    call(&replay.state, &id, occurrence)
                });
                hook.await?
            }
        };
        hook(AppState::before_session).await?;
        self.sender.forget_timeouts();
        let transcript = play(&self, numbered).await?;
        hook(AppState::after_session).await?;
        Ok(transcript)
    }
}

fn write_record(output: &mut impl Write, record: &impl serde::Serialize) -> io::Result<()> {
    let mut line = Vec::new();
    append_record(&mut line, record)?;
    output.write_all(&line)
}

struct Signals([Signal; 2]);

impl Signals {
    fn catch() -> io::Result<Self> {
        let (interrupt, terminate) = (SignalKind::interrupt(), SignalKind::terminate());
        Ok(Self([signal(interrupt)?, signal(terminate)?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
