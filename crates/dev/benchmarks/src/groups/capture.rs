//! `log2sess` on a generated capture of a million requests, whose visitors use what others made.

use std::env;
use std::io::Write;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use live_values::{Capturer, Keep, Observed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use suite_records::{Body, Request};
use suite_redaction::Key;

use super::pipeline::size;
use crate::{Bench, Table};

const REQUESTS: usize = 1_000_000;
const FILE: &str = "capture-million.ndjson";
const LINKS_A_PAGE: usize = 20;
const BOOKS: usize = 5_000;

pub fn run(bench: &Bench) -> Result<()> {
    bench.generate(FILE, generate)?;
    let ours = format!("log2sess -q {FILE}");
    let table = Table::new(&[
        "Generated capture",
        "Size",
        "Time",
        "CPU",
        "Peak memory",
        "Target",
    ]);
    let row = |work: &str, timing: crate::Timing| {
        let target = Table::target("under 256 MiB", timing.peak_mib < 256.0);
        table.row(&[
            &work,
            &size(bench, FILE)?,
            &timing,
            &format!("{:.1} s", timing.cpu),
            &timing.peak(),
            &target,
        ]);
        anyhow::Ok(())
    };
    // A folder with the programs of another build.
    if let Ok(baseline) = env::var("BASELINE") {
        let [ours, theirs] = bench.side_by_side([&ours, &format!("\"$BASELINE\"/{ours}")])?;
        row("`log2sess`", ours)?;
        row(&format!("`log2sess` from {baseline}"), theirs)?;
    } else {
        row("`log2sess`", bench.time(&ours)?)?;
    }
    row(
        "the whole pipe",
        bench.time_once(&format!("{ours} | ctx -q | lattice -q | reduce -q"))?,
    )
}

struct Site<'a> {
    out: &'a mut dyn Write,
    capturer: Capturer,
    random: ChaCha8Rng,
    sent: usize,
    notes: usize,
    members: usize,
    client: String,
    cookie: String,
    time: Timestamp,
}

fn generate(out: &mut dyn Write) -> Result<()> {
    let mut site = Site {
        out,
        capturer: Capturer::new(Key::random()?, Keep::default()),
        random: ChaCha8Rng::seed_from_u64(14),
        sent: 0,
        notes: 1,
        members: 0,
        client: String::new(),
        cookie: String::new(),
        time: Timestamp::UNIX_EPOCH,
    };
    let start: Timestamp = "2025-03-10T00:00:00Z".parse()?;
    for visitor in 0.. {
        if site.sent >= REQUESTS {
            break;
        }
        site.time = start + SignedDuration::from_secs(visitor);
        site.client = format!(
            "198.{}.{}.{}",
            18 + (visitor >> 16) % 2,
            (visitor >> 8) % 256,
            visitor % 256
        );
        site.cookie.clear();
        site.visit()?;
    }
    Ok(())
}

impl Site<'_> {
    /// Three in ten log in, and each of those writes a note or comments on one.
    fn visit(&mut self) -> Result<()> {
        self.get("/")?;
        self.get("/static/site.css")?;
        for _ in 0..self.random.random_range(1..8) {
            let book = self.random.random_range(0..BOOKS);
            self.get(&format!("/books/{book}"))?;
        }
        let note = self
            .random
            .random_range(self.notes.saturating_sub(1000)..self.notes);
        self.get(&format!("/notes/{note}"))?;
        if !self.random.random_bool(0.3) {
            return Ok(());
        }
        let is_new = self.members == 0 || self.random.random_bool(0.2);
        self.members += usize::from(is_new);
        let (path, member) = match is_new {
            true => ("/register", self.members - 1),
            false => ("/login", self.random.random_range(0..self.members)),
        };
        self.get(path)?;
        self.post(
            path,
            &format!("username=member{member}&password=pass-{member}-word"),
            "/",
        )?;
        if self.random.random_bool(0.5) {
            return self.post(
                &format!("/notes/{note}/comments"),
                "text=Quite+so",
                &format!("/notes/{note}"),
            );
        }
        self.notes += 1;
        let new = self.notes - 1;
        self.post(
            "/notes",
            &format!("title=On+book+{new}&text=A+good+read"),
            &format!("/notes/{new}"),
        )
    }

    fn get(&mut self, target: &str) -> Result<()> {
        let mut page = format!(
            "<form method=post><input type=hidden name=csrf value={}></form>",
            self.cookie
        );
        for _ in 0..LINKS_A_PAGE {
            page += &format!(
                "<a href=/books/{}>A book</a>",
                self.random.random_range(0..BOOKS)
            );
        }
        let media = if target.ends_with(".css") {
            "text/css"
        } else {
            "text/html"
        };
        self.send(target, None, ("content-type", media), &page)
    }

    fn post(&mut self, target: &str, form: &str, next: &str) -> Result<()> {
        self.send(
            target,
            Some(format!("csrf={}&{form}", self.cookie)),
            ("location", next),
            "",
        )?;
        self.get(next)
    }

    fn send(
        &mut self,
        target: &str,
        form: Option<String>,
        header: (&str, &str),
        page: &str,
    ) -> Result<()> {
        let pair = |name: &str, value: &str| (name.to_owned(), value.to_owned());
        let mut headers = vec![
            pair(
                "user-agent",
                "Mozilla/5.0 (X11; Linux x86_64) generated-visitor/1",
            ),
            pair("accept", "text/html,*/*;q=0.8"),
        ];
        let mut response_headers = vec![pair(header.0, header.1)];
        if self.cookie.is_empty() {
            self.cookie = format!("{:032x}", self.random.random::<u128>());
            response_headers.push(pair("set-cookie", &format!("sessionid=s{}", self.cookie)));
        } else {
            headers.push(pair("cookie", &format!("sessionid=s{}", self.cookie)));
        }
        headers.extend(
            form.is_some()
                .then(|| pair("content-type", "application/x-www-form-urlencoded")),
        );
        self.time += SignedDuration::from_millis(self.random.random_range(10..2000));
        self.sent += 1;
        let capture = self.capturer.capture(Observed {
            client: &self.client,
            host: Some("shop.example".to_owned()),
            request: Request {
                time: self.time.to_string(),
                method: if form.is_some() { "POST" } else { "GET" }.to_owned(),
                target: target.to_owned(),
                status: Some(if form.is_some() { 303 } else { 200 }),
                headers,
                body: form.map(Body::Text),
                ..Request::default()
            },
            response_headers: &response_headers,
            response_body: Some(page.as_bytes()),
        });
        serde_json::to_writer(&mut *self.out, &capture)?;
        Ok(self.out.write_all(b"\n")?)
    }
}
