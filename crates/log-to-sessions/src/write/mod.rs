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
use crate::sort::Sorted;
use crate::{Settings, Summary};
use jobs::{Job, Jobs};
use record::Recorder;

/// Open sessions go to `night`, and all others to `out`.
pub fn write_sessions(
    by_session: Sorted,
    texts: &SharedTexts,
    settings: &Settings,
    mut night: Option<&mut Night>,
    out: &mut impl Write,
    summary: &mut Summary,
) -> Result<()> {
    let open_from = night.as_ref().map_or(i64::MAX, |night| night.open_from());
    let mut jobs = Jobs::new(
        by_session.into_cursor()?,
        texts,
        settings.limits.session_bytes,
        open_from,
    );
    let jobs = std::iter::from_fn(|| jobs.next_job().map_err(Into::into).transpose());
    let render = |job: Job| {
        let mut recorder = Recorder::new(texts, job.events.len());
        for piece in job.pieces.iter().filter(|piece| !piece.is_open) {
            recorder.append_session(&job.events[piece.range.clone()])?;
        }
        Ok((job, recorder))
    };
    map_sized_in_order(jobs, Job::bytes, render, |(job, recorder)| {
        out.write_all(&recorder.records)?;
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
    })
}
