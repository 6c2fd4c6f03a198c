//! Finds the supersets of a group's rows.
//!
//! Only rows with the group's attribute can be supersets. They are indexed as far as
//! needed, longest first, in blocks that hold a bitmap for each attribute that the group uses.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::ranked::{BITS, Bits};
use super::{OutOfSteps, Search};
use crate::cpu::all_ones;
use crate::sets::intersect;

/// Steps that are taken before the search's shared allowance is charged.
const CHARGE_EVERY: usize = 100_000;

pub(super) struct Supersets<'a> {
    search: &'a Search,
    group: u32,
    /// The rows with the group's attribute, and how many of them were looked at.
    candidates: Cow<'a, [u32]>,
    looked_at: usize,
    /// The other attributes of the group's rows, in rising order.
    used: Vec<u32>,
    /// Each attribute's place in a block. Place 0 takes those that are not used.
    places: Vec<u32>,
    /// The row that each bit stands for.
    indexed: Vec<u32>,
    blocks: Vec<Bits>,
    common: Vec<u32>,
    uncharged: usize,
}

impl<'a> Supersets<'a> {
    pub(super) fn new(search: &'a Search) -> Self {
        Self {
            search,
            group: 0,
            candidates: Cow::default(),
            looked_at: 0,
            used: Vec::new(),
            places: vec![0; search.table.attributes()],
            indexed: Vec::new(),
            blocks: Vec::new(),
            common: Vec::new(),
            uncharged: 0,
        }
    }

    /// Starts on a group, of which these rows will be asked for, in this order.
    pub(super) fn prepare(&mut self, group: u32, rows: &[u32]) {
        let table = &self.search.table;
        self.candidates = if (group as usize) < table.attributes() {
            Cow::Borrowed(&table.rows_with[group])
        } else {
            rows.iter().flat_map(|&empty_row| 0..empty_row).collect()
        };
        self.group = group;
        self.looked_at = 0;
        self.indexed.clear();
        self.blocks.clear();
        for attribute in self.used.drain(..) {
            self.places[attribute as usize] = 0;
        }
        table.rows.preload(rows);
        for &attribute in rows.iter().flat_map(|&row| table.rows[row].iter().skip(1)) {
            if std::mem::replace(&mut self.places[attribute as usize], 1) == 0 {
                self.used.push(attribute);
            }
        }
        self.used.sort_unstable();
        for (place, &attribute) in (1..).zip(&self.used) {
            self.places[attribute as usize] = place;
        }
    }

    /// Gives the row's strict supersets, longest first, except some that are known to be too high.
    pub(super) fn for_each(
        &mut self,
        row: u32,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> Result<(), OutOfSteps> {
        let attributes = &self.search.table.rows[row];
        let longer_rows = self.search.table.longer_than[attributes.len()];
        for block in 0.. {
            let first = block * BITS;
            self.index_up_to(first + BITS, longer_rows);
            let Some(rows) = self.indexed.get(first..).filter(|rows| !rows.is_empty()) else {
                break;
            };
            self.uncharged += 8;
            let matches = self.matches(block, attributes.get(1..).unwrap_or_default());
            let mut found = all_ones(&matches).map_while(|bit| rows.get(bit).copied());
            if matches != Bits::default() && found.try_for_each(&mut visit).is_break() {
                break;
            }
        }
        if self.uncharged >= CHARGE_EVERY {
            self.search.spend(std::mem::take(&mut self.uncharged))?;
        }
        Ok(())
    }

    /// The block's rows that have all of these attributes.
    #[inline]
    fn matches(&self, block: usize, attributes: &[u32]) -> Bits {
        let bitmaps = &self.blocks[block * (self.used.len() + 1)..];
        let mut matches = [u64::MAX; 8];
        // A few attributes at a time, since a test after each would be hard to predict.
        for some in attributes.chunks(4) {
            for &attribute in some {
                let bitmap = &bitmaps[self.places[attribute as usize] as usize];
                matches = std::array::from_fn(|word| matches[word] & bitmap[word]);
            }
            if matches.iter().fold(0, |any, word| any | word) == 0 {
                break;
            }
        }
        matches
    }

    /// Indexes rows that are numbered below `end`, until `count` are indexed.
    #[inline]
    fn index_up_to(&mut self, count: usize, end: u32) {
        let first_new = self.indexed.len();
        while self.indexed.len() < count
            && let Some(&row) = self.candidates.get(self.looked_at)
            && row < end
        {
            self.looked_at += 1;
            if !self.search.is_too_high(row) {
                self.indexed.push(row);
            }
        }
        if self.indexed.len() == first_new {
            return;
        }
        let size = self.indexed.len().div_ceil(BITS) * (self.used.len() + 1);
        self.blocks.resize(size, Bits::default());
        self.search.table.rows.preload(&self.indexed[first_new..]);
        for position in first_new..self.indexed.len() {
            self.set_bits(position);
        }
    }

    #[inline]
    fn set_bits(&mut self, position: usize) {
        let mut attributes = &self.search.table.rows[self.indexed[position]];
        // A row that went everywhere is in every group, and must not be read whole in each.
        if attributes.len() / 32 > self.used.len() {
            intersect(attributes, &self.used, &mut self.common);
            attributes = &self.common;
        }
        let (block, bit) = (position / BITS, position % BITS);
        let bitmaps = &mut self.blocks[block * (self.used.len() + 1)..];
        let commoner = attributes.iter().rev();
        for &attribute in commoner.take_while(|&&attribute| attribute > self.group) {
            bitmaps[self.places[attribute as usize] as usize][bit / 64] |= 1 << (bit % 64);
        }
        self.uncharged += attributes.len();
    }
}
