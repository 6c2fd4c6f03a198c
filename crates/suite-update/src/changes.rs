//! Which sessions came in, and which they displaced.

use std::collections::BTreeMap;

use concept_analysis::Sets;
use lattice_reduce::{Entry, Supersets};
use serde::Serialize;

use crate::store::Contents;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Change {
    Added {
        session: Box<str>,
    },
    Displaced {
        session: Box<str>,
        /// A newcomer that has all its attributes. There is none if a new attribute lifted it.
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Option<Box<str>>,
    },
}

/// The first `stored` rows were in the store, with the entries of `replaced` where it has one.
pub(crate) fn changes(
    contents: &Contents,
    stored: usize,
    replaced: &BTreeMap<u32, Entry>,
    is_kept: impl Fn(u32) -> bool,
) -> Vec<Change> {
    let rows = contents.context.rows();
    let (old, new) = contents.entries.split_at(stored);
    let mut newcomers: Vec<&Entry> = new.iter().filter(|entry| is_kept(entry.row)).collect();
    // The first that contains a row is then the one most like it.
    newcomers.sort_unstable_by_key(|entry| (rows[entry.row].len(), entry.rank));
    let their_rows: Sets = (newcomers
        .iter()
        .map(|entry| rows[entry.row].iter().copied()))
    .collect();
    let supersets = Supersets::new(&their_rows, contents.context.attributes().len());

    let added = |entry: &Entry| Change::Added {
        session: entry.id.clone(),
    };
    let displaced = |entry: &Entry, by: Option<&Entry>| Change::Displaced {
        session: entry.id.clone(),
        by: by.map(|by| by.id.clone()),
    };
    let mut changes: Vec<Change> = newcomers.iter().copied().map(added).collect();
    for now in old {
        let before = replaced.get(&now.row).unwrap_or(now);
        if !is_kept(now.row) {
            let by = supersets.of(&rows[now.row]).next();
            changes.push(displaced(before, by.map(|index| newcomers[index as usize])));
        } else if before.id != now.id {
            changes.extend([added(now), displaced(before, Some(now))]);
        }
    }
    changes.sort_unstable();
    changes
}
