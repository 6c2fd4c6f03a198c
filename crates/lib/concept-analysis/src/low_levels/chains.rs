//! A row's height from its supersets: a greedy chain first, and an exact search if that
//! settles nothing.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use foldhash::HashMap;

use super::ranked::Bits;
use super::{OutOfSteps, Search};
use crate::Sets;
use crate::cpu::is_inside_any;

pub(super) struct Chains<'a> {
    search: &'a Search,
    row: u32,
    /// The row and its supersets so far.
    extent: Vec<u32>,
    /// The sketch of the greedy chain's last set, and the chain's length.
    greedy: (Bits, u32),
    /// The length of the longest chain that is known.
    best: u32,
    /// A value for each attribute; all are 0 between uses.
    cells: Vec<u64>,
}

impl<'a> Chains<'a> {
    pub(super) fn new(search: &'a Search) -> Self {
        Self {
            search,
            row: 0,
            extent: Vec::new(),
            greedy: Default::default(),
            best: 0,
            cells: vec![0; search.table.attributes()],
        }
    }

    pub(super) fn start(&mut self, row: u32) {
        self.row = row;
        self.extent.clear();
        self.extent.push(row);
        self.greedy.1 = 0;
        self.best = 1;
    }

    /// Takes a strict superset, and breaks once the row is known to be too high.
    #[inline]
    pub(super) fn add(&mut self, superset: u32) -> ControlFlow<()> {
        self.extent.push(superset);
        let height = self.search.height(superset).max(1);
        let sketches = &self.search.table.sketches;
        let sketch = &sketches[superset as usize];
        let (last, length) = &self.greedy;
        let common: Bits = std::array::from_fn(|word| last[word] & sketch[word]);
        if height > *length {
            self.greedy = (*sketch, height);
        } else if common != *last && common != sketches[self.row as usize] {
            self.greedy = (common, length + 1);
        }
        self.best = self.greedy.1 + 1;
        if self.is_too_high() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// The row's height, or some height past the bound if it is too high.
    pub(super) fn height(&mut self) -> Result<u32, OutOfSteps> {
        if self.can_improve(0, self.extent.len()) {
            let extent = self.extent.clone();
            self.search_lists(&extent, 0, &mut HashMap::default())?;
        }
        Ok(self.best)
    }

    fn is_too_high(&self) -> bool {
        self.best > self.search.bound
    }

    /// Whether `sets` more sets after `depth` would make a longer chain, and one is still wanted.
    fn can_improve(&self, depth: u32, sets: usize) -> bool {
        depth as usize + sets > self.best as usize && !self.is_too_high()
    }

    /// Follows every promising chain down from an extent that has `depth` extents above it.
    /// `visited` has the greatest depth at which each extent was searched.
    fn search_lists(
        &mut self,
        extent: &[u32],
        depth: u32,
        visited: &mut HashMap<Vec<u32>, u32>,
    ) -> Result<(), OutOfSteps> {
        self.best = self.best.max(depth + 1);
        if !self.can_improve(depth, extent.len()) || visited.get(extent) >= Some(&depth) {
            return Ok(());
        }
        let rows = &self.search.table.rows;
        let cells: usize = extent.iter().map(|&row| rows[row].len()).sum();
        self.search.spend(cells * 8)?;
        if extent.len() <= 64 {
            let columns = self.columns_as_words(extent);
            let whole = u64::MAX >> (64 - extent.len());
            return self.search_words(whole, &columns, depth, &mut HashMap::default());
        }
        let columns = self.columns_as_lists(extent);
        let mut parts: Vec<&[u32]> = columns.iter().collect();
        parts.retain(|part| part.len() < extent.len());
        parts.sort_unstable_by_key(|&part| (Reverse(part.len()), part));
        parts.dedup();
        if self.can_improve(depth, parts.len() + 1) {
            for &part in &parts {
                self.search_lists(part, depth + 1, visited)?;
                // One row less costs a chain one set at most, so no other part can do better.
                if part.len() + 1 == extent.len() {
                    break;
                }
            }
        }
        visited.insert(extent.to_vec(), depth);
        Ok(())
    }

    /// As [`Self::search_lists`], with extents as single words.
    fn search_words(
        &mut self,
        extent: u64,
        columns: &[u64],
        depth: u32,
        visited: &mut HashMap<u64, u32>,
    ) -> Result<(), OutOfSteps> {
        self.best = self.best.max(depth + 1);
        let size = extent.count_ones();
        if !self.can_improve(depth, size as usize) || visited.get(&extent) >= Some(&depth) {
            return Ok(());
        }
        let parts = columns.iter().map(|column| column & extent);
        let mut parts: Vec<u64> = parts.filter(|&part| part != 0 && part != extent).collect();
        if let Some(&all_but_one) = parts.iter().find(|part| part.count_ones() + 1 == size) {
            return self.search_words(all_but_one, &parts, depth + 1, visited);
        }
        self.search.spend(columns.len() * 32)?;
        visited.insert(extent, depth);
        parts.sort_unstable();
        parts.dedup();
        if !self.can_improve(depth, parts.len() + 1) {
            return Ok(());
        }
        parts.sort_by_cached_key(|part| Reverse(part.count_ones()));
        for (index, &part) in parts.iter().enumerate() {
            if self.can_improve(depth + 1, part.count_ones() as usize)
                && !is_inside_any(part, &parts[..index])
            {
                self.search_words(part, &parts, depth + 1, visited)?;
            }
        }
        Ok(())
    }

    /// Folds each of the extent's rows, by its place, into the cells of its attributes,
    /// and gives the attributes that were met.
    fn gather(&mut self, extent: &[u32], fold: impl Fn(u64, usize) -> u64) -> Vec<usize> {
        let mut met = Vec::new();
        for (place, &row) in extent.iter().enumerate() {
            for &attribute in &self.search.table.rows[row] {
                let cell = &mut self.cells[attribute as usize];
                if *cell == 0 {
                    met.push(attribute as usize);
                }
                *cell = fold(*cell, place);
            }
        }
        met
    }

    fn columns_as_words(&mut self, extent: &[u32]) -> Vec<u64> {
        let met = self.gather(extent, |word, place| word | 1 << place);
        let take = |attribute: usize| std::mem::take(&mut self.cells[attribute]);
        met.into_iter().map(take).collect()
    }

    fn columns_as_lists(&mut self, extent: &[u32]) -> Sets {
        let met = self.gather(extent, |size, _| size + 1);
        let number = |(column, &attribute): (u64, &usize)| {
            std::mem::replace(&mut self.cells[attribute], column) as usize
        };
        let sizes: Vec<usize> = (0..).zip(&met).map(number).collect();
        let mut columns = Sets::with_sizes(&sizes);
        for &row in extent {
            for &attribute in &self.search.table.rows[row] {
                columns.put(self.cells[attribute as usize] as usize, row);
            }
        }
        for attribute in met {
            self.cells[attribute] = 0;
        }
        columns.finish()
    }
}
