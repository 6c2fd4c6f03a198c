//! `suite-report`, on what the other tools write.

use crate::shell::Shell;

/// The paper's example as `lattice.ndjson`, and its suite for k = 1 as `suite.ndjson`.
fn bookstore() -> Shell {
    let shell = Shell::new();
    shell.ok("lattice --from con < $TESTDATA/contexts/bookstore.con > lattice.ndjson");
    shell.ok("reduce -k 1 < lattice.ndjson > suite.ndjson");
    shell
}

#[test]
fn the_picture_in_the_docs_is_the_one_drawn() {
    bookstore().ok("suite-report lattice.ndjson - -o picture.svg < suite.ndjson
                    diff picture.svg $TESTDATA/../docs/images/bookstore-lattice.svg");
}

#[test]
fn a_log_becomes_a_report() {
    let visits = [
        (1, "/"),
        (1, "/book/7"),
        (2, "/"),
        (3, "/"),
        (3, "/cart"),
        (4, "/logo.png"),
    ];
    let line = |(client, path)| {
        format!(
            "192.0.2.{client} - - [10/Mar/2025:10:00:0{client} +0000] \"GET {path} HTTP/1.1\" 200 5\n"
        )
    };
    let shell = Shell::new();
    shell.write("access.log", visits.map(line).concat());
    shell.ok("log2sess access.log | ctx | lattice > lattice.ndjson
              reduce --budget 1 < lattice.ndjson > suite.ndjson
              reduce --sweep < lattice.ndjson > sizes.ndjson");
    let page = shell.ok("suite-report *.ndjson").stdout;
    for part in [
        "4 sessions reduced to 1",
        "1 of 3 routes not reached",
        "GET /book/{id}",
        "<polyline",
        "The whole lattice: 4 concepts of 3 sessions.",
    ] {
        assert!(page.contains(part), "no `{part}` in:\n{page}");
    }
}

#[test]
fn the_outputs_ending_chooses_the_format() {
    let shell = bookstore();
    for (name, start) in [
        ("r.html", "<!doc"),
        ("r.MD", "# Sui"),
        ("r.svg", "<svg "),
        ("r.dot", "digra"),
        ("r", "<!doc"),
    ] {
        let script = format!("suite-report lattice.ndjson -o {name}; head -c 5 {name}");
        assert_eq!(shell.ok(&script).stdout, start);
    }
}

#[test]
fn a_cut_or_failed_stream_leaves_the_last_report_alone() {
    let shell = bookstore();
    shell.write("report.html", "earlier");
    shell.fails(
        "head -n 5 lattice.ndjson | suite-report -o report.html",
        "line 5: the stream is cut",
    );
    shell.fails(
        "echo x | lattice | suite-report -o report.html",
        "lattice failed",
    );
    assert_eq!(shell.ok("cat report.html").stdout, "earlier");
}

#[test]
fn what_cannot_be_done_is_said() {
    let shell = bookstore();
    shell.fails(
        "suite-report suite.ndjson -o ./suite.ndjson",
        "both an input and the output",
    );
    shell.fails(
        "suite-report --figure sizes lattice.ndjson",
        "reduce --sweep",
    );
    shell.fails("suite-report --format dot", "no lattice to draw");
    let empty = shell.ok("suite-report");
    assert!(empty.stdout.contains("nothing to report"));
    assert!(empty.stderr.contains("standard input holds nothing"));
}
