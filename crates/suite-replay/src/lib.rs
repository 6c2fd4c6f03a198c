//! Replays sessions against a running application, and says where it left the recording.
//!
//! ```
//! use clap::Parser;
//!
//! assert!(suite_replay::Cli::try_parse_from(["suite-replay", "--target", "http://127.0.0.1:8080"]).is_ok());
//! assert!(suite_replay::Cli::try_parse_from(["suite-replay", "--target", "ftp://127.0.0.1"]).is_err());
//! ```

mod cli;
mod departures;
mod fill;
mod jar;
mod player;
mod rules;
mod run;
mod scrub;
mod secrets;
mod send;
mod suite;
mod tally;
mod transcript;

pub use cli::Cli;

/// How a recorded request is to be sent and judged, for tools that hand a suite to other programs.
pub mod conduct {
    pub use crate::cli::parse_target;
    pub use crate::departures::{Recording, missing_body};
    pub use crate::fill::{NOT_FOUND, Recorded, is_in_referer, recorded_origin, wrong_value};
    pub use crate::secrets::Secrets;
    pub use crate::send::url_on;
    pub use crate::suite::{listed, write_method};
}
