//! `log2sess` beside polars, on logs of other shapes than the usual walks.

use std::io::Write;
use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::pipeline::{check_outputs, sessions_scripts, size};
use crate::traffic::START;
use crate::{Bench, Hit, Table, Traffic};

type Shape = (&'static str, fn(&mut dyn Write) -> Result<()>);

pub(super) const MANY_PATHS: &str = "100,000 paths";
pub(super) const ONE_CLIENT: &str = "one client with a million requests";
pub(super) const MANY_CLIENTS: &str = "a million clients with one";

/// Each has about a million lines.
const SHAPES: [Shape; 8] = [
    ("common format", |out| {
        lines(out, |hit, _| {
            format!("{} {}", hit.client, request(hit, hit.target))
        })
    }),
    ("lines in random order", shuffled),
    (MANY_PATHS, |out| {
        Traffic {
            pages: 100_000,
            ..shape_traffic()
        }
        .write_combined(out)
    }),
    ("a new query in every request", |out| {
        lines(out, |hit, number| {
            combined(
                &hit.client.to_string(),
                hit,
                &format!("/find?q=w{number:x}&page={}", number % 9),
            )
        })
    }),
    ("sessions of 500 requests", |out| {
        Traffic {
            sessions: 2000,
            mean_requests: 500.0,
            ..shape_traffic()
        }
        .write_combined(out)
    }),
    (ONE_CLIENT, |out| {
        lines(out, |hit, _| combined("192.0.2.1", hit, hit.target))
    }),
    (MANY_CLIENTS, |out| {
        lines(out, |hit, number| {
            combined(&own_address(number), hit, hit.target)
        })
    }),
    ("a million clients within 20 minutes", |out| {
        lines(out, |hit, number| {
            let time = Timestamp::constant(START + i64::from(number / 1000), 0);
            combined(&own_address(number), &Hit { time, ..*hit }, hit.target)
        })
    }),
];

/// Gives the name of the shape's log.
pub(super) fn generate(bench: &Bench, shape: &str) -> Result<String> {
    let known = SHAPES.iter().find(|(name, _)| *name == shape);
    let log = format!("shape-{}.log", shape.replace([' ', ','], "-"));
    bench.generate(&log, known.context("no such shape")?.1)?;
    Ok(log)
}

fn own_address(number: u32) -> String {
    Ipv4Addr::from(0x0a00_0000 + number).to_string()
}

pub fn run(bench: &Bench) -> Result<()> {
    bench.pip_install(&["polars"])?;
    let table = Table::new(&[
        "Generated log",
        "Size",
        "`log2sess`",
        "Peak memory",
        "polars",
        "Peak memory",
        "Times polars' speed",
        "Target",
        "With the output thrown away",
    ]);
    for (shape, _) in SHAPES {
        let log = generate(bench, shape)?;
        let [ours, polars] =
            bench.side_by_side(sessions_scripts(&log).each_ref().map(String::as_str))?;
        check_outputs(bench)?;
        let speed = polars.wall / ours.wall;
        let [ours_unwritten, polars_unwritten] = bench.side_by_side([
            &format!("log2sess -q {log}"),
            &format!("python \"$PEERS/polars_sessions.py\" {log} /dev/null"),
        ])?;
        table.row(&[
            &shape,
            &size(bench, &log)?,
            &ours,
            &ours.peak(),
            &polars,
            &polars.peak(),
            &format!("{speed:.1}"),
            &Table::target("goal 2", speed >= 2.0),
            &format!("{:.1}", polars_unwritten.wall / ours_unwritten.wall),
        ]);
    }
    Ok(())
}

fn shape_traffic() -> Traffic {
    Traffic {
        seed: 2,
        ..Traffic::new(120_000)
    }
}

fn lines(out: &mut dyn Write, line: impl Fn(&Hit, u32) -> String) -> Result<()> {
    let mut number = 0;
    shape_traffic().for_each_hit(|hit| {
        number += 1;
        Ok(writeln!(out, "{}", line(hit, number))?)
    })
}

fn request(hit: &Hit, target: &str) -> String {
    let time = hit.time.strftime("%d/%b/%Y:%H:%M:%S +0000");
    format!(
        r#"- - [{time}] "{} {target} HTTP/1.1" {} {}"#,
        hit.method, hit.status, hit.bytes
    )
}

fn combined(client: &str, hit: &Hit, target: &str) -> String {
    format!(
        r#"{client} {} "https://shop.example{}" "{}""#,
        request(hit, target),
        hit.referer,
        hit.agent
    )
}

fn shuffled(out: &mut dyn Write) -> Result<()> {
    let mut log = Vec::new();
    shape_traffic().write_combined(&mut log)?;
    let mut lines: Vec<_> = log.split_inclusive(|byte| *byte == b'\n').collect();
    lines.shuffle(&mut ChaCha8Rng::seed_from_u64(2));
    Ok(lines.into_iter().try_for_each(|line| out.write_all(line))?)
}
