//! Among siblings that all changed, finds which became which.

use crate::tree::Node;

/// Past this many pairs, siblings are matched by position.
const MOST_PAIRS: usize = 40_000;

/// Indexes of two nodes that belong together.
pub(crate) struct Match {
    pub expected: usize,
    pub actual: usize,
}

/// A node with the hashes of its leaves, sorted.
struct Profile<'t> {
    node: &'t Node,
    leaves: Vec<u64>,
}

/// The matches that are most alike in all, among those that keep the order.
pub(crate) fn matches(old: &[&Node], new: &[&Node]) -> Vec<Match> {
    let is_obvious = matches!((old, new), ([old], [new]) if old.shape == new.shape);
    if is_obvious || !(1..=MOST_PAIRS).contains(&old.len().saturating_mul(new.len())) {
        let alike = (0..old.len().min(new.len())).filter(|at| old[*at].is_like(new[*at]));
        return alike
            .map(|at| Match {
                expected: at,
                actual: at,
            })
            .collect();
    }
    let (old, new) = (profiles(old), profiles(new));
    // best[i][j] is the highest score for old[i..] and new[j..].
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            let matched = old[i].score(&new[j]) + best[i + 1][j + 1];
            best[i][j] = matched.max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let mut matches = Vec::new();
    let (mut i, mut j) = (0, 0);
    while i < old.len() && j < new.len() {
        let score = old[i].score(&new[j]);
        if score > 0 && best[i][j] == score + best[i + 1][j + 1] {
            matches.push(Match {
                expected: i,
                actual: j,
            });
            (i, j) = (i + 1, j + 1);
        } else if best[i][j] == best[i + 1][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    matches
}

/// Puts the nodes of an unordered list in the order of those that they resemble most.
pub(crate) fn order_like(old: &[&Node], new: &mut Vec<&Node>) {
    if old.len().saturating_mul(new.len()) > MOST_PAIRS {
        return;
    }
    let old = profiles(old);
    new.sort_by_cached_key(|node| {
        let profile = Profile::of(node);
        (0..old.len())
            .rev()
            .max_by_key(|at| old[*at].score(&profile))
    });
}

fn profiles<'t>(nodes: &[&'t Node]) -> Vec<Profile<'t>> {
    nodes.iter().map(|node| Profile::of(node)).collect()
}

impl<'t> Profile<'t> {
    fn of(node: &'t Node) -> Self {
        let mut leaves = Vec::new();
        let mut pending = vec![node];
        while let Some(next) = pending.pop() {
            if next.fields.is_empty() && next.children.is_empty() {
                leaves.push(next.rough());
            }
            pending.extend(next.parts());
        }
        leaves.sort_unstable();
        leaves.dedup();
        Self { node, leaves }
    }

    /// 0 for nodes that must not be matched.
    fn score(&self, other: &Self) -> usize {
        if !self.node.is_like(other.node) {
            return 0;
        }
        let mut both = [&self.leaves, &other.leaves];
        both.sort_by_key(|leaves| leaves.len());
        let [fewer, more] = both;
        let shared = fewer
            .iter()
            .filter(|leaf| more.binary_search(leaf).is_ok())
            .count();
        let percent = shared * 100 / more.len();
        if self.node.shape == other.node.shape {
            return percent + 10;
        }
        // Two large blocks with little in common are one replacement, not many small changes.
        let are_strangers = more.len() >= 8 && percent < 25;
        if are_strangers { 0 } else { percent + 1 }
    }
}
