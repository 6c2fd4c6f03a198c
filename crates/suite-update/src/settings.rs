//! What a store is made with, and what it can therefore give and take.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, bail, ensure};
use lattice_reduce::Input;
use serde_json::{Map, Value};

/// How far up the lattice a suite reaches. The deeper one holds the shallower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The k-limited suite.
    Levels(u32),
    OnePerNode,
}

impl Depth {
    /// The paper's advice, and the default of `reduce`.
    pub(crate) const DEFAULT: Self = Self::Levels(2);

    pub(crate) fn admits(self, level: Option<u32>) -> bool {
        match self {
            Self::Levels(k) => level.is_some_and(|level| level <= k),
            Self::OnePerNode => true,
        }
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Levels(k) => write!(f, "-k {k}"),
            Self::OnePerNode => write!(f, "--heuristic one-per-node"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub depth: Depth,
    pub seed: u64,
    /// The settings of `ctx`, or `None` for rows from elsewhere.
    pub attributes: Option<Map<String, Value>>,
    /// Whether the store keeps rows without sessions.
    pub bare: bool,
}

impl Settings {
    pub fn check_flags(&self, depth: Option<Depth>, seed: Option<u64>) -> Result<()> {
        if let Some(depth) = depth.filter(|&depth| depth > self.depth) {
            bail!(
                "it was made with {}, and the further sessions that {depth} needs were not kept: start a new store",
                self.depth
            );
        }
        if let Some(seed) = seed.filter(|&seed| seed != self.seed) {
            bail!(
                "it was made with --seed {}, and --seed {seed} would have kept other sessions",
                self.seed
            );
        }
        Ok(())
    }

    pub fn check_input(&self, input: &Input) -> Result<()> {
        let has_rows = input.table.totals.sessions > 0;
        match (&self.attributes, &input.settings) {
            (Some(stored), Some(given)) if stored != given => bail!(
                "its attributes were made with other ctx settings ({}): use the same ones, or start a new store",
                differences(stored, given)
            ),
            (Some(_), None) if has_rows => bail!(
                "its attributes were made by ctx, and the input has rows outside the open and close records that tell ctx's settings"
            ),
            (None, Some(_)) => bail!("its rows were not made by ctx, and the input's are"),
            _ => {}
        }
        let holds = |bare| {
            if bare {
                "rows without sessions"
            } else {
                "sessions"
            }
        };
        ensure!(
            !has_rows || self.bare == input.table.bare,
            "it holds {}, and the input has {}",
            holds(self.bare),
            holds(input.table.bare)
        );
        Ok(())
    }
}

fn differences(stored: &Map<String, Value>, given: &Map<String, Value>) -> String {
    let names: BTreeSet<&String> = stored.keys().chain(given.keys()).collect();
    let show = |value: Option<&Value>| value.map_or("not set".to_owned(), Value::to_string);
    let describe = |name: &String| {
        let (then, now) = (stored.get(name), given.get(name));
        (then != now).then(|| format!("{name} was {} and is now {}", show(then), show(now)))
    };
    let differences: Vec<String> = names.into_iter().filter_map(describe).collect();
    differences.join("; ")
}
