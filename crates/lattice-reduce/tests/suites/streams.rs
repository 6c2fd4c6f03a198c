//! Streams as other tools and users' scripts leave them.

use concept_analysis::LevelRule;
use lattice_reduce::{Heuristic, Plan};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::plain::{Lattice, Visit, reduce, stream, try_reduce, up_to, visits};

const ROW: &str = r#"{"type":"row","session":"a","attrs":["x"]}"#;
const WHY: &str = r#""why":{"reason":"use-case","level":0,"adds":1,"only":["x"]}"#;

#[test]
fn the_order_of_lines_changes_no_byte() {
    use Heuristic::{Best, Cover, Greedy, Hgs, OnePerNode, Random};

    let heuristics = [
        up_to(2).heuristic,
        OnePerNode,
        Cover,
        Greedy,
        Hgs,
        Best,
        Random,
    ];
    for seed in 0..105 {
        let heuristic = heuristics[seed as usize % 7];
        let budget = matches!(heuristic, Best | Random).then_some(1 + seed % 4);
        let plan = Plan {
            budget,
            ..Plan::new(heuristic)
        };
        let stream = stream(&visits(seed));
        let mut lines: Vec<&str> = stream.lines().collect();
        lines.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        assert_eq!(
            reduce(&lines.join("\n"), &plan),
            reduce(&stream, &plan),
            "seed {seed}"
        );
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let visit = |number: u32| Visit {
        id: number.to_string(),
        attributes: number.wrapping_mul(2_654_435_761) & number.wrapping_mul(40_503) & 0xf_ffff,
        requests: 1 + number as usize % 20,
    };
    let stream = stream(&Vec::from_iter((0..1500).map(visit)));
    assert!(stream.len() > 600_000, "it must span several blocks");
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| reduce(&stream, &up_to(2)))
    };
    assert!(on_threads(1) == on_threads(3));
}

#[test]
fn concepts_alone_tell_the_rows() {
    for seed in 0..30 {
        let visits = visits(seed);
        let sessions: String = visits.iter().map(|visit| visit.session() + "\n").collect();
        let without_rows = sessions + &Lattice::new(&visits).records(&visits);
        assert_eq!(
            reduce(&without_rows, &up_to(2)),
            reduce(&stream(&visits), &up_to(2))
        );
    }
}

#[test]
fn an_earlier_why_is_replaced_and_all_else_is_left_as_it_was() {
    let rest = r#""type":"session", "id":"a","requests":[{"why":1}],"x":1.50"#;
    let sessions = [
        format!("{{{rest}}}"),
        format!(r#"{{{rest} , "why" : {{"a":"\",}}"}}}}"#),
        format!(r#"{{"why":null ,{rest}}}"#),
    ];
    for session in sessions {
        let suite = reduce(&format!("{session}\n{ROW}"), &up_to(1));
        assert_eq!(
            suite.replace("1.50 ,", "1.50,"),
            format!("{{{rest},{WHY}}}\n")
        );
    }
}

#[test]
fn a_bare_context_gives_rows_that_can_be_reduced_again() {
    let suite = reduce(ROW, &up_to(1));
    assert_eq!(suite, format!("{},{WHY}}}\n", ROW.trim_end_matches('}')));
    assert_eq!(reduce(&suite, &up_to(1)), suite);
}

#[test]
fn of_twins_that_differ_the_same_one_is_kept_in_any_order() {
    let twin = |client| {
        format!(
            r#"{{"type":"session","id":"a","client":"{client}","requests":[]}}{}{ROW}"#,
            '\n'
        )
    };
    for clients in [["one", "two"], ["two", "one"]] {
        let suite = reduce(&clients.map(twin).join("\n"), &up_to(1));
        assert!(
            suite.lines().count() == 1 && suite.contains("one"),
            "{suite}"
        );
    }
}

#[test]
fn streams_that_cannot_give_a_right_suite_are_refused() {
    let session = r#"{"type":"session","id":"b","requests":[]}"#;
    let frame = |literal| {
        format!(
            r#"{{"type":"open","tool":"sessions-to-context","format":1,"settings":{{"literal":{literal}}}}}
                   {{"type":"close","tool":"sessions-to-context"}}"#
        )
    };
    let concept = |fields| format!(r#"{ROW}{}{{"type":"concept","id":0,{fields}}}"#, '\n');
    let stale = r#"{"type":"concept","id":1,"intent":["x","y"],"lower":[],"sessions":["b"]}"#;
    let cases = [
        (session.to_owned(), "pipe it through ctx first"),
        (
            format!("{session}\n{ROW}"),
            "line 2: the input has no session `a`",
        ),
        (format!("{ROW}\n{}", &ROW[..30]), "line 2: broken record"),
        (
            format!("{}\n{}", frame(true), frame(false)),
            "line 3: ctx ran with other settings",
        ),
        (ROW.to_owned(), "has no concepts"),
        (
            concept(r#""intent":["x"]"#),
            "line 2: this level rule needs the whole lattice",
        ),
        (
            concept(r#""intent":["x"],"lower":[7]"#),
            "line 2: the lattice lacks concept 7",
        ),
        (
            concept(r#""intent":["x"],"lower":[0]"#),
            "line 2: a concept in `lower`",
        ),
        (
            concept(r#""intent":["y"],"lower":[]"#),
            "a row has no concept",
        ),
        (
            concept(r#""intent":["x"],"lower":[1]"#) + "\n" + stale,
            "line 3: this concept's sessions have no row",
        ),
    ];
    let plan = Plan::new(Heuristic::KLimited {
        k: 1,
        rule: LevelRule::Lowest,
    });
    for (stream, cause) in cases {
        let error = format!("{:#}", try_reduce(&stream, &plan).unwrap_err());
        assert!(error.contains(cause), "no `{cause}` in: {error}");
    }
}

#[test]
fn the_output_of_the_wrong_tool_gives_no_empty_suite() {
    let record = |name| format!("{{\"type\":\"{name}\"}}\n");
    for name in ["capture", "exchange", "count", "size"] {
        let stream = record("note") + &record(name);
        let error = try_reduce(&stream, &up_to(1)).unwrap_err().to_string();
        assert!(
            error.contains("line 2") && error.contains("no rows"),
            "{error}"
        );
        assert_eq!(reduce(&(stream + ROW), &up_to(1)), reduce(ROW, &up_to(1)));
    }
    assert_eq!(reduce(&record("note"), &up_to(1)), "");
}
