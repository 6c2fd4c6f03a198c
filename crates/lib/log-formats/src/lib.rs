//! From the bytes of a log to its requests.
//!
//! A [`Source`] is cut into [`Chunk`]s, which threads parse independently. What a line means depends
//! on no other line, except where its format says so.
//!
//! ```
//! use log_formats::{Entry, Options, Source, Tally};
//!
//! let log = r#"192.0.2.1 - - [10/Mar/2025:12:00:00 +0200] "GET /caf\xc3\xa9 HTTP/1.1" 200 12"#;
//! let (mut targets, mut tally) = (Vec::new(), Tally::default());
//! for chunk in Source::new("example", log.as_bytes(), &Options::default())? {
//!     tally.add(chunk?.parse(|line| {
//!         if let Entry::Hit(hit) = line.entry {
//!             targets.push(hit.target.to_owned());
//!         }
//!         Ok(())
//!     })?);
//! }
//! tally.check("example")?;
//! assert_eq!(targets, ["/caf%C3%A9"]);
//! # anyhow::Ok(())
//! ```

mod address;
mod chunk;
mod cleaner;
mod clock;
mod compression;
mod details;
mod endless;
mod escapes;
mod fields;
mod formats;
mod goreplay;
mod har;
mod hit;
mod json;
mod layout;
mod lines;
mod options;
mod reader;
mod request_line;
mod roles;
mod scan;
mod source;
mod split_lines;
mod tally;
mod wrapper;

pub use chunk::Chunk;
pub use fields::is_placeholder;
pub use hit::{Entry, HeaderLines, Hit, Line, Skip};
pub use options::{Flags, Options};
pub use source::Source;
pub use tally::Tally;

/// The longest line of a log, in bytes.
pub const MAX_LINE_BYTES: usize = 16 << 20;
