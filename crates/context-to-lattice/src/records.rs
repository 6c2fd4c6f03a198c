//! Reads a stream of records: rows are collected, and all but an earlier lattice is passed on.

use std::io::Write;

use anyhow::{Result, bail};
use serde_json::{Map, Value};
use suite_records::{Block, Close, Kind, Line, Open, Row, map_sized_in_order};

use crate::NAME;
use crate::concepts::MORE_LABELS;
use crate::objects::Objects;

/// The settings that decide what attributes mean, as `ctx` opened its stream with them.
pub(crate) type AttributeSettings = Map<String, Value>;

/// Copies the records to `out`, and adds the rows to `objects`. The records of an earlier
/// lattice go to `earlier` instead. Gives the settings of each `ctx` stream that was met.
pub(crate) fn read(
    blocks: impl Iterator<Item = Result<Block>> + Send,
    objects: &mut Objects,
    out: &mut impl Write,
    mut earlier: impl FnMut(Line) -> Result<()>,
) -> Result<Vec<AttributeSettings>> {
    let objects_before = objects.len();
    let mut settings = Vec::new();
    let mut first_session = None;
    map_sized_in_order(blocks, Block::bytes, Piece::read, |mut piece| {
        piece.pass_on(out, &mut earlier)?;
        settings.append(&mut piece.settings);
        if first_session.is_none() {
            let session = piece.block.lines().find(|line| line.kind == Kind::Session);
            let advice = "sessions without rows: they go through ctx first";
            first_session = session.map(|line| line.error(advice));
        }
        objects.append(piece.objects);
        Ok(())
    })?;
    match first_session {
        Some(error) if objects.len() == objects_before => Err(error),
        _ => Ok(settings),
    }
}

/// One block, checked and parsed.
struct Piece {
    block: Block,
    objects: Objects,
    settings: Vec<AttributeSettings>,
    /// For each line, whether it belongs to an earlier lattice.
    is_earlier: Vec<bool>,
}

impl Piece {
    fn read(block: Block) -> Result<Self> {
        let (mut objects, mut settings) = (Objects::default(), Vec::new());
        let mut row = Row::default();
        let lines = block.lines().map(|line| match line.kind {
            Kind::Row => {
                if !line.plain_row(&mut row) {
                    row = line.parse()?;
                }
                objects.add(&row.session, row.attrs.iter().map(|name| &**name));
                Ok(false)
            }
            Kind::Open => {
                let open: Open = line.parse()?;
                if open.tool == "sessions-to-context" {
                    settings.push(open.settings);
                }
                Ok(open.tool == NAME)
            }
            Kind::Close => Ok(line.parse::<Close>()?.tool == NAME),
            Kind::Concept => line.check().map(|()| true),
            Kind::Other if &*line.type_name()? == "capture" => {
                bail!(line.error("a capture, not a row: it goes through log2sess and ctx first"))
            }
            Kind::Other => line.check().and(Ok(&*line.type_name()? == MORE_LABELS)),
            _ => line.check().map(|()| false),
        });
        let is_earlier = lines.collect::<Result<_>>()?;
        Ok(Self {
            block,
            objects,
            settings,
            is_earlier,
        })
    }

    fn pass_on(
        &self,
        out: &mut impl Write,
        earlier: &mut impl FnMut(Line) -> Result<()>,
    ) -> Result<()> {
        let text = self.block.text();
        let bare_length: usize = self.block.lines().map(|line| line.text.len() + 1).sum();
        if bare_length == text.len() && text.ends_with('\n') && !self.is_earlier.contains(&true) {
            return Ok(out.write_all(text.as_bytes())?);
        }
        for (line, &is_earlier) in self.block.lines().zip(&self.is_earlier) {
            if is_earlier {
                earlier(line)?;
            } else {
                out.write_all(line.text.as_bytes())?;
                out.write_all(b"\n")?;
            }
        }
        Ok(())
    }
}
