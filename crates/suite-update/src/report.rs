//! What a run says of itself.

use std::fmt;

use indicatif::HumanBytes;
use lattice_reduce::{Totals, first_few};
use suite_cli::{counted, grouped};

use crate::Change;

/// What became of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fed {
    /// It had no sessions.
    #[default]
    Nothing,
    /// It was a batch that the store had seen.
    Again,
    Sessions(u64),
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub fed: Fed,
    /// Sessions of the input that no row names.
    pub rowless: u64,
    pub changes: Vec<Change>,
    /// The suite that was written.
    pub kept: Totals,
    /// What the suite needs besides, as lines of the summary.
    pub needs: String,
    /// Every batch so far.
    pub seen: Totals,
    pub file_bytes: u64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fed {
            Fed::Nothing => write!(f, "no new sessions")?,
            Fed::Again => write!(f, "this batch was fed before, so nothing changes")?,
            Fed::Sessions(count) => {
                write!(f, "fed {}: {}", counted(count, "session"), self.turnover())?
            }
        }
        let (kept, seen) = (self.kept, self.seen);
        if seen.sessions == 0 {
            return Ok(());
        }
        write!(
            f,
            "\n  the suite has {} of the {} seen, and takes {} of their {} ({}% saved); the store takes {}",
            grouped(kept.sessions),
            counted(seen.sessions, "session"),
            HumanBytes(kept.bytes),
            HumanBytes(seen.bytes),
            seen.bytes.saturating_sub(kept.bytes) * 100 / seen.bytes.max(1),
            HumanBytes(self.file_bytes),
        )?;
        f.write_str(&self.needs)
    }
}

impl Report {
    fn turnover(&self) -> String {
        let (mut added, mut displaced) = (Vec::new(), Vec::new());
        for change in &self.changes {
            match change {
                Change::Added { session } => added.push(short(session)),
                Change::Displaced { session, by } => displaced.push(match by {
                    Some(by) => format!("{} by {}", short(session), short(by)),
                    None => short(session),
                }),
            }
        }
        let tell = |ids: Vec<String>, verb: &str| match ids.len() as u64 {
            0 => format!("none {verb}"),
            count => format!("{} {verb} ({})", grouped(count), first_few(ids.into_iter())),
        };
        format!(
            "{}, {}",
            tell(added, "came in"),
            tell(displaced, "displaced")
        )
    }
}

/// Enough of an id to search for.
fn short(id: &str) -> String {
    suite_cli::start_of(id, 12)
}
