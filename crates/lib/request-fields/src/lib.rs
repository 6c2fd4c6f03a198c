//! Lists the fields of an HTTP request, and replaces them in place.
//!
//! Only a replaced field changes: every other byte stays as it was sent.
//!
//! ```
//! use request_fields::Syntax;
//!
//! let mut names = Vec::new();
//! Syntax::Target.scan(b"/books/7?q=a+b", |field| names.push(format!("{}={}", field.name, field.value)));
//! assert_eq!(names, ["1=books", "2=7", "q=a b"]);
//!
//! let changed = Syntax::Json.rewrite(br#"{"id": 7, "n": 7}"#, |_, field| {
//!     (field.key == "id").then(|| "8".into())
//! });
//! assert_eq!(changed.unwrap(), br#"{"id": 8, "n": 7}"#);
//! ```

mod address;
mod dispatch;
mod field;
mod json;
mod multipart;
mod name;
mod syntax;
mod text;
mod urlencoded;
mod walk;

pub use address::is_private_address;
pub use dispatch::{graphql_operation, is_dispatch_name, is_graphql_name};
pub use field::{Field, NewValue, Part, Quoting, lossy, percent_decoded, percent_encoded};
pub use name::{WHOLE_NAME, scan_name};
pub use syntax::{Syntax, media_type};
pub use urlencoded::split_origin;
pub use walk::{rewrite_request, rewrite_text, visit_request};
