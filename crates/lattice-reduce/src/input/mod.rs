//! From a stream of records to a [`Table`].

mod collector;
mod concepts;
mod linked;
mod pairing;
mod parse;

use anyhow::{Error, Result, bail};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use suite_records::{Block, Close, Kind, Line, Open, Reader, Text, map_sized_in_order};

use self::collector::Collector;
pub(crate) use self::concepts::Concepts;
pub use self::linked::Linked;
use self::pairing::Pairing;
use self::parse::{Item, Parsed, needed_at_end};
use crate::Table;

/// The tool whose `open` record tells how the attributes were made.
pub const CONTEXT_TOOL: &str = "sessions-to-context";

/// What to keep of a stream.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub seed: u64,
    /// Whether a row's shortest session stands for it, whatever its rank.
    pub shortest: bool,
    /// Whether the session that needs least stands for a row.
    pub least_needing: bool,
    /// Sessions to keep although they stand for no row.
    pub named: HashSet<String>,
    pub every_session: bool,
    pub concepts: bool,
}

/// How many sessions of the real traffic had an attribute, where the rows do not show it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename = "traffic")]
pub struct Traffic<'a> {
    #[serde(borrow)]
    pub attr: Text<'a>,
    pub sessions: u64,
}

pub struct Input {
    pub table: Table,
    /// How `ctx` made the attributes. `None` unless its frames held every row.
    pub settings: Option<Map<String, Value>>,
    /// Sessions that were left out since no row names them.
    pub rowless: u64,
    /// Attributes with the counts of their [`Traffic`] records.
    traffic: Vec<(u32, u64)>,
    pub(crate) concepts: Concepts,
}

impl Input {
    pub fn read(records: Reader, reading: &Reading) -> Result<Self> {
        let mut stream = Stream {
            collector: Collector::new(reading),
            pairing: Pairing::default(),
            frames: ContextFrames::default(),
            traffic: Vec::new(),
            concepts: Concepts::default(),
            has_rows: false,
            stray: None,
        };
        let mut needed_before = None;
        let blocks = records.map(|block| {
            let block = block?;
            let before = std::mem::replace(&mut needed_before, needed_at_end(&block));
            Ok((block, before))
        });
        let parse = |(block, before)| Parsed::new(block, reading.seed, before);
        map_sized_in_order(
            blocks,
            |(block, _)| Block::bytes(block),
            parse,
            |parsed| stream.take(parsed),
        )?;
        stream.finish()
    }

    /// For each attribute, the sessions of the real traffic that had it.
    pub fn traffic(&self) -> Vec<u64> {
        let mut told = vec![0_u64; self.table.context.attributes().len()];
        for &(attribute, sessions) in &self.traffic {
            told[attribute as usize] = told[attribute as usize].saturating_add(sessions);
        }
        let counted = self.table.sessions_by_attribute().into_iter();
        counted
            .zip(told)
            .map(|(counted, told)| counted.max(told))
            .collect()
    }
}

struct Stream<'a> {
    collector: Collector<'a>,
    pairing: Pairing,
    frames: ContextFrames,
    traffic: Vec<(u32, u64)>,
    concepts: Concepts,
    has_rows: bool,
    /// What to say of the first record from the wrong tool, should the input have no rows.
    stray: Option<Error>,
}

impl Stream<'_> {
    fn take(&mut self, parsed: Parsed) -> Result<()> {
        let rows = self.collector.builder.merge(&parsed.rows);
        for (line, item) in parsed.block.lines().zip(parsed.items) {
            if matches!(item, Item::Pair { .. } | Item::Row { .. }) {
                self.has_rows = true;
                self.frames.see_row();
            }
            let collector = &mut self.collector;
            if let Item::Pair { session, .. } | Item::Session(session) | Item::Needed(session) =
                &item
                && let Some(ties) = &session.ties
            {
                let (head, record) = (&session.head, session.record(line.text));
                (collector.linked).see(
                    &head.id,
                    head.requests,
                    ties,
                    record.as_bytes(),
                    &mut collector.spool,
                )?;
            }
            match item {
                Item::Pair { session, row } => {
                    let record = session.record(line.text);
                    collector.offer(rows[row as usize], session.head, record.as_bytes())?;
                    self.pairing.see_pair();
                }
                Item::Session(session) => self.pairing.session(collector, session, &line)?,
                Item::Row { named, row } => {
                    (self.pairing).row(collector, named, rows[row as usize], &line)?;
                }
                Item::Needed(_) => self.pairing.see_pair(),
                Item::Done => {}
                Item::Other => self.take_other(&line)?,
            }
        }
        Ok(())
    }

    fn take_other(&mut self, line: &Line) -> Result<()> {
        match line.kind {
            Kind::Open => {
                let open: Open = line.parse()?;
                for attribute in open.unused_attributes() {
                    self.collector.builder.declare(attribute);
                }
                self.frames.open(open, line)?;
            }
            Kind::Close => self.frames.close(&line.parse()?),
            Kind::Concept => {
                if self.collector.reading.concepts {
                    self.concepts.add(line, &mut self.collector.builder)?;
                }
                if !self.has_rows {
                    self.pairing.labels(&mut self.collector, line)?;
                }
            }
            _ if &*line.type_name()? == "traffic" => {
                let Traffic { attr, sessions } = line.parse()?;
                let attribute = self.collector.builder.declare(&attr);
                self.traffic.push((attribute, sessions));
            }
            _ if self.stray.is_none() => {
                self.stray = stray_advice(&line.type_name()?).map(|advice| line.error(advice));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Input> {
        let paired = self.pairing.finish(&mut self.collector, self.has_rows)?;
        if let Some(error) = self.stray
            && self.collector.builder.rows().is_empty()
        {
            return Err(error);
        }
        Ok(Input {
            table: self.collector.finish(paired.bare),
            settings: self.frames.settings(),
            rowless: paired.rowless,
            traffic: self.traffic,
            concepts: self.concepts,
        })
    }
}

/// For output of our other tools, which must not pass for a day without traffic.
fn stray_advice(type_name: &str) -> Option<&'static str> {
    Some(match type_name {
        "capture" => "a capture, and no rows: it goes through log2sess and ctx first",
        "exchange" => "a replay, and no rows: pipe the sessions themselves through ctx",
        "count" => "a count, and no rows: run lattice without --count",
        "size" | "stand-in" | "uncovered" | "added" | "displaced" => {
            "a report on a suite, and no rows: give the output of ctx or lattice"
        }
        _ => return None,
    })
}

/// The `open` and `close` records of `ctx`.
#[derive(Default)]
struct ContextFrames {
    first: Option<(Map<String, Value>, u64)>,
    depth: u32,
    rows_outside: bool,
}

impl ContextFrames {
    fn open(&mut self, open: Open, line: &Line) -> Result<()> {
        if open.tool != CONTEXT_TOOL {
            return Ok(());
        }
        self.depth += 1;
        let (settings, first_line) =
            (self.first).get_or_insert((open.settings.clone(), line.number));
        if *settings != open.settings {
            bail!(line.error(format_args!(
                "ctx ran with other settings here than at line {first_line}, so the attributes cannot be compared"
            )));
        }
        Ok(())
    }

    fn close(&mut self, close: &Close) {
        self.depth -= u32::from(close.tool == CONTEXT_TOOL);
    }

    fn see_row(&mut self) {
        self.rows_outside |= self.depth == 0;
    }

    fn settings(self) -> Option<Map<String, Value>> {
        let (settings, _) = self.first?;
        (!self.rows_outside).then_some(settings)
    }
}
