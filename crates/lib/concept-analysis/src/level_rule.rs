//! Levels from a whole lattice's cover edges.

use std::{error, fmt};

use crate::Sets;

/// Where a concept goes when paths of several lengths lead to it from the bottom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LevelRule {
    /// One above the highest concept directly below: the longest path.
    #[default]
    Highest,
    /// One above the lowest concept directly below: the shortest path.
    Lowest,
    /// One above the highest of those concepts directly below that have the fewest attributes.
    Closest,
}

/// An edge that no lattice has: it leads to no concept, or to one without more attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misplaced {
    pub concept: u32,
    pub lower: u32,
}

impl fmt::Display for Misplaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { concept, lower } = self;
        write!(f, "concept {lower} cannot lie below concept {concept}")
    }
}

impl error::Error for Misplaced {}

/// Each concept's level, from the concepts directly below it and the size of its intent.
/// Concepts may be in any order.
pub fn levels(
    lower: &Sets,
    intent_size: impl Fn(u32) -> usize,
    rule: LevelRule,
) -> Result<Vec<u32>, Misplaced> {
    let sizes: Vec<usize> = (0..lower.len() as u32).map(intent_size).collect();
    let mut bottom_up: Vec<u32> = (0..lower.len() as u32).collect();
    bottom_up.sort_by_key(|&concept| std::cmp::Reverse(sizes[concept as usize]));

    let mut levels = vec![0; lower.len()];
    for concept in bottom_up {
        let covers = &lower[concept];
        let size = |other: u32| sizes.get(other as usize);
        if let Some(&lower) = covers.iter().find(|&&lower| size(lower) <= size(concept)) {
            return Err(Misplaced { concept, lower });
        }
        let level = |&lower: &u32| levels[lower as usize];
        let below = match rule {
            LevelRule::Highest => covers.iter().map(level).max(),
            LevelRule::Lowest => covers.iter().map(level).min(),
            LevelRule::Closest => {
                let fewest = covers.iter().map(|&lower| size(lower)).min();
                let closest = covers.iter().filter(|&&lower| Some(size(lower)) == fewest);
                closest.map(level).max()
            }
        };
        levels[concept as usize] = below.map_or(0, |level| level + 1);
    }
    Ok(levels)
}
