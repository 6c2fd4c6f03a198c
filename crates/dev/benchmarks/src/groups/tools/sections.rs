//! The commands of the table, and their inputs.

use anyhow::Result;

use super::{Section, coverage};
use crate::{Bench, Traffic};

const STREAMS: &str = "log2sess log | tee sessions | ctx | lattice > lattice
    ctx --learn-routes sessions > routes; reduce lattice > suite";

pub(super) const ALL: [Section; 7] = [
    Section {
        unit: "Sessions on 500 pages",
        sizes: [1_000, 100_000, 1_000_000],
        generate: |bench, folder, size| log(bench, folder, Traffic::new(size)),
        prepare: STREAMS,
        commands: &[
            "log2sess log",
            "log2sess --key address-agent --exclude-path /help log",
            "rm -f open; log2sess --carry open log",
            "log2sess --partition-keys log",
            "ctx sessions",
            "ctx --literal sessions",
            "ctx --attrs name-value sessions",
            "ctx --attrs seq2 sessions",
            "ctx --attrs base,name,name-value,seq2,seq2-name,status,shape sessions",
            "ctx --learn-routes sessions",
            "ctx --routes routes sessions",
            "lattice lattice",
            "reduce -k 1 lattice",
            "reduce -k 3 lattice",
            "reduce --heuristic one-per-node lattice",
            "reduce --heuristic cover lattice",
            "reduce --heuristic cover --cost requests lattice",
            "reduce --heuristic greedy lattice",
            "reduce --heuristic hgs lattice",
            "reduce --heuristic random --budget 100 lattice",
            "reduce --budget 1000 lattice",
            "reduce --budget 500 --cost requests lattice",
            "reduce --sweep -k 4 lattice",
            "rm -f store; suite-update --store store lattice",
            "suite-update --store store --context",
            "suite-report lattice suite",
            "suite-export --to har sessions",
        ],
    },
    Section {
        unit: "Sessions, on as many pages",
        sizes: [1_000, 10_000, 100_000],
        generate: |bench, folder, size| {
            let pages = size as usize;
            log(
                bench,
                folder,
                Traffic {
                    pages,
                    ..Traffic::new(size)
                },
            )
        },
        prepare: STREAMS,
        commands: &[
            "ctx --learn-routes sessions",
            "ctx --routes routes sessions",
            "lattice lattice",
            "reduce -k 3 lattice",
            "reduce --heuristic cover lattice",
            "reduce --heuristic hgs lattice",
            "reduce --budget 1000 lattice",
            "rm -f store; suite-update --store store lattice",
            "suite-report lattice suite",
        ],
    },
    Section {
        unit: "Sessions, as context files",
        sizes: [1_000, 10_000, 100_000],
        generate: |bench, folder, size| log(bench, folder, Traffic::new(size)),
        prepare: "log2sess log > sessions; for to in fimi cxt csv con; do ctx --to $to sessions > table.$to; done",
        commands: &[
            "ctx --to fimi sessions",
            "ctx --to cxt sessions",
            "ctx --to csv sessions",
            "ctx --to con sessions",
            "lattice table.fimi",
            "lattice table.cxt",
            "lattice table.csv",
            "lattice table.con",
        ],
    },
    Section {
        unit: "Short sessions, as whole lattices",
        sizes: [100, 1_000, 10_000],
        generate: |bench, folder, size| {
            let long_share = 0.0;
            log(
                bench,
                folder,
                Traffic {
                    long_share,
                    ..Traffic::new(size)
                },
            )
        },
        prepare: "log2sess log > sessions; ctx sessions > rows; lattice --full rows > lattice
            head -n 1 sessions | ctx > one",
        commands: &[
            "lattice --count rows",
            "lattice --full rows",
            "cp lattice saved; lattice --add-to saved one",
            "reduce --level-rule closest lattice",
            "suite-report --format svg lattice",
        ],
    },
    Section {
        unit: "Sessions to replay, against nginx",
        sizes: [100, 1_000, 10_000],
        generate: |bench, folder, size| log(bench, folder, Traffic::new(size)),
        // Every request is a GET that nginx answers as recorded.
        prepare: r#"log2sess log | sed 's/"POST"/"GET"/g; s/"status":[0-9]*/"status":200/g' > suite
            for replay in old again new; do suite-replay --target $URL -j 16 suite > $replay; done
            sed 's/in stock/sold out/' new > faulty"#,
        commands: &[
            "suite-replay --target $URL suite",
            "suite-replay --target $URL --jobs 16 suite",
            "replay-diff old new",
            "replay-diff old faulty --junit junit",
            "replay-diff old faulty --noise again",
            "suite-report suite old",
            "rm -rf tests; suite-export --to hurl --out tests suite",
        ],
    },
    Section {
        unit: "Lines in a coverage report",
        sizes: [10_000, 100_000, 1_000_000],
        generate: coverage::in_each_format,
        prepare: "true",
        commands: &[
            "coverage-diff a.lcov b.lcov",
            "coverage-diff a.cobertura b.cobertura",
            "coverage-diff a.clover b.clover",
            "coverage-diff a.jacoco b.jacoco",
            "coverage-diff a.coveragepy b.coveragepy",
            "coverage-diff a.istanbul b.istanbul",
            "coverage-diff a.go b.go",
        ],
    },
    Section {
        unit: "Sessions, each with a report of 2,000 lines",
        sizes: [100, 1_000, 10_000],
        generate: |bench, folder, size| {
            log(bench, folder, Traffic::new(size))?;
            coverage::for_each_session(bench, folder)
        },
        prepare: "ctx sessions | reduce > suite",
        commands: &[
            "coverage-diff reports reports --b-suite suite",
            "ctx --coverage reports sessions | reduce --heuristic cover",
        ],
    },
];

fn log(bench: &Bench, folder: &str, traffic: Traffic) -> Result<()> {
    bench.generate(&format!("{folder}/log"), |out| traffic.write_combined(out))
}
