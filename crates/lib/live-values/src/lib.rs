//! Values that an application hands out and expects back: tokens, and the ids of what it created.
//!
//! A [`Capturer`] notes where each response offered which values, as keyed hashes.
//! [`requests_of`] ties each field of a session to the place that its value came from.
//! At replay, [`LivePages`] finds what the live response offers in that place.
//!
//! ```
//! use live_values::{Capturer, Keep, Observed, requests_of};
//! use suite_records::Request;
//!
//! let capturer = Capturer::new(suite_redaction::Key::random().unwrap(), Keep::default());
//! let html = vec![("Content-Type".to_owned(), "text/html".to_owned())];
//! let visit = |target: &str, page: &str| {
//!     capturer.capture(Observed {
//!         client: "203.0.113.9",
//!         host: None,
//!         request: Request { method: "GET".into(), target: target.into(), ..Request::default() },
//!         response_headers: &html,
//!         response_body: Some(page.as_bytes()),
//!     })
//! };
//! let requests = requests_of(vec![visit("/", "<a href=/orders/17>Mine</a>"), visit("/orders/17", "")]);
//! assert_eq!(requests[1].live[0].place, "link:/orders/*>path:2");
//! ```

mod activity;
mod affinity;
mod bind;
mod capture;
mod choose;
mod encoding;
mod fields;
mod focus;
mod html;
mod learnt;
mod markup;
mod page;
mod pages;
mod partial;
mod purpose;
mod refusal;
mod script;
mod secrets;
mod selector;
mod shape;
mod stand_ins;

pub use activity::{Activity, activity_of_logged};
pub use bind::{requests_and_activity, requests_of};
pub use capture::{Capturer, Keep, Observed, keep_replayable_headers};
pub use encoding::{decode_body, decode_request_body, omit_packed_secrets};
pub use fields::{Addresses, SENT, is_word_in_link, name_of, sent_value};
pub use focus::Focus;
pub use page::{MAX_SCANNED_BYTES, Page, is_scanned, set_cookies};
pub use pages::{Found, LivePages};

pub use secrets::{Origin, SecretOrigins, SecretPlan};
pub use selector::Selector;
pub use shape::{may_vary, path_shape, redirect_shape};
pub use suite_records::REFERER;
