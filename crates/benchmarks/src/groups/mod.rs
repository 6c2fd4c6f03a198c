//! One module a group of benchmarks.

mod attributes;
mod cover;
mod replay;
mod log_shapes;
mod pipeline;
mod formats;
mod selection;
mod update;
mod lattice;
mod diff;
mod report;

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
