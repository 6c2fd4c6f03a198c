use replay_diff::Settings;

use crate::run::{Run, changes, report};

/// 500 pages in 50 sessions.
fn shop(page: impl Fn(u32) -> String) -> Run {
    (0..500).fold(Run::new(), |run, book| {
        run.page(
            &format!("s{}", book / 10),
            &format!("/book/{book}"),
            &page(book),
        )
    })
}

fn page(book: u32, price: &str, footer: &str) -> String {
    format!(
        "<body class=b{book}><h1>Book {book}</h1><p class=price>{price}</p><footer>{footer}</footer>"
    )
}

#[test]
fn a_fault_in_a_template_is_one_finding() {
    let good = shop(|book| page(book, &format!("{book}.50"), "Imprint"));
    let same_everywhere = shop(|book| page(book, &format!("{book}.50"), "Inprint"));
    let different_everywhere = shop(|book| page(book, &format!("{book}50"), "Imprint"));
    let new_markup = shop(|book| page(book, &format!("<b>{book}.50</b>"), "Imprint"));
    for (faulty, varies) in [
        (same_everywhere, false),
        (different_everywhere, true),
        (new_markup, true),
    ] {
        let findings = report(&good, &faulty, None, &Settings::default()).findings;
        let counts: Vec<_> = findings
            .iter()
            .map(|found| (found.count, found.sessions, found.varies))
            .collect();
        assert_eq!(counts, [(500, 50, varies)]);
        assert_eq!(findings[0].also.len(), 5);
    }
}

#[test]
fn a_few_values_that_became_one_are_one_finding() {
    let good = shop(|book| page(book, ["1.50", "2.50"][book as usize % 2], ""));
    assert_eq!(
        changes(&good, &shop(|book| page(book, "0.00", ""))),
        ["1.50 → 0.00"]
    );
}

#[test]
fn one_price_is_one_finding_wherever_it_shows() {
    let run = |price| {
        Run::new()
            .html(&format!("<td>${price}</td>"))
            .html(&format!(
                "<h2>Only {price}!</h2><input name=price value={price}>"
            ))
            .json(&format!("{{\"price\":{price}}}"))
    };
    let findings = report(&run("12.99"), &run("13.99"), None, &Settings::default()).findings;
    assert_eq!(
        findings.iter().map(|found| found.count).collect::<Vec<_>>(),
        [3]
    );
}

#[test]
fn unrelated_changes_stay_apart() {
    let run = |one, other, flag| {
        Run::new()
            .html(&page(1, one, ""))
            .html(&page(2, other, ""))
            .json(&format!(r#"{{"a":{flag},"b":{flag}}}"#))
    };
    let found = changes(&run("1.50", "2.50", true), &run("1.60", "2.60", false));
    assert_eq!(
        found,
        ["1.50 → 1.60", "2.50 → 2.60", "true → false", "true → false"]
    );
}
