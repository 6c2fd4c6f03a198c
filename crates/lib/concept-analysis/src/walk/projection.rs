//! From rows that are lists to the table of some of them, in whichever form is cheapest.

use super::bitmaps::Bitmaps;
use super::lists::Lists;
use super::words::Words;
use super::{Step, Walker};
use crate::Sets;

/// A table is held as bitmaps if one cell in this many is filled.
const DENSE_FROM_ONE_IN: usize = 16;

/// The place of a column that the new table leaves out.
const LEFT_OUT: u64 = u64::MAX;

/// The rows that a new table is made of.
pub(super) struct Source<'a> {
    pub(super) rows: &'a Sets,
    pub(super) is_needless: &'a [bool],
    pub(super) extent: &'a [u32],
    /// The columns before this one are closed.
    pub(super) first_open: u32,
}

/// Buffers that make a projection cost no more than the cells that it reads.
#[derive(Default)]
pub(super) struct Projection {
    /// A value for each of the source's columns; all are 0 between projections.
    cells: Vec<u64>,
    /// Starts with the `touched_count` columns whose value is not 0.
    touched: Vec<u32>,
    touched_count: usize,
    /// Closed and open columns on their way to [`Words`].
    words: [Vec<u64>; 2],
}

impl Projection {
    /// Folds each of the extent's rows, by its place, into the values of its columns.
    #[inline]
    fn gather(&mut self, source: &Source, fold: impl Fn(u64, usize) -> u64) {
        let columns = source.is_needless.len();
        if self.cells.len() < columns {
            self.cells.resize(columns, 0);
            self.touched.resize(columns + 1, 0);
        }
        source.rows.preload(source.extent);
        let (cells, touched) = (&mut self.cells[..], &mut self.touched[..]);
        let mut count = 0;
        for (place, &row) in source.extent.iter().enumerate() {
            for &column in &source.rows[row] {
                // Writing each column and counting only the new ones saves a hard branch.
                let cell = &mut cells[column as usize];
                touched[count] = column;
                count += usize::from(*cell == 0);
                *cell = fold(*cell, place);
            }
        }
        self.touched_count = count;
    }

    /// Leaves in each touched cell the column's place in the new table.
    fn arrange(&mut self, source: &Source) -> Layout {
        self.gather(source, |size, _| size + 1);
        let mut sizes = Vec::with_capacity(self.touched_count);
        let mut open = Vec::with_capacity(self.touched_count);
        for &column in &self.touched[..self.touched_count] {
            let cell = &mut self.cells[column as usize];
            let size = std::mem::replace(cell, LEFT_OUT);
            if source.is_needless[column as usize] || size == source.extent.len() as u64 {
                continue;
            }
            if column < source.first_open {
                *cell = sizes.len() as u64;
                sizes.push(size as usize);
            } else {
                open.push(size << 32 | u64::from(column));
            }
        }
        let closed = sizes.len();
        open.sort_unstable();
        for size_and_column in open {
            self.cells[size_and_column as u32 as usize] = sizes.len() as u64;
            sizes.push((size_and_column >> 32) as usize);
        }
        Layout { sizes, closed }
    }

    /// Gives each filled cell of the new table as its row and column, and clears the buffers.
    #[inline]
    fn deliver(&mut self, source: &Source, mut fill: impl FnMut(usize, usize)) {
        for (place, &row) in source.extent.iter().enumerate() {
            for &column in &source.rows[row] {
                match self.cells[column as usize] {
                    LEFT_OUT => {}
                    column => fill(place, column as usize),
                }
            }
        }
        for &column in &self.touched[..self.touched_count] {
            self.cells[column as usize] = 0;
        }
    }
}

/// The sizes of a new table's columns, of which the first are closed.
struct Layout {
    sizes: Vec<usize>,
    closed: usize,
}

impl Source<'_> {
    /// `rows` gives the numbers in the context of all of the source's rows.
    pub(super) fn visit(&self, rows: &[u32], walker: &mut Walker) -> Step {
        let mut new_rows = Vec::new();
        if !walker.only_counts() {
            new_rows.extend(self.extent.iter().map(|&row| rows[row as usize]));
        }
        let size = self.extent.len();
        if size <= 64 {
            return self.visit_words(&new_rows, walker);
        }
        let projection = &mut walker.space.projection;
        let Layout { sizes, closed } = projection.arrange(self);
        if sizes.iter().sum::<usize>() * DENSE_FROM_ONE_IN >= size * sizes.len() {
            let width = size.div_ceil(64);
            let mut bits = vec![0; width * sizes.len()];
            projection.deliver(self, |row, column| {
                bits[column * width + row / 64] |= 1 << (row % 64);
            });
            return Bitmaps::visit(size, bits, closed, &new_rows, walker);
        }
        let mut columns = Sets::with_sizes(&sizes);
        projection.deliver(self, |row, column| columns.put(column, row as u32));
        walker.visit(&Lists::new(size, columns.finish(), closed), &new_rows)
    }

    fn visit_words(&self, rows: &[u32], walker: &mut Walker) -> Step {
        let projection = &mut walker.space.projection;
        projection.gather(self, |word, place| word | 1 << place);
        let mut words = std::mem::take(&mut projection.words);
        words.iter_mut().for_each(Vec::clear);
        for &column in &projection.touched[..projection.touched_count] {
            let word = std::mem::take(&mut projection.cells[column as usize]);
            if !self.is_needless[column as usize] {
                words[usize::from(column >= self.first_open)].push(word);
            }
        }
        let extent = u64::MAX >> (64 - self.extent.len());
        let step = Words::visit(extent, &words[0], &words[1], rows, walker);
        walker.space.projection.words = words;
        step
    }
}
