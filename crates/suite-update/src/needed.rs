//! The sessions that a store keeps because others need them.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use lattice_reduce::{Entry, Needs, Suite, Table};
use session_needs::{Graph, Kept};
use suite_records::Place;

use crate::store::Store;

/// Keeps what the sessions in `kept` need, and drops what none needs any more. `stored` are the
/// store's own sessions before this batch.
///
/// A session stays for good if its batch lacked some that need it, since they may come in any other.
pub fn keep_needed(store: &Store, batch: &Table, kept: &[&Entry], stored: &[&Entry]) -> Result<()> {
    let needing: Vec<&str> = kept
        .iter()
        .filter(|entry| entry.needs > 0)
        .map(|entry| &*entry.id)
        .collect();
    let new_awaited = batch.linked.awaited();
    let mut new_awaited: Vec<&str> = new_awaited
        .into_iter()
        .chain(batch.linked.only_needed())
        .collect();
    new_awaited.retain(|id| batch.linked.place_of(id).is_some());
    if needing.is_empty() && new_awaited.is_empty() && !store.has_needs()? {
        return Ok(());
    }
    store.set_up_needs()?;
    let before = store.needed()?;
    let old_awaited = before
        .iter()
        .filter(|(_, is_awaited)| **is_awaited)
        .map(|(id, _)| id.as_str());
    let awaited: HashSet<&str> = old_awaited.chain(new_awaited).collect();
    let (in_batch, in_store) = (
        places(&batch.representatives),
        places(stored.iter().copied()),
    );
    let fetch = |id: &str, record: &mut Vec<u8>| {
        if let Some(place) = batch.linked.place_of(id).or(in_batch.get(id).copied()) {
            return batch.spool.read(place, record).map(|()| true);
        }
        read(store, &in_store, id, record)
    };
    let (mut graph, mut closure) = (Graph::new(fetch), Kept::default());
    for id in needing.iter().chain(&awaited) {
        graph.keep(&mut closure, id)?;
    }
    let mut needed: HashSet<String> = awaited.iter().map(|&id| id.to_owned()).collect();
    for id in closure.ids() {
        needed.extend(
            graph
                .needs_of(&closure, id)?
                .iter()
                .map(|id| id.to_string()),
        );
    }
    for id in &needed {
        let (is_awaited, mut record) = (awaited.contains(id.as_str()), Vec::new());
        if before.get(id) != Some(&is_awaited) && fetch(id, &mut record)? {
            store.keep_needed(id, is_awaited, str::from_utf8(&record)?)?;
        }
    }
    for id in before.keys().filter(|id| !needed.contains(*id)) {
        store.remove_needed(id)?;
    }
    store.set_needing(&needing)
}

/// What a suite from the store needs.
pub fn needs_of<'a>(store: &'a Store, suite: &Suite<'a>) -> Result<Needs<'a>> {
    let needing = || {
        suite
            .members()
            .iter()
            .map(|member| member.entry)
            .filter(|entry| entry.needs > 0)
    };
    let in_store = places(needing());
    let mut needs = Needs::new(Graph::new(move |id, record| {
        read(store, &in_store, id, record)
    }));
    needing().try_for_each(|entry| needs.choose(entry))?;
    Ok(needs)
}

fn places<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> HashMap<&'a str, Place> {
    entries
        .into_iter()
        .map(|entry| (&*entry.id, entry.place))
        .collect()
}

fn read(
    store: &Store,
    in_store: &HashMap<&str, Place>,
    id: &str,
    record: &mut Vec<u8>,
) -> Result<bool> {
    match in_store.get(id) {
        Some(&place) => store.records()?.read(place, record).map(|()| true),
        None => store.read_needed(id, record),
    }
}
