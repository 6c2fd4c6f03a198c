//! From logs to events in the sort by time.

mod agents;
mod encode;
mod identity;
mod intake;
mod recording;
mod redact;
mod sighting;
mod signs;
mod tallies;
mod tokens;

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use log_formats::Chunk;
use suite_records::{Writer, map_sized_in_order};

use crate::carry::Carry;
use crate::dictionary::Dictionary;
use crate::event::events;
use crate::sort::{Key, Sorter};
use crate::{Log, Settings, Summary};
use encode::{Encoded, Encoders};
pub use identity::Identifier;
pub use intake::{Fingerprint, Intake};
use recording::Recordings;
pub use sighting::{Sighting, read_line};
pub use signs::bare_host;
pub use tallies::{Counts, LogName, Tallies, Turn};

/// Chunks of a recording are encoded as they are read, since their order matters.
enum Work {
    ToDo(Chunk),
    Done(Box<Encoded>),
}

/// The chunks of all logs, one log after the other.
pub fn chunks_of(
    logs: impl Iterator<Item = Result<Log>>,
) -> impl Iterator<Item = Result<(Arc<LogName>, Chunk)>> {
    logs.flat_map(|log| {
        let (opened, failure) = match log {
            Ok(log) => (Some(log), None),
            Err(error) => (None, Some(Err(error))),
        };
        let chunks = opened.into_iter().flat_map(
            |Log {
                 name,
                 source,
                 found_in_folder,
             }| {
                let name = Arc::new(LogName::new(name, found_in_folder));
                source.map_while(move |chunk| {
                    (!name.is_given_up()).then(|| Ok((name.clone(), chunk?)))
                })
            },
        );
        failure.into_iter().chain(chunks)
    })
}

/// With a `carry`, addresses and cookies are known by keyed hashes, which may be stored.
pub fn read_logs(
    logs: impl Iterator<Item = Result<Log>> + Send,
    settings: &Settings,
    carry: Option<&Carry>,
    dictionary: &Dictionary,
    by_time: &mut Sorter,
    summary: &mut Summary,
) -> Result<Intake> {
    let mut rejected = settings
        .rejected
        .as_deref()
        .map(create_private)
        .transpose()?;
    let key = carry.map(Carry::key);
    let encoders = Encoders::new(settings, key, dictionary);
    let mut recordings = Recordings::new(key, settings)?;
    let work = chunks_of(logs).map(|chunk| {
        let (log, chunk) = chunk?;
        let bytes = chunk.bytes();
        let work = if chunk.is_recording() {
            Work::Done(Box::new(
                encoders.encode(&chunk, Some(recordings.of(&log)))?,
            ))
        } else {
            Work::ToDo(chunk)
        };
        Ok((log, bytes, work))
    });
    let encode = |(log, _, work)| match work {
        Work::ToDo(chunk) => Ok((log, encoders.encode(&chunk, None)?)),
        Work::Done(encoded) => Ok((log, *encoded)),
    };

    let mut intake = Intake::new(carry.map(Carry::last_ending).unwrap_or_default());
    let mut tallies = Tallies::new(summary);
    let mut first_time = None;
    map_sized_in_order(
        work,
        |(_, bytes, _)| *bytes,
        encode,
        |(log, encoded)| {
            let Encoded {
                events: bytes,
                rejected_lines,
                counts,
                has_cookies,
            } = encoded;
            match tallies.add(log, counts)? {
                Turn::First => first_time = None,
                Turn::Later => {}
                Turn::TooLate => return Ok(()),
            }
            intake.has_cookies |= has_cookies;
            if key.is_some() {
                intake.note(&bytes);
            }
            if let Some(file) = &mut rejected {
                file.write_all(&rejected_lines)?;
                file.flush()?;
            }
            for event in events(&bytes) {
                // Among requests of equal time, those of the log that starts first come first.
                let tie = *first_time.get_or_insert(event.time());
                by_time.push(
                    Key {
                        time: event.time(),
                        tie,
                    },
                    event.bytes(),
                )?;
            }
            Ok(())
        },
    )?;
    tallies.finish()?;
    Ok(intake)
}

/// Rejected lines are not redacted, so only their owner may read them.
fn create_private(path: &Path) -> Result<Writer<std::fs::File>> {
    let name = path.display().to_string();
    let file = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(path);
    Ok(Writer::new(
        file.with_context(|| format!("cannot create {name}"))?,
        &name,
    ))
}
