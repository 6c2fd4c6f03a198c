//! Captures and HAR files in which one visitor sends or gets three bodies of 50 MB.

use std::io::Write;

use anyhow::Result;
use rand::distr::{Alphanumeric, SampleString};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use suite_records::Body;

use super::pipeline::size;
use crate::{Bench, Table};

const BODY_BYTES: usize = 50_000_000;
const BODIES: usize = 3;

type Input = (&'static str, fn(&mut dyn Write) -> Result<()>);

const INPUTS: [Input; 5] = [
    ("capture with text uploads", |out| {
        capture(out, "text/csv", Body::Text(text()))
    }),
    ("capture with binary uploads", |out| {
        capture(out, "image/jpeg", binary())
    }),
    ("HAR with text uploads", |out| {
        har(
            out,
            json!({"mimeType": "text/csv", "text": text()}),
            Value::Null,
        )
    }),
    ("HAR with binary uploads", |out| {
        let text = &serde_json::to_value(binary())?["base64"];
        har(
            out,
            json!({"mimeType": "image/jpeg", "text": text, "encoding": "base64"}),
            Value::Null,
        )
    }),
    ("HAR with downloads", |out| {
        har(
            out,
            Value::Null,
            json!({"mimeType": "text/csv", "text": text()}),
        )
    }),
];

pub fn run(bench: &Bench) -> Result<()> {
    let table = Table::new(&[
        "Generated input",
        "Size",
        "`log2sess`",
        "Peak memory",
        "Target",
        "The whole pipe",
        "Peak memory",
    ]);
    for (input, write) in INPUTS {
        let file = format!("bodies-{}", input.replace(' ', "-"));
        bench.generate(&file, write)?;
        let alone = format!("log2sess -q {file}");
        let whole = format!("{alone} | ctx -q | lattice -q | reduce -q -k 3");
        let (alone, whole) = (bench.time(&alone)?, bench.time_once(&whole)?);
        table.row(&[
            &input,
            &size(bench, &file)?,
            &alone,
            &alone.peak(),
            &Table::target("under 256 MiB", alone.peak_mib < 256.0),
            &whole,
            &whole.peak(),
        ]);
    }
    Ok(())
}

fn text() -> String {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut text = String::new();
    while text.len() < BODY_BYTES {
        let (name, price) = (
            Alphanumeric.sample_string(&mut random, 7),
            random.random_range(1..999),
        );
        text += &format!("\"a book called {name}\",{price},in stock\n");
    }
    text
}

fn binary() -> Body {
    let mut bytes = vec![0_u8; BODY_BYTES];
    ChaCha8Rng::seed_from_u64(3).fill(&mut bytes[..]);
    Body::from_bytes(bytes)
}

fn time(number: usize) -> String {
    format!("2025-03-10T10:00:{number:02}Z")
}

fn capture(out: &mut dyn Write, media: &str, body: Body) -> Result<()> {
    let body = serde_json::to_string(&body)?;
    for number in 0..BODIES {
        let time = time(number);
        writeln!(
            out,
            r#"{{"type":"capture","format":1,"visitor":"5f","request":{{"time":"{time}","method":"POST","target":"/upload","status":200,"headers":[["content-type","{media}"]],"body":{body}}}}}"#
        )?;
    }
    Ok(())
}

fn har(out: &mut dyn Write, sent: Value, received: Value) -> Result<()> {
    let entry = |number| {
        json!({
            "startedDateTime": time(number),
            "request": {"method": "POST", "url": "https://shop.example/files", "postData": sent},
            "response": {"status": 200, "content": received},
        })
    };
    // One entry at a time, since a child's peak memory starts from that of this process.
    for number in 0..BODIES {
        let lead = if number == 0 {
            r#"{"log":{"entries":["#
        } else {
            ","
        };
        write!(out, "{lead}{}", entry(number))?;
    }
    Ok(write!(out, "]}}}}")?)
}
