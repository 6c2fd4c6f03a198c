//! From events in session order to session records.

mod jobs;
mod record;
mod time;

use std::io::Write;

use anyhow::Result;
use suite_records::map_sized_in_order;

use crate::carry::Night;
use crate::dictionary::SharedTexts;
use crate::event::events;
use crate::needs::Linker;
use crate::track::Grouped;
use crate::{Settings, Summary};
use jobs::{Job, Jobs};
use record::Recorder;

/// Open sessions go to `night`, and all others to `out`.
pub fn write_sessions(
    by_session: Grouped,
    texts: &SharedTexts,
    settings: &Settings,
    mut night: Option<&mut Night>,
    out: &mut impl Write,
    summary: &mut Summary,
) -> Result<()> {
    let open_from = night.as_ref().map_or(i64::MAX, |night| night.open_from());
    let mut jobs = Jobs::new(
        by_session.events.into_cursor()?,
        texts,
        settings.limits.session_bytes,
        open_from,
    );
    let jobs = std::iter::from_fn(|| jobs.next_job().map_err(Into::into).transpose());
    let mut linker = by_session
        .has_writes
        .then(|| Linker::new(settings.limits))
        .transpose()?;
    let render = |job: Job| {
        let mut recorder = Recorder::new(texts, job.events.len(), by_session.has_writes);
        for piece in job.pieces.iter().filter(|piece| !piece.is_open) {
            recorder.append_session(&job.events[piece.range.clone()])?;
        }
        Ok((job, recorder))
    };
    map_sized_in_order(jobs, Job::bytes, render, |(job, recorder)| {
        match linker.as_mut().zip(recorder.prepared) {
            Some((linker, prepared)) => linker.add(&recorder.records, prepared)?,
            None => out.write_all(&recorder.records)?,
        }
        summary.most_agents = summary.most_agents.max(recorder.most_agents);
        summary.requests += recorder.requests;
        for piece in &job.pieces {
            match night.as_mut().filter(|_| piece.is_open) {
                Some(night) => {
                    night.hold(piece.start, events(&job.events[piece.range.clone()]), texts)?;
                    *summary.held.get_or_insert(0) += u64::from(!piece.goes_on);
                }
                None => {
                    summary.sessions += 1;
                    summary.splits += u64::from(piece.goes_on);
                }
            }
            if let Some(night) = night.as_mut().filter(|_| !piece.goes_on) {
                night.end_session();
            }
        }
        Ok(())
    })?;
    linker.map_or(Ok(()), |linker| linker.write(out, summary))
}
