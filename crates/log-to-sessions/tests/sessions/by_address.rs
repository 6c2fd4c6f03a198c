use std::collections::BTreeMap;

use log_to_sessions::{Limits, Settings, VisitorKey};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use suite_records::{Request, Session};

use crate::support::*;

/// Times are multiples of a third of the gap, give or take a second, so ties and exact gaps are common.
pub fn random_visits(random: &mut ChaCha8Rng, count: usize) -> Vec<Visit> {
    let one = |number| Visit {
        second: GAP / 3 * random.random_range(0..60) + random.random_range(0..2),
        client: format!("192.0.2.{}", random.random_range(1..6)),
        host: ["a.example", "b.example"]
            .choose(random)
            .unwrap()
            .to_string(),
        agent: format!("Browser/{}", random.random_range(0..3)),
        method: ["GET", "POST"].choose(random).unwrap(),
        status: *[200, 302, 404].choose(random).unwrap(),
        ..visit(
            0,
            &format!("/p{number}{}", ["", "?q=\"x\""].choose(random).unwrap()),
        )
    };
    (0..count).map(one).collect()
}

/// The definition, with no thought for speed or memory. Ids are left empty.
fn plain_sessions(visits: &[Visit], key: VisitorKey) -> Vec<String> {
    let mut by_visitor = BTreeMap::<_, Vec<&Visit>>::new();
    for visit in visits {
        let agent = (key == VisitorKey::AddressAgent).then_some(&visit.agent);
        by_visitor
            .entry((&visit.host, &visit.client, agent))
            .or_default()
            .push(visit);
    }
    let mut sessions = Vec::new();
    for visits in by_visitor.values_mut() {
        visits.sort_by_key(|visit| visit.second);
        for session in visits.chunk_by(|a, b| b.second - a.second < GAP) {
            let request = |visit: &&Visit| Request {
                time: visit.time().to_string(),
                method: visit.method.into(),
                target: visit.target.clone(),
                status: Some(visit.status),
                ..Request::default()
            };
            sessions.push(Session {
                client: Some(session[0].client.clone()),
                host: Some(session[0].host.clone()),
                agent: Some(session[0].agent.clone()),
                requests: session.iter().map(request).collect(),
                ..Session::default()
            });
        }
    }
    without_ids(sessions)
}

fn without_ids(sessions: Vec<Session>) -> Vec<String> {
    let text = |session| {
        serde_json::to_string(&Session {
            id: String::new(),
            ..session
        })
        .unwrap()
    };
    let mut texts: Vec<_> = sessions.into_iter().map(text).collect();
    texts.sort();
    texts
}

#[test]
fn sessions_are_those_of_the_definition_in_memory_and_on_disk() {
    for seed in 0..30 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let visits = random_visits(&mut random, 10 * seed as usize);
        let key = [VisitorKey::Address, VisitorKey::AddressAgent][seed as usize % 2];
        let settings = Settings {
            key,
            keep_client: true,
            ..Settings::default()
        };
        let records = run(&combined(&visits), &settings);
        let sessions = parse(&records);

        assert!(
            sessions.is_sorted_by_key(|session| &session.requests[0].time),
            "seed {seed}"
        );
        let rewritten: String = sessions
            .iter()
            .map(|session| serde_json::to_string(session).unwrap() + "\n")
            .collect();
        assert_eq!(rewritten, records, "seed {seed}");
        assert_eq!(
            without_ids(sessions),
            plain_sessions(&visits, key),
            "seed {seed}"
        );
        assert_eq!(
            run(&combined(&visits), &cramped(&settings)),
            records,
            "seed {seed}"
        );
    }
}

#[test]
fn the_order_of_lines_and_files_changes_no_byte() {
    for seed in 0..10 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut visits = random_visits(&mut random, 200);
        visits.sort_by_key(|visit| (visit.second, visit.client.clone()));
        visits.dedup_by_key(|visit| (visit.second, visit.client.clone()));
        let expected = run(&combined(&visits), &Settings::default());
        visits.shuffle(&mut random);
        let files: Vec<_> = visits.chunks(37).map(combined).collect();
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        assert_eq!(
            try_run(&files, &Settings::default()).unwrap().0,
            expected,
            "seed {seed}"
        );
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let log = combined(&random_visits(&mut ChaCha8Rng::seed_from_u64(1), 12_000));
    let [one, three, many] = [1, 3, 40].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| run(&log, &Settings::default()))
    });
    assert!(one == three && one == many);
}

#[test]
fn requests_of_equal_time_follow_the_file_that_starts_first() {
    let older = combined(&[visit(0, "/a"), visit(5, "/c"), visit(5, "/b")]);
    let newer = combined(&[visit(5, "/a"), visit(6, "/d")]);
    for files in [[&*older, &*newer], [&*newer, &*older]] {
        assert_eq!(
            outline(&try_run(&files, &Settings::default()).unwrap().0),
            ["/a /c /b /a /d"]
        );
    }
}

#[test]
fn an_id_comes_from_content_and_not_from_the_address() {
    let log = combined(&[
        visit(0, "/a"),
        visit(0, "/a").at("192.0.2.2"),
        visit(1, "/a").at("192.0.2.3"),
    ]);
    let ids = |keep_client| {
        let sessions = parse(&run(
            &log,
            &Settings {
                keep_client,
                ..Settings::default()
            },
        ));
        sessions
            .into_iter()
            .map(|session| session.id)
            .collect::<Vec<_>>()
    };
    let [twin, other_twin, later] = ids(false).try_into().unwrap();
    assert_eq!(ids(true), [&*twin, &*other_twin, &*later]);
    assert_eq!(twin, other_twin);
    assert_ne!(twin, later);

    // Stores rely on the rule staying as documented.
    let content = r#""host":"shop.example","agent":"Browser/1","requests":[{"time":"2025-03-10T00:00:00Z","method":"GET","target":"/a","status":200}]"#;
    assert_eq!(
        twin,
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(content.as_bytes()))
    );
}

#[test]
fn a_session_too_large_for_a_record_is_split_and_loses_nothing() {
    let visits: Vec<_> = (0..300)
        .map(|second| visit(second, &format!("/p{second}?\"\"\"")))
        .collect();
    let settings = Settings {
        limits: Limits {
            session_bytes: 3000,
            ..Limits::default()
        },
        ..Settings::default()
    };
    let (records, summary) = try_run(&[&combined(&visits)], &settings).unwrap();
    assert!(summary.splits > 5 && summary.splits + 1 == summary.sessions);
    assert!(records.lines().all(|line| line.len() < 3000));
    let requests = parse(&records)
        .into_iter()
        .flat_map(|session| session.requests);
    assert!(
        requests
            .map(|request| request.target)
            .eq(visits.iter().map(|visit| visit.target.clone()))
    );
    assert_eq!(run(&combined(&visits), &cramped(&settings)), records);
}

#[test]
fn a_placeholder_for_the_address_joins_nothing() {
    for placeholder in ["-", "REDACTED", "0.0.0.0"] {
        let log = combined(
            &[visit(0, "/a"), visit(0, "/a"), visit(1, "/b")].map(|visit| visit.at(placeholder)),
        );
        let (records, summary) = try_run(&[&log], &Settings::default()).unwrap();
        assert_eq!(outline(&records), ["/a", "/a", "/b"], "{placeholder}");
        assert_eq!(summary.unattributed, 3);
        let by_agent = Settings {
            key: VisitorKey::AddressAgent,
            ..Settings::default()
        };
        assert_eq!(
            outline(&run(&log, &by_agent)),
            ["/a /a /b"],
            "{placeholder}"
        );
    }
}
