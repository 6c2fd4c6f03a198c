//! Exports a suite as a HAR file, or as Hurl files whose logins, tokens and created ids are live.
//!
//! ```
//! use suite_export::{Script, Writes};
//!
//! let session = serde_json::from_str(r#"{"id":"a1","requests":[
//!     {"method":"GET","target":"/new","status":200},
//!     {"method":"GET","target":"/notes/17","status":200,
//!      "live":[{"field":"path:2","from":0,"place":"json:/id"}]}]}"#)?;
//! let script = Script::of(session, Writes::OnLoopback)?;
//! assert!(script.text.contains(r#"id_0: jsonpath "$['id']""#));
//! assert!(script.text.contains("GET {{target}}/notes/{{id_url_0}}\nHTTP 200"));
//! # anyhow::Ok(())
//! ```

mod cli;
mod folder;
mod gaps;
mod har;
mod hurl;
mod suite;

pub use cli::Cli;
pub use hurl::{Script, Writes};
