//! `log2sess` beside polars, on logs of other shapes than the usual walks.

use std::io::Write;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::pipeline::{check_outputs, sessions_scripts, size};
use crate::{Bench, Hit, Table, Traffic};

type Shape = (&'static str, fn(&mut dyn Write) -> Result<()>);

/// Each has about a million lines.
const SHAPES: [Shape; 7] = [
    ("common format", |out| {
        lines(out, |hit, _| {
            format!("{} {}", hit.client, request(hit, hit.target))
        })
    }),
    ("lines in random order", shuffled),
    ("100,000 paths", |out| {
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
    ("one client with a million requests", |out| {
        lines(out, |hit, _| combined("192.0.2.1", hit, hit.target))
    }),
    ("a million clients with one", |out| {
        lines(out, |hit, number| {
            combined(
                &std::net::Ipv4Addr::from(0x0a00_0000 + number).to_string(),
                hit,
                hit.target,
            )
        })
    }),
];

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
    ]);
    for (shape, write) in SHAPES {
        let log = format!("shape-{}.log", shape.replace([' ', ','], "-"));
        bench.generate(&log, write)?;
        let [ours, polars] =
            bench.side_by_side(sessions_scripts(&log).each_ref().map(String::as_str))?;
        check_outputs(bench)?;
        let speed = format!("{:.1}", polars.wall / ours.wall);
        table.row(&[
            &shape,
            &size(bench, &log)?,
            &ours,
            &ours.peak(),
            &polars,
            &polars.peak(),
            &speed,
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
