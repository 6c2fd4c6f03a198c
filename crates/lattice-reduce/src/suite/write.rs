//! A suite as records: each as it was read, with `why` as its last field.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use serde::Serialize;
use suite_records::map_in_order;

use super::{Reason, Suite};
use crate::Spool;
use crate::table::sorted_names;

/// The records that one thread prepares at a time.
const RUN_BYTES: usize = 256 << 10;

#[derive(Serialize)]
struct Why<'a> {
    reason: Reason,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u32>,
    adds: usize,
    only: Vec<&'a str>,
}

impl Suite<'_> {
    pub fn write(&self, spool: &Spool, out: &mut impl Write) -> Result<()> {
        let prepare = |run: Range<usize>| {
            let mut buffer = Vec::with_capacity(RUN_BYTES * 3 / 2);
            for index in run {
                spool.read(self.members[index].entry.place, &mut buffer)?;
                // The record's closing brace.
                buffer.pop();
                buffer.extend_from_slice(br#","why":"#);
                serde_json::to_writer(&mut buffer, &self.why(index))?;
                buffer.extend_from_slice(b"}\n");
            }
            Ok(buffer)
        };
        map_in_order(self.runs().map(Ok), prepare, |run| Ok(out.write_all(&run)?))
    }

    fn runs(&self) -> impl Iterator<Item = Range<usize>> + Send {
        let mut end = 0;
        std::iter::from_fn(move || {
            let (start, mut bytes) = (end, 0);
            while bytes < RUN_BYTES && end < self.members.len() {
                bytes += self.members[end].entry.place.bytes();
                end += 1;
            }
            (start < end).then_some(start..end)
        })
    }

    fn why(&self, index: usize) -> Why<'_> {
        let member = &self.members[index];
        let added = match index < self.added.len() {
            true => &self.added[index as u32],
            false => &[],
        };
        let mut only = added.to_vec();
        only.retain(|&attribute| self.holders[attribute as usize] == 1);
        Why {
            reason: member.reason,
            level: member.level,
            adds: added.len(),
            only: sorted_names(self.context, &only),
        }
    }
}
