//! A night's update of a large store, beside one reduction of everything.

use std::io::{BufWriter, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::{Bench, Table, Timing, Traffic};

const RUNS: usize = 3;

pub fn run(bench: &Bench) -> Result<()> {
    let sessions = walks(bench)?;
    bench.derive(
        "walks-day.sessions",
        &format!("tail -n +1000001 {sessions}"),
    )?;
    let table = Table::new(&[
        "10,000 sessions after 1,000,000",
        "Suite",
        "Store",
        "Update",
        "Batch run",
        "Ratio",
        "Target",
    ]);
    for k in [1, 2, 3] {
        bench.output(&format!(
            "rm -f million.db; head -n 1000000 {sessions} | ctx -q | suite-update -q --store million.db -k {k} > /dev/null"
        ))?;
        let update = "ctx -q < walks-day.sessions | suite-update -q --store night.db";
        let batch = format!("ctx -q < {sessions} | lattice -q | reduce -q -k {k}");
        let (mut updates, mut batches) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            bench.output("cp million.db night.db; sync night.db")?;
            updates.push(bench.time_once(update)?);
            batches.push(bench.time_once(&batch)?);
        }
        let from_store = "suite-update -q --store night.db";
        ensure!(
            bench.output(&format!("{from_store} | cksum"))?
                == bench.output(&format!("{batch} | cksum"))?,
            "the store and the batch run disagree at k = {k}"
        );
        let (update, batch) = (median(updates), median(batches));
        let ratio = update.wall / batch.wall;
        table.row(&[
            &format!("k = {k}"),
            &format!(
                "{} sessions",
                bench.output(&format!("{from_store} | wc -l"))?
            ),
            &format!("{} MiB", bench.path("night.db").metadata()?.len() >> 20),
            &format!("{update}, {}", update.peak()),
            &batch,
            &format!("{ratio:.3}"),
            &Table::target("0.1 at most", ratio <= 0.1),
        ]);
    }
    bench.output("rm million.db night.db")?;
    Ok(())
}

fn median(mut runs: Vec<Timing>) -> Timing {
    runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    runs[runs.len() / 2]
}

/// Names a file of 1,010,000 generated sessions in order of their start: a million, and a day more.
fn walks(bench: &Bench) -> Result<&'static str> {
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
