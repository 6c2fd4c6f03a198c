//! A suite as records: each as it was read, with `why` as its last field.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::{Reason, Suite};
use crate::Place;
use crate::table::sorted_names;

#[derive(Serialize)]
struct Why<'a> {
    reason: Reason,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u32>,
    adds: usize,
    only: Vec<&'a str>,
}

impl Suite<'_> {
    /// `fetch` appends the record at a place to a buffer.
    pub fn write(
        &self,
        mut fetch: impl FnMut(Place, &mut Vec<u8>) -> Result<()>,
        out: &mut impl Write,
    ) -> Result<()> {
        let mut line = Vec::new();
        for (index, member) in self.members.iter().enumerate() {
            line.clear();
            fetch(member.entry.place, &mut line)?;
            // The record's closing brace.
            line.pop();
            line.extend_from_slice(br#","why":"#);
            serde_json::to_writer(&mut line, &self.why(index))?;
            line.extend_from_slice(b"}\n");
            out.write_all(&line)?;
        }
        Ok(())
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
