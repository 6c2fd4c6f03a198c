//! The programs of this build.

use clap::Command;
use suite_cli::Tool;

pub struct Program {
    pub command: Command,
    pub short_name: Option<&'static str>,
}

impl Program {
    pub(crate) fn of<T: Tool>(short_name: Option<&'static str>) -> Self {
        Self {
            command: suite_cli::command::<T>(),
            short_name,
        }
    }

    /// The names that it is installed under, the long one first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.command.get_name()).chain(self.short_name)
    }
}

/// In the order in which traffic passes through them.
pub fn programs() -> Vec<Program> {
    vec![
        #[cfg(feature = "suite-record")]
        Program::of::<suite_record::Cli>(None),
        #[cfg(feature = "log-to-sessions")]
        Program::of::<log_to_sessions::Cli>(Some("log2sess")),
        #[cfg(feature = "sessions-to-context")]
        Program::of::<sessions_to_context::Cli>(Some("ctx")),
        #[cfg(feature = "context-to-lattice")]
        Program::of::<context_to_lattice::Cli>(Some("lattice")),
        #[cfg(feature = "lattice-reduce")]
        Program::of::<lattice_reduce::Cli>(Some("reduce")),
        #[cfg(feature = "suite-update")]
        Program::of::<suite_update::Cli>(None),
        #[cfg(feature = "suite-replay")]
        Program::of::<suite_replay::Cli>(None),
        #[cfg(feature = "coverage-diff")]
        Program::of::<coverage_diff::Cli>(None),
        #[cfg(feature = "replay-diff")]
        Program::of::<replay_diff::Cli>(None),
        #[cfg(feature = "suite-report")]
        Program::of::<suite_report::Cli>(None),
        #[cfg(feature = "suite-export")]
        Program::of::<suite_export::Cli>(None),
    ]
}
