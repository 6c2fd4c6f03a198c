//! `reduce --heuristic cover` against known optima, and beside HiGHS on generated contexts.

use std::io::Write;

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Bench, Table};

const SOLVER_SECONDS: u32 = 12;

#[derive(Clone, Copy, Debug)]
enum Shape {
    /// Attributes are drawn by Zipf's law.
    Zipf,
    /// A few attributes take even more of the traffic, and the tail is thin.
    Steep,
    /// A row keeps to one section of 50 attributes, and to a few that all share.
    Sections,
    /// A row has attributes that lie near each other on a ring.
    Ring,
    /// Every attribute is as likely, which is the hardest for any solver.
    Uniform,
}

/// Shape, rows, attributes, and what is kept small.
const CONTEXTS: [(Shape, u32, u32, &str); 10] = [
    (Shape::Steep, 100_000, 15_000, "sessions"),
    (Shape::Steep, 100_000, 15_000, "requests"),
    (Shape::Zipf, 10_000, 5_000, "sessions"),
    (Shape::Zipf, 5_000, 2_000, "requests"),
    (Shape::Sections, 30_000, 15_000, "sessions"),
    (Shape::Sections, 10_000, 5_000, "requests"),
    (Shape::Ring, 3_000, 5_000, "sessions"),
    // The solver does not finish these.
    (Shape::Zipf, 100_000, 15_000, "sessions"),
    (Shape::Ring, 30_000, 15_000, "sessions"),
    (Shape::Uniform, 1_000, 300, "sessions"),
];

pub fn run(bench: &Bench) -> Result<()> {
    public_data(bench)?;
    bench.pip_install(&["scipy"])?;
    let table = Table::new(&[
        "Generated context",
        "Minimising",
        "Ours (bound)",
        "HiGHS (bound)",
        "Our time",
        "Solver's time",
        "Size",
        "Speed",
    ]);
    for (shape, rows, attributes, unit) in CONTEXTS {
        let name = format!("{shape:?}-{rows}-{attributes}.rows").to_lowercase();
        bench.generate(&name, |out| write_rows(shape, rows, attributes, out))?;
        let ours = format!("reduce --heuristic cover --cost {unit} {name}");
        let timing = bench.time(&format!("{ours} -q"))?;
        let (cost, bound) = cost_and_bound(bench, &ours, unit)?;
        let peer = bench.output(&format!(
            r#"python "$PEERS/highs_cover.py" {name} {unit} {SOLVER_SECONDS}"#
        ))?;
        let figures: Vec<f64> = peer.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [their_cost, their_bound, seconds] = figures.try_into().ok().context("odd output")?;
        // Where the solver runs out of time, the optimum is known only to be above both bounds.
        let gap = cost / their_bound.max(bound) - 1.0;
        let size = match gap <= 0.01 || their_cost == their_bound {
            true => Table::target("within 1%", gap <= 0.01),
            false => format!("optimum unknown; within {:.1}% of the bound", gap * 100.0),
        };
        table.row(&[
            &format!("{shape:?}, {rows} × {attributes}"),
            &unit,
            &format!("{cost} ({bound})"),
            &format!("{their_cost} ({their_bound})"),
            &timing,
            &format!("{seconds:.2} s"),
            &size,
            &Table::target("half the time", timing.wall <= seconds / 2.0),
        ]);
    }
    Ok(())
}

fn public_data(bench: &Bench) -> Result<()> {
    let table = Table::new(&["Context", "Cover", "Lower bound", "Time", "Target"]);
    for (name, optimum) in [("msweb.dat", 96.0), ("bms1.dat", 40.0)] {
        if bench.has_data(&format!("contexts/{name}")) {
            let script = format!(
                r#"lattice -q --from fimi < "$DATA/contexts/{name}" | reduce --heuristic cover"#
            );
            let timing = bench.time(&format!("{script} -q"))?;
            let (cost, bound) = cost_and_bound(bench, &script, "sessions")?;
            let met = cost == optimum && timing.wall < 1.0;
            let target = Table::target(format!("{optimum} in under a second"), met);
            table.row(&[&name, &cost, &bound, &timing, &target]);
        }
    }
    Ok(())
}

/// The cost is counted from the suite, and the bound is read from the summary.
fn cost_and_bound(bench: &Bench, script: &str, unit: &str) -> Result<(f64, f64)> {
    let suite = bench.output(&format!("{script} 2> said"))?;
    let said = bench.output("cat said; rm said")?;
    let requests = |line: &str| {
        line.split(']')
            .next()
            .map_or(0, |attrs| attrs.matches("GET").count())
    };
    let cost = match unit {
        "requests" => suite.lines().map(requests).sum(),
        _ => suite.lines().count(),
    };
    let (_, bound) = said.split_once("lower bound is ").context("no bound")?;
    let digits = bound.split(' ').next().unwrap_or_default().replace(',', "");
    Ok((cost as f64, digits.parse()?))
}

fn write_rows(shape: Shape, rows: u32, attributes: u32, out: &mut dyn Write) -> Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let zipf =
        |below: u32, random: &mut ChaCha8Rng| f64::from(below + 1).powf(random.random()) as u32 - 1;
    for session in 0..rows {
        let length = 1 + (-7.0 * (1.0 - random.random::<f64>()).ln()) as u32;
        let home = random.random_range(0..attributes);
        let draw = |_| match shape {
            Shape::Steep => f64::from(attributes).powf(random.random::<f64>().powi(3)) as u32,
            Shape::Zipf => zipf(attributes, &mut random),
            Shape::Sections if random.random_bool(0.2) => zipf(20, &mut random),
            Shape::Sections => home / 50 * 50 + zipf(50, &mut random),
            Shape::Ring => (home + random.random_range(0..30)) % attributes,
            Shape::Uniform => random.random_range(0..attributes),
        };
        let mut row: Vec<u32> = (0..length).map(draw).collect();
        row.sort_unstable();
        row.dedup();
        let names: Vec<String> = row.iter().map(|page| format!(r#""GET /{page}""#)).collect();
        let attrs = names.join(",");
        writeln!(
            out,
            r#"{{"type":"row","session":"{session}","attrs":[{attrs}]}}"#
        )?;
    }
    Ok(())
}
