//! `make_sessions` on small written logs, and on generated ones against a plain implementation.

mod by_address;
mod by_cookie;
mod carry;
mod privacy;
mod support;
