//! Formal contexts, their concept lattices and the levels of their concepts.
//!
//! Rows, attributes and concepts are numbered from 0 with `u32`.
//!
//! ```
//! use concept_analysis::{ContextBuilder, Lattice, Limit, levels_up_to};
//!
//! let mut builder = ContextBuilder::default();
//! builder.add(["home", "cart"]);
//! builder.add(["home", "help"]);
//! let home = builder.add(["home"]);
//! assert_eq!(builder.add(["home", "home"]), home);
//! let context = builder.finish();
//!
//! assert_eq!(levels_up_to(&context, 1), [Some(1), Some(1), None]);
//! assert_eq!(levels_up_to(&context, 2), [Some(1), Some(1), Some(2)]);
//!
//! let lattice = Lattice::build(&context, Limit::NONE, &|_| {})?;
//! let top = lattice.concept_of_row()[home as usize];
//! assert_eq!(lattice.lower()[top], [1, 2]);
//! # Ok::<(), concept_analysis::TooLarge>(())
//! ```

mod context;
mod cpu;
mod diagram;
mod distinct_sets;
mod lattice;
mod level_rule;
mod limit;
mod low_levels;
mod names;
mod sets;
#[cfg(test)]
mod tests;
mod update;
mod walk;

pub use context::{Context, ContextBuilder};
pub use lattice::{Lattice, count_concepts};
pub use level_rule::{LevelRule, Misplaced, levels};
pub use limit::{Limit, MAX_DEPTH, Progress, TooLarge};
pub use low_levels::levels_up_to;
pub use names::Names;
pub use sets::Sets;
pub use update::UpdateError;
