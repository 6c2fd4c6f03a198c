//! What was recorded, and why the rest was not.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use suite_cli::{counted, grouped};

#[derive(Default)]
pub struct Count(AtomicU64);

impl Count {
    /// Gives the count as it was before.
    pub fn add(&self, more: u64) -> u64 {
        self.0.fetch_add(more, Relaxed)
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// Shows as the recorder's last line.
#[derive(Default)]
pub struct Counts {
    pub(crate) requests: Count,
    /// Those that the application answered.
    pub(crate) answered: Count,
    pub(crate) recorded: Count,
    pub(crate) output_closed: Count,
    pub(crate) output_failed: Count,
    pub(crate) bodies_omitted: Count,
}

impl Counts {
    pub fn is_complete(&self) -> bool {
        self.recorded.get() == self.requests.get() && self.bodies_omitted.get() == 0
    }

    pub fn has_failed_output(&self) -> bool {
        self.output_failed.get() > 0
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (requests, answered, recorded) = (
            self.requests.get(),
            self.answered.get(),
            self.recorded.get(),
        );
        let unwritten = self.output_closed.get() + self.output_failed.get();
        write!(f, "recorded {}", counted(recorded, "request"))?;
        if self.bodies_omitted.get() > 0 {
            write!(
                f,
                " ({} without a body that was too large, cut or not searchable)",
                grouped(self.bodies_omitted.get())
            )?;
        }
        let reasons = [
            (requests - answered, "got no response"),
            (unwritten, "could not be written"),
            (
                answered.saturating_sub(recorded + unwritten),
                "dropped because the output was too slow",
            ),
        ];
        let reasons = reasons.iter().filter(|(count, _)| *count > 0);
        let reasons: Vec<String> = reasons
            .map(|(count, reason)| format!("{} {reason}", grouped(*count)))
            .collect();
        if reasons.is_empty() {
            return Ok(());
        }
        write!(
            f,
            "; {} not recorded: {}",
            grouped(requests - recorded),
            reasons.join(", ")
        )
    }
}
