//! Each heuristic of `reduce` on a million sessions.

use std::io::{BufWriter, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::{Bench, Table, Traffic};

const CHOICES: [&str; 11] = [
    "-k 1",
    "-k 2",
    "-k 3",
    "--heuristic one-per-node",
    "--heuristic cover",
    "--heuristic cover --cost requests",
    "--heuristic greedy",
    "--heuristic hgs",
    "--heuristic random --budget 1000",
    "--budget 1000",
    "--budget 500 --cost requests",
];

pub fn run(bench: &Bench) -> Result<()> {
    let sessions = walks(bench)?;
    bench.derive(
        "walks-1000000.rows",
        &format!("head -n 1000000 {sessions} | ctx -q"),
    )?;
    let table = Table::new(&[
        "`reduce`, 1,000,000 generated sessions",
        "Sessions kept",
        "Time",
        "CPU",
        "Peak memory",
        "Target",
    ]);
    for choice in CHOICES {
        let timing = bench.time_once(&format!("reduce {choice} walks-1000000.rows 2> said"))?;
        let kept = bench.output("head -n 1 said | cut -d ' ' -f 3; rm said")?;
        table.row(&[
            &format!("`{choice}`"),
            &kept,
            &timing,
            &format!("{:.2} s", timing.cpu),
            &timing.peak(),
            &Table::target("under 1 GiB", timing.peak_mib < 1024.0),
        ]);
    }
    Ok(())
}

/// Names a file of 1,010,000 generated sessions in order of their start: a million, and a day more.
pub(super) fn walks(bench: &Bench) -> Result<&'static str> {
    let name = "walks-1010000.sessions";
    if !bench.path(name).exists() {
        eprintln!("generating {name}");
        let script = format!("log2sess -q > {name}.partial; mv {name}.partial {name}");
        let mut child = bench.command(&script)?.stdin(Stdio::piped()).spawn()?;
        let mut log = BufWriter::with_capacity(1 << 20, child.stdin.take().context("no pipe")?);
        Traffic::new(1_010_000).write_combined(&mut log)?;
        log.flush()?;
        drop(log);
        ensure!(child.wait()?.success(), "`{script}` failed");
    }
    Ok(name)
}
