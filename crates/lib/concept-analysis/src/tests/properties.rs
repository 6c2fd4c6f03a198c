use super::*;
use crate::{LevelRule, Misplaced, TooLarge, UpdateError, count_concepts, levels, levels_up_to};

#[test]
fn lattices_follow_the_definitions() {
    for context in random_contexts(300) {
        let (lattice, plain) = (build(&context), Plain::new(&context));
        assert_eq!(*lattice.intents(), plain.intents());
        assert_eq!(*lattice.lower(), plain.lower);
        assert_eq!(lattice.levels(), plain.levels(LevelRule::Highest));
        assert_eq!(lattice.concept_of_row(), plain.concept_of_row());
        let concepts = count_concepts(&context, u64::MAX, &|_| {});
        assert_eq!(concepts, Ok(plain.lower.len() as u64));
        for rule in [LevelRule::Highest, LevelRule::Lowest, LevelRule::Closest] {
            let size = |concept| lattice.intents()[concept].len();
            assert_eq!(levels(lattice.lower(), size, rule), Ok(plain.levels(rule)));
        }
    }
}

#[test]
fn levels_without_a_lattice_follow_the_definitions() {
    for context in random_contexts(300) {
        let plain = Plain::new(&context);
        for k in [0, 1, 2, 3, 4, 6, u32::MAX] {
            assert_eq!(levels_up_to(&context, k), plain.levels_up_to(k), "k = {k}");
        }
    }
}

#[test]
fn adding_rows_gives_the_batch_lattice() {
    for context in random_contexts(200) {
        let rows = context.rows().len();
        let few = rows.saturating_sub(12);
        for start in [few, few.midpoint(rows), rows] {
            let old = build(&first_rows(&context, start));
            assert_eq!(old.add_rows(&context, Limit::NONE), Ok(build(&context)));
        }
    }
}

#[test]
fn a_lattice_is_made_again_from_its_parts() {
    for context in random_contexts(50) {
        let lattice = build(&context);
        let (intents, lower) = (lattice.intents().clone(), lattice.lower().clone());
        let again = Lattice::from_parts(context.rows(), intents, lower);
        assert_eq!(again, Ok(lattice));
    }
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let rows = sets([&[0], &[1]]);
    let intents = sets([&[0, 1], &[0], &[1], &[]]);
    let lower = sets([&[], &[0], &[0], &[1, 2]]);
    assert!(Lattice::from_parts(&rows, intents.clone(), lower.clone()).is_ok());
    let misfits = [
        (sets([&[0]]), intents.clone(), lower.clone()),
        (sets([&[0], &[1], &[2]]), intents.clone(), lower.clone()),
        (rows.clone(), sets([&[0, 1], &[1], &[0], &[]]), lower),
        (rows.clone(), intents.clone(), sets([&[], &[0], &[0], &[1]])),
        (rows.clone(), intents, sets([&[], &[0], &[0], &[1, 9]])),
        (rows, Sets::default(), Sets::default()),
    ];
    for (rows, intents, lower) in misfits {
        let refusal = Lattice::from_parts(&rows, intents, lower);
        assert_eq!(refusal, Err(UpdateError::NotItsLattice));
    }
}

#[test]
fn edges_that_do_not_lead_down_have_no_levels() {
    let misplaced = |lower| Err(Misplaced { concept: 0, lower });
    let rule = LevelRule::Highest;
    assert_eq!(levels(&sets([&[1], &[0]]), |_| 1, rule), misplaced(1));
    assert_eq!(levels(&sets([&[5]]), |_| 1, rule), misplaced(5));
}

#[test]
fn a_limit_admits_just_what_fits() {
    for context in random_contexts(50) {
        let concepts = build(&context).intents().len() as u64;
        let count = |limit| count_concepts(&context, limit, &|_| {});
        let build = |concepts, bytes| Lattice::build(&context, Limit { concepts, bytes }, &|_| {});
        assert_eq!(count(concepts), Ok(concepts));
        assert_eq!(count(concepts - 1), Err(TooLarge::Concepts));
        assert!(build(concepts, u64::MAX).is_ok());
        assert_eq!(build(concepts - 1, u64::MAX), Err(TooLarge::Concepts));
        assert_eq!(build(concepts, concepts * 8), Err(TooLarge::Memory));
    }
}

#[test]
fn merged_builders_number_as_one_does() {
    let rows = [["b", "a"], ["c", "a"], ["a", "c"], ["d", "b"], ["a", "b"]];
    let (mut first, mut second) = (ContextBuilder::default(), ContextBuilder::default());
    assert_eq!([first.add(rows[0]), first.add(rows[1])], [0, 1]);
    assert_eq!([2, 3, 4].map(|row| second.add(rows[row])), [0, 1, 2]);
    assert_eq!(first.merge(&second), [1, 2, 0]);
    let whole = Context::from_iter(rows);
    assert_eq!(first.rows(), whole.rows());
    assert!(first.attributes().iter().eq(["b", "a", "c", "d"]));
}
