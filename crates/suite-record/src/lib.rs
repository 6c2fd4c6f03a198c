//! A reverse proxy that passes traffic through unchanged and writes a capture of it.
//!
//! ```
//! use std::io::{Read, Write};
//! use std::net::{TcpListener, TcpStream};
//!
//! use clap::Parser;
//!
//! let application = TcpListener::bind("127.0.0.1:0")?;
//! let upstream = format!("--upstream=http://{}", application.local_addr()?);
//! std::thread::spawn(move || {
//!     let (mut stream, _) = application.accept()?;
//!     stream.read(&mut [0; 1024])?;
//!     stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n")
//! });
//!
//! let folder = tempfile::tempdir()?;
//! std::env::set_current_dir(&folder)?;
//! let line = ["suite-record", "--listen=127.0.0.1:0", &upstream, "-o=capture", "--key-file=key"];
//! let server = suite_record::Cli::parse_from(line).bind()?;
//!
//! let mut visitor = TcpStream::connect(server.address()?)?;
//! visitor.write_all(b"GET /in?password=hunter2 HTTP/1.1\r\nHost: shop.test\r\n\r\n")?;
//! let visit = async { drop(tokio::task::spawn_blocking(move || visitor.read(&mut [0; 1024])).await) };
//! let counts = server.run_until(visit, |warning| eprintln!("{warning}"));
//!
//! assert_eq!(counts.to_string(), "recorded 1 request");
//! assert!(std::fs::read_to_string("capture")?.contains("/in?password={{secret:password}}"));
//! # anyhow::Ok(())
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
pub use counts::Counts;
pub use server::Server;
