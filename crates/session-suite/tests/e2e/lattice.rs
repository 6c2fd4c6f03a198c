//! `lattice`: whole and short forms, counts, limits and bad input.

use serde_json::{Value, json};

use crate::shell::{Ran, Shell};

/// Each of 16 rows lacks one of 16 attributes, which makes 65,536 concepts.
pub const LARGE: &str = "for row in {1..16}; do seq 16 | grep -vx $row | xargs; done > large.dat";

/// The level of the concept that each session labels, in the order of their names.
pub fn levels(ran: &Ran) -> Vec<u64> {
    let mut labels = Vec::new();
    for concept in ran.records("concept") {
        for session in concept["sessions"].as_array().unwrap() {
            labels.push((session.to_string(), concept["level"].as_u64().unwrap()));
        }
    }
    labels.sort();
    labels.into_iter().map(|(_, level)| level).collect()
}

pub fn counts(ran: &Ran) -> Value {
    ran.records("close").pop().unwrap()["counts"].clone()
}

#[test]
fn the_papers_figure_1() {
    let ran = Shell::new().ok("lattice $TESTDATA/contexts/transport.csv");
    let concepts = [
        r#"{"type":"concept","id":0,"level":0,"lower":[],"sessions":[],"intent":["wheels","over80mph","passengers","engine","wear"]}"#,
        r#"{"type":"concept","id":1,"level":1,"lower":[0],"sessions":["airplane"],"intent":["wheels","over80mph","passengers","engine"]}"#,
        r#"{"type":"concept","id":2,"level":2,"lower":[1],"sessions":["boat"],"intent":["over80mph","passengers","engine"]}"#,
        r#"{"type":"concept","id":3,"level":1,"lower":[0],"sessions":["rollerskates"],"intent":["wheels","wear"]}"#,
        r#"{"type":"concept","id":4,"level":2,"lower":[1,3],"sessions":["unicycle"],"intent":["wheels"]}"#,
        r#"{"type":"concept","id":5,"level":3,"lower":[2,4],"sessions":[],"intent":[]}"#,
    ];
    assert_eq!(Vec::from_iter(ran.stdout.lines())[5..11], concepts);
    assert_eq!(ran.records("row").len(), 4);
    assert!(ran.stderr.contains("6 concepts, 7 cover edges"));
}

#[test]
fn the_papers_figure_2() {
    let ran = Shell::new().ok("lattice --from con < $TESTDATA/contexts/bookstore.con");
    assert_eq!(levels(&ran), [4, 1, 2, 2, 4, 1]);
    let expected = json!({
        "objects": 6, "rows": 5, "attributes": 7, "concepts": 7, "whole": 1, "edges": 8, "height": 4
    });
    assert_eq!(counts(&ran), expected);
}

#[test]
fn a_large_lattice_comes_in_short_form_unless_it_is_insisted_on() {
    let shell = Shell::new();
    shell.ok(LARGE);
    let short = shell.ok("lattice large.dat");
    assert!(short.stderr.contains("more than 50,000 concepts"));
    assert_eq!(counts(&short)["whole"], 0);
    let concepts = short.records("concept");
    assert_eq!(concepts.len(), 16);
    assert_eq!(concepts[15]["sessions"], json!(["16"]));
    assert!(concepts[15].get("level").is_none() && concepts[15].get("lower").is_none());

    let count = shell.ok("lattice --count large.dat");
    assert_eq!(count.stdout.lines().count(), 1);
    assert_eq!(count.records("count")[0]["concepts"], 1 << 16);
    let whole = shell.ok("lattice --full --threads 1 large.dat > one; tail -1 one");
    assert_eq!(counts(&whole)["edges"], 16 << 15);
    shell.ok("lattice --max-concepts 65536 --threads 3 large.dat | cmp - one");
}

