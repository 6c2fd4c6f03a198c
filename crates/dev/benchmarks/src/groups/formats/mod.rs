//! `log2sess` on the same generated traffic in each log format.

mod writers;

use anyhow::{Result, ensure};
use suite_cli::grouped;

use crate::{Bench, Table, Traffic};
use writers::{COMBINED, Format, NGINX_LAYOUT, OTHERS};

const SESSIONS: u32 = 50_000;

pub fn run(bench: &Bench) -> Result<()> {
    bench.pip_install(&["polars"])?;
    for format in OTHERS.iter().chain([&COMBINED]) {
        bench.generate(&file(format), |out| {
            out.write_all(format.head.as_bytes())?;
            Traffic::new(SESSIONS).for_each_hit(|hit| Ok((format.write)(hit, out)?))
        })?;
    }
    let lines = bench
        .output(&format!("wc -l < {}", file(&COMBINED)))?
        .parse()?;
    println!(
        "{} generated requests of {} sessions, in each format.\n",
        grouped(lines),
        grouped(SESSIONS.into())
    );
    against_combined(bench, lines)?;
    against_polars(bench)
}

fn file(format: &Format) -> String {
    format!("formats-{SESSIONS}-{}.log", format.name)
}

fn ours(format: &Format) -> String {
    let flag = if format.name == "layout" {
        format!(" --log-format '{NGINX_LAYOUT}'")
    } else {
        String::new()
    };
    format!("log2sess --quiet{flag} {}", file(format))
}

fn against_combined(bench: &Bench, lines: u64) -> Result<()> {
    let table = Table::new(&[
        "Format",
        "Bytes a line",
        "Time",
        "Combined",
        "Lines a second",
        "Of combined's",
        "Target",
    ]);
    let row = |title: &str, name: &str, seconds: f64, combined: f64| -> Result<()> {
        let share = combined / seconds;
        table.row(&[
            &title,
            &(bench.path(name).metadata()?.len() / lines),
            &format!("{seconds:.3} s"),
            &format!("{combined:.3} s"),
            &grouped((lines as f64 / seconds / 1000.0) as u64 * 1000),
            &format!("{share:.2}"),
            &Table::target("0.5", share >= 0.5),
        ]);
        Ok(())
    };
    for format in &OTHERS {
        check_sessions(bench, &format!("{} | wc -l", ours(format)))?;
        let [timing, combined] = bench.side_by_side([&ours(format), &ours(&COMBINED)])?;
        row(format.title, &file(format), timing.wall, combined.wall)?;
    }

    let zipped = format!("{}.gz", file(&COMBINED));
    bench.derive(&zipped, &format!("gzip < {}", file(&COMBINED)))?;
    let [whole, combined] =
        bench.side_by_side([&format!("log2sess --quiet {zipped}"), &ours(&COMBINED)])?;
    row(
        "combined in gzip, with its decompression",
        &zipped,
        whole.wall,
        combined.wall,
    )
}

fn against_polars(bench: &Bench) -> Result<()> {
    let table = Table::new(&[
        "JSON format",
        "log2sess",
        "Peak",
        "polars",
        "Peak",
        "Ratio",
        "Target",
    ]);
    for format in OTHERS.iter().filter(|format| format.is_json) {
        let peer = format!(
            "python \"$PEERS/polars_json_sessions.py\" {} {} formats-peer.ndjson",
            format.name,
            file(format)
        );
        let [ours, polars] =
            bench.side_by_side([&format!("{} > formats-ours.ndjson", ours(format)), &peer])?;
        check_sessions(bench, "wc -l < formats-peer.ndjson")?;
        let ratio = polars.wall / ours.wall;
        let target = Table::target("2×", ratio >= 2.0);
        table.row(&[
            &format.title,
            &ours,
            &ours.peak(),
            &polars,
            &polars.peak(),
            &format!("{ratio:.1}×"),
            &target,
        ]);
    }
    bench
        .output("rm formats-ours.ndjson formats-peer.ndjson")
        .map(drop)
}

/// A reader that misses lines would look fast.
fn check_sessions(bench: &Bench, count: &str) -> Result<()> {
    let found = bench.output(count)?;
    ensure!(
        found == SESSIONS.to_string(),
        "`{count}` gives {found} sessions, not {SESSIONS}"
    );
    Ok(())
}
