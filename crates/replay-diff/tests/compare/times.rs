use jiff::{SignedDuration, Timestamp, tz};
use serde_json::json;

use crate::run::{MINUTES_LATER, MONDAY, NONE, Run, TUESDAY, changes, html_changes, typed};

const SPELLINGS: [&str; 30] = [
    "%Y-%m-%d",
    "%Y-%m-%dT%H:%M:%S%:z",
    "%Y-%m-%d %H:%M:%S.%6f",
    "%Y/%m/%d %H:%M",
    r"%Y\/%m\/%d %H:%M",
    "?from=%Y-%m-%dT%H%%3A%M%%3A%S",
    "%d.%m.%Y, %H:%M",
    "%m/%d/%y %-I:%M %p",
    "%d/%m/%Y",
    "%a, %d %b %Y %H:%M:%S %z",
    "%A, %-d %B %Y at %H:%M",
    "%B %-d, %Y, %-I:%M %P",
    "%-dth %b %Y %H:%M",
    "%H:%M, %-d %B %Y",
    "%d/%b/%Y:%H:%M:%S %z",
    "%a %b %e %H:%M:%S CET %Y",
    "%b %-d",
    "Happy %A!",
    "%Y年%-m月%-d日",
    "%Y%m%d%H%M%S",
    "export_%Y-%m-%d_%H-%M-%S.csv",
    "export_%Y%m%d_%H%M%S.csv",
    "invoice-%Y%m%d-000042.pdf",
    "%d/%m/%Y à %Hh%M",
    "ORD-%Y%m%d-0042",
    "%H:%M",
    "%-I:%M:%S %p",
    "/feed/%s/a",
    "%s%3f",
    "%s.%6f",
];

fn spelled(spelling: &str, time: &str, zone_minutes: i32) -> String {
    let zone = tz::Offset::from_seconds(zone_minutes * 60)
        .unwrap()
        .to_time_zone();
    time.parse::<Timestamp>()
        .unwrap()
        .to_zoned_datetime(zone)
        .strftime(spelling)
        .to_string()
}

fn shifted(time: &str, hours: i64) -> String {
    (time.parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)).to_string()
}

fn over_time(later: &str, expected: &str, actual: &str) -> Vec<String> {
    changes(
        &Run::at(MONDAY).html(expected),
        &Run::at(later).html(actual),
    )
}

#[test]
fn the_current_time_is_masked_and_the_price_beside_it_is_not() {
    for spelling in SPELLINGS {
        for (later, zone) in [
            (MINUTES_LATER, 0),
            (TUESDAY, -480),
            (TUESDAY, 330),
            ("2026-01-01T00:00:03Z", 60),
        ] {
            let page =
                |time, price| format!("<p>As of {} only {price}", spelled(spelling, time, zone));
            let (old, new) = (page(MONDAY, "12.50"), page(later, "12.50"));
            assert_eq!(over_time(later, &old, &new), NONE, "{old} {new}");
            assert_eq!(
                over_time(later, &old, &page(later, "13.50")),
                ["12.50 → 13.50"],
                "{old}"
            );
        }
    }
}

#[test]
fn a_stored_date_that_changed_is_found() {
    for spelling in SPELLINGS {
        let page = |time| format!("<p>{}", spelled(spelling, time, 0));
        for later in [MONDAY, TUESDAY] {
            let (old, new) = (page("2024-11-03T09:00:00Z"), page("2024-11-04T09:15:00Z"));
            assert_eq!(over_time(later, &old, &new).len(), 1, "{old} {new}");
        }
    }
}

#[test]
fn dates_near_today_are_not_masked_for_that_alone() {
    for (later, old, new) in [
        (TUESDAY, "2025-03-03", "2025-03-04"),
        (TUESDAY, "2024-06-01", "2025-03-11"),
        (TUESDAY, "2025-03-10", "1970-01-01"),
        (TUESDAY, "2025-03-10", "11/03/2025"),
        (TUESDAY, "2025-03-10 10:07", "2025-03-11"),
        (TUESDAY, "2025-09-01", "2025-09-02"),
        (MINUTES_LATER, "2025-03-10", "2025-03-11"),
        (MINUTES_LATER, "2025-03-10", "2025-03-09"),
        (MINUTES_LATER, "2025-03-14", "2025-03-15"),
        (MINUTES_LATER, "2025-03-10 10:07", "2025-03-10 11:11"),
        (MINUTES_LATER, "Open 09:00", "Open 09:30"),
        (MINUTES_LATER, "ISBN 1861972717", "ISBN 1861972718"),
    ] {
        assert_eq!(over_time(later, old, new).len(), 1, "{old} {new}");
    }
}

#[test]
fn a_stored_date_that_was_today_stays_equal() {
    let page = |time| format!("<p>Added 2025-03-10, shown {time}");
    assert_eq!(over_time(TUESDAY, &page(MONDAY), &page(TUESDAY)), NONE);
}

#[test]
fn expiries_and_delivery_days_move_with_the_clock() {
    for (spelling, hours) in [
        ("%s", 1),
        ("%s", 24 * 365),
        ("%Y-%m-%d %H:%M", 24 * 14),
        ("%A, %-d %B", 72),
    ] {
        let page = |time| format!("<p>Until {}", spelled(spelling, &shifted(time, hours), 0));
        assert_eq!(
            over_time(TUESDAY, &page(MONDAY), &page(TUESDAY)),
            NONE,
            "{spelling}"
        );
    }
}

#[test]
fn what_an_earlier_session_wrote_is_current_too() {
    let run = |start: &str| {
        let mut run = Run::at(start).page("writer", "/edit", "saved");
        let reader = Run::at(&shifted(start, 2)).page("reader", "/", &format!("Edited {start}"));
        run.records.extend(reader.records);
        run
    };
    assert_eq!(changes(&run(MONDAY), &run(TUESDAY)), NONE);
}

