//! Formal contexts in the files that concept analysis tools exchange.
//!
//! ```
//! use context_formats::{Format, Table};
//!
//! let csv = ";wheels;engine;wings\nboat;0;1;0\nunicycle;1;0;0\n";
//! let mut table = Table::default();
//! let declared = context_formats::read(Format::Csv, csv.as_bytes(), "example", |name, attributes| {
//!     table.push(name, attributes);
//!     Ok(())
//! })?;
//! assert_eq!(declared, ["wheels", "engine", "wings"]);
//!
//! let mut con = Vec::new();
//! table.write(Format::Con, &mut con)?;
//! assert_eq!(con, b"boat: engine;\nunicycle: wheels;\n");
//! # anyhow::Ok(())
//! ```

mod cross_table;
mod cxt;
mod fimi;
mod lindig;
mod marks;
mod names;
mod source;
mod table;

use std::io::Read;

use anyhow::Result;

use crate::source::Source;
pub use crate::table::Table;

/// A file format for contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One object a line, as a list of its attributes (.dat)
    Fimi,
    /// Burmeister's format
    Cxt,
    /// A cross table: attributes across, objects down
    Csv,
    /// `object: attribute attribute;`, as Lindig's `concepts` reads it
    Con,
}

/// Hands each object's name and attributes to `visit`, in the file's order.
///
/// No two objects get the same name, but an object may list an attribute twice. The result
/// is the attributes that the file declares, in its order, which count for the lattice even
/// if no object has them. FIMI and `.con` declare none. `source` names the input in errors.
pub fn read(
    format: Format,
    input: impl Read,
    source: &str,
    mut visit: impl FnMut(&str, &[&str]) -> Result<()>,
) -> Result<Vec<String>> {
    let source = Source(source);
    match format {
        Format::Fimi => fimi::read(input, source, &mut visit).map(|()| Vec::new()),
        Format::Cxt => cxt::read(&source.whole_text(input)?, source, &mut visit),
        Format::Csv => cross_table::read(&source.whole_text(input)?, source, &mut visit),
        Format::Con => {
            lindig::read(&source.whole_text(input)?, source, &mut visit).map(|()| Vec::new())
        }
    }
}

/// The receiver of each object's name and attributes.
trait Visit: FnMut(&str, &[&str]) -> Result<()> {}

impl<F: FnMut(&str, &[&str]) -> Result<()>> Visit for F {}
