//! How a batch is recognised when it comes again.

use lattice_reduce::Table;
use xxhash_rust::xxh3::xxh3_128;

/// A hash of the batch's ids and rows, in whatever order they came.
///
/// Stores hold these, so the recipe must never change.
pub fn digest(table: &Table) -> String {
    let names = table.context.attributes().iter();
    let names: Vec<u128> = names.map(|name| xxh3_128(name.as_bytes())).collect();
    let mut digest = 0_u128;
    for (row, used) in table.context.rows().iter().zip(&table.uses) {
        let attributes = row.iter().map(|&attribute| names[attribute as usize]);
        let parts = [
            attributes.fold(0, u128::wrapping_add).to_le_bytes(),
            (u128::from(used.sessions) << 64 | u128::from(used.rank_sum)).to_le_bytes(),
        ];
        digest = digest.wrapping_add(xxh3_128(parts.as_flattened()));
    }
    format!("{digest:032x}")
}
