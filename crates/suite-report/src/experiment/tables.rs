//! The tables of figures.

use std::collections::BTreeSet;

use suite_records::matrix::Group;

use super::measures::Sample;
use super::published::{self, Size};
use super::results::{Results, Way};
use super::table::Table;

const LOSS_COLUMNS: [&str; 4] = ["Statements lost, μ", "σ", "Faults lost, μ", "σ"];

fn size_of(results: &Results) -> Size {
    let Results {
        subject,
        tests,
        relation,
        ..
    } = results;
    let requests = || tests.iter().map(|test| u64::from(test.requests));
    let attributes = Sample::new(
        relation
            .nodes
            .iter()
            .flatten()
            .map(|node| node.attributes.into()),
    );
    let reduced = results.way("1-lim").map_or(0.0, |way| way.bytes.mean());
    Size {
        name: subject.name.clone(),
        code: [
            subject.classes,
            subject.methods,
            subject.conditions,
            subject.lines,
        ],
        faults: results.faults.len() as u64,
        sessions: tests.len() as u64,
        requests: requests().sum(),
        attributes: relation.attributes,
        longest_session: requests().max().unwrap_or(0),
        most_attributes: attributes.quantile(1.0) as u64,
        mean_attributes: attributes.mean(),
        concepts: relation.concepts,
        kilobytes: [
            tests.iter().map(|test| test.bytes as f64).sum::<f64>() / 1e3,
            reduced / 1e3,
        ],
    }
}

fn sizes(subjects: &[Results]) -> Vec<Size> {
    subjects
        .iter()
        .map(size_of)
        .chain(published::sizes())
        .collect()
}

pub(super) fn space_saved(results: &Results) -> f64 {
    saving(size_of(results).kilobytes)
}

fn saving([original, reduced]: [f64; 2]) -> f64 {
    100.0 * (1.0 - reduced / original)
}

pub(super) fn objects(subjects: &[Results]) -> Table {
    let sizes = sizes(subjects);
    let mut table = Table::new(
        [""].into_iter()
            .chain(sizes.iter().map(|size| size.name.as_str())),
    );
    let mut row = |name: &str, cell: &dyn Fn(&Size) -> String| {
        table.push([name.to_owned()].into_iter().chain(sizes.iter().map(cell)));
    };
    for (place, name) in ["Classes", "Methods", "Conditions", "Lines"]
        .into_iter()
        .enumerate()
    {
        row(name, &|size| {
            size.code[place].map_or_else(String::new, |count| count.to_string())
        });
    }
    let bound = |value: f64| {
        if value < 1e6 {
            format!("{value:.0}")
        } else {
            format!("{value:.1e}")
        }
    };
    let power = |exponent: u64| (exponent as f64).exp2();
    row("Seeded faults", &|size| size.faults.to_string());
    row("Sessions, O", &|size| size.sessions.to_string());
    row("Requests", &|size| size.requests.to_string());
    row("Base requests, A", &|size| size.attributes.to_string());
    row("Requests in the longest session", &|size| {
        size.longest_session.to_string()
    });
    row("Requests in the mean session", &|size| {
        format!("{:.0}", size.requests as f64 / size.sessions as f64)
    });
    row("Most base requests in a session, q max", &|size| {
        size.most_attributes.to_string()
    });
    row("Mean base requests in a session, q mean", &|size| {
        format!("{:.1}", size.mean_attributes)
    });
    row("Bound: 2^min(O, A)", &|size| {
        bound(power(size.sessions.min(size.attributes)))
    });
    row("Bound: 2^(q max) × O", &|size| {
        bound((power(size.most_attributes) * size.sessions as f64).min(power(size.attributes)))
    });
    row("Godin's estimate: q mean × O", &|size| {
        bound((size.mean_attributes * size.sessions as f64).floor())
    });
    row("Concepts", &|size| size.concepts.to_string());
    table
}

pub(super) fn space(subjects: &[Results]) -> Table {
    let mut table = Table::new([
        "Subject",
        "Original suite, kB",
        "1-lim suite, kB",
        "Saved, %",
    ]);
    for Size {
        name, kilobytes, ..
    } in sizes(subjects)
    {
        let figures = [kilobytes[0], kilobytes[1], saving(kilobytes)];
        table.push(
            [name]
                .into_iter()
                .chain(figures.map(|figure| format!("{figure:.0}"))),
        );
    }
    table
}

pub(super) fn faults(subjects: &[Results]) -> Table {
    let kinds: BTreeSet<_> = subjects
        .iter()
        .flat_map(|results| &results.faults)
        .map(|fault| fault.kind.as_str())
        .collect();
    let mut table = Table::new(
        ["Subject", "Statements covered", "Faults detected"]
            .into_iter()
            .chain(kinds.clone()),
    );
    for results in subjects {
        let all = results.all_tests();
        let detected = results.detected(&all);
        let of_kind = |kind: Option<&str>| {
            let seeded = results
                .faults
                .iter()
                .filter(|fault| kind.is_none_or(|kind| fault.kind == kind));
            let found = seeded
                .clone()
                .filter(|fault| detected.contains(&fault.number));
            format!("{} of {}", found.count(), seeded.count())
        };
        let first = [
            results.subject.name.clone(),
            results.covered(&all).to_string(),
            of_kind(None),
        ];
        table.push(
            first
                .into_iter()
                .chain(kinds.iter().map(|kind| of_kind(Some(kind)))),
        );
    }
    table
}

