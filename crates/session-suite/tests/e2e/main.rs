//! The installed programs, run as users run them. Modules need the features of their tools.

// Which of its helpers are used depends on the features.
#[cfg_attr(not(feature = "default"), allow(dead_code))]
mod shell;

#[cfg(feature = "default")]
mod conventions;

#[cfg(feature = "sessions-to-context")]
mod attributes;
#[cfg(feature = "coverage-diff")]
mod coverage;
#[cfg(feature = "log-to-sessions")]
mod formats;
#[cfg(feature = "context-to-lattice")]
mod lattice;
#[cfg(all(
    feature = "log-to-sessions",
    feature = "sessions-to-context",
    feature = "context-to-lattice",
    feature = "lattice-reduce",
    feature = "suite-report"
))]
mod report;
#[cfg(feature = "sessions-to-context")]
mod routes;
#[cfg(feature = "log-to-sessions")]
mod sessions;

#[cfg(feature = "replay-diff")]
mod differences;
#[cfg(any(feature = "suite-record", feature = "suite-replay"))]
#[cfg_attr(not(feature = "default"), allow(dead_code))]
mod mock;
#[cfg(feature = "suite-record")]
mod record;
#[cfg(feature = "suite-replay")]
mod replay;
#[cfg(all(
    feature = "suite-record",
    feature = "log-to-sessions",
    feature = "suite-replay"
))]
mod round_trip;
#[cfg(feature = "context-to-lattice")]
mod saved_lattice;

#[cfg(all(
    feature = "sessions-to-context",
    feature = "context-to-lattice",
    feature = "lattice-reduce",
    feature = "suite-update"
))]
mod nightly;
#[cfg(all(
    feature = "sessions-to-context",
    feature = "context-to-lattice",
    feature = "lattice-reduce"
))]
mod reduce;
    feature = "suite-record",
    feature = "log-to-sessions",
    feature = "sessions-to-context",
    feature = "context-to-lattice",
    feature = "lattice-reduce",
    feature = "suite-replay"
))]
mod shop;
