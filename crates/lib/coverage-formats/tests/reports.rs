use std::fs;
use std::path::{Path, PathBuf};

use coverage_formats::{Coverage, ReportFolder, Unit};

const LINE_REPORTS: [&str; 6] = [
    "cart.lcov",
    "cart.cobertura.xml",
    "cart.clover.xml",
    "cart.jacoco.xml",
    "cart.coveragepy.json",
    "cart.istanbul.json",
];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../testdata/coverage")
        .join(name)
}

fn spelled(coverage: &Coverage) -> Vec<String> {
    let items = coverage.files().iter().flat_map(|(file, items)| {
        items
            .iter()
            .map(move |item| format!("{file}:{} {}", item.span.line, item.covered))
    });
    items.collect()
}

fn error_of(report: &str) -> String {
    format!("{:#}", Coverage::read(report.as_bytes(), "r").unwrap_err())
}

const CART: [&str; 4] = [
    "shop/cart.src:3 true",
    "shop/cart.src:4 false",
    "shop/cart.src:7 true",
    "shop/tax & fees.src:1 false",
];

#[test]
fn every_format_gives_the_same_lines() {
    for name in LINE_REPORTS {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for report in [text, from_windows] {
            let coverage = Coverage::read(report.as_bytes(), name).unwrap();
            assert_eq!(spelled(&coverage), CART, "{name}");
        }
    }
}

#[test]
fn go_counts_statements_until_it_meets_lines() {
    let mut go = Coverage::open(&fixture("cart.coverprofile")).unwrap();
    assert_eq!(go.unit(), Unit::Statement);
    let cart = go.files()["shop/cart.src"].iter();
    let blocks: Vec<_> = cart.map(|item| (item.weight, item.covered)).collect();
    assert_eq!(blocks, [(2, true), (3, false), (1, true)]);
    let covered: Vec<_> = go.covered_lines().collect();
    assert_eq!(covered, [("shop/cart.src", 3), ("shop/cart.src", 7)]);

    go.merge(Coverage::open(&fixture("cart.lcov")).unwrap());
    assert_eq!(go.unit(), Unit::Line);
    assert_eq!(spelled(&go), CART);
}

#[test]
fn a_report_cut_short_is_refused() {
    for name in LINE_REPORTS {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let error = error_of(&text[..text.len() - 12]);
        assert!(error.starts_with("r: line "), "{name}: {error}");
    }
}

#[test]
fn no_cut_makes_a_parser_panic() {
    for name in LINE_REPORTS.into_iter().chain(["cart.coverprofile"]) {
        let bytes = fs::read(fixture(name)).unwrap();
        for cut in 0..bytes.len() {
            for part in [&bytes[..cut], &bytes[cut..]] {
                let lines =
                    Coverage::read(part, name).map_or(0, |read| read.covered_lines().count());
                assert!(lines <= 3, "{name} at {cut}");
            }
        }
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (report, message) in [
        ("SF:a\nDA:x,1\n", "line 2: expected `DA:LINE,COUNT`"),
        ("SF:a\nDA:1,1\noops\n", "line 3: not an LCOV record"),
        ("mode: set\na.go:9.1,2.1 1 1", "line 2: a block must end"),
        ("<report>\n<package>", "line 2: `package` lacks `name`"),
        ("<html><p></html>", "not a coverage report"),
        ("", "not a coverage report"),
    ] {
        assert!(error_of(report).contains(message), "{}", error_of(report));
    }
}

#[test]
fn a_declared_entity_is_not_expanded() {
    let report = r#"<!DOCTYPE report [<!ENTITY name SYSTEM "name.txt">]>
        <report><package name="&name;"/></report>"#;
    assert!(
        error_of(report).contains("entity `name`"),
        "{}",
        error_of(report)
    );
}

#[test]
fn a_folder_is_read_by_session() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("cc.0")).unwrap();
    let odd = suite_records::session_key("Odd/Id", 0) + ".lcov";
    let names = [
        "aa.0.lcov",
        "aa.1.trace.info",
        "bb.lcov",
        "cc.0/x",
        "cc.0/y",
        "dd-2.lcov",
        &odd,
    ];
    for (line, name) in (1..).zip(names) {
        fs::write(
            folder.path().join(name),
            format!("SF:f\nDA:{line},1\nend_of_record"),
        )
        .unwrap();
    }
    fs::write(folder.path().join("notes.txt"), "not a report").unwrap();
    let reports = ReportFolder::open(folder.path()).unwrap();
    let lines = |id, occurrence| {
        let coverage = reports.session(id, occurrence).unwrap()?;
        Some(
            coverage
                .covered_lines()
                .map(|(_, line)| line)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(lines("aa", 0), Some(vec![1]));
    assert_eq!(lines("aa", 1), Some(vec![2]));
    assert_eq!(lines("bb", 0), Some(vec![3]));
    assert_eq!(lines("bb", 1), None);
    assert_eq!(lines("cc", 0), Some(vec![4, 5]));
    assert_eq!(lines("dd", 2), Some(vec![6]));
    assert_eq!(lines("Odd/Id", 0), Some(vec![7]));

    let all = reports.merge_all().unwrap();
    assert_eq!((all.reports, all.skipped.len()), (7, 1));
    assert_eq!(all.coverage.covered_lines().count(), 7);
    let missing = reports.merge_sessions(&[("ee".to_owned(), 0)]).unwrap_err();
    assert!(missing.to_string().contains("no report for session ee"));
}
