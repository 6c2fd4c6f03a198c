//! The installed programs, run as users run them. A module that needs several tools needs all.

// Which of their helpers are used depends on the features.
#[cfg(any(feature = "suite-record", feature = "suite-replay"))]
#[cfg_attr(not(feature = "default"), allow(dead_code))]
mod mock;
#[cfg_attr(not(feature = "default"), allow(dead_code))]
mod shell;

#[cfg(feature = "sessions-to-context")]
mod attributes;
#[cfg(feature = "default")]
mod conventions;
#[cfg(feature = "coverage-diff")]
mod coverage;
#[cfg(feature = "replay-diff")]
mod differences;
#[cfg(feature = "default")]
mod export;
#[cfg(feature = "log-to-sessions")]
mod formats;
#[cfg(feature = "context-to-lattice")]
mod lattice;
mod layers;
#[cfg(feature = "default")]
mod needs;
#[cfg(feature = "default")]
mod nightly;
#[cfg(feature = "default")]
mod nightly_makefile;
#[cfg(feature = "default")]
mod privacy;
#[cfg(feature = "suite-record")]
mod record;
#[cfg(feature = "default")]
mod reduce;
#[cfg(feature = "suite-replay")]
mod replay;
#[cfg(feature = "default")]
mod report;
#[cfg(feature = "default")]
mod round_trip;
#[cfg(feature = "sessions-to-context")]
mod routes;
#[cfg(feature = "context-to-lattice")]
mod saved_lattice;
#[cfg(feature = "log-to-sessions")]
mod sessions;
#[cfg(feature = "default")]
mod shop;
#[cfg(feature = "default")]
mod stress;
