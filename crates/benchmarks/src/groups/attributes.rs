//! `ctx` with each kind of attribute, and with routes, on a million sessions.

use anyhow::Result;

use crate::{Bench, Table};

pub fn run(bench: &Bench) -> Result<()> {
    let sessions = super::selection::walks(bench)?;
    bench.derive("walks.routes", &format!("ctx -q --learn-routes {sessions}"))?;

    let table = Table::new(&[
        "`ctx` on 1,010,000 generated sessions",
        "Time",
        "Peak memory",
    ]);
    let kinds = [
        "base",
        "name",
        "name-value",
        "seq2",
        "seq2-name",
        "status",
        "shape",
        "base,name,name-value,seq2,seq2-name,status",
    ];
    let others = ["--literal", "--learn-routes", "--routes walks.routes"].map(str::to_owned);
    for flags in kinds
        .map(|kinds| format!("--attrs {kinds}"))
        .into_iter()
        .chain(others)
    {
        let timing = bench.time_once(&format!("ctx -q {flags} {sessions}"))?;
        table.row(&[&format!("`{flags}`"), &timing, &timing.peak()]);
    }
    Ok(())
}
