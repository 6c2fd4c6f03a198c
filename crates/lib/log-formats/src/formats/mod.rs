//! The text formats that are known without a description. Each `parse` gives `None` for a line of another format.

pub(crate) mod combined;
pub(crate) mod elb;
pub(crate) mod envoy;
pub(crate) mod haproxy;
pub(crate) mod notices;
mod quoted;
pub(crate) mod w3c;
