//! Any split and order of the same sessions gives what one batch run gives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use concept_analysis::LevelRule;
use lattice_reduce::{Heuristic, Input, Plan};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rusqlite::Connection;
use serde_json::{Value, json};
use suite_records::Reader;
use suite_update::{Change, Depth, Fed, Report, Update};
use tempfile::TempDir;

const DEPTHS: [Depth; 6] = [
    Depth::Levels(0),
    Depth::Levels(1),
    Depth::Levels(2),
    Depth::Levels(3),
    Depth::Levels(5),
    Depth::OnePerNode,
];

#[derive(Clone)]
struct Visit {
    id: String,
    client: u32,
    attributes: BTreeSet<String>,
}

/// In random order. Some are twins that differ in `client` alone.
fn visits(random: &mut ChaCha8Rng) -> Vec<Visit> {
    let (pages, density) = (random.random_range(1..=12), random.random_range(0.15..0.9));
    let mut visits: Vec<Visit> = Vec::new();
    for client in 0..random.random_range(1..50) {
        let twin = visits.last().filter(|_| random.random_bool(0.1)).cloned();
        let pages = (0..pages).filter(|_| random.random_bool(density));
        let attributes = pages.map(|page| format!("GET /{page}")).collect();
        let id = format!("s{client}");
        let visit = twin.unwrap_or(Visit {
            id,
            client,
            attributes,
        });
        visits.push(Visit { client, ..visit });
    }
    visits.shuffle(random);
    visits
}

fn stream(visits: &[Visit]) -> String {
    let lines = |Visit {
                     id,
                     client,
                     attributes,
                 }: &Visit| {
        let session =
            json!({"type": "session", "id": id, "client": client.to_string(), "requests": [{}]});
        let row = json!({"type": "row", "session": id, "attrs": attributes});
        format!("{session}\n{row}\n")
    };
    visits.iter().map(lines).collect()
}

fn reduce(stream: &str, depth: Depth, seed: u64) -> String {
    let heuristic = match depth {
        Depth::Levels(k) => Heuristic::KLimited {
            k,
            rule: LevelRule::Highest,
        },
        Depth::OnePerNode => Heuristic::OnePerNode,
    };
    let plan = Plan {
        seed,
        ..Plan::new(heuristic)
    };
    let input = Input::read(Reader::new(stream.as_bytes(), "test"), &plan.reading()).unwrap();
    let mut out = Vec::new();
    plan.select(&input)
        .unwrap()
        .write(&input.table, &mut out)
        .unwrap();
    String::from_utf8(out).unwrap()
}

fn store(folder: &TempDir, depth: Depth) -> Update {
    Update {
        depth: Some(depth),
        ..Update::new(folder.path().join("suite.db"))
    }
}

fn feed(update: &Update, visits: &[Visit]) -> (String, Report) {
    let (stream, mut out) = (stream(visits), Vec::new());
    let report = update
        .run(Reader::new(stream.as_bytes(), "test"), &mut out)
        .unwrap();
    (String::from_utf8(out).unwrap(), report)
}

fn ids(suite: &str) -> BTreeSet<Box<str>> {
    let id = |line| {
        serde_json::from_str::<Value>(line).unwrap()["id"]
            .as_str()
            .unwrap()
            .into()
    };
    suite.lines().map(id).collect()
}

fn count(store: &Path, table: &str) -> usize {
    let sql = format!("SELECT count(*) FROM {table}");
    let count: i64 = Connection::open(store)
        .unwrap()
        .query_row(&sql, [], |row| row.get(0))
        .unwrap();
    count as usize
}

#[test]
fn after_every_batch_the_suite_is_that_of_one_run_and_the_changes_are_told() {
    for seed in 0..90 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (visits, depth) = (visits(&mut random), DEPTHS[seed as usize % 6]);
        let folder = TempDir::new().unwrap();
        let update = Update {
            seed: Some(seed),
            ..store(&folder, depth)
        };
        let (mut fed, mut before) = (0, BTreeSet::new());
        while fed < visits.len() {
            // A batch of one twin alone would rightly count as its brother's, fed again.
            let end = (fed + random.random_range(2..12)).min(visits.len());
            let (suite, report) = feed(&update, &visits[fed..end]);
            fed = end;

            assert_eq!(
                suite,
                reduce(&stream(&visits[..fed]), depth, seed),
                "seed {seed}"
            );
            let now = ids(&suite);
            assert_eq!(count(&update.store, "records"), now.len(), "seed {seed}");
            check_changes(&report.changes, &before, &now, &visits);
            before = now;
        }
    }
}

