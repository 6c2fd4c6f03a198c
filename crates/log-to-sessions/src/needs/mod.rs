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
use suite_records::{Links, Place, Setup, Spool, map_in_order, map_sized_in_order};

use crate::sort::{Key, Sorted, Sorter};
use crate::{Limits, Summary};
use links::{Ids, Note, links_of};

const MAX_BYTES_IN_MEMORY: usize = 4 << 20;
const STEP_BATCH_BYTES: usize = 128 << 10;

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
        let mut next = 0;
        let batches = self.batches.into_iter().map(|(records, heads)| {
            let heads: Vec<Head> = postcard::from_bytes(&self.heads.record(heads)?)?;
            let mut sessions = Vec::with_capacity(heads.len());
            for head in heads {
                let mut own_notes = Vec::new();
                while notes.peek() == Some(key_of(next)) {
                    notes.pop_into(&mut own_notes)?;
                }
                sessions.push((next, head, own_notes));
                next += 1;
            }
            Ok((records, sessions))
        });
        let finish = |(records, sessions): (Place, Vec<(u32, Head, Vec<u8>)>)| {
            let records = self.records.record(records)?;
            let (mut rest, mut needing) = (&records[..], 0);
            let mut finished = Vec::with_capacity(records.len() * 3 / 2);
            for (session, head, notes) in sessions {
                let links = links_of(session, decoded(&notes), &self.ids, &places)?;
                needing += u64::from(!links.needs.is_empty());
                let record = rest.split_off(..head.record_bytes as usize);
                head.finish(record.context("internal error")?, links, &mut finished)?;
            }
            Ok((finished, needing))
        };
        let bytes = |(records, _): &(Place, _)| records.length as usize;
        map_sized_in_order(batches, bytes, finish, |(finished, needing)| {
            summary.needing += needing;
            Ok(out.write_all(&finished)?)
        })
    }
}

impl Head {
    /// Appends the record with its links.
    fn finish(self, record: &[u8], mut links: Links, out: &mut Vec<u8>) -> Result<()> {
        links.uses.take_if(|uses| uses.is_empty() && !self.writes);
        let setup = self
            .setup
            .into_iter()
            .map(|(request, until)| Setup { request, until });
        links.setup = (links.needed_by > 0).then(|| setup.collect());
        out.extend_from_slice(&record[..record.len() - b"}\n".len()]);
        let start = out.len();
        serde_json::to_writer(&mut *out, &links)?;
        match &out[start..] {
            b"{}" => drop(out.remove(start)),
            _ => out[start] = b',',
        }
        out.push(b'\n');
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
    // Each batch has the steps' bytes, and for each run of them its session and its end.
    let mut next_batch = || {
        let (mut bytes, mut runs) = (Vec::new(), Vec::new());
        while let Some(Key { tie, .. }) = cursor.peek().filter(|_| bytes.len() < STEP_BATCH_BYTES) {
            cursor.pop_into(&mut bytes)?;
            runs.push((tie as u32, bytes.len()));
        }
        Ok((!runs.is_empty()).then_some((bytes, runs)))
    };
    let decode = |(bytes, runs): (Vec<u8>, Vec<(u32, usize)>)| {
        let (mut steps, mut start) = (Vec::with_capacity(runs.len()), 0);
        for (session, end) in runs {
            for step in decoded::<Step>(&bytes[std::mem::replace(&mut start, end)..end]) {
                steps.push((session, step?));
            }
        }
        Ok(steps)
    };
    let mut links = Vec::new();
    map_in_order(
        std::iter::from_fn(|| next_batch().transpose()),
        decode,
        |steps| {
            steps.into_iter().try_for_each(|(session, step)| {
                links.clear();
                ledger.read(session, &step, &mut links);
                visit(session, &mut links)
            })
        },
    )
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
