//! The whole pipe on a log of 5 GB, beside one of a tenth of that.

use anyhow::Result;

use super::pipeline::{memory_by_stage, size, walks};
use crate::{Bench, Table};

const SESSIONS: u32 = 2_640_000;

pub fn run(bench: &Bench) -> Result<()> {
    let (small, large) = (walks(bench, SESSIONS / 10)?, walks(bench, SESSIONS)?);
    let (small_size, large_size) = (size(bench, &small)?, size(bench, &large)?);
    let [short, long] = memory_by_stage(bench, [(&small, &small_size), (&large, &large_size)])?;
    let growth = long / short;
    Table::new(&["Work", &small_size, &large_size, "Ratio", "Target"]).row(&[
        &"the whole pipe, k = 3",
        &format!("{short:.2} s"),
        &format!("{long:.2} s"),
        &format!("{growth:.1} times the time"),
        &Table::target("at most 15", growth <= 15.0),
    ]);
    Ok(())
}
