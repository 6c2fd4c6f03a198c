//! The installed programs, run as users run them. Modules need the features of their tools.

mod shell;

#[cfg(feature = "default")]
mod conventions;
