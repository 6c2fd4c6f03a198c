//! Checked settings: which suite is wanted.

use concept_analysis::LevelRule;
use session_needs::Size;

use crate::{Entry, Reading};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heuristic {
    KLimited {
        k: u32,
        rule: LevelRule,
    },
    OnePerNode,
    /// Whatever serves the budget best.
    Best,
    Cover,
    Greedy,
    Hgs,
    Random,
}

/// What makes a suite large.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Cost {
    #[default]
    Sessions,
    Requests,
}

impl Cost {
    pub(crate) fn of(self, entry: &Entry) -> u32 {
        match self {
            Self::Sessions => 1,
            Self::Requests => entry.requests.max(1),
        }
    }

    pub(crate) fn of_size(self, size: Size) -> u64 {
        match self {
            Self::Sessions => size.sessions,
            Self::Requests => size.requests,
        }
    }

    pub(crate) fn of_all<'a>(self, entries: impl IntoIterator<Item = &'a Entry>) -> u64 {
        let costs = entries.into_iter().map(|entry| u64::from(self.of(entry)));
        costs.sum()
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Sessions => "session",
            Self::Requests => "request",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub heuristic: Heuristic,
    /// The most that the suite may cost.
    pub budget: Option<u64>,
    pub cost: Cost,
    /// The ids of sessions that the suite must hold.
    pub pins: Vec<String>,
    pub seed: u64,
}

impl Plan {
    pub fn new(heuristic: Heuristic) -> Self {
        Self {
            heuristic,
            budget: None,
            cost: Cost::Sessions,
            pins: Vec::new(),
            seed: 0,
        }
    }

    /// What must be kept of the input for this plan.
    pub fn reading(&self) -> Reading {
        use Heuristic::{Best, Cover, Greedy, Hgs, KLimited, Random};

        Reading {
            seed: self.seed,
            shortest: self.cost == Cost::Requests
                && matches!(self.heuristic, Best | Cover | Greedy | Hgs),
            least_needing: matches!(self.heuristic, Best | Cover),
            named: self.pins.iter().cloned().collect(),
            every_session: self.heuristic == Random,
            concepts: matches!(self.heuristic, KLimited { rule, .. } if rule != LevelRule::Highest),
        }
    }
}
