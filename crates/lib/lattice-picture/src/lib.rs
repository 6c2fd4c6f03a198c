//! Line diagrams of concept lattices, with sparse labels: an attribute stands above the highest
//! concept that has it, and an object below the lowest concept that holds it.
//!
//! ```
//! use lattice_picture::{Objects, Options, Picture};
//!
//! let mut objects = Objects::default();
//! objects.add("boat", ["engine"]);
//! objects.add("unicycle", ["wheels"]);
//! objects.add("airplane", ["engine", "wheels"]);
//!
//! let picture = Picture::new(&objects, |name| name == "airplane", &Options::default());
//! assert!(picture.caption().starts_with("The whole lattice: 4 concepts of 3 objects."));
//! assert!(picture.svg().starts_with("<svg"));
//! assert!(picture.dot().starts_with("digraph"));
//! ```

mod diagram;
mod dot;
mod frequent;
mod label;
mod layout;
mod objects;
mod svg;
#[cfg(test)]
mod tests;

pub use diagram::{MAX_CONCEPTS, Options, Picture};
pub use objects::Objects;
