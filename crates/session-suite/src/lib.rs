//! The installed programs of session-suite. Each is one line around its library crate.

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
