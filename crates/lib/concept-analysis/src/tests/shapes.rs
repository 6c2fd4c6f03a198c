//! Contexts too large for the definitions, whose answers are known or found in two ways.

use super::*;
use crate::{TooLarge, count_concepts, levels_up_to};

fn levels_of_rows(lattice: &Lattice, k: u32) -> Vec<Option<u32>> {
    let concepts = lattice.concept_of_row().iter();
    let levels = concepts.map(|&concept| lattice.levels()[concept as usize]);
    levels.map(|level| (level <= k).then_some(level)).collect()
}

/// Mostly short rows and a few long ones, over attributes of very unequal frequency.
fn traffic(rows: usize, attributes: usize) -> Context {
    let mut random = ChaCha8Rng::seed_from_u64(attributes as u64);
    context_of((0..rows).map(|row| {
        let length = if row % 500 == 0 { 60 } else { 1 + row % 6 };
        let page = |_| (attributes as f64).powf(random.random()) as usize;
        (0..length).map(page).collect::<Vec<_>>()
    }))
}

#[test]
fn the_search_and_the_lattice_agree_at_any_thread_count() {
    for context in [traffic(4000, 60), traffic(4000, 3000)] {
        let lattice = with_threads(1, || build(&context));
        for threads in [1, 4] {
            with_threads(threads, || {
                assert_eq!(build(&context), lattice);
                let concepts = count_concepts(&context, u64::MAX, &|_| {});
                assert_eq!(concepts, Ok(lattice.intents().len() as u64));
                for k in [2, 5, 9] {
                    assert_eq!(levels_up_to(&context, k), levels_of_rows(&lattice, k));
                }
            });
        }
        let old = build(&first_rows(&context, context.rows().len() - 10));
        assert_eq!(old.add_rows(&context, Limit::NONE), Ok(lattice));
    }
}

#[test]
fn a_long_chain_has_one_concept_on_each_level() {
    let context = context_of((0..600).map(|row| row..600));
    let lattice = build(&context);
    assert_eq!(lattice.levels(), Vec::from_iter(0..600));
    assert_eq!(levels_up_to(&context, 3), levels_of_rows(&lattice, 3));
}

#[test]
fn many_rows_that_share_one_attribute_lie_side_by_side() {
    let alone = [vec![0]];
    let context = context_of((1..=20_000).map(|page| vec![0, page]).chain(alone));
    let lattice = build(&context);
    assert_eq!(lattice.intents().len(), 20_002);
    assert_eq!(lattice.lower().total(), 40_000);
    assert_eq!(levels_up_to(&context, 3), levels_of_rows(&lattice, 3));
}

/// Each row lacks one attribute, so that every set of attributes is an intent.
fn all_but_one(size: usize) -> Context {
    context_of((0..size).map(|row| (0..size).filter(move |&attribute| attribute != row)))
}

#[test]
fn free_attributes_double_the_lattice() {
    let lattice = build(&all_but_one(12));
    assert_eq!(lattice.intents().len(), 1 << 12);
    assert_eq!(lattice.lower().total(), 12 << 11);
}

#[test]
fn a_hopeless_lattice_is_refused_at_once() {
    let count = |limit| count_concepts(&all_but_one(300), limit, &|_| {});
    assert_eq!(count(10_000), Err(TooLarge::Concepts));
    assert_eq!(with_threads(1, || count(u64::MAX)), Err(TooLarge::Depth));
}
