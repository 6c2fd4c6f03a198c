//! `suite-replay` against k6, and `suite-record` against nginx as a proxy.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;

use crate::server::{Server, free_port, install, page};
use crate::{Bench, Table};

const SESSIONS: usize = 2_000;
const REQUESTS: usize = 10;
const JOBS: usize = 16;
/// A million would take over a minute.
const MANY: usize = 100_000;
const LARGE_BYTES: usize = 50_000_000;
const LATENCY_SAMPLES: usize = 3_000;

pub fn run(bench: &Bench) -> Result<()> {
    let (_application, port) = Server::application(bench)?;
    install(bench, "k6")?;
    against_k6(bench, port)?;
    shapes(bench, port)?;
    against_nginx(bench, port)
}

fn write_suite(output: &mut dyn Write, has_tokens: bool) -> Result<()> {
    for session in 0..SESSIONS {
        let request = |page: usize| match page.checked_sub(1).filter(|_| has_tokens) {
            Some(from) => json!({
                "method": "GET", "target": format!("/p{page}?seal={{{{token:seal}}}}"), "status": 200,
                "live": [{"field": "query:seal", "from": from, "place": "input:seal"}], "expect": {"media": "text/html"},
            }),
            None => {
                json!({"method": "GET", "target": format!("/p{page}?s={session}"), "status": 200})
            }
        };
        let requests: Vec<_> = (0..REQUESTS).map(request).collect();
        writeln!(
            output,
            "{}",
            json!({"type": "session", "id": format!("s{session}"), "requests": requests})
        )?;
    }
    Ok(())
}

fn against_k6(bench: &Bench, port: u16) -> Result<()> {
    let table = Table::new(&[
        "2,000 sessions of 10 requests, 16 at a time",
        "suite-replay CPU",
        "k6 CPU",
        "Share",
        "Target",
        "Peak memory",
        "Target",
    ]);
    for (work, tokens) in [
        ("a cookie on every page", "no"),
        ("and a token from each page to the next", "yes"),
    ] {
        bench.generate(&format!("replay-tokens-{tokens}.ndjson"), |output| {
            write_suite(output, tokens == "yes")
        })?;
        let target = format!("http://127.0.0.1:{port}");
        let [ours, theirs] = bench.side_by_side([
            &format!("suite-replay -q --target {target} --jobs {JOBS} replay-tokens-{tokens}.ndjson > replay-output.ndjson"),
            &format!(
                "PATH=$PATH:replay-peers/bin; k6 run -q --no-usage-report --address '' -e TARGET={target} -e SESSIONS={SESSIONS} \\
                -e REQUESTS={REQUESTS} -e JOBS={JOBS} -e TOKENS={tokens} \"$PEERS/k6_replay.js\""
            ),
        ])?;
        let share = 100.0 * ours.cpu / theirs.cpu;
        table.row(&[
            &work,
            &format!("{:.2} s", ours.cpu),
            &format!("{:.2} s", theirs.cpu),
            &format!("{share:.0}%"),
            &Table::target("at most 40%", share <= 40.0),
            &ours.peak(),
            &Table::target("under 50 MiB", ours.peak_mib < 50.0),
        ]);
    }
    Ok(fs::remove_file(bench.path("replay-output.ndjson"))?)
}

