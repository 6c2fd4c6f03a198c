//! Dense tables of more than 64 rows, whose columns are bitmaps.

use std::iter;

use super::words::Words;
use super::{Findings, Step, Table, Walker};
use crate::cpu::{Cpu, accelerated, all_ones};

pub(super) struct Bitmaps {
    rows: usize,
    /// Words in a column.
    width: usize,
    bits: Vec<u64>,
    /// The closed columns, then the children. None lies inside an earlier one.
    columns: Vec<Column>,
    closed: usize,
}

#[derive(Clone, Copy)]
struct Column {
    size: usize,
    /// The place of its first word in `bits`.
    start: usize,
}

impl Bitmaps {
    /// Makes the table of `size` rows from `bits`, whose first `closed` columns are closed,
    /// and visits it.
    pub(super) fn visit(
        size: usize,
        bits: Vec<u64>,
        closed: usize,
        rows: &[u32],
        walker: &mut Walker,
    ) -> Step {
        let mut table = Self {
            rows: size,
            width: size.div_ceil(64),
            bits,
            columns: Vec::new(),
            closed: 0,
        };
        accelerated(
            #[inline(always)]
            |_| table.choose_columns(closed),
        );
        walker.visit(&table, rows)
    }

    #[inline(always)]
    fn choose_columns(&mut self, closed: usize) {
        let mut given = Vec::with_capacity(self.bits.len() / self.width);
        for (index, words) in self.bits.chunks_exact(self.width).enumerate() {
            given.push(Column {
                size: words.iter().map(|word| word.count_ones() as usize).sum(),
                start: index * self.width,
            });
        }
        let (closed, open) = given.split_at_mut(closed);
        self.columns.reserve(closed.len() + open.len());
        // Later columns tend to be larger, and make earlier ones needless.
        for &column in closed.iter().rev() {
            if column.size > 0 && !self.is_inside_any(column, &self.columns) {
                self.columns.push(column);
            }
        }
        self.closed = self.columns.len();
        open.sort_unstable_by_key(|column| column.size);
        for same_size in open.chunk_by(|a, b| a.size == b.size) {
            let first_of_size = self.columns.len();
            for &column in same_size {
                if (1..self.rows).contains(&column.size)
                    && !self.is_inside_any(column, &self.columns[..self.closed])
                    && !self.is_inside_any(column, &self.columns[first_of_size..])
                {
                    self.columns.push(column);
                }
            }
        }
    }

    #[inline(always)]
    fn words(&self, column: Column) -> &[u64] {
        &self.bits[column.start..][..self.width]
    }

    #[inline(always)]
    fn is_inside_any(&self, column: Column, others: &[Column]) -> bool {
        let words = self.words(column);
        others.iter().any(|&other| {
            other.size >= column.size
                && iter::zip(words, self.words(other)).all(|(word, other)| word & !other == 0)
        })
    }

    /// Every column, cut down to the rows of `extent`.
    #[inline(always)]
    fn project(&self, extent: Column, cpu: Cpu) -> Vec<u64> {
        let width = extent.size.div_ceil(64);
        let mut projected = vec![0; self.columns.len() * width];
        let mut filled = 0;
        for (index, &mask) in self.words(extent).iter().enumerate() {
            if mask == 0 {
                continue;
            }
            let (target, shift) = (filled / 64, filled % 64);
            filled += mask.count_ones() as usize;
            let spills = filled > (target + 1) * 64;
            for (number, column) in self.columns.iter().enumerate() {
                let packed = cpu.extract(self.bits[column.start + index], mask);
                projected[number * width + target] |= packed << shift;
                if spills {
                    projected[number * width + target + 1] = packed >> (64 - shift);
                }
            }
        }
        projected
    }
}

impl Table for Bitmaps {
    fn children(&self) -> usize {
        self.columns.len() - self.closed
    }

    fn child_size(&self, child: usize) -> usize {
        self.columns[self.closed + child].size
    }

    fn enter(&self, child: usize, rows: &[u32], walker: &mut Walker) -> Step {
        let closed = self.closed + child;
        let extent = self.columns[closed];
        let mut child_rows = Vec::new();
        if !walker.only_counts() {
            child_rows.reserve(extent.size);
            all_ones(self.words(extent)).for_each(|bit| child_rows.push(rows[bit]));
        }
        let bits = accelerated(
            #[inline(always)]
            |cpu| self.project(extent, cpu),
        );
        if extent.size > 64 {
            return Self::visit(extent.size, bits, closed, &child_rows, walker);
        }
        let (closed, rest) = bits.split_at(closed);
        Words::visit(rest[0], closed, &rest[1..], &child_rows, walker)
    }

    fn describe(&self, rows: &[u32], findings: &mut Findings) {
        let mut covers = Vec::new();
        let mut in_covers = vec![0; self.width];
        // A column that is no cover lies inside a later one that is.
        for &column in self.columns.iter().rev() {
            if !self.is_inside_any(column, &covers) {
                covers.push(column);
                let words = self.words(column);
                findings.cover(all_ones(words).map(|bit| rows[bit]));
                iter::zip(&mut in_covers, words).for_each(|(union, word)| *union |= word);
            }
        }
        in_covers.iter_mut().for_each(|word| *word = !*word);
        let label = all_ones(&in_covers).next().and_then(|bit| rows.get(bit));
        findings.concept(rows.iter().copied(), label.copied());
    }
}
