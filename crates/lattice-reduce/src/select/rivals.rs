//! Of equal sessions, the one that needs least.

use anyhow::Result;

use crate::{Cost, Entry, Needs, Table};

/// How many sessions of one row are weighed, those with the fewest direct needs first.
const MAX_RIVALS: usize = 16;
/// Sessions that need more than this many others count as equal.
const MAX_WEIGHED_NEEDS: u64 = 100;

/// The session that stands for each row.
pub(super) fn least_needing<'a>(
    table: &'a Table,
    cost: Cost,
    needs: &mut Needs,
) -> Result<Vec<&'a Entry>> {
    let mut chosen: Vec<&Entry> = table.representatives.iter().collect();
    let mut rivals: Vec<&Entry> = table.rivals.iter().collect();
    rivals.sort_by_key(|&entry| {
        (
            entry.row,
            entry.needs,
            cost.of(entry),
            entry.rank,
            &entry.id,
        )
    });
    for rivals in rivals.chunk_by(|one, other| one.row == other.row) {
        let holder = &mut chosen[rivals[0].row as usize];
        if holder.needs == 0 && cost == Cost::Sessions {
            continue;
        }
        let mut weighed = Vec::new();
        for &entry in rivals.iter().take(MAX_RIVALS).chain([&*holder]) {
            let size = needs.size_of(entry, MAX_WEIGHED_NEEDS)?;
            let needed_requests = size.requests.saturating_sub(entry.requests.into());
            weighed.push((
                (cost.of_size(size), needed_requests, entry.rank, &entry.id),
                entry,
            ));
        }
        *holder = weighed
            .into_iter()
            .min_by_key(|(weight, _)| *weight)
            .map_or(*holder, |(_, entry)| entry);
    }
    Ok(chosen)
}
