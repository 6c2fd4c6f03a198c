//! Finds the table in a saved sheet: its separator, its headings and its names.

use anyhow::{Result, bail};
use csv::{ReaderBuilder, StringRecord};
use foldhash::HashSet;

use crate::marks;
use crate::source::Source;

/// In order of preference.
const SEPARATORS: [u8; 4] = *b",;\t|";

/// The rows that the separator and the headings are judged by.
const SAMPLE_ROWS: usize = 64;

pub(super) struct Row {
    pub line: usize,
    pub cells: StringRecord,
    /// Whether the text ends within this row, with no line end.
    unended: bool,
}

impl Row {
    fn cell(&self, index: usize) -> &str {
        self.cells.get(index).unwrap_or_default().trim()
    }

    fn cells_from(&self, first: usize) -> impl Iterator<Item = &str> {
        self.cells.iter().skip(first).map(str::trim)
    }

    /// The number of cells up to the last that holds anything.
    fn filled(&self) -> usize {
        let blank = self
            .cells
            .iter()
            .rev()
            .take_while(|cell| cell.trim().is_empty());
        self.cells.len() - blank.count()
    }

    fn has_only_marks_from(&self, first: usize) -> bool {
        self.cells_from(first)
            .all(|cell| marks::meaning(cell).is_some())
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    std::iter::from_fn(move || {
        let mut cells = StringRecord::new();
        // Text in memory, in rows of any length, cannot fail to parse.
        reader.read_record(&mut cells).ok().filter(|&more| more)?;
        // A record's position is that of the blank lines before it.
        let start = cells.position()?;
        let skipped = text.as_bytes()[start.byte() as usize..].iter();
        let line = start.line() as usize + skipped.take_while(|&&byte| byte == b'\n').count();
        let unended = reader.position().byte() as usize == text.len() && !text.ends_with('\n');
        Some(Row {
            line,
            cells,
            unended,
        })
    })
}

/// The separator under which most rows are marks, or else the one that cuts most cells.
fn separator(text: &str) -> u8 {
    let starts_with_corner = |separator: &u8| text.as_bytes().first() == Some(separator);
    let score = |separator: &u8| {
        let (mut marked_rows, mut cuts) = (0, 0);
        for row in rows(text, *separator).take(SAMPLE_ROWS) {
            let last = row.cells.len().saturating_sub(1);
            marked_rows += usize::from(last > 0 && row.has_only_marks_from(last));
            cuts += last;
        }
        (marked_rows, starts_with_corner(separator), cuts)
    };
    SEPARATORS
        .into_iter()
        .rev()
        .max_by_key(score)
        .unwrap_or(b',')
}

/// Names differ from each other, and marks soon repeat.
fn are_marks_not_names(cells: impl Iterator<Item = impl AsRef<str>>) -> bool {
    let mut seen = HashSet::default();
    let mut repeats = false;
    for cell in cells {
        if marks::meaning(cell.as_ref()).is_none() {
            return false;
        }
        repeats |= !seen.insert(cell.as_ref().to_owned());
    }
    repeats && seen.iter().any(|cell| !cell.is_empty())
}

/// Whether cells could well be more of the table's marks: they spell yes and no as those do.
fn are_spelled_like<'a>(
    mut cells: impl Iterator<Item = &'a str>,
    marks: impl Iterator<Item = &'a str>,
) -> bool {
    let mut spellings = [None; 2];
    for mark in marks {
        if let Some(meaning) = marks::meaning(mark) {
            spellings[usize::from(meaning)].get_or_insert(mark);
        }
    }
    cells.all(|cell| {
        marks::meaning(cell).is_some_and(|meaning| {
            let usual = spellings[usize::from(meaning)].get_or_insert(cell);
            usual.eq_ignore_ascii_case(cell)
        })
    })
}

pub(super) struct Shape<'a> {
    text: &'a str,
    separator: u8,
    heading_line: usize,
    has_names: bool,
    /// The column of the first attribute. The objects' names, if any, stand before it.
    pub first_mark: usize,
    /// One for each column from `first_mark` on; empty where a column has none.
    pub headings: Vec<String>,
}

