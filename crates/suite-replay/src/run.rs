//! Sessions side by side, and their output in the order of a replay with one job.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use session_needs::Turn;
use suite_records::{Open, append_record};
use suite_state::AppState;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{OwnedSemaphorePermit, RwLock, Semaphore, oneshot, watch};
use tokio::task::{JoinSet, spawn_blocking};

use crate::player::Player;
use crate::rules::Rules;
use crate::scrub::Scrubber;
use crate::secrets::Secrets;
use crate::send::Sender;
use crate::suite::Suite;
use crate::tally::Tally;
use crate::transcript::Transcript;

pub const TOOL: &str = "suite-replay";

/// How many turns may wait behind a slow one, finished or not begun.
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

/// Where the end of a turn will be told, with the transcript if that is the end of its session.
type Slot = oneshot::Receiver<Result<Option<Transcript>>>;

/// What the turns of a run share.
struct Turns {
    suite: Arc<Suite>,
    /// The sessions that wait for their next turn.
    paused: Mutex<HashMap<usize, Player>>,
    /// Which turns have ended.
    done: watch::Sender<Vec<bool>>,
    has_failed: AtomicBool,
}

impl Turns {
    fn paused(&self) -> MutexGuard<'_, HashMap<usize, Player>> {
        self.paused.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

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
        let requests = suite.requests();
        let (queue, slots) = mpsc::channel();
        let (writing, writer_gone) = oneshot::channel();
        let room = Semaphore::new(self.jobs + MAX_WAITING);
        let mut tally = Tally::default();
        tally.made_up = suite.made_up;
        tally.missing = if self.state.restores() {
            0
        } else {
            suite.sessions.missing() as u64
        };
        write_record(output, open)?;
        thread::scope(|scope| {
            let (replay, room) = (&self, &room);
            let sending = scope
                .spawn(move || runtime.block_on(replay.send_all(suite, queue, room, writer_gone)));
            let written = slots
                .into_iter()
                .map_while(|slot: Slot| slot.blocking_recv().ok())
                .try_for_each(|transcript| {
                    if let Some(transcript) = transcript? {
                        tally.add(transcript.write_to(output)?);
                    }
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
        let turns = Arc::new(Turns {
            paused: Mutex::default(),
            done: watch::Sender::new(vec![false; suite.turns.len()]),
            has_failed: AtomicBool::new(false),
            suite: Arc::new(suite),
        });
        for number in 0..turns.suite.turns.len() {
            room.acquire().await?.forget();
            let job = jobs.clone().acquire_owned().await?;
            let (result, slot) = oneshot::channel();
            if turns.has_failed.load(Ordering::Relaxed) || queue.send(slot).is_err() {
                break;
            }
            let (replay, turns, work) = (self.clone(), turns.clone(), work.clone());
            while playing.try_join_next().is_some() {}
            playing.spawn(async move {
                let _ = result.send(replay.take_turn(&turns, number, job, work).await);
            });
        }
        // The writer ends the run, once it has taken every slot.
        drop(queue);
        std::future::pending().await
    }

    /// While a turn waits for those that it must follow, another has its job.
    async fn take_turn(
        self: Arc<Self>,
        turns: &Turns,
        number: usize,
        mut job: OwnedSemaphorePermit,
        work: StateWork,
    ) -> Result<Option<Transcript>> {
        let turn = &turns.suite.turns[number];
        let is_due = |done: &Vec<bool>| turn.after.iter().all(|&earlier| done[earlier]);
        if !is_due(&turns.done.borrow()) {
            let jobs = job.semaphore().clone();
            drop(job);
            turns.done.subscribe().wait_for(is_due).await?;
            job = jobs.acquire_owned().await?;
        }
        let outcome = self.play_in_its_state(turns, turn, work).await;
        match outcome {
            Ok(_) => turns.done.send_modify(|done| done[number] = true),
            Err(_) => turns.has_failed.store(true, Ordering::Relaxed),
        }
        drop(job);
        outcome
    }

    async fn play(self: &Arc<Self>, turns: &Turns, turn: &Turn) -> Result<Option<Transcript>> {
        let paused = turns.paused().remove(&turn.session);
        let mut player = paused.map_or_else(
            || Player::new(self.clone(), turns.suite.clone(), turn.session),
            Ok,
        )?;
        player.play(turn.requests.clone()).await?;
        if turn.is_last {
            return player.finish().map(Some);
        }
        turns.paused().insert(turn.session, player);
        Ok(None)
    }

    async fn play_in_its_state(
        self: Arc<Self>,
        turns: &Turns,
        turn: &Turn,
        work: StateWork,
    ) -> Result<Option<Transcript>> {
        if self.state.is_idle() {
            return self.play(turns, turn).await;
        }
        let listed = &turns.suite.sessions.listed()[turn.session];
        let (id, occurrence) = (listed.id.clone(), listed.occurrence);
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
        let transcript = self.play(turns, turn).await?;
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
