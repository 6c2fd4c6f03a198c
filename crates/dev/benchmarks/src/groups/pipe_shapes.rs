//! Whole pipes on logs of extreme shapes.

use anyhow::Result;

use super::log_shapes::{MANY_CLIENTS, MANY_PATHS, ONE_CLIENT, generate};
use crate::{Bench, Table};

const AFTER_SESSIONS: [&str; 5] = [
    "ctx | lattice | reduce -k 3",
    "ctx | lattice | reduce --heuristic cover",
    "ctx | suite-update --store shape.db -k 2",
    "ctx --attrs seq2 | lattice | reduce -k 3",
    "ctx --learn-routes",
];

pub fn run(bench: &Bench) -> Result<()> {
    let shapes = [ONE_CLIENT, MANY_CLIENTS, MANY_PATHS];
    let logs = shapes.iter().map(|shape| generate(bench, shape));
    let logs = logs.collect::<Result<Vec<_>>>()?;
    let table = Table::new(&["After `log2sess`", shapes[0], shapes[1], shapes[2]]);
    for stages in AFTER_SESSIONS {
        let quietly = stages.replace(" |", " -q |") + " -q";
        let cell = |log: &str| {
            let time = bench.time(&format!("rm -f shape.db; log2sess -q {log} | {quietly}"))?;
            anyhow::Ok(format!("{time}, {}", time.peak()))
        };
        let name = format!("`{stages}`");
        table.row(&[&name, &cell(&logs[0])?, &cell(&logs[1])?, &cell(&logs[2])?]);
    }
    Ok(())
}
