//! Generated visitors who walk at random along the links of a generated site.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::Write;
use std::net::Ipv4Addr;

use anyhow::Result;
use jiff::Timestamp;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SECTIONS: [&str; 8] = [
    "shop", "blog", "help", "account", "forum", "docs", "news", "search",
];
const SYLLABLES: [&str; 10] = ["lo", "mi", "nu", "ro", "si", "tu", "vo", "wi", "ko", "pu"];
const AGENTS: [&str; 3] = [
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1",
];
const LINKS_A_PAGE: usize = 8;
/// 2025-03-10T00:00:00Z.
pub(crate) const START: i64 = 1_741_564_800;

/// The shape of a generated log. Each session has an address of its own.
#[derive(Clone, Debug)]
pub struct Traffic {
    pub sessions: u32,
    pub pages: usize,
    /// Lengths are geometric around this mean, the long sessions aside.
    pub mean_requests: f64,
    /// The share of sessions that make 100 to 600 requests.
    pub long_share: f64,
    /// The share of requests that fetch a static asset.
    pub asset_share: f64,
    pub seed: u64,
}

/// One generated request.
pub struct Hit<'a> {
    pub client: Ipv4Addr,
    pub time: Timestamp,
    pub method: &'static str,
    pub target: &'a str,
    pub status: u16,
    pub bytes: u32,
    pub referer: &'a str,
    pub agent: &'static str,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Visitor {
    next_second: i64,
    number: u32,
    page: usize,
    came_from: usize,
    requests_left: u32,
}

impl Traffic {
    pub fn new(sessions: u32) -> Self {
        Self {
            sessions,
            pages: 500,
            mean_requests: 8.0,
            long_share: 0.001,
            asset_share: 0.1,
            seed: 1,
        }
    }

    /// Visits every request in time order. Ten sessions start each second.
    pub fn for_each_hit(&self, mut visit: impl FnMut(&Hit) -> Result<()>) -> Result<()> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let paths: Vec<_> = (0..self.pages).map(page_path).collect();
        let links: Vec<[usize; LINKS_A_PAGE]> = (0..self.pages)
            .map(|page| std::array::from_fn(|link| self.link(page, link, &mut random)))
            .collect();
        let mut active = BinaryHeap::new();
        for number in 0..=self.sessions {
            let is_last = number == self.sessions;
            let now = if is_last {
                i64::MAX
            } else {
                START + i64::from(number / 10)
            };
            while active
                .peek()
                .is_some_and(|Reverse(next): &Reverse<Visitor>| next.next_second <= now)
            {
                let Some(Reverse(mut visitor)) = active.pop() else {
                    break;
                };
                let (method, target, status) = self.request(&paths, visitor.page, &mut random);
                visit(&Hit {
                    client: Ipv4Addr::from(
                        0x0a00_0000 | visitor.number.wrapping_mul(2_654_435_761) & 0xff_ffff,
                    ),
                    time: Timestamp::from_second(visitor.next_second)?,
                    method,
                    target: &target,
                    status,
                    bytes: random.random_range(200..60_000),
                    referer: &paths[visitor.came_from],
                    agent: AGENTS[visitor.number as usize % AGENTS.len()],
                })?;
                visitor.came_from = visitor.page;
                visitor.page = links[visitor.page][random.random_range(0..LINKS_A_PAGE)];
                visitor.next_second += random.random_range(1..60);
                visitor.requests_left -= 1;
                if visitor.requests_left > 0 {
                    active.push(Reverse(visitor));
                }
            }
            if !is_last {
                let page = self.popular_page(&mut random);
                let requests_left = self.length(&mut random);
                active.push(Reverse(Visitor {
                    next_second: now,
                    number,
                    page,
                    came_from: 0,
                    requests_left,
                }));
            }
        }
        Ok(())
    }

    /// Writes the log in Apache's combined format.
    pub fn write_combined(&self, out: &mut dyn Write) -> Result<()> {
        let mut stamp = (Timestamp::MIN, String::new());
        self.for_each_hit(|&Hit { client, time, method, target, status, bytes, referer, agent }| {
            if stamp.0 != time {
                stamp = (time, time.strftime("%d/%b/%Y:%H:%M:%S +0000").to_string());
            }
            let time = &stamp.1;
            Ok(writeln!(
                out,
                r#"{client} - - [{time}] "{method} {target} HTTP/1.1" {status} {bytes} "https://shop.example{referer}" "{agent}""#
            )?)
        })
    }

    /// The first link leads to the next page, so that every page can be reached.
    fn link(&self, page: usize, link: usize, random: &mut ChaCha8Rng) -> usize {
        if link == 0 {
            (page + 1) % self.pages
        } else {
            self.popular_page(random)
        }
    }

    /// Follows Zipf's law.
    fn popular_page(&self, random: &mut ChaCha8Rng) -> usize {
        ((self.pages as f64 + 1.0).powf(random.random()) as usize - 1).min(self.pages - 1)
    }

    fn length(&self, random: &mut ChaCha8Rng) -> u32 {
        if random.random_bool(self.long_share) {
            return random.random_range(100..=600);
        }
        let goes_on = 1.0 - 1.0 / self.mean_requests;
        1 + ((1.0 - random.random::<f64>()).ln() / goes_on.ln()) as u32
    }

    fn request(
        &self,
        paths: &[String],
        page: usize,
        random: &mut ChaCha8Rng,
    ) -> (&'static str, String, u16) {
        if random.random_bool(self.asset_share) {
            return (
                "GET",
                format!("/static/img/{}.png", random.random_range(0..200)),
                200,
            );
        }
        let path = &paths[page];
        match page % 10 {
            3 => (
                "GET",
                format!("{path}/{}", random.random_range(1..100_000)),
                200,
            ),
            5 => (
                "GET",
                format!("{path}?page={}&sort=new", random.random_range(1..9)),
                200,
            ),
            7 => ("POST", path.clone(), 302),
            _ => ("GET", path.clone(), 200),
        }
    }
}

/// Names are spelled in syllables, since `ctx` would fold numbers into one attribute.
fn page_path(page: usize) -> String {
    let digits = page.to_string();
    let name: String = digits
        .bytes()
        .map(|digit| SYLLABLES[usize::from(digit - b'0')])
        .collect();
    format!("/{}/{name}", SECTIONS[page % SECTIONS.len()])
}
