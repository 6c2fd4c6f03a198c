//! Generated coverage reports.

use std::fs;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use suite_records::{Kind, Reader, Session};

use crate::Bench;

const LINES_A_FILE: u32 = 400;

/// A line's number, and how often it ran.
type Line = (u32, u32);

struct Format {
    name: &'static str,
    /// What stands before, between and after the files.
    frame: [&'static str; 3],
    file: fn(&str, &[Line]) -> String,
}

fn each(lines: &[Line], between: &str, write: impl Fn(u32, u32) -> Option<String>) -> String {
    let written = lines.iter().filter_map(|&(line, hits)| write(line, hits));
    Vec::from_iter(written).join(between)
}

const LCOV: Format = Format {
    name: "lcov",
    frame: ["", "", ""],
    file: |name, lines| {
        let lines = each(lines, "\n", |line, hits| Some(format!("DA:{line},{hits}")));
        format!("TN:\nSF:{name}\n{lines}\nend_of_record\n")
    },
};

const OTHERS: [Format; 6] = [
    Format {
        name: "cobertura",
        frame: [
            "<coverage><packages><package><classes>",
            "\n",
            "</classes></package></packages></coverage>",
        ],
        file: |name, lines| {
            let lines = each(lines, "\n", |line, hits| {
                Some(format!(r#"<line number="{line}" hits="{hits}"/>"#))
            });
            format!(r#"<class filename="{name}"><lines>{lines}</lines></class>"#)
        },
    },
    Format {
        name: "clover",
        frame: ["<coverage><project>", "\n", "</project></coverage>"],
        file: |name, lines| {
            let lines = each(lines, "\n", |line, hits| {
                Some(format!(
                    r#"<line num="{line}" type="stmt" count="{hits}"/>"#
                ))
            });
            format!(r#"<file name="{name}">{lines}</file>"#)
        },
    },
    Format {
        name: "jacoco",
        frame: [
            r#"<report name="a"><package name="a">"#,
            "\n",
            "</package></report>",
        ],
        file: |name, lines| {
            let lines = each(lines, "\n", |line, hits| {
                Some(format!(r#"<line nr="{line}" mi="1" ci="{hits}"/>"#))
            });
            format!(r#"<sourcefile name="{name}">{lines}</sourcefile>"#)
        },
    },
    Format {
        name: "coveragepy",
        frame: [r#"{"meta":{"format":3},"files":{"#, ",", "}}"],
        file: |name, lines| {
            let [executed, missing] = [true, false].map(|ran| {
                each(lines, ",", |line, hits| {
                    (ran == (hits > 0)).then(|| line.to_string())
                })
            });
            format!(r#""{name}":{{"executed_lines":[{executed}],"missing_lines":[{missing}]}}"#)
        },
    },
    Format {
        name: "istanbul",
        frame: ["{", ",", "}"],
        file: |name, lines| {
            let places = each(lines, ",", |line, _| {
                Some(format!(r#""{line}":{{"start":{{"line":{line}}}}}"#))
            });
            let counts = each(lines, ",", |line, hits| Some(format!(r#""{line}":{hits}"#)));
            format!(r#""{name}":{{"statementMap":{{{places}}},"s":{{{counts}}}}}"#)
        },
    },
    Format {
        name: "go",
        frame: ["mode: count\n", "\n", "\n"],
        file: |name, lines| {
            each(lines, "\n", |line, hits| {
                Some(format!("{name}:{line}.2,{line}.30 1 {hits}"))
            })
        },
    },
];

impl Format {
    fn report(&self, lines: u32, seed: u64) -> String {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let files = (0..lines / LINES_A_FILE).map(|file| {
            let mut hits = 0;
            let lines = (0..LINES_A_FILE).map(|line| {
                // Lines run, or do not, in stretches.
                if random.random_ratio(1, 6) {
                    hits = u32::from(random.random_bool(0.6)) * random.random_range(1..500);
                }
                (1 + line + line / 3, hits)
            });
            (self.file)(
                &format!("/app/src/module{}/file{file}.php", file / 50),
                &Vec::from_iter(lines),
            )
        });
        let [start, between, end] = self.frame;
        [start, &Vec::from_iter(files).join(between), end].concat()
    }
}

pub(super) fn in_each_format(bench: &Bench, folder: &str, lines: u32) -> Result<()> {
    for format in OTHERS.iter().chain([&LCOV]) {
        for (seed, side) in (1..).zip(["a", "b"]) {
            let path = bench.path(&format!("{folder}/{side}.{}", format.name));
            fs::write(path, format.report(lines, seed))?;
        }
    }
    Ok(())
}

/// From the folder's `log`, makes `sessions` and `reports/`.
pub(super) fn for_each_session(bench: &Bench, folder: &str) -> Result<()> {
    bench.output(&format!(
        "cd {folder}; mkdir reports; log2sess -q log > sessions"
    ))?;
    let sessions = Reader::open(&bench.path(&format!("{folder}/sessions")))?;
    for (seed, session) in (0..).zip(sessions.read_all::<Session>(Kind::Session)?) {
        let path = bench.path(&format!("{folder}/reports/{}-0.lcov", session.id));
        fs::write(path, lcov(2_000, seed))?;
    }
    Ok(())
}

pub fn lcov(lines: u32, seed: u64) -> String {
    LCOV.report(lines, seed)
}
