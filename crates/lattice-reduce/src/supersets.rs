//! Which of many sets contain a given one.

use concept_analysis::Sets;

pub struct Supersets<'a> {
    sets: &'a Sets,
    /// For each member, the sets that have it.
    holders: Sets,
    sketches: Vec<Sketch>,
    all: Vec<u32>,
}

impl<'a> Supersets<'a> {
    /// The sets list numbers below `universe`, in rising order.
    pub fn new(sets: &'a Sets, universe: usize) -> Self {
        Self {
            sets,
            holders: sets.transposed(universe),
            sketches: sets.iter().map(Sketch::new).collect(),
            all: (0..sets.len() as u32).collect(),
        }
    }

    /// The sets that have all these members, in rising order.
    pub fn of(&self, members: &[u32]) -> impl Iterator<Item = u32> {
        let lists = members.iter().map(|&member| &self.holders[member]);
        let rarest = lists.min_by_key(|list| list.len()).unwrap_or(&self.all);
        let wanted = Sketch::new(members);
        rarest.iter().copied().filter(move |&set| {
            wanted.is_within(&self.sketches[set as usize])
                && (members.iter()).all(|member| self.sets[set].binary_search(member).is_ok())
        })
    }
}

/// A set's bits are among those of any set that contains it. Long sessions would fill one word.
struct Sketch([u64; 4]);

impl Sketch {
    fn new(members: &[u32]) -> Self {
        let mut words = [0; 4];
        for &member in members {
            words[member as usize / 64 % 4] |= 1 << (member % 64);
        }
        Self(words)
    }

    #[inline]
    fn is_within(&self, other: &Self) -> bool {
        let words = self.0.iter().zip(&other.0);
        words.fold(0, |stray, (ours, theirs)| stray | ours & !theirs) == 0
    }
}