impl<'a> Shape<'a> {
    pub(super) fn of(text: &'a str, source: Source) -> Result<Self> {
        let mut shape = Self {
            text,
            separator: separator(text),
            heading_line: 0,
            has_names: true,
            first_mark: 1,
            headings: Vec::new(),
        };
        let sample: Vec<Row> = shape.body().take(SAMPLE_ROWS).collect();
        let margin = sample.iter().map(leading_blanks).min().unwrap_or(0);
        match heading_index(&sample, margin) {
            Some(index) => shape.read_headings(&sample[index..], margin, source)?,
            None => shape.check_single_column(&sample, source)?,
        }
        Ok(shape)
    }

    fn read_headings(&mut self, table: &[Row], margin: usize, source: Source) -> Result<()> {
        let (heading, body) = (&table[0], &table[1..]);
        // With no objects, the one blank column is the corner.
        let margin = if body.is_empty() {
            margin.saturating_sub(1)
        } else {
            margin
        };
        let has_corner = heading.cell(margin).is_empty();
        let marks = || body.iter().flat_map(|row| row.cells_from(margin + 1));
        let headings = || heading.cells_from(margin + 1);
        if !has_corner && (are_marks_not_names(headings()) || are_spelled_like(headings(), marks()))
        {
            bail!(source.error(
                heading.line,
                "the first row must name the attributes, but holds marks; if they are names, empty the row's first cell"
            ));
        }
        self.heading_line = heading.line;
        // R writes no corner cell, so that its heading row is one cell short.
        let lacks_corner = !has_corner
            && !body.is_empty()
            && body
                .iter()
                .all(|row| row.cells.len() == heading.cells.len() + 1)
            && body.iter().any(|row| row.filled() > heading.cells.len());
        let lacks_names = !has_corner
            && !lacks_corner
            && are_marks_not_names(self.body().map(|row| row.cell(margin).to_owned()));
        if let [first, ..] = body
            && !(has_corner || lacks_corner || lacks_names || first.cell(margin).is_empty())
            && are_spelled_like(body.iter().map(|row| row.cell(margin)), marks())
        {
            bail!(source.error(
                first.line,
                "the first column may hold names or marks; start each row with a name, under an empty heading"
            ));
        }
        self.has_names = !lacks_names;
        self.first_mark = margin + usize::from(self.has_names);
        let first_heading = self.first_mark - usize::from(lacks_corner);
        self.headings = heading
            .cells_from(first_heading)
            .map(str::to_owned)
            .collect();
        Ok(())
    }

    /// Objects without any attribute, under a blank corner. Anything else is no cross table.
    fn check_single_column(&self, sample: &[Row], source: Source) -> Result<()> {
        let has_corner = rows(self.text, self.separator)
            .next()
            .is_none_or(|row| row.filled() == 0);
        match sample.first() {
            Some(row) if !has_corner => Err(source.error(
                row.line,
                "not a cross table: found no columns between commas, semicolons, tabs or bars",
            )),
            _ => Ok(()),
        }
    }

    /// The rows under the headings, blank ones left out.
    pub(super) fn body(&self) -> impl Iterator<Item = Row> {
        rows(self.text, self.separator)
            .filter(|row| row.line > self.heading_line && row.filled() > 0)
    }

    pub(super) fn name_of<'r>(&self, row: &'r Row) -> Option<&'r str> {
        self.has_names.then(|| row.cell(self.first_mark - 1))
    }

    /// Some programs leave out the blank cells after a row's last cross.
    pub(super) fn may_be_short(&self, row: &Row) -> bool {
        let crosses_only = |cell: &str| cell.is_empty() || marks::meaning(cell) == Some(true);
        !row.unended
            && row.cells.len() > self.first_mark
            && row.cells_from(self.first_mark).all(crosses_only)
    }
}

fn leading_blanks(row: &Row) -> usize {
    row.cells_from(0).take_while(|cell| cell.is_empty()).count()
}

/// The first row with headings. A title above it is one cell, or narrower than the headings.
fn heading_index(sample: &[Row], margin: usize) -> Option<usize> {
    if let [_] = sample {
        return (sample[0].filled() > 1).then_some(0);
    }
    let mut wide = (0..sample.len()).filter(|&index| sample[index].filled() > margin + 1);
    let mut heading = wide.next()?;
    for next in wide {
        let is_heading = !sample[next].has_only_marks_from(margin + 1);
        if !is_heading || sample[next].filled() <= sample[heading].filled() + 1 {
            break;
        }
        heading = next;
    }
    Some(heading)
}
