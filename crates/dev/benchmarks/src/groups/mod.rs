//! One module a group of benchmarks.

mod capture;
mod cover;
mod diff;
mod formats;
mod large_bodies;
mod large_log;
mod lattice;
mod log_shapes;
mod pipe_shapes;
mod pipeline;
mod replay;
mod tools;
mod update;

use anyhow::Result;

use crate::Bench;

type Group = (&'static str, fn(&Bench) -> Result<()>);

#[rustfmt::skip]
pub const ALL: &[Group] = &[
    ("tools", tools::run),
    ("pipeline", pipeline::run),
    ("log-shapes", log_shapes::run),
    ("pipe-shapes", pipe_shapes::run),
    ("large-bodies", large_bodies::run),
    ("capture", capture::run),
    ("large-log", large_log::run),
    ("formats", formats::run),
    ("cover", cover::run),
    ("update", update::run),
    ("lattice", lattice::run),
    ("diff", diff::run),
    ("replay", replay::run),
];