fn shapes(bench: &Bench, port: u16) -> Result<()> {
    bench.generate("replay-large.html", |output| {
        let page = page();
        Ok(output.write_all(page.repeat(LARGE_BYTES / page.len()).as_bytes())?)
    })?;
    let get = |target| json!({"method": "GET", "target": target, "status": 200});
    // Made only when needed: a child's peak memory starts at that of this process.
    let upload = || {
        json!({
            "method": "POST", "target": "/small", "status": 200,
            "headers": [["content-type", "application/json"]],
            "body": {"text": json!({"note": "some words ".repeat(LARGE_BYTES / 11)}).to_string()},
        })
    };
    let table = Table::new(&["suite-replay, 16 at a time", "Time", "CPU", "Peak memory"]);
    for (name, shape, sessions, requests) in [
        ("long", "one session of 100,000 requests", 1, MANY),
        ("many", "100,000 sessions of one request", MANY, 1),
        ("downloads", "four responses of 50 MB", 4, 1),
        ("uploads", "four requests of 50 MB", 4, 1),
    ] {
        let suite = format!("replay-{name}.ndjson");
        bench.generate(&suite, |output| {
            let request = match name {
                "uploads" => upload(),
                "downloads" => get("/replay-large.html"),
                _ => get("/small"),
            };
            let requests = vec![request.to_string(); requests].join(",");
            for id in 0..sessions {
                writeln!(
                    output,
                    r#"{{"type":"session","id":"s{id}","requests":[{requests}]}}"#
                )?;
            }
            Ok(())
        })?;
        let script =
            format!("suite-replay -q --target http://127.0.0.1:{port} --jobs {JOBS} {suite}");
        let timing = bench.time_once(&script)?;
        table.cost(shape, timing);
    }
    Ok(())
}

fn against_nginx(bench: &Bench, port: u16) -> Result<()> {
    let proxy_port = free_port()?;
    let upstream = format!("upstream application {{ server 127.0.0.1:{port}; keepalive 4; }}");
    let passing = "proxy_pass http://application; proxy_http_version 1.1; proxy_set_header Connection ''; access_log replay-access.log;";
    let _proxy = Server::nginx(bench, proxy_port, &upstream, passing)?;
    let recorder_port = free_port()?;
    let command = format!(
        "suite-record -q --listen 127.0.0.1:{recorder_port} --upstream http://127.0.0.1:{port} --key-file replay.key > replay-capture.ndjson"
    );
    let _recorder = Server::start(bench, &command, recorder_port)?;

    let routes = [
        ("direct", port),
        ("through nginx, with an access log", proxy_port),
        ("through suite-record", recorder_port),
    ];
    let times = latencies(routes.map(|(_, port)| port))?;
    let table = Table::new(&[
        "One request at a time",
        "Median",
        "99th percentile",
        "Added to the median",
    ]);
    let percentile =
        |times: &[Duration], rank: usize| times[times.len() * rank / 100].as_micros() as i64;
    for ((route, _), own) in routes.iter().zip(&times) {
        let added = percentile(own, 50) - percentile(&times[0], 50);
        table.row(&[
            route,
            &format!("{} µs", percentile(own, 50)),
            &format!("{} µs", percentile(own, 99)),
            &format!("{added} µs"),
        ]);
    }
    bench
        .output("rm replay-capture.ndjson replay-access.log")
        .map(drop)
}

/// Sorted times for each port. The ports take turns, so that all meet the same machine.
fn latencies<const N: usize>(ports: [u16; N]) -> Result<[Vec<Duration>; N]> {
    let streams = ports
        .iter()
        .map(|&port| Ok(BufReader::new(TcpStream::connect(("127.0.0.1", port))?)));
    let mut streams: Vec<_> = streams.collect::<Result<_>>()?;
    let mut times = [const { Vec::new() }; N];
    for _ in 0..LATENCY_SAMPLES {
        for (stream, times) in streams.iter_mut().zip(&mut times) {
            let start = Instant::now();
            fetch(stream)?;
            times.push(start.elapsed());
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    Ok(times)
}

fn fetch(stream: &mut BufReader<TcpStream>) -> Result<()> {
    stream.get_mut().write_all(
        b"GET /books/7?page=2 HTTP/1.1\r\nHost: shop.test\r\nCookie: sid=0123456789abcdef\r\n\r\n",
    )?;
    let mut length = None;
    for line in stream.by_ref().lines() {
        match line?.split_once(": ") {
            Some(("Content-Length", value)) => length = Some(value.parse()?),
            None if length.is_some() => break,
            _ => {}
        }
    }
    Ok(stream.read_exact(&mut vec![0; length.context("a response was cut")?])?)
}
