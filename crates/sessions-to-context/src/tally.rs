//! The totals of a run, and whether its attributes look right.

use std::fmt;

use foldhash::HashMap;
use suite_cli::{counted, grouped};
use suite_records::{Close, is_base_attribute};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub(crate) struct Tally {
    pub sessions_in: u64,
    pub requests_in: u64,
    pub crawlers: u64,
    pub without_attributes: u64,
    sessions: u64,
    requests: u64,
    /// By hash, so that millions of rich attributes take little room.
    attributes: HashMap<u64, Usage>,
}

#[derive(Clone, Copy)]
struct Usage {
    is_base: bool,
    is_shared: bool,
}

impl Tally {
    pub fn keep(&mut self, requests: usize, attributes: &[&str]) {
        self.sessions += 1;
        self.requests += requests as u64;
        for attribute in attributes {
            self.attributes
                .entry(xxh3_64(attribute.as_bytes()))
                .and_modify(|usage| usage.is_shared = true)
                .or_insert_with(|| Usage {
                    is_base: is_base_attribute(attribute),
                    is_shared: false,
                });
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.sessions_in += other.sessions_in;
        self.requests_in += other.requests_in;
        self.crawlers += other.crawlers;
        self.without_attributes += other.without_attributes;
        self.sessions += other.sessions;
        self.requests += other.requests;
        for (hash, usage) in other.attributes {
            self.attributes
                .entry(hash)
                .and_modify(|known| known.is_shared = true)
                .or_insert(usage);
        }
    }

    pub fn close(&self, tool: &str) -> Close {
        Close::new(tool)
            .with("sessions_in", self.sessions_in)
            .with("requests_in", self.requests_in)
            .with("sessions", self.sessions)
            .with("requests", self.requests)
            .with("crawlers", self.crawlers)
            .with("without_attributes", self.without_attributes)
            .with("attributes", self.attributes.len() as u64)
    }

    /// Why the base requests would reduce too little or too much. Small samples prove neither.
    pub fn doubt(&self) -> Option<String> {
        let base = || self.attributes.values().filter(|usage| usage.is_base);
        let (all, lone) = (
            base().count() as u64,
            base().filter(|usage| !usage.is_shared).count() as u64,
        );
        if all >= 30 && lone * 2 > all {
            let (lone, all) = (grouped(lone), grouped(all));
            Some(format!(
                "{lone} of {all} base requests occur in one session only, so paths may hold names or slugs"
            ))
        } else if (1..=3).contains(&all) && self.sessions >= 20 && self.requests >= 50 {
            Some(format!(
                "all traffic has only {}, so a parameter may choose the page",
                counted(all, "base request")
            ))
        } else {
            None
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let attributes = counted(self.attributes.len() as u64, "attribute");
        write!(f, "{} with {attributes}", counted(self.sessions, "session"))?;
        if self.sessions < self.sessions_in {
            let (crawlers, empty) = (grouped(self.crawlers), grouped(self.without_attributes));
            write!(
                f,
                "; dropped {crawlers} of crawlers and {empty} with no attribute"
            )?;
        }
        Ok(())
    }
}
