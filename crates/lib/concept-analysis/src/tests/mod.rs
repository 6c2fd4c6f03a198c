//! The fast paths, held against the definitions.

mod figures;
mod plain;
mod properties;
mod shapes;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) use plain::Plain;

use crate::{Context, ContextBuilder, Lattice, Limit, Sets};

fn build(context: &Context) -> Lattice {
    Lattice::build(context, Limit::NONE, &|_| {}).unwrap()
}

fn context_of(rows: impl IntoIterator<Item = impl IntoIterator<Item = usize>>) -> Context {
    let named = |row: Vec<usize>| row.into_iter().map(|attribute| attribute.to_string());
    let rows = rows.into_iter().map(|row| Vec::from_iter(row));
    rows.map(named).collect()
}

/// The context of the first rows, with only the attributes that they have.
fn first_rows(context: &Context, rows: usize) -> Context {
    let name = |&attribute: &u32| &context.attributes()[attribute];
    let rows = context.rows().iter().take(rows);
    rows.map(|row| row.iter().map(name)).collect()
}

fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

/// Small contexts of every density, and tall ones, dense and sparse, that need each form of table.
pub(crate) fn random_contexts(count: u64) -> impl Iterator<Item = Context> {
    (0..count).map(|seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (rows, attributes, common, rare) = match seed % 25 {
            0 => (400, 9, 9, 0.0),
            1 => (300, 120, 2, 0.012),
            2 => (260, 40, 3, 0.03),
            3 => (random.random_range(63..=66), 100, 0, 0.04),
            _ => (
                random.random_range(0..16),
                random.random_range(0..12),
                12,
                0.0,
            ),
        };
        let density = random.random_range(0.2..0.9);
        let mut builder = ContextBuilder::default();
        for _ in 0..rows {
            let chance = |attribute| if attribute < common { density } else { rare };
            let row = (0..attributes).filter(|&attribute| random.random_bool(chance(attribute)));
            builder.add(row.map(|attribute: usize| attribute.to_string()));
        }
        if seed % 7 == 0 {
            builder.declare("unused");
        }
        builder.finish()
    })
}

fn sets<const N: usize>(sets: [&[u32]; N]) -> Sets {
    sets.iter().map(|set| set.iter().copied()).collect()
}
