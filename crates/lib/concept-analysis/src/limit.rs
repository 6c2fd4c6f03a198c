//! Bounds on a lattice's size.

use std::{error, fmt};

/// The most attributes that the search for concepts adds one after another, not counting
/// those that others imply. Only lattices far beyond any computer come near it.
pub const MAX_DEPTH: usize = 256;

/// How large a lattice may be. Whether one fits does not depend on the number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub concepts: u64,
    /// The memory for building it, reckoned from its concepts, edges and intents.
    pub bytes: u64,
}

impl Limit {
    pub const NONE: Self = Self {
        concepts: u64::MAX,
        bytes: u64::MAX,
    };

    pub(crate) fn admit(self, size: Size) -> Result<(), TooLarge> {
        // Concepts are numbered with `u32`.
        if size.concepts > self.concepts || size.concepts >= u64::from(u32::MAX) {
            return Err(TooLarge::Concepts);
        }
        if size.bytes() > self.bytes {
            return Err(TooLarge::Memory);
        }
        Ok(())
    }
}

/// A lattice's size, or as much of it as is known.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub(crate) concepts: u64,
    pub(crate) edges: u64,
    /// The sum of the intents' sizes.
    pub(crate) intents: u64,
}

impl Size {
    /// At the peak of building, when each part exists in two orders.
    fn bytes(self) -> u64 {
        self.concepts * 80 + self.edges * 16 + self.intents * 8
    }
}

/// The bound that a lattice went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    Concepts,
    Memory,
    /// [`MAX_DEPTH`].
    Depth,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Concepts => write!(f, "the lattice has too many concepts"),
            Self::Memory => write!(f, "the lattice needs too much memory"),
            Self::Depth => write!(
                f,
                "the lattice is too large to go through: more than {MAX_DEPTH} attributes combine freely"
            ),
        }
    }
}

impl error::Error for TooLarge {}

/// Is told how many more concepts were found, from any thread.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);
