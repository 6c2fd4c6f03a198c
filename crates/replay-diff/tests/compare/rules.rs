use replay_diff::{Rules, Settings};

use crate::run::{NONE, Run, changes_in, report};

fn ruled(rules: &str, expected: &Run, actual: &Run) -> Vec<String> {
    let settings = Settings {
        rules: Rules::read(rules.as_bytes(), "rules.toml").unwrap(),
        ..Settings::default()
    };
    changes_in(&report(expected, actual, None, &settings))
}

#[test]
fn selectors_leave_out_elements_or_one_attribute() {
    let page =
        |ad, image, alt| Run::new().html(&format!("{ad}<img class=code src={image} alt={alt}>"));
    let (old, new) = (
        page("<p class=ad>Soap</p>", "a.png", "one"),
        page("", "b.png", "two"),
    );
    assert_eq!(
        ruled("selectors = ['.ad', 'img.code @src']", &old, &new),
        ["one → two"]
    );
}

#[test]
fn a_pattern_masks_its_group_alone() {
    let page = |text| Run::new().html(text);
    let rules = r"patterns = ['(?:Served|Cached) by (web\d+)']";
    assert_eq!(
        ruled(rules, &page("Served by web1"), &page("Served by web22")),
        NONE
    );
    assert_eq!(
        ruled(rules, &page("Served by web1"), &page("Cached by web2")),
        ["Served → Cached"]
    );
}

#[test]
fn json_paths_and_unordered_arrays_keep_a_changed_price() {
    let old = Run::new().json(
        r#"{"books":[{"id":1,"price":9.99,"hits":4},{"id":2,"price":5.25,"hits":1},{"id":3}]}"#,
    );
    let new = Run::new()
        .json(r#"{"books":[{"id":3},{"id":2,"price":6.25},{"id":1,"price":8.99,"hits":7}]}"#);
    let rules = "json-paths = ['$..hits']\nunordered = ['$.books']";
    assert_eq!(ruled(rules, &old, &new), ["9.99 → 8.99", "5.25 → 6.25"]);
}

#[test]
fn children_of_an_element_can_be_unordered() {
    let (old, new) = (
        Run::new().html("<ul><li>a<li>b</ul>"),
        Run::new().html("<ul><li>b<li>a</ul>"),
    );
    assert_eq!(ruled("unordered = ['ul']", &old, &new), NONE);
}

#[test]
fn headers_and_masks_can_be_switched() {
    let header = |name, value| Run::new().header(name, value);
    assert_eq!(
        ruled(
            "headers = ['X-Total']",
            &header("x-total", "1"),
            &header("x-total", "2")
        ),
        ["1 → 2"]
    );
    assert_eq!(
        ruled(
            "ignore-headers = ['link']",
            &header("link", "a"),
            &header("link", "b")
        ),
        NONE
    );
    let (old, new) = (Run::new().html("1 ms"), Run::new().html("4 ms"));
    assert_eq!(ruled("unmask = ['durations']", &old, &new), ["1 ms → 4 ms"]);
}

#[test]
fn a_wrong_rule_is_refused_with_its_line() {
    for (rules, message) in [
        ("\nselector = []", "line 2: unknown field `selector`"),
        (
            "selectors = [\n'p',\n'p >']",
            "line 3: `p >`: not a CSS selector",
        ),
        (
            "json-paths = ['books']",
            "line 1: `books`: a JSON path starts with `$`",
        ),
        ("patterns = ['(']", "unclosed group"),
    ] {
        let error = format!(
            "{:#}",
            Rules::read(rules.as_bytes(), "rules.toml").unwrap_err()
        );
        assert!(
            error.starts_with("rules.toml: line ") && error.contains(message),
            "{error}"
        );
    }
}
