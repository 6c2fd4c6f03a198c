//! Input that no tool expects, a full disk and signals, under caps on memory and time.

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::shell::Shell;

/// 2 GB of address space, and a minute of CPU time against loops.
const CAPS: &str = "ulimit -v 2000000 -t 60; export TMPDIR=$PWD/tmp RAYON_NUM_THREADS=2;";

/// Each command with `@` for the file that it reads, and a sound file of that kind.
const READERS: [(&str, &str); 18] = [
    ("log2sess @", "access.log"),
    ("log2sess @", "login.har"),
    ("ctx --attrs base,name-value,shape,seq2 @", "sessions"),
    ("ctx --learn-routes @", "sessions"),
    ("ctx --routes @ sessions", "routes"),
    ("lattice @", "rows"),
    ("lattice --from csv @", "table.csv"),
    ("lattice --from cxt @", "table.cxt"),
    ("lattice --from con @", "table.con"),
    ("lattice --from fimi @", "table.fimi"),
    ("reduce @", "lattice"),
    ("reduce --pins @ lattice", "suite"),
    ("suite-update --store new.db @", "rows"),
    ("suite-update --store @ rows", "store.db"),
    ("suite-report @", "lattice"),
    ("coverage-diff @ @", "cart.lcov"),
    ("coverage-diff @ @", "cart.cobertura.xml"),
    ("coverage-diff @ @", "cart.istanbul.json"),
];

fn sound_files() -> Shell {
    let shell = Shell::new();
    shell.ok(
        "mkdir tmp; cp $TESTDATA/coverage/* $TESTDATA/formats/login.har .; cp $TESTDATA/bookstore.log access.log
        log2sess access.log | tee sessions | ctx | tee rows | lattice | tee lattice | reduce > suite
        for format in csv cxt con fimi; do ctx --to $format sessions > table.$format; done
        suite-update --store store.db rows
        printf 'route /books/{id}\\nexclude /admin\\n' > routes",
    );
    shell
}

fn odd_files() -> Vec<Vec<u8>> {
    const DEPTH: usize = 100_000;
    let nest = "[".repeat(DEPTH) + &"]".repeat(DEPTH);
    let session = |request: &str| {
        format!(r#"{{"type":"session","id":"a","requests":[{{"method":"POST",{request}}}]}}"#)
    };
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let texts = [
        String::new(),
        nest.clone(),
        session(&format!(r#""target":"/","more":{nest}"#)),
        session(&format!(r#""target":"/","body":{{"text":"{nest}"}}"#)),
        session(&format!(
            r#""target":"{}?{}""#,
            "/a".repeat(DEPTH),
            "method=1&query=x&".repeat(DEPTH / 5)
        )),
        format!(r#"{{"type":"open","tool":"a","format":1,"settings":{{"a":{nest}}}}}"#),
        format!(r#"{{"log":{{"entries":[{nest}]}}}}"#),
        format!("openapi: 3.0.0\npaths:\n  /a: {nest}\n"),
        format!("<coverage>{}", "<packages>".repeat(DEPTH)),
    ];
    let noise = (0..DEPTH).map(|_| random.random::<u8>()).collect();
    texts.map(Vec::from).into_iter().chain([noise]).collect()
}

#[test]
fn every_reader_takes_or_refuses_cut_empty_binary_and_nested_input() {
    let shell = sound_files();
    for (command, sound) in READERS {
        shell.ok(&command.replace('@', sound));
        let sound = fs::read(shell.path(sound)).unwrap();
        let cut = [1, 2, 3].map(|quarters| sound[..sound.len() * quarters / 4 + 1].to_vec());
        for (number, file) in odd_files().iter().chain(&cut).enumerate() {
            shell.write("odd", file);
            let ran = shell.run(&format!(
                "{CAPS} rm -f new.db; {}",
                command.replace('@', "odd")
            ));
            let case = format!("`{command}` on file {number}: {}", ran.stderr);
            assert!(matches!(ran.status, 0 | 2), "{case}");
            assert!(!case.contains("panicked") && case.len() < 5_000, "{case}");
            // Some faults lie in the input as a whole.
            let places = ["odd", "no store", "with the id", "sessions and no rows"];
            let names_the_place = places.iter().any(|place| ran.stderr.contains(place));
            assert!(ran.status == 0 || names_the_place, "{case}");
        }
    }
    shell.ok("rmdir tmp");
}

#[test]
fn endless_zeros_are_refused() {
    let shell = sound_files();
    let mut commands = READERS
        .map(|(command, _)| command.replace('@', "/dev/zero"))
        .to_vec();
    commands.dedup();
    for command in commands {
        shell.fails(&format!("{CAPS} {command}"), "/dev/zero");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let shell = sound_files();
    for (command, sound) in READERS {
        let command = command.replace('@', sound);
        shell.fails(&format!("{command} > /dev/full"), "No space left");
    }
}

#[test]
fn a_file_that_cannot_be_written_whole_stays_as_it_was() {
    let shell = sound_files();
    shell.ok("mkdir out; echo old | tee out/report.html > out/gaps; cp lattice store.db out; cp -r out before");
    for command in [
        "suite-report lattice -o out/report.html",
        "ctx --literal sessions | reduce --budget 1 --uncovered out/gaps",
        "lattice --add-to out/lattice rows",
        "head -n 99 sessions | ctx | suite-update --store out/store.db",
    ] {
        shell.fails(&format!("trap '' XFSZ; ulimit -f 1; {command}"), "out/");
    }
    shell.ok("diff -r before out");
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_the_saved_files_and_nothing_else() {
    let shell = sound_files();
    shell.ok("mkdir out; cp lattice store.db out; cp -r out before; mkfifo input");
    for command in [
        "lattice --add-to out/lattice",
        "suite-update --store out/store.db",
    ] {
        for signal in ["INT", "KILL"] {
            // More than a pipe holds is written first, so the tool is at work when the signal comes.
            // A job in the background would ignore SIGINT without `env`.
            shell.ok(&format!(
                "{CAPS} env --default-signal {command} input & exec 3> input
                for _ in {{1..30}}; do cat rows; done >&3
                kill -{signal} $!; exec 3>&-; wait $! || status=$?
                ((status == 128 + $(kill -l {signal})))
                diff -r before out"
            ));
        }
    }
    shell.ok("rmdir tmp");
}
