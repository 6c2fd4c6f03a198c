//! Covers, budgets, pins and the random baseline.

use std::collections::BTreeSet;

use lattice_reduce::{Cost, Heuristic, Plan};

use crate::plain::{Visit, chosen, members, reduce, stream, try_reduce, union, up_to, visits};

fn within(budget: u64, heuristic: Heuristic) -> Plan {
    Plan {
        budget: Some(budget),
        ..Plan::new(heuristic)
    }
}

fn cost_of(cost: Cost, visit: &Visit) -> usize {
    if cost == Cost::Requests {
        visit.requests
    } else {
        1
    }
}

/// For each set of attributes, the least that sessions with exactly that union cost.
fn least_costs(visits: &[Visit], cost: Cost) -> Vec<Option<usize>> {
    let mut least = vec![None; 512];
    least[0] = Some(0);
    for visit in visits {
        for (union, spent) in least.clone().into_iter().enumerate() {
            let larger = &mut least[union | visit.attributes as usize];
            let with = spent.map(|spent| spent + cost_of(cost, visit));
            *larger = larger.iter().copied().chain(with).min();
        }
    }
    least
}

#[test]
fn a_cover_has_the_fewest_sessions_or_requests() {
    for seed in 0..80 {
        let visits = visits(seed);
        let cost = [Cost::Sessions, Cost::Requests][seed as usize % 2];
        let suite = chosen(
            &visits,
            &Plan {
                cost,
                ..Plan::new(Heuristic::Cover)
            },
        );
        let spent = suite.iter().map(|visit| cost_of(cost, visit)).sum();

        assert_eq!(union(suite), union(&visits));
        assert_eq!(
            Some(spent),
            least_costs(&visits, cost)[union(&visits) as usize],
            "seed {seed}"
        );
    }
}

#[test]
fn a_budget_goes_to_the_most_used_base_requests_and_then_to_richer_attributes() {
    for seed in 0..100 {
        let visits = visits(seed);
        let (cost, budget) =
            [(Cost::Sessions, seed % 3), (Cost::Requests, seed % 9)][seed as usize % 2];
        let uses = |attributes: u32| -> u32 {
            visits
                .iter()
                .map(|visit| (visit.attributes & attributes).count_ones())
                .sum()
        };
        let worth = |union: u32| (uses(union % 64), uses(union));
        let affordable = (0..).zip(least_costs(&visits, cost));
        let affordable = affordable.filter(|(_, spent)| spent.is_some_and(|s| s as u64 <= budget));
        let best = affordable.map(|(union, _)| worth(union)).max();

        let suite = chosen(
            &visits,
            &Plan {
                cost,
                ..within(budget, Heuristic::Best)
            },
        );
        assert!(
            suite
                .iter()
                .map(|visit| cost_of(cost, visit))
                .sum::<usize>() as u64
                <= budget
        );
        assert_eq!(Some(worth(union(suite))), best, "seed {seed}");
    }
}

#[test]
fn what_is_left_of_a_budget_goes_to_distinct_use_cases() {
    for seed in 0..60 {
        let visits = visits(seed);
        let rows =
            |suite: &[&Visit]| BTreeSet::from_iter(suite.iter().map(|visit| visit.attributes));
        let lowest = chosen(&visits, &up_to(1));
        let distinct = rows(&Vec::from_iter(&visits)).len();

        let suite = chosen(&visits, &within(10, Heuristic::Best));
        assert_eq!(
            (suite.len(), rows(&suite).len()),
            (distinct.min(10), distinct.min(10))
        );
        assert!(
            lowest.len() > 10 || rows(&lowest).is_subset(&rows(&suite)),
            "seed {seed}"
        );
        let limited = chosen(&visits, &within(10, up_to(1).heuristic));
        assert!(rows(&limited).is_subset(&rows(&lowest)), "seed {seed}");
    }
}

#[test]
fn pins_come_first_whatever_the_heuristic_and_count_towards_the_budget() {
    use Heuristic::{Best, Cover, Greedy, Hgs, Random};

    for seed in 0..60 {
        let visits = visits(seed);
        let pins = vec![visits[0].id.clone(), visits[visits.len() / 2].id.clone()];
        let heuristic = [Best, Cover, Greedy, Hgs, Random, up_to(1).heuristic][seed as usize % 6];
        let plan = Plan {
            pins: pins.clone(),
            ..within(3, heuristic)
        };
        let suite = members(&reduce(&stream(&visits), &plan), &visits);

        let pinned = suite
            .iter()
            .take_while(|(_, why)| why["reason"] == "pinned");
        assert_eq!(
            BTreeSet::from_iter(pinned.map(|(visit, _)| &visit.id)),
            BTreeSet::from_iter(&pins)
        );
        assert!(suite.len() <= 3);
    }
}

#[test]
fn pins_that_are_unknown_or_too_many_are_refused() {
    let refusal = |pin: &str, budget| {
        let plan = Plan {
            pins: vec![pin.to_owned()],
            ..within(budget, Heuristic::Best)
        };
        try_reduce(&stream(&visits(1)), &plan)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("nobody", 5).contains("no session with the id `nobody`"));
    assert!(refusal("s0", 0).contains("more than the budget of 0"));
}

#[test]
fn random_draws_from_sessions_and_not_from_distinct_rows() {
    let visit = |number: u32| Visit {
        id: format!("s{number}"),
        attributes: if number == 0 { 1 } else { 2 },
        requests: 1,
    };
    let visits: Vec<Visit> = [0, 1, 2, 3, 4, 5, 6, 7, 8, 8].map(visit).into();
    let draw = |seed| {
        chosen(
            &visits,
            &Plan {
                seed,
                ..within(1, Heuristic::Random)
            },
        )[0]
    };
    let draws: Vec<&str> = (0..400).map(|seed| &*draw(seed).id).collect();
    let times = |id| draws.iter().filter(|&&drawn| drawn == id).count();

    assert!((20..=60).contains(&times("s0")), "{}", times("s0"));
    assert!((55..=105).contains(&times("s8")), "{}", times("s8"));
    assert_eq!(chosen(&visits, &within(99, Heuristic::Random)).len(), 10);
}
