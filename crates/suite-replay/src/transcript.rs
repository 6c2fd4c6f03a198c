//! One session's exchange records, which wait here for their turn in the output.

use std::io::{self, Seek, Write};

use suite_records::{Body, Exchange, MAX_RECORD_BYTES, Response, append_record};
use suite_redaction::{Placeholder, Role};
use tempfile::{SpooledData, SpooledTempFile};

use crate::reply::Reply;
use crate::scrub::Scrubber;
use crate::tally::Tally;

/// A response may show a token before the session learns that it is one,
/// so this many exchanges are scrubbed together.
const MAX_PENDING: usize = 32;
const MAX_PENDING_BYTES: usize = 8 << 20;

/// Past this, a transcript moves to a temporary file.
const MAX_BYTES_IN_MEMORY: usize = 512 << 10;

/// Bodies that are not text are compared by digest, so only small ones are kept.
const MAX_BINARY_BYTES: usize = 1 << 20;

pub struct Transcript {
    pending: Vec<(Exchange, Option<Reply>)>,
    pending_bytes: usize,
    records: SpooledTempFile,
    tally: Tally,
}

impl Transcript {
    pub fn new(is_only_needed: bool) -> Self {
        Self {
            pending: Vec::new(),
            pending_bytes: 0,
            records: SpooledTempFile::new(MAX_BYTES_IN_MEMORY),
            tally: Tally::of_one_session(is_only_needed),
        }
    }

    pub fn add(
        &mut self,
        exchange: Exchange,
        reply: Option<Reply>,
        scrubber: &Scrubber,
    ) -> io::Result<()> {
        self.pending_bytes += reply.as_ref().map_or(0, |reply| reply.body.len());
        self.pending.push((exchange, reply));
        if self.pending.len() < MAX_PENDING && self.pending_bytes < MAX_PENDING_BYTES {
            return Ok(());
        }
        self.write_pending(scrubber)
    }

    pub fn write_pending(&mut self, scrubber: &Scrubber) -> io::Result<()> {
        self.pending_bytes = 0;
        let mut line = Vec::new();
        for (mut exchange, reply) in self.pending.drain(..) {
            let rebound = exchange
                .rebound
                .iter_mut()
                .map(|rebound| &mut rebound.value);
            let details = exchange
                .departures
                .iter_mut()
                .map(|departure| &mut departure.detail);
            rebound
                .chain(details)
                .chain(&mut exchange.sent)
                .for_each(|text| scrubber.text(text));
            exchange.response = reply.map(|reply| scrubbed(reply, scrubber));
            self.tally.count(&exchange);
            line.clear();
            append_record(&mut line, &exchange)?;
            if line.len() > MAX_RECORD_BYTES
                && let Some(Response {
                    body: Some(body), ..
                }) = &mut exchange.response
            {
                *body = omitted(&body.bytes().map_err(io::Error::other)?.unwrap_or_default());
                line.clear();
                append_record(&mut line, &exchange)?;
            }
            self.records.write_all(&line)?;
        }
        Ok(())
    }

    /// Writes the records, and gives what they add to the summary.
    pub fn write_to(self, output: &mut impl Write) -> io::Result<Tally> {
        match self.records.into_inner() {
            SpooledData::InMemory(records) => output.write_all(records.get_ref())?,
            SpooledData::OnDisk(mut file) => {
                file.rewind()?;
                io::copy(&mut file, output)?;
            }
        }
        Ok(self.tally)
    }
}

fn scrubbed(reply: Reply, scrubber: &Scrubber) -> Response {
    let Reply {
        status,
        mut headers,
        body,
        omitted: too_long,
    } = reply;
    for (name, value) in &mut headers {
        match value.split_once('=').filter(|_| name == "set-cookie") {
            Some((cookie, rest)) => {
                let (content, attributes) = rest.split_at(rest.find(';').unwrap_or(rest.len()));
                let stand_in = if content.is_empty() {
                    String::new()
                } else {
                    Placeholder::new(Role::Cookie, cookie).to_string()
                };
                *value = format!("{cookie}={stand_in}{attributes}");
            }
            // A secret that is a common word must not change how the body is read.
            None if name == "content-type" => {}
            None => scrubber.text(value),
        }
    }
    let body = too_long.unwrap_or_else(|| {
        let body = scrubber.bytes(&body).unwrap_or(body);
        let is_text = live_values::is_scanned(suite_records::header(&headers, "content-type"));
        if body.len() > MAX_BINARY_BYTES && !is_text && str::from_utf8(&body).is_err() {
            omitted(&body)
        } else {
            Body::from_bytes(body)
        }
    });
    Response {
        status,
        headers,
        body: Some(body),
    }
}

fn omitted(body: &[u8]) -> Body {
    Body::Omitted {
        bytes: body.len() as u64,
        digest: Some(blake3::hash(body).to_string()),
    }
}
