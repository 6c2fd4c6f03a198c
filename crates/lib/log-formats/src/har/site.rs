//! Which of the hosts in a HAR file is the application.

use super::entry::Entry;
use crate::{address, request_line};

/// One host, with or without `www.` before it.
pub(super) struct Site {
    host: Vec<u8>,
    /// Two applications on one machine differ only in their ports.
    minds_port: bool,
}

impl Site {
    pub(super) fn named(host: &str) -> Self {
        let minds_port = address::without_port(host.as_bytes()) != host.as_bytes();
        Self {
            host: normal(host.as_bytes()),
            minds_port,
        }
    }

    pub(super) fn serves(&self, url: &str) -> bool {
        host_of(url).is_some_and(|host| {
            self.host
                == if self.minds_port {
                    &host
                } else {
                    address::without_port(&host)
                }
        })
    }
}

/// `None` for `data:`, `blob:` and browser extensions.
fn host_of(url: &str) -> Option<Vec<u8>> {
    Some(normal(request_line::split_url(url.as_bytes())?.0))
}

fn normal(host: &[u8]) -> Vec<u8> {
    let host = host.to_ascii_lowercase();
    let name = host
        .strip_suffix(b":443")
        .or(host.strip_suffix(b":80"))
        .unwrap_or(&host);
    name.strip_prefix(b"www.").unwrap_or(name).to_vec()
}

/// Takes the host of the first page or, where there is no page, the one asked most often.
#[derive(Default)]
pub(super) struct SiteFinder {
    first_page: Option<Vec<u8>>,
    /// How often each host was asked, and how early.
    counts: foldhash::HashMap<Vec<u8>, (usize, std::cmp::Reverse<usize>)>,
}

impl SiteFinder {
    pub(super) fn see(&mut self, entry: &Entry) {
        let Some(host) = host_of(entry.url()) else {
            return;
        };
        if entry.is_page() {
            self.first_page = Some(host);
        } else {
            let order = std::cmp::Reverse(self.counts.len());
            self.counts.entry(host).or_insert((0, order)).0 += 1;
        }
    }

    pub(super) fn is_sure(&self) -> bool {
        self.first_page.is_some()
    }

    pub(super) fn finish(self) -> Site {
        let commonest = self.counts.into_iter().max_by_key(|(_, rank)| *rank);
        let host = self.first_page.or(commonest.map(|(host, _)| host));
        Site {
            host: host.unwrap_or_default(),
            minds_port: true,
        }
    }
}
