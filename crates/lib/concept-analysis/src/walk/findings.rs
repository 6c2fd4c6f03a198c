//! Concepts as a walk describes them.

/// One concept. Its key is the wrapping sum of its rows' keys.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(crate) key: u64,
    /// The number of its lower covers, an empty bottom aside.
    pub(crate) covers: u32,
}

/// The concepts that one walker found.
pub(crate) struct Findings<'a> {
    row_keys: &'a [u64],
    pub(crate) concepts: Vec<Found>,
    /// The keys of each concept's lower covers, concept after concept.
    pub(crate) cover_keys: Vec<u64>,
    /// Rows, each with the key of the concept that it labels.
    pub(crate) labels: Vec<(u32, u64)>,
    open_covers: u32,
}

impl<'a> Findings<'a> {
    pub(super) fn new(row_keys: &'a [u64]) -> Self {
        Self {
            row_keys,
            concepts: Vec::new(),
            cover_keys: Vec::new(),
            labels: Vec::new(),
            open_covers: 0,
        }
    }

    pub(super) fn edges(&self) -> u64 {
        self.cover_keys.len() as u64
    }

    /// Adds a lower cover to the concept that [`Self::concept`] will record next.
    #[inline(always)]
    pub(super) fn cover(&mut self, extent: impl Iterator<Item = u32>) {
        let key = self.key(extent);
        self.cover_keys.push(key);
        self.open_covers += 1;
    }

    /// `label` is the row that is in no lower cover. Since rows are distinct, there is one at most.
    #[inline(always)]
    pub(super) fn concept(&mut self, extent: impl Iterator<Item = u32>, label: Option<u32>) {
        let key = self.key(extent);
        let covers = std::mem::take(&mut self.open_covers);
        self.concepts.push(Found { key, covers });
        self.labels.extend(label.map(|row| (row, key)));
    }

    #[inline(always)]
    fn key(&self, extent: impl Iterator<Item = u32>) -> u64 {
        extent.fold(0, |key, row| key.wrapping_add(self.row_keys[row as usize]))
    }
}
