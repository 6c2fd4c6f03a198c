//! Small set covers with lower bounds, and the most coverage for a budget.
//!
//! Every search is bounded by steps and not by time, so the same problem and seed
//! give the same answer on any machine.
//!
//! ```
//! use set_cover::{Problem, cheapest_cover, greedy_cover};
//!
//! let sets = [vec![0, 1, 3, 4], vec![0, 1, 2], vec![3, 4, 5]];
//! let problem = Problem::new(sets.into_iter().collect(), vec![1; 3], 6);
//! assert_eq!(greedy_cover(&problem), [0, 1, 2]);
//!
//! let cover = cheapest_cover(&problem, 0);
//! assert_eq!(cover.sets, [1, 2]);
//! assert_eq!(cover.lower_bound, 2);
//! ```

mod budget;
mod cheapest;
mod coverage;
mod dive;
mod greedy;
mod hgs;
mod kernel;
mod local_search;
mod pricing;
mod problem;
mod relaxation;

pub use budget::best_within;
pub use cheapest::{Cover, cheapest_cover};
pub use greedy::{greedy_cover, heaviest_first};
pub use hgs::hgs_cover;
pub use problem::Problem;
