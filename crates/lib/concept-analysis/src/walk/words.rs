//! Tables of at most 64 rows, whose columns are single words. Most concepts are met here.

use super::{Findings, Step, Table, Walker};
use crate::cpu::{accelerated, is_inside_any, ones};

/// So few closed columns are quicker to test against than to thin out.
const FEW_CLOSED: usize = 64;

#[derive(Default)]
pub(super) struct Words {
    extent: u64,
    /// The closed columns, then the children.
    columns: Vec<u64>,
    closed: usize,
    /// Children with their sizes, while they are sorted.
    by_size: Vec<(u32, u64)>,
}

impl Words {
    /// Makes the table of `extent` from columns that may reach outside it, and visits it.
    #[inline(always)]
    pub(super) fn visit(
        extent: u64,
        closed: &[u64],
        open: &[u64],
        rows: &[u32],
        walker: &mut Walker,
    ) -> Step {
        let mut table = walker.space.spare_words.pop().unwrap_or_default();
        let only_counts = walker.only_counts();
        accelerated(
            #[inline(always)]
            |_| table.fill(extent, closed, open, only_counts),
        );
        let step = walker.visit(&table, rows);
        walker.space.spare_words.push(table);
        step
    }

    #[inline(always)]
    fn fill(&mut self, extent: u64, closed: &[u64], open: &[u64], only_counts: bool) {
        self.extent = extent;
        self.columns.clear();
        if only_counts && closed.len() <= FEW_CLOSED {
            find_children(extent, closed, open, &mut self.by_size);
            // A lone child has no child, so nothing more is tested against the closed columns.
            if self.by_size.len() > 1 {
                self.keep_closed(closed);
            }
        } else {
            self.keep_closed(closed);
            find_children(extent, &self.columns, open, &mut self.by_size);
        }
        self.closed = self.columns.len();
        let children = self.by_size.iter().map(|&(_, column)| column);
        self.columns.extend(children);
    }

    #[inline(always)]
    fn keep_closed(&mut self, closed: &[u64]) {
        // Later columns tend to be larger, and make earlier ones needless.
        for column in closed.iter().rev().map(|column| column & self.extent) {
            if column != 0 && !is_inside_any(column, &self.columns) {
                self.columns.push(column);
            }
        }
    }
}

#[inline(always)]
fn find_children(extent: u64, closed: &[u64], open: &[u64], by_size: &mut Vec<(u32, u64)>) {
    by_size.clear();
    // Sparse tables repeat single rows many times, and these need no search.
    let mut taken_rows = closed.iter().fold(0, |union, column| union | column);
    for column in open.iter().map(|column| column & extent) {
        let size = column.count_ones();
        let is_child = if size <= 1 {
            let is_new = column & !taken_rows != 0;
            taken_rows |= column;
            is_new && column != extent
        } else {
            column != extent && !is_inside_any(column, closed)
        };
        if is_child {
            by_size.push((size, column));
        }
    }
    by_size.sort_unstable();
    by_size.dedup();
}

impl Table for Words {
    fn children(&self) -> usize {
        self.columns.len() - self.closed
    }

    fn child_size(&self, child: usize) -> usize {
        self.by_size[child].0 as usize
    }

    fn enter(&self, child: usize, rows: &[u32], walker: &mut Walker) -> Step {
        let (closed, rest) = self.columns.split_at(self.closed + child);
        Self::visit(rest[0], closed, &rest[1..], rows, walker)
    }

    fn describe(&self, rows: &[u32], findings: &mut Findings) {
        let rows_of = |set| ones(set).map(|bit| rows[bit]);
        let mut in_covers = 0;
        accelerated(
            #[inline(always)]
            |_| {
                for (index, &column) in self.columns.iter().enumerate() {
                    // No column lies inside an earlier one.
                    if !is_inside_any(column, &self.columns[index + 1..]) {
                        findings.cover(rows_of(column));
                        in_covers |= column;
                    }
                }
            },
        );
        let label = rows_of(self.extent & !in_covers).next();
        findings.concept(rows_of(self.extent), label);
    }
}
