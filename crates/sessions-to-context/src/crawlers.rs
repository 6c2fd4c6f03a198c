//! Agents that declare themselves robots. Scripts and API clients are users.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use crate::view::SessionView;

/// Words that crawlers, link previews, feed fetchers, monitors and scanners put in their agent.
#[rustfmt::skip]
const MARKS: &[&str] = &[
    "bot", "crawl", "spider", "slurp", "scraper", "scrapy", "archiver", "indexer", "heritrix", "nutch",
    "mediapartners-google", "apis-google", "googleother", "google-inspectiontool", "google-read-aloud",
    "google favicon", "chatgpt-user", "claude-user", "perplexity-user", "meta-external", "yandex.com/bots",
    "ezooms", "panscient", "siteexplorer", "httrack", "link sleuth", "linkcheck",
    "facebookexternalhit", "bingpreview", "web preview", "uripreview", "embedly", "flipboardproxy",
    "feedfetcher", "feedburner", "feedparser", "feedly", " subscriber", " readers)",
    "kube-probe", "healthcheck", "health-check", "health check", "googlehc", "pingdom", "statuscake",
    "site24x7", "uptime-kuma", "check_http", "blackbox exporter", "blackbox-exporter",
    "internal dummy connection",
    "zgrab", "masscan", "censysinspect", "internetmeasurement", "researchscan", "expanse,", "nmap ",
    "nikto", "sqlmap", "wpscan", "nuclei", "netcraft",
];

/// Phones and HTTP libraries whose names happen to hold a mark.
const LOOKALIKES: [&str; 5] = ["cubot", "boto", "bottle", "abbott", "robotframework"];

static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(aho_corasick::MatchKind::LeftmostLongest)
        .build(LOOKALIKES.iter().chain(MARKS))
        .expect("the lists are small")
});

/// Remembers its verdicts, since many sessions share an agent.
#[derive(Default)]
pub(crate) struct Crawlers(HashMap<String, bool>);

impl Crawlers {
    pub fn sent(&mut self, session: &SessionView) -> bool {
        let agent = session.agent.as_deref().unwrap_or_default();
        match self.0.get(agent) {
            Some(verdict) => *verdict,
            None => *self.0.entry(agent.to_owned()).or_insert(is_crawler(agent)),
        }
    }
}

fn is_crawler(agent: &str) -> bool {
    SEARCH
        .find_iter(agent)
        .any(|found| found.pattern().as_usize() >= LOOKALIKES.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn robots_are_told_from_people_and_scripts() {
        for robot in [
            "Mozilla/5.0 (compatible; Googlebot/2.1)",
            "Baiduspider",
            "kube-probe/1.29",
            "GPTBot/1.2",
        ] {
            assert!(is_crawler(robot), "{robot}");
        }
        for user in [
            "Mozilla/5.0 (Linux; Android 9; CUBOT X19) Chrome/120",
            "Boto3/1.34 Botocore/1.34",
            "Mozilla/5.0 HeadlessChrome/126.0",
            "curl/8.5.0",
            "okhttp/4.12.0",
            "python-requests/2.32",
            "",
        ] {
            assert!(!is_crawler(user), "{user}");
        }
    }
}
