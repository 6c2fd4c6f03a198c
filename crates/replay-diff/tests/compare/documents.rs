use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use replay_diff::{Comparator, Settings};
use serde_json::json;

use crate::run::{MONDAY, NONE, Run, TUESDAY, changes, html_changes, report, typed};

fn described(expected: &Run, actual: &Run) -> Vec<String> {
    let findings = report(expected, actual, None, &Settings::default()).findings;
    findings
        .iter()
        .map(|finding| format!("{} at {}", finding.kind, finding.place))
        .collect()
}

fn table(rows: &[(&str, &str)]) -> Run {
    let rows = rows
        .iter()
        .map(|(title, price)| format!("<tr><td>{title}<td class=price>{price}"));
    Run::new().html(&format!(
        "<table id=books>{}</table>",
        rows.collect::<String>()
    ))
}

#[test]
fn spelling_of_html_does_not_count() {
    let tidy = "<ul class='a b' id=x><li>Tom &amp; Jerry</li></ul>";
    assert_eq!(
        html_changes(
            tidy,
            "<UL id=\"x\" class=\"b  a\">\n <li> Tom <!-- 7 -->&#38;\nJerry\n</ul>"
        ),
        NONE
    );
    assert_eq!(html_changes("<pre>a b</pre>", "<pre>a  b</pre>").len(), 1);
    assert_eq!(
        html_changes(
            "<template><b>1</b></template>",
            "<template><b>2</b></template>"
        ),
        ["1 → 2"]
    );
}

#[test]
fn a_finding_names_its_place_and_shows_its_surroundings() {
    let (old, new) = (
        table(&[("Dune", "9.99"), ("Emma", "5.00")]),
        table(&[("Dune", "9.99"), ("Emma", "6.00")]),
    );
    let finding = report(&old, &new, None, &Settings::default())
        .findings
        .remove(0);
    assert_eq!(
        finding.place,
        "table#books > tbody > tr:nth-child(2) > td.price"
    );
    assert_eq!(
        (&*finding.expected.before, &*finding.expected.changed),
        ("Emma ", "5.00")
    );
}

#[test]
fn rows_are_lined_up_before_they_are_compared() {
    let old = table(&[("Dune", "9.99"), ("Emma", "5.00"), ("Ulysses", "7.00")]);
    let found = changes(&old, &table(&[("Emma", "6.00"), ("Ulysses", "7.00")]));
    assert_eq!(
        found,
        [
            r#"<tr><td>Dune</td> <td class="price">9.99</td></tr> → "#,
            "5.00 → 6.00"
        ]
    );
    let reversed = table(&[("Ulysses", "7.00"), ("Emma", "5.00"), ("Dune", "9.99")]);
    assert_eq!(described(&old, &reversed), ["order at table#books > tbody"]);
}

