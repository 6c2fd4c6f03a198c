//! `replay-diff` on generated replays, and `coverage-diff` beside `lcov`.

use std::io::Write;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use suite_records::{Body, CoverageSummary, Exchange, Response};

use super::tools::coverage::lcov;
use crate::{Bench, Table};

const EXCHANGES: u32 = 100_000;
const SESSION_LENGTH: u32 = 10;
const BOOKS: u32 = 2_000;

pub fn run(bench: &Bench) -> Result<()> {
    replays(bench)?;
    shapes(bench)?;
    coverage(bench)
}

/// One replay of a generated shop.
#[derive(Clone, Copy)]
struct Shop {
    name: &'static str,
    /// Each day has its own times and tokens.
    day: i64,
    footer: &'static str,
}

const MONDAY: Shop = Shop {
    name: "monday",
    day: 0,
    footer: "Imprint",
};
const TUESDAY: Shop = Shop {
    name: "tuesday",
    day: 1,
    ..MONDAY
};
const FAULTY: Shop = Shop {
    name: "faulty",
    footer: "Inprint",
    ..TUESDAY
};
const REBUILT: Shop = Shop {
    name: "rebuilt",
    footer: "Imprint<img src=\"/seal.png\">",
    ..TUESDAY
};

fn replays(bench: &Bench) -> Result<()> {
    for shop in [MONDAY, TUESDAY, FAULTY, REBUILT] {
        for exchanges in [EXCHANGES / 10, EXCHANGES] {
            bench.generate(&shop.file(exchanges), |out| shop.write(exchanges, out))?;
        }
    }
    let megabytes = bench.path(&MONDAY.file(EXCHANGES)).metadata()?.len() / 1_000_000;
    println!("replay-diff on 100,000 generated exchanges, {megabytes} MB a side:\n");
    let table = Table::new(&[
        "The actual replay",
        "Time",
        "CPU",
        "Peak memory",
        "Peak for 10,000",
        "Target",
    ]);
    for (case, actual, findings) in [
        ("has equal bodies", MONDAY, 0),
        ("has a new token and time in every page", TUESDAY, 0),
        ("also has a wrong word in every page", FAULTY, 1),
        ("also has a new element in every page", REBUILT, 1),
    ] {
        let script =
            |exchanges| finding(findings, &MONDAY.file(exchanges), &actual.file(exchanges));
        let (small, large) = (
            bench.time_once(&script(EXCHANGES / 10))?,
            bench.time_once(&script(EXCHANGES))?,
        );
        let target = Table::target(
            "memory does not grow",
            large.peak_mib < small.peak_mib * 1.25 + 2.0,
        );
        table.row(&[
            &case,
            &large,
            &format!("{:.2} s", large.cpu),
            &large.peak(),
            &small.peak(),
            &target,
        ]);
    }
    Ok(())
}

/// A run with findings exits with 1, so their count is what is checked.
fn finding(count: u32, expected: &str, actual: &str) -> String {
    format!("{{ replay-diff -q {expected} {actual} || true; }} | grep '\"findings\":{count},'")
}

fn shapes(bench: &Bench) -> Result<()> {
    let table = Table::new(&[
        "replay-diff with one changed price",
        "Time",
        "CPU",
        "Peak memory",
    ]);
    for (shape, exchanges, session_length, body_bytes) in [
        ("one session of a million requests", 1_000_000, 1_000_000, 0),
        ("a million sessions of one request", 1_000_000, 1, 0),
        ("four pages of 50 MB", 4, 1, 50_000_000),
    ] {
        let file = |price| format!("replay-{exchanges}-by-{session_length}-at-{price}.ndjson");
        let paragraph = "<p>Nothing has changed here.</p>";
        for price in ["5.00", "6.00"] {
            bench.generate(&file(price), |out| {
                let padding = paragraph.repeat(body_bytes / paragraph.len());
                for number in 0..exchanges {
                    let price = if number == exchanges - 1 { price } else { "5.00" };
                    let (session, index) = (number / session_length, number % session_length);
                    writeln!(
                        out,
                        r#"{{"type":"exchange","session":"s{session}","index":{index},"time":"2025-03-10T10:00:00Z","method":"GET","target":"/","response":{{"status":200,"body":{{"text":"{padding}<b>{price}</b>"}}}}}}"#
                    )?;
                }
                Ok(())
            })?;
        }
        let timing = bench.time_once(&finding(1, &file("5.00"), &file("6.00")))?;
        table.cost(shape, timing);
    }
    Ok(())
}

