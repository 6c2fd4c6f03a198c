//! How large a lattice may be, and what to say of one that is larger.

use anyhow::{Error, anyhow};
use concept_analysis::{Limit, TooLarge};
use suite_cli::{counted, grouped};

/// Past this, the whole lattice would cost a reduction more than the reduction itself.
const SMALL: Limit = Limit {
    concepts: 50_000,
    bytes: 64 << 20,
};

const DEFAULT_MIB: u64 = 2048;

#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct LimitFlags {
    /// The most concepts in a whole lattice [default: 50000; none with --full, --count, --add-to]
    #[arg(long, value_name = "N")]
    max_concepts: Option<u64>,

    /// The most memory for a whole lattice, in MiB [default: 2048; 64 if the short form may
    /// stand in and --max-concepts is not given]
    #[arg(long, value_name = "MIB", conflicts_with = "count")]
    max_memory: Option<u64>,
}

impl LimitFlags {
    /// For a lattice that the user insists on.
    pub(crate) fn for_refusal(self) -> Limit {
        Limit {
            concepts: self.max_concepts.unwrap_or(u64::MAX),
            bytes: self
                .max_memory
                .unwrap_or(DEFAULT_MIB)
                .saturating_mul(1 << 20),
        }
    }

    /// For a lattice that the short form can stand in for.
    pub(crate) fn for_short_form(self) -> Limit {
        match (self.max_concepts, self.max_memory) {
            (None, None) => SMALL,
            (concepts, _) => Limit {
                concepts: concepts.unwrap_or(SMALL.concepts),
                ..self.for_refusal()
            },
        }
    }
}

/// Which limit the lattice went past.
pub(crate) fn excess(cause: TooLarge, limit: Limit) -> String {
    match cause {
        TooLarge::Concepts => {
            let most = limit.concepts.min(u32::MAX.into());
            format!("the lattice has more than {}", counted(most, "concept"))
        }
        TooLarge::Memory => {
            let mib = grouped(limit.bytes >> 20);
            format!("the lattice needs more than {mib} MiB")
        }
        TooLarge::Depth => cause.to_string(),
    }
}

pub(crate) fn refusal(cause: TooLarge, limit: Limit) -> Error {
    let remedy = match cause {
        TooLarge::Concepts => "Raise --max-concepts, or use fewer attributes or objects.",
        TooLarge::Memory => {
            "Raise --max-memory, or use fewer attributes or objects; --count tells the size in little memory."
        }
        TooLarge::Depth => "Use fewer attributes or objects.",
    };
    anyhow!(
        "{}\n{remedy} A reduction needs no whole lattice: plain `lattice | reduce` works at any size.",
        excess(cause, limit)
    )
}
