//! The paper's heuristics, their order and their reasons.

use std::collections::{BTreeMap, BTreeSet};

use concept_analysis::LevelRule;
use lattice_reduce::{Heuristic, Plan};
use serde_json::json;
use suite_records::rank;

use crate::plain::{Lattice, Visit, chosen, members, names, reduce, stream, union, up_to, visits};

fn ids(visits: Vec<&Visit>) -> BTreeSet<&str> {
    visits.into_iter().map(|visit| &*visit.id).collect()
}

#[test]
fn each_rule_keeps_the_least_ranked_session_of_each_concept_up_to_k() {
    for seed in 0..100 {
        let visits = visits(seed);
        let lattice = Lattice::new(&visits);
        let whole = stream(&visits) + &lattice.records(&visits);
        let stands_for_its_row = |visit: &&Visit| {
            let equals = visits
                .iter()
                .filter(|other| other.attributes == visit.attributes);
            equals.map(|other| rank(seed, &other.id)).min() == Some(rank(seed, &visit.id))
        };
        for rule in [LevelRule::Highest, LevelRule::Lowest, LevelRule::Closest] {
            let (levels, k) = (lattice.levels(rule), seed as u32 % 5);
            let expected: BTreeMap<_, _> = (visits.iter().filter(stands_for_its_row))
                .filter(|visit| levels[&visit.attributes] <= k)
                .map(|visit| (&visit.id, json!(levels[&visit.attributes])))
                .collect();

            let plan = Plan {
                seed,
                ..Plan::new(Heuristic::KLimited { k, rule })
            };
            let suite = members(&reduce(&whole, &plan), &visits);
            assert_eq!(suite.len(), expected.len(), "seed {seed}, {rule:?}");
            for (visit, why) in suite {
                assert_eq!(
                    Some(&why["level"]),
                    expected.get(&visit.id),
                    "seed {seed}, {rule:?}"
                );
            }
        }
    }
}

#[test]
fn suites_cover_everything_and_grow_with_k_up_to_one_per_node() {
    for seed in 0..60 {
        let visits = visits(seed);
        let mut smaller = ids(chosen(&visits, &up_to(0)));
        for k in [1, 2, 3, 5, 9] {
            let suite = chosen(&visits, &up_to(k));
            assert_eq!(union(suite.iter().copied()), union(&visits), "seed {seed}");
            let larger = ids(suite);
            assert!(smaller.is_subset(&larger), "seed {seed}");
            smaller = larger;
        }
        let one_per_node = Plan::new(Heuristic::OnePerNode);
        assert_eq!(
            reduce(&stream(&visits), &up_to(9)),
            reduce(&stream(&visits), &one_per_node)
        );
    }
}

#[test]
fn merged_shards_give_the_bytes_of_one_run() {
    for seed in 0..100 {
        let visits = visits(seed);
        let plan = up_to(1 + seed as u32 % 3);
        let mut merged = String::new();
        for shard in visits.chunks(1 + seed as usize % 9).rev() {
            let suite = reduce(&stream(shard), &plan);
            for (line, (visit, _)) in suite.lines().zip(members(&suite, &visits)) {
                merged += &format!("{line}\n{}\n", visit.row());
            }
        }
        assert_eq!(
            reduce(&merged, &plan),
            reduce(&stream(&visits), &plan),
            "seed {seed}"
        );
    }
}

#[test]
fn each_session_adds_as_much_as_any_later_one_would_and_says_what() {
    let heuristics = [
        up_to(2).heuristic,
        Heuristic::Cover,
        Heuristic::Hgs,
        Heuristic::Greedy,
    ];
    for seed in 0..100 {
        let visits = visits(seed);
        let levels = Lattice::new(&visits).levels(LevelRule::Highest);
        let plan = Plan::new(heuristics[seed as usize % 4]);
        let suite = members(&reduce(&stream(&visits), &plan), &visits);
        for (index, (visit, why)) in suite.iter().enumerate() {
            let earlier = union(suite[..index].iter().map(|member| member.0));
            let later = || suite[index + 1..].iter().map(|member| member.0);
            let new = |visit: &Visit| visit.attributes & !earlier;
            let worth = |visit: &Visit| ((new(visit) % 64).count_ones(), new(visit).count_ones());

            assert!(
                later().all(|other| worth(other) <= worth(visit)),
                "seed {seed}"
            );
            assert_eq!(why["adds"], new(visit).count_ones());
            assert_eq!(why["only"], json!(names(new(visit) & !union(later()))));
            assert_eq!(why["level"], levels[&visit.attributes]);
        }
    }
}
