//! The relation table, as records or as a context file.

use std::io::Write;

use anyhow::Result;
use context_formats::{Format, Table};
use serde::Deserialize;
use suite_records::{Block, Kind, Line, Open, Reader, Row, Text, map_sized_in_order};

use crate::Rules;
use crate::attributes::Attributes;
use crate::coverage::SessionCoverage;
use crate::crawlers::Crawlers;
use crate::tally::Tally;
use crate::view::SessionView;

pub(crate) struct Relation {
    pub rules: Rules,
    pub coverage: Option<SessionCoverage>,
}

/// What becomes of one input record.
enum Part<'a> {
    Kept(Line<'a>, Row<'a>),
    /// A row from an earlier run, or of a bare context.
    OldRow(Line<'a>),
    /// A record of another type, or a session that gets no row and may be needed.
    Passed(Line<'a>),
}

impl Relation {
    /// Writes each kept session with its row after it.
    pub fn write_records(
        &self,
        input: Reader,
        out: &mut impl Write,
        progress: impl Fn(u64),
    ) -> Result<Tally> {
        let mut total = Tally::default();
        let mut bare_row = None;
        let encode = |block: Block| {
            let mut bytes = Vec::with_capacity(block.text().len() * 3 / 2);
            let mut old_row = None;
            let tally = self.visit(&block, |part| {
                match part {
                    Part::Kept(session, row) => {
                        writeln_bytes(&mut bytes, session.text);
                        row.append_to(&mut bytes);
                    }
                    Part::Passed(line) => writeln_bytes(&mut bytes, line.text),
                    Part::OldRow(line) if old_row.is_none() => {
                        old_row = Some(line.error(
                            "a row without sessions: a bare context goes straight to lattice",
                        ));
                    }
                    Part::OldRow(_) => {}
                }
                Ok(())
            })?;
            Ok((bytes, tally, old_row))
        };
        map_sized_in_order(input, Block::bytes, encode, |(bytes, tally, old_row)| {
            total.absorb(tally);
            bare_row = bare_row.take().or(old_row);
            progress(total.sessions_in);
            Ok(out.write_all(&bytes)?)
        })?;
        bare_row
            .filter(|_| total.sessions_in == 0)
            .map_or(Ok(total), Err)
    }

    /// Writes the table alone. A stream that has rows and no session is converted as it is.
    pub fn write_table(
        &self,
        input: Reader,
        format: Format,
        out: &mut impl Write,
    ) -> Result<Option<Tally>> {
        let (mut table, mut bare) = (Table::default(), None::<Table>);
        let mut total = Tally::default();
        for block in input {
            let push = |table: &mut Table, row: Row| {
                table.push(&row.session, row.attrs.iter().map(|name| &**name))
            };
            let block = block?;
            for line in block.lines().filter(|line| line.kind == Kind::Open) {
                for name in line.parse::<Open>()?.unused_attributes() {
                    bare.get_or_insert_default().declare(name);
                }
            }
            let has_sessions = total.sessions_in > 0;
            total.absorb(self.visit(&block, |part| {
                match part {
                    Part::Kept(_, row) => push(&mut table, row),
                    Part::OldRow(line) if !has_sessions => {
                        push(bare.get_or_insert_default(), line.parse()?)
                    }
                    Part::OldRow(_) | Part::Passed(_) => {}
                }
                Ok(())
            })?);
        }
        match bare.filter(|_| total.sessions_in == 0) {
            Some(bare) => Ok(bare.write(format, out).map(|()| None)?),
            None => Ok(table.write(format, out).map(|()| Some(total))?),
        }
    }

    fn visit(&self, block: &Block, mut visit: impl FnMut(Part) -> Result<()>) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut attributes = Attributes::default();
        let mut crawlers = Crawlers::default();
        let mut session = SessionView::default();
        for line in block.lines() {
            if line.kind != Kind::Session {
                classify(line)?.map_or(Ok(()), &mut visit)?;
                continue;
            }
            session.read(&line)?;
            if session.is_only_needed() {
                visit(Part::Passed(line))?;
                continue;
            }
            let if_linked = session.is_linked().then_some(Part::Passed(line));
            tally.sessions_in += 1;
            tally.requests_in += session.requests.len() as u64;
            if !self.rules.literal && crawlers.sent(&session) {
                tally.crawlers += 1;
                if_linked.map_or(Ok(()), &mut visit)?;
                continue;
            }
            attributes.clear();
            self.rules.collect(&session, &mut attributes);
            if let Some(coverage) = &self.coverage {
                coverage
                    .collect(&session.id, &mut attributes)
                    .map_err(|error| line.error(format_args!("{error:#}")))?;
            }
            let attrs = attributes.distinct();
            if attrs.is_empty() && !self.rules.literal {
                tally.without_attributes += 1;
                if_linked.map_or(Ok(()), &mut visit)?;
                continue;
            }
            tally.keep(session.requests.len(), &attrs);
            let attrs = attrs.into_iter().map(Text::from).collect();
            visit(Part::Kept(
                line,
                Row {
                    session: (*session.id).into(),
                    attrs,
                },
            ))?;
        }
        Ok(tally)
    }
}

/// Sorts the records that are not sessions. What an earlier `ctx` or `lattice` wrote is outdated.
fn classify(line: Line) -> Result<Option<Part>> {
    #[derive(Deserialize)]
    struct Frame {
        tool: String,
    }

    line.check()?;
    let is_outdated =
        |frame: Frame| [crate::NAME, "context-to-lattice"].contains(&frame.tool.as_str());
    Ok(match line.kind {
        Kind::Row => Some(Part::OldRow(line)),
        Kind::Concept => None,
        Kind::Open | Kind::Close if is_outdated(line.parse()?) => None,
        Kind::Other if matches!(&*line.type_name()?, "labels" | "traffic") => None,
        Kind::Other if &*line.type_name()? == "capture" => {
            return Err(line.error("a capture, not a session: it goes through log2sess first"));
        }
        _ => Some(Part::Passed(line)),
    })
}

fn writeln_bytes(bytes: &mut Vec<u8>, text: &str) {
    bytes.extend_from_slice(text.as_bytes());
    bytes.push(b'\n');
}
