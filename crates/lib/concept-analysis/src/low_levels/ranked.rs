//! A context in the order that the search wants.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::sets::places;
use crate::{Context, Sets};

/// 512 bits: a cache line.
pub(super) type Bits = [u64; 8];

pub(super) const BITS: usize = 512;

/// Rows are numbered from long to short, and attributes from rare to common.
pub(super) struct Ranked {
    pub(super) rows: Sets,
    /// Each row's number in the context.
    pub(super) original: Vec<u32>,
    /// For each length up to the greatest, how many rows are longer.
    pub(super) longer_than: Vec<u32>,
    /// The rows that have each attribute.
    pub(super) rows_with: Sets,
    /// The rows whose rarest attribute is each attribute; then the empty row, if there is one.
    pub(super) groups: Sets,
    /// Which of the [`BITS`] most common attributes each row has.
    pub(super) sketches: Vec<Bits>,
}

impl Ranked {
    pub(super) fn new(context: &Context) -> Self {
        let attributes = context.attributes().len();
        let ranks = ranks(&context.rows().frequencies(attributes));
        let original = longest_first(context.rows());
        let rows = context.rows().rearranged(&original, |row, rows| {
            rows.push_sorted(row.iter().map(|&attribute| ranks[attribute as usize]));
        });
        let (rows_with, (groups, sketches)) = rayon::join(
            || rows.transposed(attributes),
            || {
                let rarest = |row: &[u32]| [row.first().copied().unwrap_or(attributes as u32)];
                let rarest: Sets = rows.iter().map(rarest).collect();
                let numbers = (0..rows.len() as u32).into_par_iter();
                let sketches = numbers.map(|row| sketch(&rows[row], attributes));
                (rarest.transposed(attributes + 1), sketches.collect())
            },
        );
        Self {
            longer_than: longer_than(&rows),
            rows,
            original,
            rows_with,
            groups,
            sketches,
        }
    }

    pub(super) fn attributes(&self) -> usize {
        self.rows_with.len()
    }
}

fn ranks(frequencies: &[usize]) -> Vec<u32> {
    let mut rarest_first: Vec<u32> = (0..frequencies.len() as u32).collect();
    rarest_first.sort_by_key(|&attribute| frequencies[attribute as usize]);
    places(&rarest_first)
}

fn longest_first(rows: &Sets) -> Vec<u32> {
    let lengths = rows.iter().map(|row| Reverse(row.len() as u32));
    let mut numbered: Vec<_> = lengths.zip(0..).collect();
    numbered.sort_by_key(|&(length, _)| length);
    numbered.into_iter().map(|(_, row)| row).collect()
}

fn longer_than(longest_first: &Sets) -> Vec<u32> {
    let mut longer = Vec::new();
    for (shorter, row) in longest_first.iter().rev().enumerate() {
        longer.resize(row.len(), (longest_first.len() - shorter) as u32);
    }
    longer.push(0);
    longer
}

fn sketch(row: &[u32], attributes: usize) -> Bits {
    let mut bits = Bits::default();
    let from_commonest = row.iter().rev().map(|&rank| attributes - 1 - rank as usize);
    for bit in from_commonest.take_while(|&bit| bit < BITS) {
        bits[bit / 64] |= 1 << (bit % 64);
    }
    bits
}
