//! Replays sessions against a running application, and says where it left the recording.
//!
//! ```
//! use std::io::{BufRead, BufReader, Write};
//!
//! use clap::Parser;
//! use suite_records::Reader;
//!
//! // An application that has lost its page.
//! let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
//! let target = format!("http://{}", listener.local_addr()?);
//! std::thread::spawn(move || {
//!     let (mut stream, _) = listener.accept()?;
//!     BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
//!     stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
//! });
//!
//! let suite = r#"{"type":"session","id":"a","requests":[{"method":"GET","target":"/","status":200}]}"#;
//! let flags = suite_replay::Cli::try_parse_from(["suite-replay", "--target", &target])?;
//! let mut exchanges = Vec::new();
//! let summary = flags.replay(Reader::new(suite.as_bytes(), "example"), &mut exchanges, |_, _| {})?;
//!
//! assert!(summary.left_the_recording());
//! assert!(String::from_utf8(exchanges)?.contains("status 404, recorded 200"));
//! # anyhow::Ok(())
//! ```

mod cli;
mod departures;
mod fill;
mod hidden;
mod jar;
mod made;
mod pace;
mod player;
mod reply;
mod rules;
mod run;
mod scrub;
mod secrets;
mod send;
mod suite;
mod tally;
mod transcript;

pub use cli::Cli;
pub use tally::Tally;

/// How a recorded request is to be sent and judged, for tools that hand a suite to other programs.
pub mod conduct {
    pub use crate::cli::parse_target;
    pub use crate::departures::{Recording, missing_body};
    pub use crate::fill::{NOT_FOUND, Recorded, is_in_referer, recorded_origin, wrong_value};
    pub use crate::pace::{MAX_HOLD, is_stamp_of, pause_between};
    pub use crate::secrets::Secrets;
    pub use crate::send::url_on;
    pub use crate::suite::{check_hosts, listed};
}
