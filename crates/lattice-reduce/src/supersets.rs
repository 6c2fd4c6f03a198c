//! Which of many sets contain a given one.

use concept_analysis::Sets;

pub struct Supersets<'a> {
    sets: &'a Sets,
    /// For each member, the sets that have it.
    holders: Sets,
    sketches: Vec<u64>,
    all: Vec<u32>,
}

impl<'a> Supersets<'a> {
    /// The sets list numbers below `universe`, in rising order.
    pub fn new(sets: &'a Sets, universe: usize) -> Self {
        Self {
            sets,
            holders: sets.transposed(universe),
            sketches: sets.iter().map(sketch).collect(),
            all: (0..sets.len() as u32).collect(),
        }
    }

    /// The sets that have all these members, in rising order.
    pub fn of(&self, members: &[u32]) -> impl Iterator<Item = u32> {
        let lists = members.iter().map(|&member| &self.holders[member]);
        let rarest = lists.min_by_key(|list| list.len()).unwrap_or(&self.all);
        let wanted = sketch(members);
        rarest.iter().copied().filter(move |&set| {
            wanted & !self.sketches[set as usize] == 0
                && (members.iter()).all(|member| self.sets[set].binary_search(member).is_ok())
        })
    }
}

/// A set's bits are among those of any set that contains it.
fn sketch(members: &[u32]) -> u64 {
    members
        .iter()
        .fold(0, |bits, member| bits | 1 << (member % 64))
}
