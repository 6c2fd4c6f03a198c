//! Findings for people and for CI servers.

pub(crate) mod junit;
pub(crate) mod text;
