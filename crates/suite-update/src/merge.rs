//! Puts a batch into a store.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use anyhow::Result;
use concept_analysis::ContextBuilder;
use lattice_reduce::{Entry, Table};

use crate::Depth;
use crate::changes::{Change, changes};
use crate::levels::revised_levels;
use crate::needed::keep_needed;
use crate::settings::Settings;
use crate::store::{Contents, Store};

/// The store's contents afterwards, with the rows that fell out still in the context,
/// and who came and went.
pub fn merge(store: &Store, settings: &Settings, batch: &Table) -> Result<(Contents, Vec<Change>)> {
    let mut contents = store.contents(settings.seed)?;
    let stored = contents.entries.len();
    let numbers = count_attributes(store, &mut contents, batch)?;
    let replaced = add_rows(store, &mut contents, batch, &numbers)?;
    let mut contents = contents.finish();

    let levels = match settings.depth {
        Depth::Levels(k) => revised_levels(&contents.context, &contents.levels, k),
        Depth::OnePerNode => vec![None; contents.entries.len()],
    };
    let old_levels = std::mem::replace(&mut contents.levels, levels);
    let is_kept = |row: u32| settings.depth.admits(contents.levels[row as usize]);
    let changes = changes(&contents, stored, &replaced, is_kept);

    if batch.linked.has_needs() || batch.linked.is_needed_elsewhere() || store.has_needs()? {
        let kept: Vec<&Entry> = contents
            .entries
            .iter()
            .filter(|entry| is_kept(entry.row))
            .collect();
        let old = contents.entries[..stored]
            .iter()
            .map(|entry| replaced.get(&entry.row).unwrap_or(entry));
        keep_needed(store, batch, &kept, &Vec::from_iter(old))?;
    }
    for entry in &mut contents.entries {
        let (row, level) = (entry.row as usize, contents.levels[entry.row as usize]);
        let is_stored = match replaced.get(&entry.row) {
            Some(old) => store.remove(old.place).map(|()| false)?,
            None => row < stored,
        };
        match (is_stored, is_kept(entry.row)) {
            (true, true) if level != old_levels[row] => store.set_level(entry.place, level)?,
            (true, false) => store.remove(entry.place)?,
            (false, true) => {
                let record = String::from_utf8(batch.spool.record(entry.place)?)?;
                let attributes = &contents.context.rows()[entry.row];
                entry.place = store.keep(entry, attributes, level, &record)?;
            }
            _ => {}
        }
    }
    Ok((contents, changes))
}

/// Adds up the traffic, and returns the store's number for each of the batch's attributes.
fn count_attributes(
    store: &Store,
    contents: &mut Contents<ContextBuilder>,
    batch: &Table,
) -> Result<Vec<u32>> {
    let names = batch.context.attributes().iter();
    let count = |(name, sessions): (&str, u64)| {
        let number = contents.context.declare(name);
        contents
            .traffic
            .resize(contents.context.attributes().len(), 0);
        let traffic = &mut contents.traffic[number as usize];
        *traffic += sessions;
        store.set_attribute(number, name, *traffic)?;
        Ok(number)
    };
    names
        .zip(batch.sessions_by_attribute())
        .map(count)
        .collect()
}

/// Returns, by row, the stored entries whose place a session of the batch takes.
fn add_rows(
    store: &Store,
    contents: &mut Contents<ContextBuilder>,
    batch: &Table,
    numbers: &[u32],
) -> Result<BTreeMap<u32, Entry>> {
    let mut records = store.records()?;
    let mut replaced = BTreeMap::new();
    for (attributes, entry) in batch.context.rows().iter().zip(&batch.representatives) {
        let attributes = attributes.iter().map(|&a| numbers[a as usize]);
        let row = contents.context.add_numbers(attributes);
        let entry = Entry {
            row,
            ..entry.clone()
        };
        let Some(holder) = contents.entries.get_mut(row as usize) else {
            contents.entries.push(entry);
            continue;
        };
        let wins = match (entry.rank, &entry.id).cmp(&(holder.rank, &holder.id)) {
            // Twins, which `reduce` too tells apart by their bytes.
            Ordering::Equal => {
                let mut held = Vec::new();
                records.read(holder.place, &mut held)?;
                batch.spool.record(entry.place)? < held
            }
            order => order.is_lt(),
        };
        if wins {
            replaced.insert(row, std::mem::replace(holder, entry));
        }
    }
    Ok(replaced)
}
