//! `log2sess` and the whole pipe, beside polars and pyfim.

use std::process::Stdio;
use std::{fs, io, thread};

use anyhow::{Result, anyhow, ensure};

use crate::{Bench, Table, Timing, Traffic};

const STAGES: [&str; 4] = ["log2sess -q", "ctx -q", "lattice -q", "reduce -q -k 3"];
/// Enough for a log of more than 300 MB.
const SESSIONS: u32 = 200_000;

pub fn run(bench: &Bench) -> Result<()> {
    bench.pip_install(&["polars", "pyfim"])?;
    let usual = walks(bench, SESSIONS)?;
    let (small, large) = (walks(bench, 100_000)?, walks(bench, 1_000_000)?);

    let table = Table::new(&["Work", "Input", "Time", "Beside", "Ratio", "Target"]);
    beside_polars(bench, &table, &usual)?;
    if bench.has_data("contexts/bms1.dat") {
        beside_pyfim(bench, &table)?;
    }
    let [small_time, large_time] = bench.side_by_side([&pipe(&small), &pipe(&large)])?;
    let growth = large_time.wall / small_time.wall;
    table.row(&[
        &"the whole pipe, k = 3",
        &format!("1,000,000 sessions, {}", size(bench, &large)?),
        &large_time,
        &format!("100,000 sessions: {small_time}"),
        &format!("{growth:.1} times the time"),
        &Table::target("at most 15", growth <= 15.0),
    ]);
    drop(table);
    memory_by_stage(bench, [(&small, "100,000 sessions"), (&large, "1,000,000")]).map(drop)
}

pub(super) fn walks(bench: &Bench, sessions: u32) -> Result<String> {
    let name = format!("walks-{sessions}.log");
    bench.generate(&name, |out| Traffic::new(sessions).write_combined(out))?;
    Ok(name)
}

fn pipe(log: &str) -> String {
    format!("< {log} {}", STAGES.join(" | "))
}

/// Both sides write to a file, as polars must, and neither pays for deleting the last run's.
pub(super) fn sessions_scripts(log: &str) -> [String; 2] {
    [
        format!("log2sess -q {log} > \"$(mktemp sessions.XXXXXX.out)\""),
        format!("python \"$PEERS/polars_sessions.py\" {log} \"$(mktemp polars.XXXXXX.out)\""),
    ]
}

/// Fails unless both found as many sessions, and deletes what they wrote.
pub(super) fn check_outputs(bench: &Bench) -> Result<()> {
    let count =
        |side: &str| bench.output(&format!("set -- {side}.*.out; wc -l < \"$1\"; rm \"$@\""));
    let (ours, theirs) = (count("sessions")?, count("polars")?);
    // A session too large for one record is split.
    ensure!(
        ours == theirs || theirs == "1",
        "{ours} sessions, but polars has {theirs}"
    );
    Ok(())
}

fn beside_polars(bench: &Bench, table: &Table, log: &str) -> Result<()> {
    let [ours, polars] = sessions_scripts(log);
    let [ours, polars, whole] = bench.side_by_side([&ours, &polars, &pipe(log)])?;
    check_outputs(bench)?;
    let (input, beside) = (
        format!("generated log, {}", size(bench, log)?),
        format!("polars: {polars}"),
    );
    let (speed, share) = (polars.wall / ours.wall, whole.wall / polars.wall);
    let target = format!(
        "{}; {}",
        Table::target("at least 3", speed >= 3.0),
        Table::target("goal 4", speed >= 4.0)
    );
    table.row(&[
        &"`log2sess`",
        &input,
        &ours,
        &beside,
        &format!("{speed:.1} times the speed"),
        &target,
    ]);
    let target = format!(
        "{}; {}",
        Table::target("at most 1", share <= 1.0),
        Table::target("goal 0.5", share <= 0.5)
    );
    table.row(&[
        &"the whole pipe, k = 3",
        &input,
        &whole,
        &beside,
        &format!("{share:.2} of the time"),
        &target,
    ]);
    Ok(())
}

fn beside_pyfim(bench: &Bench, table: &Table) -> Result<()> {
    let [ours, pyfim] = bench.side_by_side([
        r#"lattice -q --from fimi < "$DATA/contexts/bms1.dat" | reduce -q -k 3"#,
        r#"python "$PEERS/pyfim_count.py" "$DATA/contexts/bms1.dat""#,
    ])?;
    let speed = pyfim.wall / ours.wall;
    table.row(&[
        &"`lattice | reduce -k 3`",
        &"bms1.dat",
        &ours,
        &format!("pyfim counting: {pyfim}"),
        &format!("{speed:.0} times the speed"),
        &Table::target("at least 20", speed >= 20.0),
    ]);
    Ok(())
}

/// Prints each stage's cost on a small and a large log, each with its name, and gives the two wall times.
pub(super) fn memory_by_stage(bench: &Bench, logs: [(&str, &str); 2]) -> Result<[f64; 2]> {
    let [(small, small_name), (large, large_name)] = logs;
    let (small, large) = (time_stages(bench, small)?, time_stages(bench, large)?);
    let longest = |stages: &Vec<Timing>| stages.iter().map(|stage| stage.wall).fold(0.0, f64::max);
    let walls = [&small, &large].map(longest);
    let table = Table::new(&[
        "Stage",
        &format!("CPU, {small_name}"),
        "Peak memory",
        &format!("CPU, {large_name}"),
        "Peak memory",
        "Target",
    ]);
    for ((stage, small), large) in STAGES.iter().zip(small).zip(large) {
        let name = stage.split(' ').next().unwrap_or(stage);
        let (target, most) = if name == "log2sess" {
            ("under 256 MiB", 256.0)
        } else {
            ("under 1 GiB", 1024.0)
        };
        let cpu = |timing: Timing| format!("{:.2} s", timing.cpu);
        let target = Table::target(target, large.peak_mib < most);
        table.row(&[
            &format!("`{name}`"),
            &cpu(small),
            &small.peak(),
            &cpu(large),
            &large.peak(),
            &target,
        ]);
    }
    Ok(walls)
}

/// Runs the pipe once, and waits for each stage apart.
fn time_stages(bench: &Bench, log: &str) -> Result<Vec<Timing>> {
    let mut input = Stdio::from(fs::File::open(bench.path(log))?);
    let mut running = Vec::new();
    for (index, stage) in STAGES.iter().enumerate() {
        let (reader, writer) = io::pipe()?;
        let output = if index + 1 == STAGES.len() {
            Stdio::null()
        } else {
            writer.into()
        };
        let mut command = bench.command(stage)?;
        command
            .stdin(std::mem::replace(&mut input, reader.into()))
            .stdout(output);
        running.push(thread::spawn(move || Timing::of(&mut command)));
    }
    running
        .into_iter()
        .map(|stage| {
            stage
                .join()
                .map_err(|_| anyhow!("a timing thread failed"))?
        })
        .collect()
}

pub(super) fn size(bench: &Bench, file: &str) -> Result<String> {
    Ok(format!(
        "{} MB",
        fs::metadata(bench.path(file))?.len() / 1_000_000
    ))
}
