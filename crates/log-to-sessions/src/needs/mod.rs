//! Holds the sessions back until it is known which need which.
//!
//! Their steps are sorted by time for the ledger, and what it finds is sorted by session again.

mod links;

use std::io::Write;

use anyhow::{Context, Result};
use live_values::Activity;
use serde::{Deserialize, Serialize};
use session_needs::{Ledger, Link, MAX_KEYS, Step};
use suite_cli::grouped;
use suite_records::{Place, Setup, Spool};

use crate::sort::{Key, Sorted, Sorter};
use crate::{Limits, Summary};
use links::{Ids, Note, links_of};

const MAX_BYTES_IN_MEMORY: usize = 4 << 20;

/// What a thread prepares of some sessions, besides their records.
#[derive(Default)]
pub struct Prepared {
    sessions: Vec<(Head, u128)>,
    /// Each step's session, time and end in `bytes`.
    steps: Vec<(u32, i64, usize)>,
    bytes: Vec<u8>,
    keys: u64,
}

/// What is needed to finish a session's record.
#[derive(Serialize, Deserialize)]
struct Head {
    record_bytes: u32,
    writes: bool,
    /// Each as `request` and `until`.
    setup: Vec<(u32, Option<u32>)>,
}

impl Prepared {
    /// `times` are those of the session's requests.
    pub fn add(
        &mut self,
        id: u128,
        record_bytes: usize,
        activity: Activity,
        times: &[i64],
    ) -> Result<()> {
        for step in &activity.steps {
            let shown = step.shown.iter().map(|shown| shown.values.len());
            self.keys += 2 * (1 + step.mentions.len() + shown.sum::<usize>()) as u64;
            self.bytes = postcard::to_extend(step, std::mem::take(&mut self.bytes))?;
            self.steps.push((
                self.sessions.len() as u32,
                times[step.request as usize],
                self.bytes.len(),
            ));
        }
        let head = Head {
            record_bytes: record_bytes as u32,
            writes: activity.writes,
            setup: activity
                .setup
                .iter()
                .map(|it| (it.request, it.until))
                .collect(),
        };
        self.sessions.push((head, id));
        Ok(())
    }
}

pub struct Linker {
    limits: Limits,
    records: Spool,
    /// One entry for each [`Prepared`]: where its records are, and their heads.
    heads: Spool,
    batches: Vec<(Place, Place)>,
    ids: Ids,
    steps: Sorter,
    keys: u64,
}

impl Linker {
    pub fn new(limits: Limits) -> Result<Self> {
        Ok(Self {
            limits,
            records: Spool::with_memory(MAX_BYTES_IN_MEMORY),
            heads: Spool::with_memory(MAX_BYTES_IN_MEMORY),
            batches: Vec::new(),
            ids: Ids::new(MAX_BYTES_IN_MEMORY),
            steps: Sorter::new(limits)?,
            keys: 0,
        })
    }

    pub fn add(&mut self, records: &[u8], prepared: Prepared) -> Result<()> {
        let mut start = 0;
        for (session, time, end) in prepared.steps {
            let tie = i64::from(self.ids.len()) + i64::from(session);
            self.steps
                .push(Key { time, tie }, &prepared.bytes[start..end])?;
            start = end;
        }
        self.keys += prepared.keys;
        let (heads, ids): (Vec<Head>, Vec<u128>) = prepared.sessions.into_iter().unzip();
        ids.into_iter().try_for_each(|id| self.ids.push(id))?;
        let heads = self.heads.push(&postcard::to_allocvec(&heads)?)?;
        self.batches.push((self.records.push(records)?, heads));
        Ok(())
    }

    /// Writes each record, with its links after its requests.
    pub fn write(self, out: &mut impl Write, summary: &mut Summary) -> Result<()> {
        let steps = self.steps.finish()?;
        let mut ledger = Ledger::new(self.keys);
        read_steps(steps.clone(), &mut ledger, |_, _| Ok(()))?;
        ledger.start_again();
        let mut notes = Sorter::new(self.limits)?;
        read_steps(steps, &mut ledger, |session, links| {
            note_links(session, links, &mut notes)
        })?;
        if ledger.has_forgotten() {
            summary.warnings.push(format!(
                "the input makes or changes more things than the {} ids and names that are remembered, so the oldest count as seed data",
                grouped(MAX_KEYS as u64)
            ));
        }
        let places = ledger.into_places();
        let mut notes = notes.finish()?.into_cursor()?;
        let (mut session, mut bytes) = (0, Vec::new());
        for (records, heads) in self.batches {
            let heads: Vec<Head> = postcard::from_bytes(&self.heads.record(heads)?)?;
            let records = self.records.record(records)?;
            let mut records = &records[..];
            for head in heads {
                bytes.clear();
                while notes.peek() == Some(key_of(session)) {
                    notes.pop_into(&mut bytes)?;
                }
                let mut links = links_of(session, decoded::<Note>(&bytes), &self.ids, &places)?;
                links.uses.take_if(|uses| uses.is_empty() && !head.writes);
                let setup = head
                    .setup
                    .into_iter()
                    .map(|(request, until)| Setup { request, until });
                links.setup = (links.needed_by > 0).then(|| setup.collect());
                summary.needing += u64::from(!links.needs.is_empty());
                let record = records
                    .split_off(..head.record_bytes as usize)
                    .context("internal error")?;
                match &serde_json::to_vec(&links)?[..] {
                    b"{}" => out.write_all(record)?,
                    links => [
                        &record[..record.len() - b"}\n".len()],
                        b",",
                        &links[1..],
                        b"\n",
                    ]
                    .iter()
                    .try_for_each(|piece| out.write_all(piece))?,
                }
                session += 1;
            }
        }
        Ok(())
    }
}

fn key_of(session: u32) -> Key {
    Key {
        time: session.into(),
        tie: 0,
    }
}

fn decoded<T: for<'a> Deserialize<'a>>(mut bytes: &[u8]) -> impl Iterator<Item = Result<T>> {
    std::iter::from_fn(move || {
        let taken =
            (!bytes.is_empty()).then(|| postcard::take_from_bytes(std::mem::take(&mut bytes)))?;
        Some(
            taken
                .map(|(value, rest)| {
                    bytes = rest;
                    value
                })
                .context("a temporary file is damaged"),
        )
    })
}

fn read_steps(
    steps: Sorted,
    ledger: &mut Ledger,
    mut visit: impl FnMut(u32, &mut Vec<Link>) -> Result<()>,
) -> Result<()> {
    let mut cursor = steps.into_cursor()?;
    let (mut bytes, mut links) = (Vec::new(), Vec::new());
    while let Some(Key { tie, .. }) = cursor.peek() {
        bytes.clear();
        cursor.pop_into(&mut bytes)?;
        for step in decoded::<Step>(&bytes) {
            links.clear();
            ledger.read(tie as u32, &step?, &mut links);
            visit(tie as u32, &mut links)?;
        }
    }
    Ok(())
}

fn note_links(session: u32, links: &mut Vec<Link>, notes: &mut Sorter) -> Result<()> {
    for link in links.drain(..) {
        if let Link::Use { write, .. } = link
            && write.session != session
        {
            notes.push(
                key_of(write.session),
                &postcard::to_allocvec(&Note::NeededBy(session))?,
            )?;
        }
        notes.push(key_of(session), &postcard::to_allocvec(&Note::Link(link))?)?;
    }
    Ok(())
}
