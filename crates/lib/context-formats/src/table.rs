use std::io::{self, Write};

use foldhash::HashMap;

use crate::{Format, cross_table, cxt, fimi, lindig, names};

/// A context that is gathered row by row and then written.
#[derive(Debug, Default)]
pub struct Table {
    columns: HashMap<String, u32>,
    /// Each object's name, and where its columns end in `cells`.
    objects: Vec<(String, usize)>,
    cells: Vec<u32>,
}

impl Table {
    /// Adds an object. Columns stand in the order in which attributes first appear.
    pub fn push(&mut self, name: &str, attributes: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut row: Vec<u32> = attributes
            .into_iter()
            .map(|attribute| self.column(attribute.as_ref()))
            .collect();
        row.sort_unstable();
        row.dedup();
        self.cells.extend(row);
        self.objects.push((name.to_owned(), self.cells.len()));
    }

    /// Adds an attribute that perhaps no object has. Only `.cxt` and CSV can hold such a one.
    pub fn declare(&mut self, attribute: &str) {
        self.column(attribute);
    }

    /// The attributes, column by column. FIMI calls them 1, 2, 3 and so on.
    pub fn attributes(&self) -> Vec<&str> {
        let mut names = vec![""; self.columns.len()];
        for (name, &column) in &self.columns {
            names[column as usize] = name;
        }
        names
    }

    /// Writes the whole file, in many small pieces: `out` should be buffered.
    pub fn write(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Fimi => fimi::write(self, out),
            Format::Cxt => cxt::write(self, out),
            Format::Csv => cross_table::write(self, out),
            Format::Con => lindig::write(self, out),
        }
    }

    fn column(&mut self, attribute: &str) -> u32 {
        if let Some(&column) = self.columns.get(attribute) {
            return column;
        }
        let column = self.columns.len() as u32;
        self.columns.insert(attribute.to_owned(), column);
        column
    }

    pub(crate) fn object_names(&self) -> impl Iterator<Item = String> {
        names::writable(self.objects.iter().map(|(name, _)| name.as_str()))
    }

    pub(crate) fn attribute_names(&self) -> Vec<String> {
        names::writable(self.attributes().into_iter()).collect()
    }

    /// Each object's columns, rising.
    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        let mut start = 0;
        self.objects
            .iter()
            .map(move |&(_, end)| &self.cells[std::mem::replace(&mut start, end)..end])
    }
}
