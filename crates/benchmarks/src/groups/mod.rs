//! One module a group of benchmarks.

mod attributes;
mod cover;
mod diff;
mod formats;
mod lattice;
mod log_shapes;
mod pipeline;
mod replay;
mod report;
mod selection;
mod update;

use anyhow::Result;

use crate::Bench;

type Group = (&'static str, fn(&Bench) -> Result<()>);

#[rustfmt::skip]
pub const ALL: &[Group] = &[
    ("pipeline", pipeline::run),
    ("log-shapes", log_shapes::run),
    ("formats", formats::run),
    ("attributes", attributes::run),
    ("selection", selection::run),
    ("cover", cover::run),
    ("update", update::run),
    ("lattice", lattice::run),
    ("diff", diff::run),
    ("replay", replay::run),
    ("report", report::run),
];
