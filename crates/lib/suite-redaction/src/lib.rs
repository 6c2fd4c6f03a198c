//! The privacy defaults: what is taken out of a recorded request, and what stands in for it.
//!
//! What [`renumber_emails`] leaves of a session depends on that session alone, never on a key,
//! a machine or a day.
//!
//! ```
//! use suite_redaction::redact_target;
//!
//! assert_eq!(redact_target("/books?page=2", None), "/books?page=2");
//! assert_eq!(
//!     redact_target("/login?user=ann&password=hunter2", None),
//!     "/login?user=ann&password={{secret:password:ann}}"
//! );
//! ```

mod address;
mod cookie;
mod disguise;
mod email;
mod headers;
mod key;
mod made_up;
mod names;
mod opaque;
mod path;
mod patterns;
mod placeholder;
mod quick;
mod request;
mod stamp;
mod values;

pub use address::{addresses_in, redact_host};
pub use cookie::{cookies, is_cookie_name, named_cookies};
pub use email::{is_made_up_email, level_emails, made_up_email, renumber_emails};
pub use headers::{drop_client_headers, split_credentials, split_scheme};
pub use key::Key;
pub use made_up::SecretSort;
pub use names::{
    Sensitivity, account_rank, is_secret_name, is_session_cookie, may_name_a_secret, sensitivity,
    words,
};
pub use patterns::{credentials_in, redact_text};
pub use placeholder::{Placeholder, Role, is_placeholder};
pub use request::{Hints, is_page_number, redact_agent, redact_request, redact_target};
pub use stamp::stamped_times;
pub use values::{is_random_name, is_uuid, looks_like_token};