fn check_changes(
    changes: &[Change],
    before: &BTreeSet<Box<str>>,
    now: &BTreeSet<Box<str>>,
    visits: &[Visit],
) {
    let attributes = |id: &str| {
        &visits
            .iter()
            .find(|visit| visit.id == id)
            .unwrap()
            .attributes
    };
    let (mut added, mut displaced) = (BTreeSet::new(), BTreeSet::new());
    for change in changes.iter().cloned() {
        match change {
            Change::Added { session } => assert!(added.insert(session)),
            Change::Displaced { session, by } => {
                if let Some(by) = by {
                    assert!(added.contains(&by) && attributes(&session).is_subset(attributes(&by)));
                }
                assert!(displaced.insert(session));
            }
        }
    }
    assert_eq!((added, displaced), (now - before, before - now));
}

#[test]
fn a_store_is_read_and_fed_at_a_smaller_k_without_losing_its_own() {
    for seed in 0..25 {
        let visits = visits(&mut ChaCha8Rng::seed_from_u64(seed));
        let deepest = 1 + seed as usize % 5;
        let folder = TempDir::new().unwrap();
        let (first, second) = visits.split_at(visits.len().div_ceil(2));
        feed(&store(&folder, DEPTHS[deepest]), first);
        feed(&store(&folder, Depth::Levels(0)), second);

        for &depth in &DEPTHS[..=deepest] {
            let (suite, _) = feed(&store(&folder, depth), &[]);
            assert_eq!(
                suite,
                reduce(&stream(&visits), depth, 0),
                "seed {seed}, {depth}"
            );
        }
    }
}

#[test]
fn a_batch_fed_again_in_any_order_changes_no_byte_and_no_count() {
    for seed in 0..18 {
        let mut visits = visits(&mut ChaCha8Rng::seed_from_u64(seed));
        let folder = TempDir::new().unwrap();
        let update = store(&folder, DEPTHS[seed as usize % 6]);
        let (early, late) = visits.split_at_mut(1);
        feed(&update, early);
        let (suite, _) = feed(&update, late);
        let file = std::fs::read(&update.store).unwrap();

        late.reverse();
        assert_eq!(feed(&update, early).1.fed, Fed::Again);
        assert_eq!(feed(&update, late).0, suite);
        assert!(std::fs::read(&update.store).unwrap() == file);

        let (context, _) = feed(
            &Update {
                as_context: true,
                ..update
            },
            &[],
        );
        let mut expected = BTreeMap::new();
        for attribute in visits.iter().flat_map(|visit| &visit.attributes) {
            *expected.entry(attribute.clone()).or_insert(0) += 1;
        }
        assert_eq!(traffic(&context), expected, "seed {seed}");
        assert_eq!(
            reduce(&context, DEPTHS[seed as usize % 6], 0),
            suite,
            "seed {seed}"
        );
    }
}

fn traffic(context: &str) -> BTreeMap<String, u64> {
    let records = context
        .lines()
        .filter(|line| line.starts_with(r#"{"type":"traffic""#));
    let count = |line| {
        let record: lattice_reduce::Traffic = serde_json::from_str(line).unwrap();
        (record.attr.to_string(), record.sessions)
    };
    records.map(count).collect()
}

#[test]
fn the_file_shrinks_when_sessions_leave() {
    let visit = |id: String, pages: std::ops::Range<u32>| Visit {
        id,
        client: 0,
        attributes: pages.map(|page| page.to_string()).collect(),
    };
    let many: Vec<_> = (0..300)
        .map(|n| visit(format!("{n:0>2000}"), n..n + 1))
        .collect();
    let folder = TempDir::new().unwrap();
    let update = store(&folder, Depth::Levels(1));
    let size = || update.store.metadata().unwrap().len();

    feed(&update, &many);
    let full = size();
    let (_, report) = feed(&update, &[visit("most".into(), 1..301)]);
    assert_eq!((report.kept.sessions, report.file_bytes), (2, size()));
    assert!(size() < full / 10, "{} of {full}", size());
}
