//! Counting, building and updating lattices, beside pyfim.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use concept_analysis::{Context, Lattice, Limit};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use suite_cli::grouped;

use crate::{Bench, Table, Timing};

const SPARSE_ROWS: usize = 80_000;

pub fn run(bench: &Bench) -> Result<()> {
    bench.pip_install(&["pyfim"])?;
    let table = Table::new(&[
        "Work",
        "Input",
        "pyfim counts in",
        "All threads",
        "Times pyfim",
        "One thread",
        "Times pyfim",
        "Peak memory",
        "Target",
    ]);
    if bench.has_data("contexts/bms1.dat") {
        bms1(bench, &table)?;
    }
    for (name, target) in [("msweb.dat", 2.0), ("mushroom.dat", 4.0)] {
        if bench.has_data(&format!("contexts/{name}")) {
            let file = format!("\"$DATA/contexts/{name}\"");
            count(bench, &table, name, &file, target)?;
        }
    }
    for (input, file) in generate(bench)? {
        count(bench, &table, &input, &file, 2.0)?;
    }
    drop(table);
    match bench.data_path("contexts/msweb.dat") {
        Some(path) => add_one_session(&path),
        None => Ok(()),
    }
}

fn bms1(bench: &Bench, table: &Table) -> Result<()> {
    let file = "\"$DATA/contexts/bms1.dat\"";
    let input = checked_input(bench, "bms1.dat", file)?;
    let works = [
        ("lattice --count", 6.0),
        ("lattice --full", 1.0),
        ("lattice | reduce -k 3", 20.0),
        ("lattice | reduce -k 16", 1.0),
    ];
    let scripts: [String; 9] = std::array::from_fn(|index| match works.get(index / 2) {
        Some((work, _)) => script(work, file, index % 2 == 1),
        None => pyfim(file),
    });
    let [ours @ .., peer] = bench.side_by_side(scripts.each_ref().map(String::as_str))?;
    for ((work, target), ours) in works.into_iter().zip(ours.chunks(2)) {
        row(table, work, &input, [peer, ours[0], ours[1]], target);
    }
    Ok(())
}

fn count(bench: &Bench, table: &Table, name: &str, file: &str, target: f64) -> Result<()> {
    let work = "lattice --count";
    let input = checked_input(bench, name, file)?;
    let (all, one) = (script(work, file, false), script(work, file, true));
    let timings = bench.side_by_side([&pyfim(file), &all, &one])?;
    row(table, work, &input, timings, target);
    Ok(())
}

fn pyfim(file: &str) -> String {
    format!("python \"$PEERS/pyfim_count.py\" {file}")
}

fn script(work: &str, file: &str, one_thread: bool) -> String {
    let flags = if one_thread { "-q --threads 1" } else { "-q" };
    let stages: Vec<_> = work
        .split('|')
        .map(|stage| format!("{stage} {flags}"))
        .collect();
    let reading = format!("lattice {file}");
    stages.join(" | ").replacen("lattice", &reading, 1)
}

/// Names an input with its number of concepts, on which both programs must agree.
fn checked_input(bench: &Bench, name: &str, file: &str) -> Result<String> {
    let record = bench.output(&script("lattice --count", file, false))?;
    let digits = record.split(|c: char| !c.is_ascii_digit());
    let ours = digits.flat_map(str::parse::<u64>).next().unwrap_or(0);
    let theirs = bench.output(&pyfim(file))?.parse::<u64>()? + 2;
    ensure!(
        ours == theirs,
        "{name}: {ours} concepts, but pyfim has {theirs}"
    );
    Ok(format!("{name}: {} concepts", grouped(ours)))
}

fn row(table: &Table, work: &str, input: &str, [peer, all, one]: [Timing; 3], target: f64) {
    let times = |ours: Timing| format!("{:.1}", peer.wall / ours.wall);
    let met = peer.wall / all.wall >= target && all.peak_mib < 1024.0;
    table.row(&[
        &format!("`{work}`"),
        &input,
        &peer,
        &all,
        &times(all),
        &one,
        &times(one),
        &all.peak(),
        &Table::target(format_args!("{target}×, under 1 GiB"), met),
    ]);
}

