//! One view of a request, whether a log, a HAR file or a capture holds it.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use log_formats::{Entry, Hit, Line};
use serde::Deserialize;
use suite_records::{Capture, FORMAT_VERSION, is_read_method};

use super::{Counts, bare_host};
use crate::Filter;

pub struct Sighting<'a> {
    pub hit: &'a Hit<'a>,
    /// The address itself. A capture has it only on request.
    pub client: &'a str,
    /// If there is one, the hit's client is a keyed hash, and the cookies are in here.
    pub capture: Option<&'a Capture>,
    /// The capture's own line, unless that holds the address.
    pub capture_line: Option<&'a str>,
}

impl Sighting<'_> {
    /// Whether it is a write in a log that holds bodies.
    #[inline]
    pub fn has_logged_body(&self) -> bool {
        self.hit.body.is_some() && !is_read_method(self.hit.method)
    }
}

/// Shows `visit` the line's request, if it has one that the filter keeps.
#[inline]
pub fn read_line(
    line: &Line,
    source: &str,
    filter: &Filter,
    counts: &mut Counts,
    visit: impl FnOnce(Sighting, &mut Counts) -> Result<()>,
) -> Result<()> {
    let (mut capture, client, host, captured);
    let sighting = match line.entry {
        Entry::Hit(hit) => Sighting {
            hit,
            client: hit.client,
            capture: None,
            capture_line: None,
        },
        Entry::Capture(text) => {
            let place = || format!("{source}: line {}", line.number);
            let Some(parsed) = parse_capture(text, line.number, counts).with_context(place)? else {
                return Ok(());
            };
            capture = parsed;
            client = capture.client.take().unwrap_or_default();
            host = bare_host(capture.host.as_deref().unwrap_or_default());
            captured = hit_of(&capture, &host).with_context(place)?;
            Sighting {
                hit: &captured,
                client: &client,
                capture: Some(&capture),
                capture_line: client.is_empty().then_some(text.trim()),
            }
        }
        Entry::Skipped(_) | Entry::Rejected => return Ok(()),
    };
    if !filter.keeps(sighting.hit.host, sighting.hit.time, sighting.hit.target) {
        counts.filtered += 1;
        return Ok(());
    }
    visit(sighting, counts)
}

/// `None` for a record that holds no request with a path.
fn parse_capture(text: &str, number: u64, counts: &mut Counts) -> Result<Option<Capture>> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let capture = serde_json::from_str::<Capture>(text);
    // A later format need not parse as this one.
    let format = match &capture {
        Ok(capture) => capture.format,
        Err(_) => serde_json::from_str::<Version>(text).map_or(0, |version| version.format),
    };
    ensure!(
        format <= FORMAT_VERSION,
        "the capture has format {format}, and this release reads up to {FORMAT_VERSION}"
    );
    let capture = match capture {
        Ok(capture) => capture,
        Err(error) if error.is_data() => bail!("broken capture record: {error}"),
        Err(_) => {
            counts.cut_records.push(number);
            return Ok(None);
        }
    };
    if !capture.request.target.starts_with('/') {
        counts.tally.no_path += 1;
        return Ok(None);
    }
    Ok(Some(capture))
}

fn hit_of<'a>(capture: &'a Capture, host: &'a str) -> Result<Hit<'a>> {
    let request = &capture.request;
    let time: Timestamp = request.time.parse().context("broken capture record")?;
    ensure!(
        !request.method.contains(' '),
        "broken capture record: a space in the method"
    );
    Ok(Hit {
        client: &capture.visitor,
        time: time.as_microsecond(),
        method: &request.method,
        target: &request.target,
        status: request.status,
        host,
        agent: capture.agent.as_deref().unwrap_or_default(),
        ..Hit::default()
    })
}