#[test]
fn a_server_with_a_clock_of_its_own_is_believed() {
    let run = |time: &str| {
        let mut response = typed("text/html", &format!("<p>{time}"));
        let date = json!(["date", spelled("%a, %d %b %Y %H:%M:%S GMT", time, 0)]);
        response["headers"].as_array_mut().unwrap().push(date);
        Run::at(MONDAY).respond("s", "/", response)
    };
    assert_eq!(changes(&run(MONDAY), &run(TUESDAY)), NONE);
}

#[test]
fn ages_may_grow_by_the_time_that_passed() {
    for (later, old, new, found) in [
        (MINUTES_LATER, "just now", "2 minutes ago", 0),
        (MINUTES_LATER, "5 seconds ago", "3 seconds ago", 0),
        (
            MINUTES_LATER,
            "3&nbsp;hours, 58&nbsp;minutes ago",
            "4&nbsp;hours, 2&nbsp;minutes ago",
            0,
        ),
        (TUESDAY, "3 days ago", "4 days ago", 0),
        (TUESDAY, "an hour ago", "yesterday", 0),
        (TUESDAY, "vor 6 Tagen", "vor einer Woche", 0),
        (TUESDAY, "3 days ago", "3 years ago", 1),
        (TUESDAY, "4 days ago", "3 days ago", 1),
        (MONDAY, "3 days ago", "4 days ago", 1),
        (TUESDAY, "Ships in 3 days", "Ships in 4 days", 1),
    ] {
        assert_eq!(over_time(later, old, new).len(), found, "{old} {new}");
    }
}

#[test]
fn measured_durations_are_masked_and_counts_are_not() {
    assert_eq!(html_changes("(3 rows, 6 ms)", "(3 rows, 112 ms)"), NONE);
    assert_eq!(html_changes("(3 rows, 6 ms)", "(4 rows, 9 ms)"), ["3 → 4"]);
    assert_eq!(
        html_changes("Built in 0.0231 seconds", "Built in 1.02 seconds"),
        NONE
    );
    assert_eq!(
        html_changes("Boil 45 seconds", "Boil 50 seconds"),
        ["45 → 50"]
    );
    let style = |time| format!("<style>a {{ transition: {time} }}</style>");
    assert_eq!(
        html_changes(&style("200ms"), &style("900ms")),
        ["200ms → 900ms"]
    );
    let search = |took, hits| Run::new().json(&format!(r#"{{"took":{took},"hits":{hits}}}"#));
    assert_eq!(changes(&search(3, 7), &search(12, 8)), ["7 → 8"]);
}

#[test]
fn a_name_that_only_starts_like_a_duration_is_none() {
    for (name, found) in [
        ("elapsed_time_in_ms", 0),
        ("tookMillis", 0),
        ("uptime_price", 1),
        ("tookan_fee", 1),
    ] {
        let run = |number| Run::new().json(&format!(r#"{{"{name}":{number}}}"#));
        assert_eq!(changes(&run(10), &run(12)).len(), found, "{name}");
    }
}

#[test]
fn a_short_duration_with_a_unit_in_its_name_is_measured() {
    for (name, old, new, found) in [
        ("duration_ms", 12, 340, 0),
        ("dbTimeMicros", 12_000, 340_000, 0),
        ("duration_ms", 215_000, 216_000, 1),
        ("animation_duration_ms", 300, 500, 1),
        ("timeout_ms", 300, 500, 1),
        ("duration", 30, 45, 1),
    ] {
        let run = |number| Run::new().json(&format!(r#"{{"{name}":{number}}}"#));
        assert_eq!(changes(&run(old), &run(new)).len(), found, "{name}");
    }
}

#[test]
fn an_encoded_time_is_masked_if_it_is_current() {
    // The first of each pair holds `MONDAY`, and the second `MINUTES_LATER`.
    for (old, new) in [
        ("4rnOZw==", "3rrOZw=="),
        ("67ceb9e201234", "67cebade01234"),
        ("field_67ceb9e20a1b2", "field_67cebade0a1b3"),
        ("/cache/img67ceb9e20a1b2.png", "/cache/img67cebade0a1b3.png"),
        ("67ceb9e20a1b24.12345678", "67cebade0a1b39.87654321"),
    ] {
        let page = |value| format!("<input name=x value='{value}'>");
        let (old, new) = (page(old), page(new));
        assert_eq!(over_time(MINUTES_LATER, &old, &new), NONE, "{old}");
    }
    for (old, stored) in [("4rnOZw==", "3rrOZw=="), ("67ceb9e201234", "67cebade01234")] {
        assert_ne!(over_time(TUESDAY, old, stored), NONE, "{old}");
    }
}

#[test]
fn an_age_may_be_given_in_quarters() {
    for (old, new, found) in [
        ("14 minutes ago", "1/4 hour ago", 0),
        ("1/4 hour ago", "1/2 an hour ago", 0),
        ("3/4 hours ago", "an hour ago", 0),
        ("an hour ago", "1 1/4 hours ago", 0),
        ("1 1/4 hours ago", "1 1/2 hours ago", 0),
        ("1/4 hour ago", "1 3/4 hours ago", 1),
    ] {
        assert_eq!(over_time(MINUTES_LATER, old, new).len(), found, "{old}");
    }
}

#[test]
fn a_dot_may_join_a_date_and_its_time() {
    // Before the session began, so the time alone would not pass for current.
    let (old, new) = ("2025-03-10.10:05:01", "2025-03-10.10:09:13");
    assert_eq!(over_time(MINUTES_LATER, old, new), NONE);
    assert_ne!(over_time(TUESDAY, old, new), NONE);
}
