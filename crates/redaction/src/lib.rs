//! The privacy defaults: what is taken out of a recorded request, and what stands in for it.
//!
//! The result depends on the request alone, never on a key, a machine or a day.
//!
//! ```
//! use redaction::redact_target;
//!
//! assert_eq!(redact_target("/books?page=2", None), "/books?page=2");
//! assert_eq!(
//!     redact_target("/login?user=ann&password=hunter2", None),
//!     "/login?user=ann&password={{secret:password:ann}}"
//! );
//! ```

mod headers;
mod key;
mod names;
mod patterns;
mod placeholder;
mod quick;
mod request;
mod stamp;
mod values;

pub use headers::{cookies, drop_client_headers, split_scheme};
pub use key::Key;
pub use names::{
    Sensitivity, is_secret_name, is_session_cookie, may_name_a_secret, sensitivity, words,
};
pub use patterns::{credentials_in, made_up_email, redact_text};
pub use placeholder::{Placeholder, Role, is_placeholder};
pub use request::{Hints, redact_request, redact_target};
pub use stamp::stamped_times;
pub use values::{is_uuid, looks_like_token};
