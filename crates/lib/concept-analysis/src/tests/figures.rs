//! The example of Fig. 1 in Sampath et al. (IEEE TSE 2007).

use super::*;

#[test]
fn modes_of_transport_give_the_lattice_of_figure_1() {
    let context = Context::from_iter(
        [
            "wheels over80mph passengers engine",
            "over80mph passengers engine",
            "wheels wear",
            "wheels",
        ]
        .map(str::split_whitespace),
    );
    let lattice = build(&context);
    let intents = sets([
        &[0, 1, 2, 3, 4],
        &[0, 1, 2, 3],
        &[1, 2, 3],
        &[0, 4],
        &[0],
        &[],
    ]);
    assert_eq!(*lattice.intents(), intents);
    assert_eq!(
        *lattice.lower(),
        sets([&[], &[0], &[1], &[0], &[1, 3], &[2, 4]])
    );
    assert_eq!(lattice.concept_of_row(), [1, 2, 3, 4]);
    assert_eq!(lattice.levels(), [0, 1, 2, 1, 2, 3]);
}