/// The 2-limited suite heads the groups that are measured against it.
pub(super) fn members(results: &Results, group: Group) -> Vec<&Way> {
    let yardsticks: &[&str] = match group {
        Group::Paper => &[],
        Group::LevelRules => &["2-lim", "3-lim", "4-lim"],
        Group::SameSessions | Group::SameRequests => &["2-lim"],
        Group::Covers => &["1-lim"],
    };
    let mut ways: Vec<_> = yardsticks
        .iter()
        .filter_map(|name| results.way(name))
        .chain(results.ways(group))
        .collect();
    if group == Group::LevelRules {
        ways.sort_by_key(|way| &way.name);
    }
    ways
}

pub(super) fn losses(subjects: &[Results], group: Group) -> Table {
    let mut table = Table::new(
        ["Subject", "Suite", "Sessions", "% of original", "Requests"]
            .into_iter()
            .chain(LOSS_COLUMNS),
    );
    for results in subjects {
        for way in members(results, group) {
            let sizes = [
                way.sessions.mean(),
                share_of_original(results, way),
                way.requests.mean(),
            ];
            let lost = [&way.statements_lost, &way.faults_lost]
                .map(|lost| [lost.mean(), lost.deviation()]);
            let names = [results.subject.name.clone(), way.name.clone()];
            let sizes = sizes.map(|size| format!("{size:.0}"));
            table.push(
                names
                    .into_iter()
                    .chain(sizes)
                    .chain(lost.concat().into_iter().map(two_places)),
            );
        }
    }
    table
}

pub(super) fn share_of_original(results: &Results, way: &Way) -> f64 {
    100.0 * way.sessions.mean() / results.tests.len() as f64
}

pub(super) fn published_losses() -> Table {
    let mut table = Table::new(["Subject", "Suite"].into_iter().chain(LOSS_COLUMNS));
    for (subject, rows) in published::LOSSES {
        for (row, k) in rows.iter().zip(1..) {
            let suite = if k == rows.len() {
                "1-per".to_owned()
            } else {
                format!("{k}-lim")
            };
            table.push(
                [format!("{subject} (paper)"), suite]
                    .into_iter()
                    .chain(row.map(two_places)),
            );
        }
    }
    table
}

pub(super) fn orders(subjects: &[Results]) -> Table {
    let mut table = Table::new([
        "Subject",
        "Suite",
        "Order of reduce",
        "Order of the traffic",
        "Mean of all orders",
    ]);
    for results in subjects {
        for way in ["2-lim", "1-per", "cover", "advised"]
            .iter()
            .filter_map(|name| results.way(name))
        {
            let names = [results.subject.name.clone(), way.name.clone()];
            table.push(
                names
                    .into_iter()
                    .chain(way.apfd.iter().map(|apfd| format!("{:.1}", apfd.mean()))),
            );
        }
    }
    table
}

pub(super) fn confirmations(subjects: &[Results]) -> Table {
    let mut table = Table::new([
        "Subject",
        "Suite",
        "Statements by the matrix",
        "In the replay",
        "Faults tried",
        "Found by the matrix",
        "In the replay",
        "The same faults",
    ]);
    for results in subjects {
        for real in &results.confirmations {
            let Some(Way { first_suite, .. }) = results.way(&real.suite) else {
                continue;
            };
            let mut faults = results.detected(first_suite);
            faults.retain(|fault| *fault < real.faults_tried);
            let counts = [
                results.covered(first_suite),
                real.statements,
                real.faults_tried.into(),
                faults.len() as u64,
                real.faults.len() as u64,
            ];
            let names = [results.subject.name.clone(), real.suite.clone()];
            table.push(
                names
                    .into_iter()
                    .chain(counts.map(|count| count.to_string()))
                    .chain([verdict(faults == real.faults)]),
            );
        }
    }
    table
}

/// Whether the advised suite loses at most half of what the 2-limited one does.
pub(super) fn target(subjects: &[Results]) -> Table {
    let mut table = Table::new([
        "Subject",
        "Size equal in",
        "Statements lost: 2-lim",
        "advised",
        "At most half",
        "Faults lost: 2-lim",
        "advised",
        "At most half",
    ]);
    for results in subjects {
        for (unit, name) in [
            ("sessions", "advised"),
            ("requests", "advised, by requests"),
        ] {
            let (Some(old), Some(new)) = (results.way("2-lim"), results.way(name)) else {
                continue;
            };
            let pairs = [
                (&old.statements_lost, &new.statements_lost),
                (&old.faults_lost, &new.faults_lost),
            ];
            let cells = pairs.map(|(old, new)| {
                [
                    two_places(old.mean()),
                    two_places(new.mean()),
                    verdict(new.mean() <= old.mean() / 2.0),
                ]
            });
            table.push(
                [results.subject.name.clone(), unit.to_owned()]
                    .into_iter()
                    .chain(cells.concat()),
            );
        }
    }
    table
}

pub(super) fn verdict(holds: bool) -> String {
    if holds { "yes" } else { "no" }.to_owned()
}

fn two_places(figure: f64) -> String {
    format!("{figure:.2}")
}
