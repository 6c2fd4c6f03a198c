//! Levels for `why`, where the heuristic itself needs none.

use concept_analysis::{Context, ContextBuilder, count_concepts, levels_up_to};

use crate::Supersets;

/// In a lattice of more concepts than this, high levels take long to find and are left out.
const SMALL_LATTICE: u64 = 10_000;
const HIGHEST_TOLD_LEVEL: u32 = 2;
/// For more rows than this, finding the rows that contain them saves no time.
const FEW_ROWS: usize = 2000;

/// Levels by row, for these rows at least.
pub fn told_levels(context: &Context, rows: &[u32]) -> Vec<Option<u32>> {
    if rows.len() > FEW_ROWS {
        return affordable_levels(context);
    }
    // A row's level depends only on the rows that contain it.
    let supersets = Supersets::new(context.rows(), context.attributes().len());
    let mut matters = vec![false; context.rows().len()];
    for &row in rows {
        for other in supersets.of(&context.rows()[row]) {
            matters[other as usize] = true;
        }
    }
    let relevant = (0..context.rows().len() as u32).filter(|&row| matters[row as usize]);
    let relevant: Vec<u32> = relevant.collect();
    let mut builder = ContextBuilder::default();
    for name in context.attributes().iter() {
        builder.declare(name);
    }
    for &row in &relevant {
        builder.add(
            context.rows()[row]
                .iter()
                .map(|&a| &context.attributes()[a]),
        );
    }
    let found = affordable_levels(&builder.finish());
    let mut levels = vec![None; context.rows().len()];
    for (row, level) in relevant.into_iter().zip(found) {
        levels[row as usize] = level;
    }
    levels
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
