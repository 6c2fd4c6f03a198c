//! Sparse tables of more than 64 rows, held as lists both ways.

use super::projection::Source;
use super::{Findings, Step, Table, Walker};
use crate::Sets;

pub(super) struct Lists {
    /// Each row's columns.
    rows: Sets,
    /// Each column's rows. The closed columns come first, and the others rise in size.
    columns: Sets,
    /// Each column's rows folded into a word, which settles most tests for inclusion.
    folded: Vec<u64>,
    /// The open columns that lie inside an earlier column.
    is_needless: Vec<bool>,
    children: Vec<u32>,
}

impl Lists {
    pub(super) fn new(rows: usize, columns: Sets, closed: usize) -> Self {
        let fold = |rows: &[u32]| rows.iter().fold(0, |word, row| word | 1 << (row % 64));
        let mut table = Self {
            rows: columns.transposed(rows),
            folded: columns.iter().map(fold).collect(),
            is_needless: vec![false; columns.len()],
            children: Vec::new(),
            columns,
        };
        for column in closed as u32..table.columns.len() as u32 {
            let neighbours = table.neighbours(column).iter();
            let mut earlier = neighbours.take_while(|&&other| other < column);
            if earlier.any(|&other| table.is_inside(column, other)) {
                table.is_needless[column as usize] = true;
            } else {
                table.children.push(column);
            }
        }
        table
    }

    /// The columns of one of this column's rows, a short one. Any that holds it is among them.
    #[inline]
    fn neighbours(&self, column: u32) -> &[u32] {
        let some_rows = self.columns[column].iter().take(4);
        let shortest = some_rows
            .map(|&row| &self.rows[row])
            .min_by_key(|row| row.len());
        shortest.unwrap_or_default()
    }

    #[inline]
    fn is_inside(&self, column: u32, other: u32) -> bool {
        let has_other = |&row: &u32| self.rows[row].binary_search(&other).is_ok();
        self.folded[column as usize] & !self.folded[other as usize] == 0
            && self.columns[column].len() <= self.columns[other].len()
            && self.columns[column].iter().all(has_other)
    }

    /// Of equal columns, the first counts as the maximal one.
    fn is_maximal(&self, column: u32) -> bool {
        let size = self.columns[column].len();
        let outranks = |other: u32| other < column || self.columns[other].len() > size;
        let mut neighbours = self.neighbours(column).iter();
        !self.is_needless[column as usize]
            && !neighbours.any(|&other| outranks(other) && self.is_inside(column, other))
    }
}

impl Table for Lists {
    fn children(&self) -> usize {
        self.children.len()
    }

    fn child_size(&self, child: usize) -> usize {
        self.columns[self.children[child]].len()
    }

    fn enter(&self, child: usize, rows: &[u32], walker: &mut Walker) -> Step {
        let column = self.children[child];
        let source = Source {
            rows: &self.rows,
            is_needless: &self.is_needless,
            extent: &self.columns[column],
            first_open: column,
        };
        source.visit(rows, walker)
    }

    fn describe(&self, rows: &[u32], findings: &mut Findings) {
        for (column, extent) in (0..).zip(self.columns.iter()) {
            if self.is_maximal(column) {
                findings.cover(extent.iter().map(|&row| rows[row as usize]));
            }
        }
        let label = self.rows.iter().position(<[u32]>::is_empty);
        findings.concept(rows.iter().copied(), label.map(|row| rows[row]));
    }
}
