//! Many short lists of numbers in one allocation.

use std::ops::{Index, Range};

use rayon::prelude::*;

/// A list of lists of numbers, indexed by `u32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sets {
    members: Vec<u32>,
    /// Set `n` lies between `bounds[n]` and `bounds[n + 1]`.
    bounds: Vec<usize>,
}

impl Default for Sets {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            bounds: vec![0],
        }
    }
}

impl Sets {
    /// Appends a set and returns its number.
    #[inline]
    pub fn push(&mut self, members: impl IntoIterator<Item = u32>) -> u32 {
        self.members.extend(members);
        self.bounds.push(self.members.len());
        self.len() as u32 - 1
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The sum of the sets' sizes.
    pub fn total(&self) -> usize {
        self.members.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + DoubleEndedIterator + Clone {
        let bounds = self.bounds.windows(2);
        bounds.map(|pair| &self.members[pair[0]..pair[1]])
    }

    /// For each number below `universe`, the sets that hold it, in rising order.
    pub fn transposed(&self, universe: usize) -> Self {
        let mut transposed = Self::with_sizes(&self.frequencies(universe));
        for (number, set) in (0..).zip(self.iter()) {
            for &member in set {
                transposed.put(member as usize, number);
            }
        }
        transposed.finish()
    }

    /// For each number below `universe`, how many sets hold it.
    pub fn frequencies(&self, universe: usize) -> Vec<usize> {
        let mut frequencies = vec![0; universe];
        for &member in &self.members {
            frequencies[member as usize] += 1;
        }
        frequencies
    }

    pub(crate) fn with_capacity(sets: usize, total: usize) -> Self {
        let mut bounds = Vec::with_capacity(sets + 1);
        bounds.push(0);
        Self {
            members: Vec::with_capacity(total),
            bounds,
        }
    }

    /// Room for sets of these sizes, to be filled in any order.
    pub(crate) fn with_sizes(sizes: &[usize]) -> Unfilled {
        let mut bounds = Vec::with_capacity(sizes.len() + 1);
        bounds.push(0);
        let mut total = 0;
        for size in sizes {
            bounds.push(total);
            total += size;
        }
        let members = vec![0; total];
        Unfilled(Self { members, bounds })
    }

    /// Appends a set in rising order, whatever the order of `members`.
    #[inline]
    pub(crate) fn push_sorted(&mut self, members: impl IntoIterator<Item = u32>) {
        let start = self.members.len();
        self.push(members);
        self.members[start..].sort_unstable();
    }

    /// Appends a run of another's sets, with each member mapped.
    pub(crate) fn copy_from(&mut self, other: &Self, run: Range<u32>, map: impl Fn(&u32) -> u32) {
        let bounds = &other.bounds[run.start as usize..=run.end as usize];
        let (start, offset) = (bounds[0], self.members.len());
        let members = &other.members[start..bounds[run.len()]];
        self.members.extend(members.iter().map(map));
        let ends = bounds[1..].iter().map(|end| end - start + offset);
        self.bounds.extend(ends);
    }

    /// Brings scattered sets into the cache. In a loop this short, the waits for them overlap.
    #[inline]
    pub(crate) fn preload(&self, numbers: &[u32]) {
        let last = |&number: &u32| self[number].last().copied().unwrap_or(0);
        std::hint::black_box(numbers.iter().map(last).fold(0, |all, last| all ^ last));
    }

    /// The sets in another order, each as `push` makes it. It runs on all threads.
    pub(crate) fn rearranged(
        &self,
        order: &[u32],
        push: impl Fn(&[u32], &mut Self) + Sync,
    ) -> Self {
        const PIECE: usize = 2048;
        let make_piece = |numbers: &[u32]| {
            self.preload(numbers);
            let total = numbers.iter().map(|&number| self[number].len()).sum();
            let mut piece = Self::with_capacity(numbers.len(), total);
            for &number in numbers {
                push(&self[number], &mut piece);
            }
            piece
        };
        let mut all = Self::with_capacity(order.len(), self.total());
        // A few pieces at a time, so that they are joined while they are still in the cache.
        for round in order.chunks(PIECE * 8 * rayon::current_num_threads()) {
            for piece in round.par_chunks(PIECE).map(make_piece).collect::<Vec<_>>() {
                all.copy_from(&piece, 0..piece.len() as u32, |&same| same);
            }
        }
        all
    }
}

/// The place of each number in an order of all of them.
pub(crate) fn places(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    for (place, &number) in (0..).zip(order) {
        places[number as usize] = place;
    }
    places
}

/// [`Sets`] whose sizes are known. Each set's end moves on from its start as it is filled.
pub(crate) struct Unfilled(Sets);

impl Unfilled {
    #[inline]
    pub(crate) fn put(&mut self, set: usize, member: u32) {
        let end = &mut self.0.bounds[set + 1];
        self.0.members[*end] = member;
        *end += 1;
    }

    pub(crate) fn finish(self) -> Sets {
        self.0
    }
}

/// Writes into `common` what two rising lists share.
pub(crate) fn intersect(a: &[u32], b: &[u32], common: &mut Vec<u32>) {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    common.clear();
    common.extend_from_slice(short);
    if long.len() / 16 > short.len() {
        return common.retain(|member| long.binary_search(member).is_ok());
    }
    let (mut in_short, mut in_long, mut kept) = (0, 0, 0);
    while let (Some(&x), Some(&y)) = (short.get(in_short), long.get(in_long)) {
        common[kept] = x;
        kept += usize::from(x == y);
        in_short += usize::from(x <= y);
        in_long += usize::from(y <= x);
    }
    common.truncate(kept);
}

impl Index<u32> for Sets {
    type Output = [u32];

    #[inline]
    fn index(&self, number: u32) -> &[u32] {
        let number = number as usize;
        &self.members[self.bounds[number]..self.bounds[number + 1]]
    }
}

impl<S: IntoIterator<Item = u32>> FromIterator<S> for Sets {
    fn from_iter<I: IntoIterator<Item = S>>(sets: I) -> Self {
        let mut all = Self::default();
        for set in sets {
            all.push(set);
        }
        all
    }
}