impl Shop {
    fn file(self, exchanges: u32) -> String {
        format!("replay-{}-{exchanges}.ndjson", self.name)
    }

    fn write(self, exchanges: u32, out: &mut dyn Write) -> Result<()> {
        let start = "2025-03-10T10:00:00Z".parse::<Timestamp>()?
            + SignedDuration::from_hours(25 * self.day);
        let mut tokens = ChaCha8Rng::seed_from_u64(self.day as u64);
        let open = json!({"type": "open", "tool": "suite-replay", "format": 1, "settings": {"target": "http://127.0.0.1:8080"}});
        writeln!(out, "{open}")?;
        for number in 0..exchanges {
            let time = start + SignedDuration::from_millis(i64::from(number) * 5);
            let book = number * 7 % BOOKS;
            let response = Response {
                status: 200,
                headers: vec![
                    (
                        "content-type".to_owned(),
                        "text/html; charset=utf-8".to_owned(),
                    ),
                    (
                        "date".to_owned(),
                        time.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string(),
                    ),
                ],
                body: Some(Body::Text(self.page(book, time, tokens.random()))),
            };
            let exchange = Exchange {
                session: format!("{:016x}", number / SESSION_LENGTH),
                index: number % SESSION_LENGTH,
                time: time.to_string(),
                method: "GET".to_owned(),
                target: format!("/book/{book}"),
                response: Some(response),
                ..Exchange::default()
            };
            serde_json::to_writer(&mut *out, &exchange)?;
            writeln!(out)?;
        }
        Ok(writeln!(
            out,
            "{}",
            json!({"type": "close", "tool": "suite-replay"})
        )?)
    }

    fn page(self, book: u32, time: Timestamp, token: u128) -> String {
        let row = |other: u32| {
            format!(
                "<tr><td><a href=\"/book/{other}\">The collected works, volume {other}</a></td>\
                 <td>In stock</td><td class=\"price\">{}.{:02}</td></tr>\n",
                5 + other % 40,
                other % 100
            )
        };
        format!(
            "<!doctype html>\n<html><head><title>Book {book}</title></head><body>\n<h1>Book {book}</h1>\n\
             <form method=\"post\" action=\"/cart\"><input type=\"hidden\" name=\"seal\" value=\"{token:032x}\">\
             <button>Buy</button></form>\n<table>{}</table>\n\
             <footer><p>Shown on {}</p><a href=\"/imprint\">{}</a></footer></body></html>\n",
            (book..book + 16).map(row).collect::<String>(),
            time.strftime("%d %B %Y, %H:%M"),
            self.footer,
        )
    }
}

fn coverage(bench: &Bench) -> Result<()> {
    for seed in [1, 2] {
        bench.generate(&format!("million-{seed}.lcov"), |out| {
            Ok(out.write_all(lcov(1_000_000, seed).as_bytes())?)
        })?;
    }
    let ours = "coverage-diff -q --max-lost 100% million-1.lcov million-2.lcov";
    let table = Table::new(&[
        "Two LCOV files of a million lines",
        "Time",
        "Peak memory",
        "Against lcov",
        "Target",
    ]);
    if bench.output("command -v lcov || true")?.is_empty() {
        eprintln!("left out: the comparison with lcov, which is not installed");
        let timing = bench.time(ours)?;
        table.row(&[&"coverage-diff", &timing, &timing.peak(), &"", &""]);
        return Ok(());
    }
    let [timing, peer] = bench.side_by_side([
        ours,
        "lcov -q -a million-1.lcov -a million-2.lcov -o million-merged.lcov",
    ])?;
    let summary: CoverageSummary =
        serde_json::from_str(&bench.output(&format!("{ours} | tail -n 1"))?)?;
    let merged: u64 = bench
        .output("grep -c '^DA:[0-9]*,[1-9]' million-merged.lcov")?
        .parse()?;
    ensure!(
        summary.counts.a_covered + summary.counts.gained == merged,
        "lcov counts other lines"
    );
    let ratio = peer.wall / timing.wall;
    table.row(&[
        &"coverage-diff",
        &timing,
        &timing.peak(),
        &format!("{ratio:.0}×"),
        &Table::target("10×", ratio >= 10.0),
    ]);
    table.row(&[
        &format!("{}, merging", bench.output("lcov --version")?),
        &peer,
        &peer.peak(),
        &"",
        &"",
    ]);
    Ok(())
}
