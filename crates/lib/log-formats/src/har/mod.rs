//! HAR files, which browsers and proxies export. One is read entry by entry, whatever its size.

mod entry;
mod site;
mod splitter;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;

use crate::chunk::CHUNK_BYTES;
use crate::compression::Input;
use crate::reader::{Place, Reader};
use crate::source::Fault;
use crate::{Entry, Skip};
use site::{Site, SiteFinder};
use splitter::{RawEntry, Splitter};

/// How much is read ahead in search of the first page.
const LOOKAHEAD_BYTES: usize = 32 << 20;

/// Whether a file starts with `{"log":{`. Docker's lines have a string there.
pub(crate) fn starts(head: &[u8]) -> bool {
    let visible = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    visible.take(8).eq(b"{\"log\":{")
}

pub(crate) struct Cutter {
    splitter: Splitter,
    ahead: VecDeque<RawEntry>,
    site: Option<Arc<Site>>,
}

impl Cutter {
    pub(crate) fn new(input: Input, host: Option<&str>) -> Self {
        Self {
            splitter: Splitter::new(input),
            ahead: VecDeque::new(),
            site: host.map(|host| Arc::new(Site::named(host))),
        }
    }

    pub(crate) fn cut(&mut self) -> Result<Option<Entries>, Fault> {
        let site = match self.site.clone() {
            Some(site) => site,
            None => self.find_site()?,
        };
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while bytes < CHUNK_BYTES
            && let Some(entry) = self
                .ahead
                .pop_front()
                .map_or_else(|| self.splitter.next_entry(), |entry| Ok(Some(entry)))?
        {
            bytes += entry.text.len();
            entries.push(entry);
        }
        Ok((!entries.is_empty()).then_some(Entries { entries, site }))
    }

    fn find_site(&mut self) -> Result<Arc<Site>, Fault> {
        let (mut finder, mut bytes) = (SiteFinder::default(), 0);
        while !finder.is_sure()
            && bytes < LOOKAHEAD_BYTES
            && let Some(raw) = self.splitter.next_entry()?
        {
            if let Some(entry) = entry::Entry::parse(&raw.text) {
                finder.see(&entry);
            }
            bytes += raw.text.len() + size_of::<RawEntry>();
            self.ahead.push_back(raw);
        }
        Ok(self.site.insert(Arc::new(finder.finish())).clone())
    }
}

pub(crate) struct Entries {
    entries: Vec<RawEntry>,
    site: Arc<Site>,
}

impl Entries {
    pub(crate) fn first_line(&self) -> u64 {
        self.entries[0].line
    }

    pub(crate) fn bytes(&self) -> usize {
        self.entries.iter().map(|entry| entry.text.len()).sum()
    }

    pub(crate) fn parse(&self, reader: &mut Reader) -> Result<()> {
        for RawEntry { line, text } in &self.entries {
            let place = Place::new(*line, text);
            let Some(entry) = entry::Entry::parse(text) else {
                reader.report(Entry::Rejected, &place)?;
                continue;
            };
            if !self.site.serves(entry.url()) {
                reader.report(Entry::Skipped(Skip::OtherSite), &place)?;
                continue;
            }
            reader.details.clear();
            match entry.fields(&mut reader.clock, &mut reader.details) {
                Some(fields) => reader.request(&fields, &place)?,
                None => reader.report(Entry::Rejected, &place)?,
            }
        }
        Ok(())
    }
}