#[test]
fn json_is_compared_as_values() {
    let json = |text| Run::new().json(text);
    assert_eq!(
        changes(
            &json(r#"{"a":1.50,"b":["\u00e9",1e2]}"#),
            &json(r#"{"b": ["é", 100], "a": 1.5}"#)
        ),
        NONE
    );
    for (old, new, place) in [
        (
            r#"{"a":[{"p":1},{"p":2}]}"#,
            r#"{"a":[{"p":1},{"p":3}]}"#,
            "$.a[1].p",
        ),
        (r#"{"a":1}"#, r#"{"a":"1"}"#, "$.a"),
        (r#"{"a":{}}"#, r#"{"a":[]}"#, "$.a"),
        (r#"{"a":null}"#, "{}", "$.a"),
        (
            "[123456789012345678901234]",
            "[123456789012345678901235]",
            "$[0]",
        ),
        ("[]", "{}", "$"),
    ] {
        assert_eq!(
            described(&json(old), &json(new)),
            [format!("json at {place}")]
        );
    }
    assert_eq!(html_changes(r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#), NONE);
}

#[test]
fn other_text_goes_by_lines_and_the_rest_by_digest() {
    let csv = |text| Run::new().respond("s", "/", typed("text/csv", text));
    assert_eq!(
        described(&csv("a;1\nb;2\n"), &csv("a;1\nb;3\n")),
        ["body at line 2"]
    );
    let bytes = |content_type: &str, bytes: &[u8]| {
        let body = json!({"base64": STANDARD.encode(bytes)});
        Run::new().respond(
            "s",
            "/",
            json!({"status": 200, "headers": [["content-type", content_type]], "body": body}),
        )
    };
    assert_eq!(
        described(&bytes("image/png", b"\xff1"), &bytes("image/png", b"\xff2")),
        ["body at body"]
    );
    let latin = "text/html; charset=ISO-8859-1";
    assert_eq!(
        changes(&bytes(latin, b"<p>Caf\xe9"), &bytes(latin, b"<p>Th\xe9")),
        ["Café → Thé"]
    );
}

#[test]
fn only_headers_that_matter_are_compared() {
    for (name, old, new, found) in [
        (
            "location",
            "/order/12",
            "/order/13",
            Some("redirect at location"),
        ),
        (
            "x-frame-options",
            "DENY",
            "SAMEORIGIN",
            Some("header at x-frame-options"),
        ),
        (
            "set-cookie",
            "a=1; HttpOnly",
            "a=1",
            Some("header at set-cookie a"),
        ),
        (
            "set-cookie",
            "a=1; Max-Age=60",
            "a=; Max-Age=0",
            Some("header at set-cookie a"),
        ),
        (
            "set-cookie",
            "a=1; Path=/; Expires=Mon",
            "a=2; expires=Tue; Path=/",
            None,
        ),
        (
            "content-security-policy",
            "script-src 'nonce-r4Nd0m+/'",
            "script-src 'nonce-Zq81xW0p'",
            None,
        ),
        (
            "content-type",
            "text/html;charset=UTF-8",
            "text/html; charset=utf-8",
            None,
        ),
        ("etag", "1", "2", None),
    ] {
        let (old, new) = (Run::new().header(name, old), Run::new().header(name, new));
        assert_eq!(described(&old, &new), Vec::from_iter(found), "{name}");
    }
}

#[test]
fn another_status_is_one_finding_whatever_the_page() {
    let mut broken = Run::new().html("<h1>Oops</h1><pre>trace</pre>");
    broken.records[0]["response"]["status"] = 500.into();
    assert_eq!(changes(&table(&[("Dune", "9.99")]), &broken), ["200 → 500"]);
    broken.records[0]["response"] = json!(null);
    broken.records[0]["failure"] = "timed out".into();
    assert_eq!(changes(&table(&[]), &broken), ["200 → timed out"]);
}

#[test]
fn each_comparator_sees_its_own_kind_of_change() {
    use Comparator::{All, Forms, Links, Raw, Structure, Text};
    let page = "<p title=t>Hello <b>you</b></p><a href=/a>go</a><form><input name=q value=1></form><!--c-->";
    for (from, to, seen_by) in [
        ("Hello", "Bye", &[Text, All, Raw][..]),
        ("<b>you</b>", "<i>you</i>", &[Structure, All, Raw]),
        ("href=/a", "href=/b", &[Links, All, Raw]),
        ("value=1", "value=2", &[Forms, All, Raw]),
        ("title=t", "title=u", &[All, Raw]),
        ("<!--c-->", "<!--d-->", &[Raw]),
    ] {
        for comparator in [All, Text, Structure, Forms, Links, Raw] {
            let settings = Settings {
                comparators: vec![comparator],
                ..Settings::default()
            };
            let found = report(
                &Run::new().html(page),
                &Run::new().html(&page.replace(from, to)),
                None,
                &settings,
            );
            assert_eq!(
                found.findings.len(),
                usize::from(seen_by.contains(&comparator)),
                "{to} {comparator:?}"
            );
        }
    }
}

#[test]
fn deep_documents_are_still_compared() {
    for depth in [250, 20_000] {
        let html = |price| format!("{}{price}", "<div>".repeat(depth));
        assert_eq!(html_changes(&html("9.99"), &html("8.99")), ["9.99 → 8.99"]);
        let json = |price| {
            Run::new().json(&format!(
                "{}{price}{}",
                "[".repeat(depth),
                "]".repeat(depth)
            ))
        };
        assert_eq!(changes(&json("9.99"), &json("8.99")), ["9.99 → 8.99"]);
    }
}

#[test]
fn a_huge_document_is_shown_at_its_first_difference() {
    let csv = |price| {
        Run::new().respond(
            "s",
            "/",
            typed("text/csv", &format!("a\n{price}\n{}", "x".repeat(8 << 20))),
        )
    };
    assert_eq!(changes(&csv("9.99"), &csv("8.99")), ["9.99 → 8.99"]);
}

#[test]
fn a_changed_price_is_found_in_any_jumble() {
    let pieces = [
        "<p>",
        "</p>",
        "<li>",
        "<b>",
        "é",
        "ü",
        "日",
        "%2F",
        r"\u00e9",
        r"\/",
        "&#x2F;",
        " ",
        "-",
        "/",
        ".",
        ":",
        "12",
        "2025-03-10",
        "May",
        "6 ms",
        "{{token:a}}",
        "\u{a0}",
        "nonce=",
        "9f86d081884c7d659a2f",
        "\"",
        "_",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut jumble = || -> String {
        (0..random.random_range(0..14))
            .map(|_| *pieces.choose(&mut random).unwrap())
            .collect()
    };
    for _ in 0..300 {
        let [old, new, noise] = ["777.77", "888.88", "777.77"]
            .map(|price| format!("{}<h1>{price}</h1>{}", jumble(), jumble()));
        let [expected, actual, repeated] = [&old, &new, &noise].map(|page| Run::new().html(page));
        assert_ne!(changes(&expected, &actual), NONE, "{old} {new}");
        let found = report(&expected, &repeated, Some(&repeated), &Settings::default());
        assert_eq!(found.findings, [], "{old} {noise}");
    }
}

#[test]
fn a_fragment_keeps_its_rows_and_cells() {
    for fragment in [
        "<tr data-price=@><td>Emma</td></tr>",
        "<!-- row --><TD colspan=@>Emma",
        "<p>Saved</p><tbody id=books><tr data-price=@><td>Emma",
        "<tr><td>Emma</td></tr><p data-total=@>Saved</p>",
    ] {
        let page = |number| fragment.replace('@', number);
        assert_eq!(
            html_changes(&page("5"), &page("6")),
            ["5 → 6"],
            "{fragment}"
        );
    }
    assert_ne!(html_changes("<td>5</td><td>6</td>", "<td>56</td>"), NONE);
}

#[test]
fn a_space_beside_a_tag_counts_where_a_reader_sees_it() {
    for (old, new, is_seen) in [
        ("a <b>c</b>", "a<b>c</b>", true),
        ("<b>a</b> c", "<b>a</b>c", true),
        ("<p><a>a</a>\n<a>c</a>", "<p><a>a</a><a>c</a>", true),
        ("a <b>c</b>", "a<b> c</b>", false),
        ("<p> <b>c</b> </p> <p>d", "<p><b>c</b></p><p>d", false),
        ("a <br> c", "a<br>c", false),
    ] {
        let found = if is_seen { &["  → "][..] } else { &[] };
        assert_eq!(html_changes(old, new), found, "{old}");
    }
    assert_eq!(html_changes("<p><b>New</b> item", "<p>item").len(), 1);
}

#[test]
fn a_huge_document_may_hold_the_time() {
    let export = |time, price| {
        let padding = "x".repeat(8 << 20);
        Run::at(time).json(&format!(
            r#"[{{"at":"{time}"}},{{"pad":"{padding}"}},{{"price":{price}}}]"#
        ))
    };
    let monday = export(MONDAY, "9.99");
    assert_eq!(changes(&monday, &export(TUESDAY, "9.99")), NONE);
    assert_eq!(changes(&monday, &export(TUESDAY, "8.99")), ["9.99 → 8.99"]);
}

#[test]
fn a_fault_on_every_page_hides_no_other() {
    let site = |footer: &str, price: &str, space: &str| {
        let pages = [
            format!("<p>5.00</p><i>a{space}b</i>"),
            format!("<pre><i>a{space}b</i></pre>"),
            "<p>5.00".to_owned(),
            "<p>6.00".to_owned(),
            format!("<p>{price}"),
        ];
        let page = |run: Run, page| run.html(&format!("{page}<footer>{footer}</footer>"));
        pages.iter().fold(Run::new(), page)
    };
    let (old, new) = (site("Imprint", "7.00", " "), site("Inprint", "8.00", "  "));
    let findings = report(&old, &new, Some(&old), &Settings::default()).findings;
    let counts: Vec<_> = findings
        .iter()
        .map(|found| (found.first.index, found.count))
        .collect();
    assert_eq!(counts, [(0, 5), (1, 1), (4, 1)]);
}

#[test]
fn an_element_on_every_page_hides_no_other_change() {
    let site = |badge: &str, [first, last]: [&str; 2]| {
        let page = |run: Run, end| {
            run.html(&format!(
                "<h1>Shop{badge}</h1><p>The same words on every page</p>{end}"
            ))
        };
        ["", "", first, last].iter().fold(Run::new(), page)
    };
    let (old, new) = (
        site("", ["<b>5.00</b>", ""]),
        site("<img>", ["<b>6.00</b>", "<hr>"]),
    );
    assert_eq!(changes(&old, &new), [" → <img>", "5.00 → 6.00", " → <hr>"]);
}
