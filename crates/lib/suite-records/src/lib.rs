//! The records that session-suite's tools exchange, one JSON object a line.
//!
//! ```
//! use suite_records::{Kind, Reader, Row, Writer};
//!
//! let input = r#"{"type":"row","session":"a","attrs":["GET /"]}"#;
//! let mut out = Writer::new(Vec::new(), "memory");
//! Reader::new(input.as_bytes(), "example").for_each(|line| {
//!     if line.kind == Kind::Row {
//!         let row: Row = line.parse()?;
//!         out.record(&row)?;
//!     }
//!     Ok(())
//! })?;
//! assert_eq!(out.into_inner()?, format!("{input}\n").as_bytes());
//! # anyhow::Ok(())
//! ```

mod block;
mod body;
mod capture;
mod coverage;
mod exchange;
mod finding;
mod frame;
mod gate;
mod lattice;
mod lines;
mod links;
pub mod matrix;
mod parallel;
mod plain;
mod reader;
pub mod scan;
mod session;
mod session_key;
mod spool;
mod text;
mod writer;

pub use block::{Block, Kind, Line};
pub use body::Body;
pub use capture::{Capture, Offered};
pub use coverage::{CoverageCounts, CoverageSummary, FileCoverage, LineRange, spell_ranges};
pub use exchange::{Departure, Exchange, Rebound, Response};
pub use finding::{Comparison, Excerpt, Finding, Sighting};
pub use frame::{Close, Failure, Open, UpstreamFailure};
pub use lattice::{Concept, Row, is_base_attribute};
pub use lines::{LineChunks, LineTooLong, decode_text};
pub use links::{Links, NEEDED, SameSecret, Setup, Use, is_only_needed};
pub use parallel::{map_in_order, map_sized_in_order};
pub use plain::{PlainRequest, PlainSession};
pub use reader::Reader;
pub use session::{
    Expected, Headers, LiveValue, REFERER, Request, Session, SessionHead, header, is_read_method,
    rank, write_method,
};
pub use session_key::session_key;
pub use spool::{Place, Spool};
pub use text::Text;
pub use writer::{Writer, append_escaped, append_record};

/// The longest record that a tool reads or writes, in bytes.
pub const MAX_RECORD_BYTES: usize = 128 << 20;

/// The version of the record formats, named in every [`Open`] record.
pub const FORMAT_VERSION: u32 = 1;
