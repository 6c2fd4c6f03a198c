//! Levels up to a bound, without a lattice.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt};

use crate::Context;

/// Each row's level under [`LevelRule::Highest`](crate::LevelRule), or `None` if it is above `k`.
pub fn levels_up_to(context: &Context, k: u32) -> Vec<Option<u32>> {
    let rows = context.rows();
    let mut order: Vec<u32> = (0..rows.len() as u32).collect();
    order.sort_by_key(|&row| Reverse(rows[row].len()));
    let mut levels = vec![None; rows.len()];
    let mut kept_with = vec![Vec::new(); context.attributes().len()];
    let mut kept = Vec::new();
    for row in order {
        let lists = rows[row].iter().map(|&a| &kept_with[a as usize]);
        let rarest: &Vec<u32> = lists.min_by_key(|list| list.len()).unwrap_or(&kept);
        let holds_row = |&other: &u32| {
            let mut attributes = rows[row].iter();
            attributes.all(|a| rows[other].binary_search(a).is_ok())
        };
        let mut extent: Vec<u32> = rarest.iter().copied().filter(holds_row).collect();
        extent.push(row);
        if !reaches(context, &extent, k.saturating_add(1), &mut HashMap::new()) {
            let mut memo = HashMap::new();
            levels[row as usize] = (0..).find(|n| !reaches(context, &extent, n + 1, &mut memo));
            kept.push(row);
            for &attribute in &rows[row] {
                kept_with[attribute as usize].push(row);
            }
        }
    }
    levels
}

/// Whether the concept with this extent has at least this level.
fn reaches(
    context: &Context,
    extent: &[u32],
    level: u32,
    too_low: &mut HashMap<Vec<u32>, u32>,
) -> bool {
    if extent.len() < level as usize || too_low.get(extent).is_some_and(|&bound| bound <= level) {
        return false;
    }
    let rows = context.rows();
    if level <= 1 {
        let lacks_some = |&row: &u32| rows[row].len() < context.attributes().len();
        return level == 0 || extent.iter().any(lacks_some);
    }
    let mut children: HashMap<u32, Vec<u32>> = HashMap::new();
    for &row in extent {
        for &attribute in &rows[row] {
            children.entry(attribute).or_default().push(row);
        }
    }
    let mut children: Vec<_> = children.into_values().collect();
    children.retain(|child| child.len() < extent.len());
    children.sort_by_key(|child| Reverse(child.len()));
    let mut children = children.iter();
    let found = children.any(|child| reaches(context, child, level - 1, too_low));
    if !found {
        too_low.insert(extent.to_vec(), level);
    }
    found
}
