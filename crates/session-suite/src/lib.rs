//! The installed programs of session-suite. Each is one line around its library crate, and
//! `session-suite` itself lists them and writes their man pages and shell completions.
//!
//! ```
//! # #[cfg(feature = "lattice-reduce")] {
//! let programs = session_suite::programs();
//! let reduce = programs.iter().find(|program| program.short_name == Some("reduce"));
//! assert_eq!(reduce.unwrap().command.get_name(), "lattice-reduce");
//! # }
//! ```

mod cli;
mod man;
mod programs;

pub use cli::Cli;
pub use programs::{Program, programs};
#[doc(hidden)]
pub use suite_cli::main;

/// Makes a tool the program's `main`.
#[macro_export]
macro_rules! program {
    ($tool:ty) => {
        fn main() -> std::process::ExitCode {
            $crate::main::<$tool>()
        }
    };
}
