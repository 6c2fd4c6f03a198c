//! The levels of some rows, from no more of the context than they depend on.

use concept_analysis::{Context, ContextBuilder, count_concepts, levels_up_to};

use crate::Supersets;

/// In a lattice of more concepts than this, high levels take long to find and are left out.
const SMALL_LATTICE: u64 = 10_000;
const HIGHEST_TOLD_LEVEL: u32 = 2;
/// For more rows than this, finding the rows that contain them saves no time.
const FEW_ROWS: usize = 2000;

/// Levels for `why` where the heuristic itself needs none: by row, for these rows at least.
pub fn told_levels(context: &Context, rows: &[u32]) -> Vec<Option<u32>> {
    if rows.len() > FEW_ROWS {
        return affordable_levels(context);
    }
    let supersets = Supersets::new(context.rows(), context.attributes().len());
    let containing = rows
        .iter()
        .flat_map(|&row| supersets.of(&context.rows()[row]));
    let mut levels = vec![None; context.rows().len()];
    for (row, level) in levels_among(context, containing, affordable_levels) {
        levels[row as usize] = level;
    }
    levels
}

/// What `levels` gives for a context of only these rows, which may repeat. That is the level
/// in the whole context for each row that comes with all the rows that contain it.
pub fn levels_among(
    context: &Context,
    rows: impl Iterator<Item = u32>,
    levels: impl Fn(&Context) -> Vec<Option<u32>>,
) -> Vec<(u32, Option<u32>)> {
    let names = context.attributes();
    let mut builder = ContextBuilder::default();
    for name in names.iter() {
        builder.declare(name);
    }
    let mut seen = vec![false; context.rows().len()];
    let is_new = |row: &u32| !std::mem::replace(&mut seen[*row as usize], true);
    let rows: Vec<u32> = rows.filter(is_new).collect();
    for &row in &rows {
        builder.add_numbers(context.rows()[row].iter().copied());
    }
    rows.into_iter().zip(levels(&builder.finish())).collect()
}

fn affordable_levels(context: &Context) -> Vec<Option<u32>> {
    let is_small = context.rows().len() as u64 <= SMALL_LATTICE
        && count_concepts(context, SMALL_LATTICE, &|_| {}).is_ok();
    levels_up_to(
        context,
        if is_small {
            u32::MAX
        } else {
            HIGHEST_TOLD_LEVEL
        },
    )
}
