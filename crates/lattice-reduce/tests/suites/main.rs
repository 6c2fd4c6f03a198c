//! Suites from the library, held against plain versions of the definitions.

mod budgets;
mod by_level;
mod plain;
mod streams;
