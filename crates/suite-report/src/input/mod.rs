//! Sorts the records of any stream by what they are, and keeps of each what a report shows.

mod group;
mod sessions;

use anyhow::Result;
use foldhash::HashSet;
use serde::Deserialize;
use suite_records::{Close, Kind, Line, Open, Reader};

pub(crate) use self::group::{Group, Listed, Why};
use self::sessions::SessionStream;
pub(crate) use self::sessions::{Groups, Roles};
use crate::sections::{Coverage, Differences, Replay, Sizes};

/// All that has been read. Its size follows the number of sessions, not their contents.
#[derive(Default)]
pub struct Inputs {
    pub(crate) sources: Vec<String>,
    pub(crate) groups: Groups,
    pub(crate) differences: Option<Differences>,
    pub(crate) replays: Vec<Replay>,
    pub(crate) coverages: Vec<Coverage>,
    pub(crate) sizes: Option<Sizes>,
    pub(crate) uncovered: Vec<Uncovered>,
    /// The sessions that the last update brought into the suite.
    pub(crate) added: HashSet<String>,
    pub(crate) displaced: u64,
}

/// An attribute that a budget left out.
#[derive(Deserialize)]
pub(crate) struct Uncovered {
    pub attr: String,
    pub sessions: u64,
}

/// The records of one stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub used: u64,
    /// Those of a type that no report shows.
    pub unknown: u64,
}

/// One stream, and what is unfinished in it.
struct Stream<'a> {
    inputs: &'a mut Inputs,
    source: &'a str,
    sessions: SessionStream,
    replay: Option<Replay>,
    coverage: Option<Coverage>,
}

impl Inputs {
    /// Reads a stream to its end. It may hold the output of several tools, one after another.
    pub fn read(&mut self, records: Reader, source: &str) -> Result<Tally> {
        self.sources.push(source.to_owned());
        let mut stream = Stream {
            inputs: self,
            source,
            sessions: SessionStream::default(),
            replay: None,
            coverage: None,
        };
        let mut tally = Tally::default();
        records.for_each(|line| {
            if stream.take(&line)? {
                tally.used += 1;
            } else {
                tally.unknown += 1;
                line.check()?;
            }
            Ok(())
        })?;
        stream.finish();
        Ok(tally)
    }
}

impl Stream<'_> {
    /// Whether the record is of a known type.
    fn take(&mut self, line: &Line) -> Result<bool> {
        match line.kind {
            Kind::Session => self.sessions.session(line)?,
            Kind::Row => self.sessions.row(line)?,
            Kind::Concept => self.sessions.concept(line)?,
            Kind::Exchange => self
                .replay
                .get_or_insert_with(|| Replay::new(self.source, None))
                .add(line)?,
            Kind::Open => self.open(&line.parse()?),
            Kind::Close => self.close(&line.parse()?),
            _ => return self.take_other(line),
        }
        Ok(true)
    }

    fn take_other(&mut self, line: &Line) -> Result<bool> {
        #[derive(Deserialize)]
        struct Added {
            session: String,
        }

        let inputs = &mut *self.inputs;
        let new_coverage = || Coverage::new(self.source);
        match &*line.type_name()? {
            "finding" => inputs
                .differences
                .get_or_insert_default()
                .add(line.parse()?),
            "comparison" => inputs
                .differences
                .get_or_insert_default()
                .end(&line.parse()?),
            "coverage" => self
                .coverage
                .get_or_insert_with(new_coverage)
                .add(line.parse()?),
            // Other programs write summaries too.
            "summary" if line.text.contains("\"a_covered\"") => {
                let coverage = self.coverage.take().unwrap_or_else(new_coverage);
                inputs.coverages.push(coverage.ended(Some(line.parse()?)));
            }
            "size" => inputs.sizes.get_or_insert_default().add(line.parse()?),
            "uncovered" => inputs.uncovered.push(line.parse()?),
            "added" => inputs.added.extend([line.parse::<Added>()?.session]),
            "displaced" => inputs.displaced += line.check().map(|()| 1)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn open(&mut self, open: &Open) {
        if open.tool == "suite-replay" {
            let target = open
                .settings
                .get("target")
                .and_then(|target| target.as_str());
            self.inputs
                .replays
                .extend(self.replay.replace(Replay::new(self.source, target)));
        }
        self.sessions.open(open);
    }

    fn close(&mut self, close: &Close) {
        if close.tool == "suite-replay" {
            self.inputs.replays.extend(self.replay.take());
        }
        self.sessions.close(close, &mut self.inputs.groups);
    }

    fn finish(self) {
        self.sessions.finish(&mut self.inputs.groups);
        self.inputs.replays.extend(self.replay);
        self.inputs
            .coverages
            .extend(self.coverage.map(|coverage| coverage.ended(None)));
    }
}