/// Generated contexts, each with its description and its file.
fn generate(bench: &Bench) -> Result<Vec<(String, String)>> {
    let mut inputs = Vec::new();
    for attributes in [3_000_u32, 16_000] {
        let file = format!("zipf-{SPARSE_ROWS}x{attributes}.dat");
        write_context(bench, &file, SPARSE_ROWS, |random| {
            let length = 1 + (-5.0 * (1.0 - random.random::<f64>()).ln()) as usize;
            let by_zipfs_law = |_| f64::from(attributes).powf(random.random()) as u32;
            (0..length).map(by_zipfs_law).collect()
        })?;
        let shape = format!(
            "{} × {}",
            grouped(SPARSE_ROWS as u64),
            grouped(attributes.into())
        );
        inputs.push((format!("generated, sparse, {shape}"), file));
    }
    for (rows, attributes, percent) in [(1_000, 50, 30), (100, 36, 60), (10_000, 20, 50)] {
        let file = format!("dense-{rows}x{attributes}-{percent}.dat");
        write_context(bench, &file, rows, |random| {
            let has = |_: &u32| random.random_ratio(percent, 100);
            (0..attributes).filter(has).collect()
        })?;
        let shape = format!("{} × {attributes}", grouped(rows as u64));
        inputs.push((format!("generated, {percent}% full, {shape}"), file));
    }
    Ok(inputs)
}

fn write_context(
    bench: &Bench,
    file: &str,
    rows: usize,
    row: impl Fn(&mut ChaCha8Rng) -> Vec<u32>,
) -> Result<()> {
    bench.generate(file, |out: &mut dyn Write| {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..rows {
            let mut attributes = row(&mut random);
            attributes.sort_unstable();
            attributes.dedup();
            let names: Vec<_> = attributes.iter().map(u32::to_string).collect();
            writeln!(out, "{}", names.join(" "))?;
        }
        Ok(())
    })
}

/// Timed in the library, to leave reading and writing aside. Each of 25 distinct rows,
/// spread over the file, is held out in turn and added last.
fn add_one_session(path: &Path) -> Result<()> {
    let text = fs::read_to_string(path)?;
    let whole: Context = text.lines().map(str::split_whitespace).collect();
    let names = |row: u32| {
        whole.rows()[row]
            .iter()
            .map(|&name| &whole.attributes()[name])
    };
    let rows = 0..whole.rows().len() as u32;
    let (mut builds, mut additions) = (Vec::new(), Vec::new());
    for held_out in rows.clone().step_by(rows.len().div_ceil(25)) {
        let others = rows.clone().filter(|&row| row != held_out);
        let before: Context = others.clone().map(names).collect();
        let after: Context = others.chain([held_out]).map(names).collect();
        let saved = Lattice::build(&before, Limit::NONE, &|_| {})?;
        let built = timed(&mut builds, || Lattice::build(&after, Limit::NONE, &|_| {}))?;
        let updated = timed(&mut additions, || saved.add_rows(&after, Limit::NONE))?;
        ensure!(
            updated == built,
            "the updated lattice differs from the built one"
        );
    }
    builds.sort_by(f64::total_cmp);
    additions.sort_by(f64::total_cmp);
    let (build, addition) = (builds[builds.len() / 2], additions[additions.len() / 2]);
    let shown = |seconds: f64| format!("{:.1} ms", seconds * 1000.0);
    let columns = [
        "Work",
        "Building",
        "Adding",
        "Slowest addition",
        "Times faster",
        "Target",
    ];
    Table::new(&columns).row(&[
        &"one new session in msweb.dat's lattice",
        &shown(build),
        &shown(addition),
        &shown(additions[additions.len() - 1]),
        &format!("{:.1}", build / addition),
        &Table::target("10×", build / addition >= 10.0),
    ]);
    Ok(())
}

fn timed<T>(seconds: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    seconds.push(start.elapsed().as_secs_f64());
    result
}
