//! Levels after a batch, found again only where the batch can have changed them.

use concept_analysis::{Context, Sets, levels_up_to};
use lattice_reduce::{Supersets, levels_among};
use rayon::prelude::*;

/// Each row's level as far as `k`. `known` has those of the first rows before the others came.
pub fn revised_levels(context: &Context, known: &[Option<u32>], k: u32) -> Vec<Option<u32>> {
    let rows = context.rows();
    // A new attribute lifts a row that had them all, and with it every other row.
    let may_all_rise = known.contains(&Some(0));
    if may_all_rise || rows.len() > 2 * known.len() {
        return levels_up_to(context, k);
    }
    let attributes = context.attributes().len();
    let supersets = Supersets::new(rows, attributes);

    // Levels never sink, so a row within one at level k is too high, and so is all within it.
    let is_at_k = |row: u32| known.get(row as usize) == Some(&Some(k));
    let newcomers = (known.len() as u32..rows.len() as u32).into_par_iter();
    let hopeful: Vec<u32> = newcomers
        .filter(|&row| !supersets.of(&rows[row]).any(is_at_k))
        .collect();

    // A row's level depends only on the rows that contain it.
    let hopeful_rows: Sets = (hopeful.iter().map(|&row| rows[row].iter().copied())).collect();
    let among_hopeful = Supersets::new(&hopeful_rows, attributes);
    let may_rise = |&row: &u32| among_hopeful.of(&rows[row]).next().is_some();
    let in_doubt = (0..known.len() as u32).into_par_iter().filter(may_rise);
    let relevant: Vec<u32> = (in_doubt.chain(hopeful))
        .flat_map_iter(|row| supersets.of(&rows[row]))
        .collect();

    let mut levels = known.to_vec();
    levels.resize(rows.len(), None);
    for (row, level) in levels_among(context, relevant.into_iter(), |part| levels_up_to(part, k)) {
        levels[row as usize] = level;
    }
    levels
}
