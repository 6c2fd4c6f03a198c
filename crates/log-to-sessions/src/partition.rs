//! Each line of a log after the keys by which a cluster can partition it.

use std::io::Write;

use anyhow::{Result, ensure};
use log_formats::Chunk;
use suite_records::map_in_order;

use crate::read::{Counts, Identifier, Tallies, Turn, chunks_of, read_line};
use crate::{Log, Settings, Summary};

/// The cookie key of a line that shows the input to have writes, whose needs only one run can find.
const NEEDS_ALL: u64 = u64::MAX;

/// Writes `ADDRESS <tab> COOKIE,... <tab> LINE` for each request, in the order read.
pub fn write_partition_keys(
    logs: impl Iterator<Item = Result<Log>> + Send,
    settings: &Settings,
    out: &mut impl Write,
) -> Result<Summary> {
    let mut summary = Summary::default();
    let mut tallies = Tallies::new(&mut summary);
    let mut requests = 0;
    map_in_order(
        chunks_of(logs),
        |(log, chunk)| Ok((log, keyed_lines(&chunk, settings)?)),
        |(log, (lines, counts))| {
            if tallies.add(log, counts)? == Turn::TooLate {
                return Ok(());
            }
            requests += memchr::memchr_iter(b'\n', &lines).count() as u64;
            Ok(out.write_all(&lines)?)
        },
    )?;
    tallies.finish()?;
    Ok(Summary {
        requests,
        ..summary
    })
}

fn keyed_lines(chunk: &Chunk, settings: &Settings) -> Result<(Vec<u8>, Counts)> {
    ensure!(
        !chunk.is_recording(),
        "{}: a HAR or GoReplay file has no lines to partition",
        chunk.source()
    );
    let mut lines = Vec::with_capacity(chunk.bytes() * 5 / 4);
    let mut counts = Counts::of(chunk);
    let mut identifier = Identifier::new(settings);
    let tally = chunk.parse(|line| {
        read_line(
            &line,
            chunk.source(),
            &settings.filter,
            &mut counts,
            |sighting, _| {
                identifier.identify(&sighting, None);
                // Any visitor of a capture may need any other.
                let address = if sighting.capture.is_some() {
                    NEEDS_ALL
                } else {
                    identifier.address
                };
                let needs_all = sighting.capture.is_some() || sighting.has_logged_body();
                write!(lines, "{address:016x}\t")?;
                for (index, cookie) in identifier
                    .cookies
                    .iter()
                    .chain(&identifier.later_cookies)
                    .chain(needs_all.then_some(&NEEDS_ALL))
                    .enumerate()
                {
                    write!(lines, "{}{cookie:016x}", if index > 0 { "," } else { "" })?;
                }
                lines.push(b'\t');
                lines.extend_from_slice(line.text);
                lines.push(b'\n');
                Ok(())
            },
        )
    })?;
    counts.tally.add(tally);
    Ok((lines, counts))
}
