//! `suite-report` on a large suite and on a large lattice stream.

use anyhow::Result;

use crate::{Bench, Table, Traffic};

pub fn run(bench: &Bench) -> Result<()> {
    let table = Table::new(&[
        "Generated traffic",
        "Lattice stream",
        "Report on it and its suite",
        "Peak memory",
        "Page",
        "Target",
    ]);
    for (sessions, name) in [
        (10_000, "10,000 sessions"),
        (1_000_000, "1,000,000 sessions"),
    ] {
        let log = format!("walks-{sessions}.log");
        let lattice = format!("walks-{sessions}.lattice");
        let suite = format!("walks-{sessions}.k1.suite");
        bench.generate(&log, |out| Traffic::new(sessions).write_combined(out))?;
        bench.derive(
            &lattice,
            &format!("log2sess -q {log} | ctx -q | lattice -q"),
        )?;
        bench.derive(&suite, &format!("reduce -q -k 1 < {lattice}"))?;

        let timing = bench.time(&format!("suite-report -q {lattice} {suite} -o report.html"))?;
        let size = |file: &str| -> Result<String> {
            Ok(format!(
                "{:.0} MB",
                bench.path(file).metadata()?.len() as f64 / 1e6
            ))
        };
        let target = Table::target("under 512 MiB", timing.peak_mib < 512.0);
        table.row(&[
            &name,
            &size(&lattice)?,
            &timing,
            &timing.peak(),
            &size("report.html")?,
            &target,
        ]);
    }
    Ok(())
}
