//! A reverse proxy that passes traffic through unchanged and writes a capture of it.
//!
//! ```
//! use clap::Parser;
//!
//! let line = ["suite-record", "--listen", "127.0.0.1:8081", "--upstream", "http://127.0.0.1:8080"];
//! assert!(suite_record::Cli::try_parse_from(line).is_ok());
//! ```

mod cli;
mod counts;
mod entry;
mod output;
mod proxy;
mod recorder;
mod server;
mod tap;
mod upstream;

pub use cli::Cli;