#[test]
fn a_lattice_past_a_limit_is_refused_with_advice() {
    let shell = Shell::new();
    shell.ok(LARGE);
    let ran = shell.fails("lattice --full --max-memory 1 large.dat", "more than 1 MiB");
    assert!(ran.stderr.contains("Raise --max-memory"));
    assert_eq!(ran.records("error").len(), 1);
    assert!(ran.records("concept").is_empty());
    shell.fails(
        "lattice --count --max-concepts 99 large.dat",
        "Raise --max-concepts",
    );
}

#[test]
fn sessions_and_unknown_records_pass_untouched() {
    let input = [
        r#"{"type":"session","id":"a", "requests":[],"extra":1.50}"#,
        r#"{ "attrs": ["x", "\u0079", "x"], "session": "a", "type": "row" }"#,
        r#"{"type":"note"}"#,
        r#"{"type":"row","session":"a","attrs":["y","x"]}"#,
    ];
    let shell = Shell::new();
    shell.write("in", input.join("\r\n\n"));
    let ran = shell.ok("lattice < in | tee once");
    assert_eq!(Vec::from_iter(ran.stdout.lines())[1..5], input);
    let concept = json!({
        "type": "concept", "id": 0, "level": 0, "lower": [], "sessions": ["a", "a"], "intent": ["x", "y"]
    });
    assert_eq!(ran.records("concept"), [concept]);
    shell.ok("lattice once | cmp - once");
}

#[test]
fn contexts_with_nothing_in_them_have_a_lattice() {
    let shell = Shell::new();
    let count = |script| shell.ok(script).records("concept").len();
    assert_eq!(count("lattice"), 1);
    assert_eq!(count("lattice --from fimi"), 1);
    assert_eq!(count("echo 'a: ;' | lattice --from con"), 1);
    assert_eq!(count("echo 'a: ; b: x;' | lattice --from con"), 2);
}

#[test]
fn an_empty_column_belongs_to_the_bottom() {
    let shell = Shell::new();
    shell.write("t.csv", ",used,unused\na,1,0\n");
    let ran = shell.ok("lattice t.csv | lattice");
    assert_eq!(
        ran.records("concept")[0]["intent"],
        json!(["used", "unused"])
    );
    assert_eq!(levels(&ran), [1]);
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let shell = Shell::new();
    let row = r#"{"type":"row","session":"a","attrs":["x"]}"#;
    let refused = |second_line: &str, cause: &str| {
        shell.write("in", format!("{row}\n{second_line}\n"));
        let ran = shell.fails("lattice < in", cause);
        assert!(ran.records("concept").is_empty());
    };
    refused(r#"{"type":"row","session":"b"}"#, "line 2: broken record");
    refused(
        r#"{"type":"session","id":"b","requests":[{}"#,
        "line 2: broken record",
    );
    refused(
        r#"{"type":"open","tool":"sessions-to-context","format":1}"#,
        "the stream is cut",
    );
    refused(
        r#"{"type":"error","tool":"ctx","message":"no"}"#,
        "line 2: ctx failed",
    );
    shell.fails("echo 1 2 3 | lattice", "needs --from");
    let session = r#"echo '{"type":"session","id":"a","requests":[]}' | lattice"#;
    shell.fails(session, "line 1: sessions without rows");
    #[cfg(target_os = "linux")]
    shell.fails(
        "lattice $TESTDATA/contexts/bookstore.con > /dev/full",
        "cannot write",
    );
}

#[cfg(feature = "lattice-reduce")]
#[test]
fn the_whole_and_the_short_form_give_one_suite() {
    let shell = Shell::new();
    for k in 0..=4 {
        let suite = |flags: &str| {
            let lattice = format!("lattice {flags} $TESTDATA/contexts/bookstore.con");
            shell.ok(&format!("{lattice} | reduce -k {k}"))
        };
        let whole = suite("--full");
        assert_eq!(whole.records("row").len(), [0, 2, 4, 4, 5][k]);
        assert_eq!(whole.stdout, suite("--max-concepts 1").stdout);
    }
}
