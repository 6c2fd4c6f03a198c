//! Named objects and their rows.

use std::io::Write;
use std::ops::Range;
use std::{fmt, iter};

use anyhow::Result;
use concept_analysis::{Context, ContextBuilder, Sets};
use suite_cli::counted;
use suite_records::map_in_order;

use crate::quoted::Quoted;

/// Objects as they are read: sessions, or the lines of a context file.
#[derive(Default)]
pub(crate) struct Objects {
    pub(crate) builder: ContextBuilder,
    pub(crate) names: Quoted,
    row_of_object: Vec<u32>,
}

impl Objects {
    pub(crate) fn add(&mut self, name: &str, attributes: impl Iterator<Item = impl AsRef<str>>) {
        self.names.push(name);
        self.row_of_object.push(self.builder.add(attributes));
    }

    pub(crate) fn append(&mut self, other: Self) {
        if self.row_of_object.is_empty() {
            *self = other;
            return;
        }
        let rows = self.builder.merge(&other.builder);
        let renumbered = other.row_of_object.iter().map(|&row| rows[row as usize]);
        self.row_of_object.extend(renumbered);
        self.names.append(&other.names);
    }

    pub(crate) fn len(&self) -> usize {
        self.row_of_object.len()
    }

    /// Writes a `row` record for each object from `first` on.
    pub(crate) fn write_rows(&self, first: usize, out: &mut impl Write) -> Result<()> {
        let attributes: Quoted = self.builder.attributes().iter().collect();
        let row = |object: u32| &self.builder.rows()[self.row_of_object[object as usize]];
        let write_row = |object, bytes: &mut Vec<u8>| {
            bytes.extend_from_slice(br#"{"type":"row","session":"#);
            bytes.extend_from_slice(&self.names[object]);
            bytes.extend_from_slice(br#","attrs":"#);
            attributes.write_list(row(object), bytes);
            bytes.extend_from_slice(b"}\n");
        };
        write_each(
            first..self.len(),
            |object| row(object).len(),
            write_row,
            out,
        )
    }

    /// `unused` are attributes that count even if no object has them.
    pub(crate) fn finish(mut self, unused: &[String]) -> Relation {
        for attribute in unused {
            self.builder.declare(attribute);
        }
        let rows: Sets = self.row_of_object.iter().map(|&row| [row]).collect();
        Relation {
            objects_of_row: rows.transposed(self.builder.rows().len()),
            context: self.builder.finish(),
            names: self.names,
        }
    }
}

/// A context, with the objects that share each of its rows. It displays as its size.
pub(crate) struct Relation {
    pub(crate) context: Context,
    pub(crate) objects_of_row: Sets,
    pub(crate) names: Quoted,
}

impl Relation {
    pub(crate) fn objects(&self) -> u64 {
        self.objects_of_row.total() as u64
    }

    pub(crate) fn rows(&self) -> u64 {
        self.context.rows().len() as u64
    }

    pub(crate) fn attributes(&self) -> u64 {
        self.context.attributes().len() as u64
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects = counted(self.objects(), "object");
        let rows = counted(self.rows(), "distinct row");
        let attributes = counted(self.attributes(), "attribute");
        write!(f, "{objects} ({rows}) and {attributes}")
    }
}

/// Writes a range of records in order, and formats them on all threads.
/// `items` is the number of names or numbers in a record.
pub(crate) fn write_each(
    records: Range<usize>,
    items: impl Fn(u32) -> usize + Sync,
    write: impl Fn(u32, &mut Vec<u8>) + Sync,
    out: &mut impl Write,
) -> Result<()> {
    const ITEMS_A_PIECE: usize = 16_000;
    const RECORD_AS_ITEMS: usize = 8;
    let mut next = records.start as u32;
    let pieces = iter::from_fn(|| {
        let (start, mut filled) = (next, 0);
        while (next as usize) < records.end && filled < ITEMS_A_PIECE {
            filled += RECORD_AS_ITEMS + items(next);
            next += 1;
        }
        (start < next).then_some(Ok(start..next))
    });
    let format = |piece: Range<u32>| {
        let mut bytes = Vec::with_capacity(ITEMS_A_PIECE * 16);
        piece.for_each(|record| write(record, &mut bytes));
        Ok(bytes)
    };
    map_in_order(pieces, format, |bytes| Ok(out.write_all(&bytes)?))
}
