//! One module a group of benchmarks.

use anyhow::Result;

use crate::Bench;

type Group = (&'static str, fn(&Bench) -> Result<()>);

#[rustfmt::skip]
pub const ALL: &[Group] = &[
];
