//! The suite's size under each heuristic, from `reduce --sweep`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::text::{Count, Share};

/// A lattice is never this high.
const HIGHEST_K: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Heuristic {
    Cover,
    KLimited,
    OnePerNode,
    Original,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(crate) struct Size {
    heuristic: Heuristic,
    pub k: Option<u32>,
    sessions: u64,
    requests: Option<u64>,
    attributes: Option<u64>,
    lower_bound: Option<u64>,
    #[serde(default)]
    optimal: bool,
}

impl Size {
    pub(crate) fn name(&self) -> String {
        match (self.heuristic, self.k) {
            (Heuristic::Cover, _) => "cover".to_owned(),
            (Heuristic::OnePerNode, _) => "one per node".to_owned(),
            (_, Some(k)) => format!("k = {k}"),
            (_, None) => "original".to_owned(),
        }
    }

    pub(crate) fn sessions(&self) -> Count {
        Count(self.sessions)
    }

    pub(crate) fn requests(&self) -> Count {
        Count(self.requests.unwrap_or(0))
    }

    pub(crate) fn attributes(&self) -> Count {
        Count(self.attributes.unwrap_or(0))
    }

    pub(crate) fn remark(&self) -> String {
        match self.lower_bound {
            _ if self.optimal => "optimal".to_owned(),
            Some(bound) => format!("no cover has under {}", Count(bound)),
            None => String::new(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Sizes(BTreeMap<(Heuristic, Option<u32>), Size>);

impl Sizes {
    pub(crate) fn add(&mut self, size: Size) {
        let is_known = match size.k {
            Some(k) => size.heuristic == Heuristic::KLimited && k <= HIGHEST_K,
            None => !matches!(size.heuristic, Heuristic::KLimited | Heuristic::Other),
        };
        if is_known {
            self.0.insert((size.heuristic, size.k), size);
        }
    }

    /// The cover, each k, and then the suites that k tends to.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Size> {
        self.0.values()
    }

    /// A bare context has none.
    pub(crate) fn has_requests(&self) -> bool {
        self.all().any(|size| size.requests().any())
    }

    pub(crate) fn share(&self, size: &Size) -> Option<Share> {
        let original = self.0.get(&(Heuristic::Original, None))?;
        Some(Share::new(size.sessions, original.sessions))
    }
}
