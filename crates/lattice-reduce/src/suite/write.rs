//! A suite as records: each as it was read, with `why` as its last field.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use suite_records::{NEEDED, Place};

use super::{Line, Needs, Reason, Suite};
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
        needs: &mut Needs,
        mut fetch: impl FnMut(Place, &mut Vec<u8>) -> Result<()>,
        out: &mut impl Write,
    ) -> Result<()> {
        let mut line = Vec::new();
        needs.each_line(self, |next| {
            line.clear();
            match next {
                Line::Member(index) => {
                    fetch(self.members[index].entry.place, &mut line)?;
                    end_with(&self.why(index), &mut line)?;
                }
                Line::Needed(record) => append_needed(record, &mut line)?,
            }
            Ok(out.write_all(&line)?)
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

/// Appends the line of a session that is kept only because others need it.
pub fn append_needed(record: &str, line: &mut Vec<u8>) -> Result<()> {
    line.extend_from_slice(record.as_bytes());
    end_with(&serde_json::json!({ "reason": NEEDED }), line)
}

/// Gives the record that ends the line its last field.
fn end_with(why: &impl Serialize, line: &mut Vec<u8>) -> Result<()> {
    // The record's closing brace.
    line.pop();
    line.extend_from_slice(br#","why":"#);
    serde_json::to_writer(&mut *line, why)?;
    line.extend_from_slice(b"}\n");
    Ok(())
}
