//! Sessions that use what others made: an id, a slug, an upload, an account.
//!
//! The [`Ledger`] reads the [`Step`]s of all sessions in order of time, and finds the writes that each
//! request needs. A [`Graph`] gives all that a choice of sessions needs, cut down to the requests
//! that matter. [`Sessions`] holds a suite, and says in which [`Turn`]s it is to run.
//!
//! ```
//! use session_needs::{Order, Sessions};
//! use suite_records::Reader;
//!
//! let suite = r#"
//! {"type":"session","id":"reader","requests":[{"time":"2025-03-10T11:00:00Z","method":"GET","target":"/notes/7"}]}
//! {"type":"session","id":"writer","requests":[{"time":"2025-03-10T10:00:00Z","method":"POST","target":"/notes"}]}"#;
//! let sessions = Sessions::read(Reader::new(suite.as_bytes(), "example"), None, |_| Ok(()))?;
//! assert_eq!(sessions.in_order(Order::Recorded), [1, 0]);
//! # anyhow::Ok(())
//! ```

mod cut;
mod graph;
mod ledger;
mod order;
mod outline;
mod sessions;
mod step;
mod turns;

pub use graph::{Graph, Kept, Size};
pub use ledger::{Ledger, Link, MAX_KEYS, Source, Write};
pub use order::{Order, needed_first};
pub use outline::Outline;
pub use sessions::{Listed, Sessions};
pub use step::{
    Account, Change, Distance, Key, Mention, Name, Outcome, Pick, Secret, SecretUse, Shown,
    ShownValue, Step, key,
};
pub use turns::Turn;
