//! Seeded fuzzing: whatever is done to a log, reading it ends, and every hit keeps its promises.

use log_formats::Options;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::read::{Log, fixture, options, read, try_read};

/// Set `MUTATIONS` for a longer run.
const DEFAULT_MUTATIONS: usize = 600;

const FIXTURES: [&str; 6] = [
    "mixed.log",
    "iis.log",
    "cloudfront.log",
    "caddy.log",
    "login.har",
    "cart.gor",
];
const FORMATS: [&str; 2] = [
    r#"LogFormat "%v %h %l %u [%{%d/%b/%Y:%T}t %{%z}t] \"%m %U%q %H\" %>s %b \"%{Referer}i\" \"%{sid}C\"" a"#,
    r#"log_format a escape=json '$remote_addr - $remote_user [$time_local] "$request" ' '$status ${request_body}';"#,
];
const SPLINTERS: [&str; 24] = [
    "\"",
    "\\",
    " ",
    "\t",
    "\n",
    "\0",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "-",
    "#",
    "%",
    "+",
    "$",
    "é",
    "\\u",
    "\\ud83d",
    "\\x",
    "\x1b[",
    "99999999999999999999",
    "\n🐵🙈🙉\n",
];

fn mutations() -> usize {
    std::env::var("MUTATIONS").map_or(DEFAULT_MUTATIONS, |count| count.parse().unwrap())
}

fn mutated(seed: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..random.random_range(1..=2 + seed.len() / 100) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes
            .len()
            .min(start + [0, 1, 1, 4, 40].choose(random).unwrap());
        let from = random.random_range(0..seed.len());
        let new = match random.random_range(0..5) {
            0 => Vec::new(),
            1 => vec![random.random()],
            2 => seed[from..seed.len().min(from + 30)].to_vec(),
            _ => SPLINTERS.choose(random).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

fn check_promises(input: &[u8], options: &Options) -> usize {
    let Log {
        requests, tally, ..
    } = match try_read(input, options) {
        Ok(log) => log,
        Err(error) => {
            assert!(error.to_string().starts_with("log: line "), "{error}");
            return 0;
        }
    };
    for request in &requests {
        let is_printable = |text: &str| text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        assert!(
            request.target.starts_with('/') && is_printable(&request.target),
            "{request:?}"
        );
        assert!(
            !request.method.is_empty()
                && request.method.bytes().all(|byte| byte.is_ascii_graphic()),
            "{request:?}"
        );
        assert!(
            request
                .status
                .is_none_or(|status| (100..1000).contains(&status)),
            "{request:?}"
        );
        assert_eq!(request.host, request.host.to_ascii_lowercase());
        assert!(
            request
                .headers
                .iter()
                .all(|(_, value)| !value.contains(['\r', '\n'])),
            "{request:?}"
        );
    }
    assert!(tally.requests >= requests.len() as u64);
    requests.len()
}

#[test]
fn damaged_logs_of_every_format_are_survived() {
    let described = FORMATS.map(|format| {
        options(&[
            "--log-format",
            format,
            "--log-format=auto",
            "--time-zone=+01:00",
        ])
        .unwrap()
    });
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for name in FIXTURES {
        let seed = fixture(name);
        assert_eq!(read(&seed).tally.rejected, 0, "{name}");
        let mut survivors = 0;
        for round in 0..mutations() {
            let options = described.get(round % 4).cloned().unwrap_or_default();
            survivors += check_promises(&mutated(&seed, &mut random), &options);
        }
        assert!(
            survivors > 0,
            "the damage to {name} is too heavy to test anything"
        );
    }
}

#[test]
fn damaged_format_strings_are_survived() {
    let (log, mut random) = (fixture("mixed.log"), ChaCha8Rng::seed_from_u64(2));
    for round in 0..mutations() {
        let format = mutated(FORMATS[round % 2].as_bytes(), &mut random);
        if let Ok(options) = options(&["--log-format", &String::from_utf8_lossy(&format)]) {
            check_promises(&log, &options);
        }
    }
}

#[test]
fn the_order_of_lines_does_not_change_what_they_mean() {
    let log = [fixture("mixed.log"), fixture("caddy.log")].concat();
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let is_split =
        |line: &&[u8]| line.starts_with(b"{\"log\":") || line.windows(3).any(|tag| tag == b" P ");
    for _ in 0..mutations() / 10 {
        let damaged = mutated(&log, &mut random);
        let lines: Vec<_> = damaged
            .split(|byte| *byte == b'\n')
            .filter(|line| !is_split(line))
            .collect();
        let apart: Vec<_> = lines.iter().flat_map(|line| read(line).briefs()).collect();
        assert_eq!(read(lines.join(&b'\n')).briefs(), apart);
    }
}
