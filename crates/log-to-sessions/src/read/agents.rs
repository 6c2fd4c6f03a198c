//! One thread's way to the dictionary of hosts and agents.

use foldhash::HashMap;
use log_formats::Hit;
use suite_redaction::{addresses_in, redact_agent, redact_host};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::dictionary::{Dictionary, origin_text};

const MOST_REMEMBERED: usize = 1 << 14;

pub struct Agents<'a> {
    dictionary: &'a Dictionary,
    keep_secrets: bool,
    known: HashMap<u128, Known>,
}

struct Known {
    number: u32,
    /// The addresses in the host and the agent, which could be a client's, as Chrome's `126.0.0.0` could.
    address_like: Box<str>,
}

impl<'a> Agents<'a> {
    pub fn new(dictionary: &'a Dictionary, keep_secrets: bool) -> Self {
        Self {
            dictionary,
            keep_secrets,
            known: HashMap::default(),
        }
    }

    /// The number of the hit's host and redacted agent, or their text if they have none.
    #[inline]
    pub fn origin(&mut self, hit: &Hit) -> Result<u32, Vec<u8>> {
        let host = if hit.host.is_empty() {
            0
        } else {
            xxh3_64(hit.host.as_bytes())
        };
        let hash = xxh3_128_with_seed(hit.agent.as_bytes(), host);
        match self.known.get(&hash) {
            Some(known) if !holds(&known.address_like, hit.client) => Ok(known.number),
            _ => self.unusual_origin(hit, hash),
        }
    }

    fn unusual_origin(&mut self, hit: &Hit, hash: u128) -> Result<u32, Vec<u8>> {
        let text = |client| {
            if self.keep_secrets {
                origin_text(hit.host, hit.agent)
            } else {
                origin_text(
                    &redact_host(hit.host, client),
                    &redact_agent(hit.agent, client),
                )
            }
        };
        let address_like = address_like_parts(hit).into_boxed_str();
        if holds(&address_like, hit.client) {
            return Err(text(Some(hit.client)));
        }
        let number = self.dictionary.number(hash, || text(None))?;
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.insert(
            hash,
            Known {
                number,
                address_like,
            },
        );
        Ok(number)
    }
}

/// IPv6 has too many spellings to compare as text, so one `:` in front stands for any such address.
fn address_like_parts(hit: &Hit) -> String {
    let agent: Vec<u8> = percent_encoding::percent_decode(hit.agent.as_bytes()).collect();
    let mut parts = String::new();
    for (_, address) in addresses_in(hit.host.as_bytes()).chain(addresses_in(&agent)) {
        if address.is_ipv6() {
            parts.insert(0, ':');
        } else {
            parts.push_str(&address.to_string());
        }
    }
    parts
}

#[inline]
fn holds(parts: &str, client: &str) -> bool {
    (!client.is_empty() && parts.len() >= client.len() && parts.contains(client))
        || (parts.starts_with(':') && client.contains(':'))
}
