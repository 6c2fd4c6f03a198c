//! Brings together sessions and rows that do not follow each other in one block.

use anyhow::{Result, bail};
use foldhash::HashMap;
use suite_records::{Concept, Line, Place, Row};

use super::collector::Collector;
use super::parse::{Head, Named};

#[derive(Default)]
pub struct Pairing {
    /// A session whose row may open the next block, and whether it may well have none.
    waiting: Option<(Head, String, bool)>,
    sessions: HashMap<Box<str>, LooseSession>,
    rows: Vec<LooseRow>,
    /// Rows that concepts tell of, for a stream that has no row records.
    labels: Vec<LooseRow>,
    has_sessions: bool,
}

struct LooseSession {
    requests: u32,
    needs: u32,
    is_linked: bool,
    place: Place,
    /// Twins not yet claimed by a row.
    unclaimed: u64,
}

struct LooseRow {
    head: Head,
    row: u32,
    place: Place,
    line: u64,
}

pub struct Paired {
    pub bare: bool,
    pub rowless: u64,
}

impl Pairing {
    pub fn see_pair(&mut self) {
        self.has_sessions = true;
    }

    pub fn session(&mut self, to: &mut Collector, session: Named, line: &Line) -> Result<()> {
        self.has_sessions = true;
        self.stop_waiting(to)?;
        let record = session.record(line.text).into_owned();
        self.waiting = Some((
            session.head,
            record,
            session.ties.is_some_and(|ties| ties.is_linked),
        ));
        Ok(())
    }

    pub fn row(&mut self, to: &mut Collector, named: Named, row: u32, line: &Line) -> Result<()> {
        if let Some((head, record, _)) = self.waiting.take_if(|(head, ..)| head.id == named.head.id)
        {
            return to.offer(row, head, record.as_bytes());
        }
        self.rows.push(LooseRow {
            place: to.spool.push(named.record(line.text).as_bytes())?,
            head: named.head,
            row,
            line: line.number,
        });
        Ok(())
    }

    pub fn labels(&mut self, to: &mut Collector, line: &Line) -> Result<()> {
        let concept: Concept = line.parse()?;
        for session in concept.sessions {
            let row = to
                .builder
                .add(concept.intent.iter().map(|attribute| &**attribute));
            let head = Head::new(&session, concept.intent.len(), to.reading.seed);
            let attrs = concept.intent.clone();
            self.labels.push(LooseRow {
                place: to
                    .spool
                    .push(&serde_json::to_vec(&Row { session, attrs })?)?,
                head,
                row,
                line: line.number,
            });
        }
        Ok(())
    }

    pub fn finish(mut self, to: &mut Collector, has_rows: bool) -> Result<Paired> {
        self.stop_waiting(to)?;
        if self.has_sessions && !has_rows && self.labels.is_empty() {
            bail!("the input has sessions and no rows: pipe it through ctx first");
        }
        let labels = std::mem::take(&mut self.labels);
        for mut loose in std::mem::take(&mut self.rows).into_iter().chain(labels) {
            if self.has_sessions {
                let Some(session) = self.sessions.get_mut(&loose.head.id) else {
                    bail!(
                        "line {}: the input has no session `{}` for this row",
                        loose.line,
                        loose.head.id
                    );
                };
                session.unclaimed = session.unclaimed.saturating_sub(1);
                (loose.head.requests, loose.head.needs, loose.place) =
                    (session.requests, session.needs, session.place);
            }
            let record = to.spool.record(loose.place)?;
            to.offer(loose.row, loose.head, &record)?;
        }
        Ok(Paired {
            bare: !self.has_sessions && !to.builder.rows().is_empty(),
            rowless: self
                .sessions
                .values()
                .filter(|session| !session.is_linked)
                .map(|session| session.unclaimed)
                .sum(),
        })
    }

    fn stop_waiting(&mut self, to: &mut Collector) -> Result<()> {
        let Some((head, record, is_linked)) = self.waiting.take() else {
            return Ok(());
        };
        let place = to.spool.push(record.as_bytes())?;
        let session = self.sessions.entry(head.id).or_insert(LooseSession {
            requests: head.requests,
            needs: head.needs,
            is_linked,
            place,
            unclaimed: 0,
        });
        session.unclaimed += 1;
        if session.unclaimed > 1 && *record.as_bytes() < *to.spool.record(session.place)? {
            (session.requests, session.needs, session.place) = (head.requests, head.needs, place);
        }
        Ok(())
    }
}
