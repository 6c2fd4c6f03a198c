//! Each algorithm against its definition, or against trying every choice.

use std::cmp::Reverse;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use set_cover::{Problem, best_within, cheapest_cover, greedy_cover, hgs_cover};

/// Few enough elements for a set to be a `u64`.
struct Case {
    masks: Vec<u64>,
    problem: Problem,
}

impl Case {
    fn new(seed: u64, most_sets: usize, most_cost: u32) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let elements = random.random_range(1..=2 * most_sets.min(32) as u32);
        let density = random.random_range(0.05..0.5);
        let sets: Vec<Vec<u32>> = (0..random.random_range(0..=most_sets))
            .map(|_| {
                (0..elements)
                    .filter(|_| random.random_bool(density))
                    .collect()
            })
            .collect();
        let costs = sets
            .iter()
            .map(|_| random.random_range(1..=most_cost))
            .collect();
        Self {
            masks: sets
                .iter()
                .map(|set| set.iter().map(|e| 1 << e).sum())
                .collect(),
            problem: Problem::new(sets.into_iter().collect(), costs, elements as usize),
        }
    }

    fn union(&self, sets: &[u32]) -> u64 {
        sets.iter()
            .fold(0, |all, &set| all | self.masks[set as usize])
    }

    fn everything(&self) -> u64 {
        self.masks.iter().fold(0, |all, mask| all | mask)
    }

    /// The cost and the union of every choice of sets.
    fn choices(&self) -> Vec<(u64, u64)> {
        let mut choices = vec![(0, 0)];
        for (set, mask) in (0..).zip(&self.masks) {
            let cost = u64::from(self.problem.cost(set));
            let with = |&(spent, union): &(u64, u64)| (spent + cost, union | mask);
            choices.extend(choices.iter().map(with).collect::<Vec<_>>());
        }
        choices
    }

    /// Takes the first of the best sets, given what each would add, until all is covered.
    fn take_best<W: Ord>(&self, worth: impl Fn(u32, u64) -> W) -> Vec<u32> {
        let mut chosen = Vec::new();
        while self.union(&chosen) != self.everything() {
            let left = !self.union(&chosen);
            let worth = |&set: &u32| Reverse(worth(set, self.masks[set as usize] & left));
            chosen.extend((0..self.masks.len() as u32).min_by_key(worth));
        }
        chosen
    }
}

fn bits(mask: u64) -> impl Iterator<Item = usize> {
    (0..64).filter(move |bit| mask >> bit & 1 == 1)
}

#[test]
fn small_covers_are_optimal_and_their_bounds_hold() {
    for seed in 0..300 {
        let case = Case::new(seed, 13, if seed % 2 == 0 { 1 } else { 9 });
        let complete = case
            .choices()
            .into_iter()
            .filter(|c| c.1 == case.everything());
        let (optimum, _) = complete.min().unwrap();

        let cover = cheapest_cover(&case.problem, seed);
        assert_eq!(case.union(&cover.sets), case.everything(), "seed {seed}");
        assert_eq!(case.problem.total_cost(&cover.sets), optimum, "seed {seed}");
        assert!(cover.lower_bound <= optimum, "seed {seed}");
    }
}

#[test]
fn larger_covers_are_no_worse_than_greedy_on_any_number_of_threads() {
    let on_threads = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    let (one, three) = (on_threads(1), on_threads(3));
    for seed in 0..8 {
        let case = Case::new(seed, 90, 1 + seed as u32 % 2 * 5);
        let cover = one.install(|| cheapest_cover(&case.problem, 5));
        let cost = case.problem.total_cost(&cover.sets);

        assert_eq!(case.union(&cover.sets), case.everything());
        assert!(cover.lower_bound <= cost);
        assert!(cost <= case.problem.total_cost(&greedy_cover(&case.problem)));
        assert_eq!(three.install(|| cheapest_cover(&case.problem, 5)), cover);
    }
}

#[test]
fn the_bound_of_separate_odd_rings_is_rounded_up_for_each() {
    let ring =
        |start: u32| (0..7).map(move |n| [start + n.min((n + 1) % 7), start + n.max((n + 1) % 7)]);
    let problem = Problem::new(ring(0).chain(ring(7)).collect(), vec![1; 14], 14);
    let cover = cheapest_cover(&problem, 0);
    assert_eq!((cover.sets.len(), cover.lower_bound), (8, 8));
}

#[test]
fn greedy_follows_its_definition() {
    for seed in 0..100 {
        let case = Case::new(seed, 200, 1 + seed as u32 % 5);
        // 60 is a multiple of every cost.
        let plain = case.take_best(|set, new| new.count_ones() * 60 / case.problem.cost(set));
        assert_eq!(greedy_cover(&case.problem), plain, "seed {seed}");
    }
}

#[test]
fn hgs_follows_its_definition() {
    for seed in 0..100 {
        let case = Case::new(seed, 30, 1);
        let coverers = |element: u32| {
            case.masks
                .iter()
                .filter(|&&mask| mask >> element & 1 == 1)
                .count()
        };
        let counts: Vec<u64> = (0..64).map(|element| coverers(element) as u64).collect();
        let plain = case.take_best(|_, new| {
            let mut with_m_coverers = [0; 31];
            bits(new).for_each(|element| with_m_coverers[counts[element] as usize] += 1);
            with_m_coverers
        });
        assert_eq!(hgs_cover(&case.problem, &counts), plain, "seed {seed}");
    }
}

#[test]
fn small_budgets_are_spent_as_well_as_they_can_be() {
    for seed in 0..120 {
        let most_cost = if seed % 2 == 0 { 1 } else { 6 };
        let case = Case::new(seed, 11, most_cost);
        let weights: Vec<u64> = (0..case.problem.elements() as u64)
            .map(|e| 1 + (e * 7 + seed) % 20)
            .collect();
        let weight = |union: u64| bits(union).map(|element| weights[element]).sum::<u64>();
        let budget = seed % 5 * u64::from(most_cost).div_ceil(2);
        let affordable = case
            .choices()
            .into_iter()
            .filter(|choice| choice.0 <= budget);
        let best = affordable.map(|(_, union)| weight(union)).max().unwrap();

        let sets = best_within(&case.problem, &weights, budget, &[], seed);
        assert!(case.problem.total_cost(&sets) <= budget, "seed {seed}");
        assert_eq!(weight(case.union(&sets)), best, "seed {seed}");
    }
}
