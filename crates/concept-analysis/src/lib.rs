//! Formal contexts, their concept lattices and the levels of their concepts.
//!
//! Rows, attributes and concepts are numbered from 0 with `u32`.
//!
//! ```
//! use concept_analysis::{ContextBuilder, levels_up_to};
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
//! ```

mod context;
mod level_rule;
mod low_levels;
mod names;
mod sets;

pub use context::{Context, ContextBuilder};
pub use level_rule::{LevelRule, Misplaced, levels};
pub use low_levels::levels_up_to;
pub use names::Names;
pub use sets::Sets;
