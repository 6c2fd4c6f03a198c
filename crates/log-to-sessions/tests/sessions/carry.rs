use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use log_to_sessions::{CarrySettings, Limits, Settings};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use suite_records::{Body, Capture, FORMAT_VERSION, Request};
use tempfile::TempDir;

use crate::by_address::random_visits;
use crate::support::*;

const DAY: i64 = 86_400;

struct Nights {
    folder: TempDir,
    settings: Settings,
}

impl Nights {
    fn new(settings: &Settings) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            settings: settings.clone(),
        }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("open.ndjson")
    }

    fn settings(&self, flush: bool) -> Settings {
        Settings {
            carry: Some(CarrySettings {
                path: self.path(),
                flush,
            }),
            ..self.settings.clone()
        }
    }

    fn feed(&self, log: &str) -> String {
        run(log, &self.settings(false))
    }

    fn flush(&self) -> String {
        run("", &self.settings(true))
    }

    fn refusal(&self) -> String {
        format!(
            "{:#}",
            try_run(&[&day(9)], &self.settings(false)).unwrap_err()
        )
    }
}

/// A visit at noon, and one that goes on past midnight.
fn day(number: i64) -> String {
    let at = |second, name| visit(number * DAY + second, &format!("/{name}{number}"));
    combined(&[at(60, "early"), at(DAY / 2, "noon"), at(DAY - 60, "late")])
}

/// Cookies that are shared, dropped and set at random, so that every rule comes into play.
fn add_cookies(visits: &mut [Visit], random: &mut ChaCha8Rng) {
    for visit in visits {
        let era = visit.second / (2 * GAP);
        for (field, share) in [(&mut visit.cookie, 0.5), (&mut visit.sets, 0.15)] {
            if random.random_bool(share) {
                *field = format!("sid=c{}", 9 * era + random.random_range(0..14));
            }
        }
    }
}

#[test]
fn night_by_night_gives_the_very_sessions_of_one_run() {
    for seed in 0..24 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut visits = random_visits(&mut random, 250);
        if seed % 2 == 1 {
            visits
                .iter_mut()
                .for_each(|visit| visit.host = "a.example".into());
            add_cookies(&mut visits, &mut random);
        }
        // Lines are written a little after their time.
        visits.sort_by_cached_key(|visit| visit.second + random.random_range(0..100));
        let session_bytes = if seed % 3 == 0 { 500 } else { 1 << 20 };
        let settings = Settings {
            limits: Limits {
                session_bytes,
                ..Limits::default()
            },
            ..Settings::default()
        };

        let nights = Nights::new(&settings);
        let mut records = String::new();
        for log in visits.chunks(random.random_range(30..90)).map(json) {
            let first_try = nights.feed(&log);
            if random.random_bool(0.3) {
                assert_eq!(nights.feed(&log), first_try, "seed {seed}");
            }
            records += &first_try;
        }
        records += &nights.flush();
        let batch = run(&json(&visits), &settings);
        assert_eq!(outline(&records), outline(&batch), "seed {seed}");
        assert!(
            sorted_lines(&records) == sorted_lines(&batch),
            "seed {seed}"
        );
    }
}

#[test]
fn recent_nights_can_be_run_again_and_old_ones_change_nothing() {
    let nights = Nights::new(&Settings::default());
    let outputs: Vec<_> = (0..5).map(|number| nights.feed(&day(number))).collect();
    assert_eq!(outline(&outputs[3]), ["/late2 /early3", "/noon3"]);
    let file = fs::read(nights.path()).unwrap();
    for number in [4, 2, 3] {
        assert_eq!(nights.feed(&day(number)), outputs[number as usize]);
    }
    let (records, summary) = try_run(&[&day(1)], &nights.settings(false)).unwrap();
    assert!(records.is_empty() && summary.warnings[0].contains("seen this log before"));
    assert_eq!(nights.feed(""), "");
    assert_eq!(fs::read(nights.path()).unwrap(), file);

    let flushed = nights.flush();
    assert_eq!(outline(&flushed), ["/late4"]);
    assert_eq!(nights.flush(), flushed);
    assert_eq!(outline(&nights.feed(&day(5))), ["/early5", "/noon5"]);
}

#[test]
fn a_failed_night_can_come_again_together_with_the_next() {
    let nights = Nights::new(&Settings::default());
    nights.feed(&day(0));
    nights.feed(&day(1));
    let both = nights.feed(&(day(2) + &day(1)));
    assert_eq!(
        outline(&both),
        ["/late0 /early1", "/late1 /early2", "/noon1", "/noon2"]
    );
}

#[test]
fn logs_that_overlap_the_last_night_are_refused() {
    let nights = Nights::new(&Settings::default());
    nights.feed(&day(0));
    nights.feed(&(day(1) + &day(2)));
    let file = fs::read(nights.path()).unwrap();
    for days in [2..4, 0..4, 2..3] {
        let log: String = days.map(day).collect();
        let error = try_run(&[&log], &nights.settings(false)).unwrap_err();
        assert!(error.to_string().contains("twice"), "{error}");
    }
    assert_eq!(fs::read(nights.path()).unwrap(), file);

    // The last request once more, in the same second, is no overlap.
    let again = combined(&[visit(3 * DAY - 60, "/late2")]);
    assert_eq!(
        outline(&nights.feed(&(again + &day(3)))),
        ["/late2 /late2 /early3", "/noon3"]
    );
}

#[test]
fn an_overlap_of_seconds_is_refused_and_a_short_log_may_grow() {
    let seconds = |range: std::ops::Range<i64>| {
        let visits = range.map(|second| visit(second, &format!("/{second}")));
        combined(&visits.collect::<Vec<_>>())
    };
    let nights = Nights::new(&Settings::default());
    nights.feed(&seconds(0..10));
    let late = combined(&[visit(8, "/late")]);
    for log in [seconds(8..20), late.clone() + &seconds(3..20)] {
        let error = try_run(&[&log], &nights.settings(false)).unwrap_err();
        assert!(error.to_string().contains("twice"), "{error}");
    }
    nights.feed(&seconds(0..12));
    nights.feed(&(late.clone() + &seconds(12..20)));
    assert_eq!(
        nights.flush(),
        run(&(seconds(0..20) + &late), &Settings::default())
    );
}

#[test]
fn a_flood_of_one_request_may_be_rotated_within_its_second() {
    let flood = |second| combined(&vec![visit(second, "/"); 100]);
    let nights = Nights::new(&Settings::default());
    nights.feed(&(flood(0) + &flood(1)));
    nights.feed(&(flood(1) + &flood(2)));
    assert_eq!(parse(&nights.flush())[0].requests.len(), 400);
}

#[test]
fn large_bodies_come_back_whole_from_their_file_and_from_the_carry_file() {
    let body = |number: usize| Some(Body::Text(format!("\"{number}\n").repeat(100_000)));
    let capture = |number: usize| {
        let request = Request {
            time: visit(9 - number as i64, "").time().to_string(),
            method: "PUT".into(),
            target: "/file".into(),
            body: body(number),
            ..Request::default()
        };
        let capture = Capture {
            format: FORMAT_VERSION,
            visitor: "5f".into(),
            request,
            ..Capture::default()
        };
        serde_json::to_string(&capture).unwrap() + "\n"
    };
    let log: String = (0..5).map(capture).collect();
    // Each weighs a megabyte, and a session may pass its limit by its largest body.
    let mut settings = Settings::default();
    settings.limits.session_bytes = 2_700_000;
    let records = run(&log, &settings);
    assert_eq!(outline(&records), ["/file /file", "/file /file /file"]);
    let requests = parse(&records)
        .into_iter()
        .flat_map(|session| session.requests);
    assert!(
        requests
            .map(|request| request.body)
            .eq((0..5).rev().map(body))
    );

    let nights = Nights::new(&settings);
    assert!(nights.feed(&log).is_empty() && nights.flush() == records);
}

#[test]
fn the_file_is_private_and_knows_visitors_only_under_its_key() {
    let log = json(&[visit(0, "/in?password=hunter2").with("sid=crumb1234")]);
    let [one, other] = [(); 2].map(|()| {
        let nights = Nights::new(&Settings::default());
        fs::write(nights.path(), "").unwrap();
        assert_eq!(nights.feed(&log), "");
        for file in fs::read_dir(nights.folder.path()).unwrap() {
            assert_eq!(
                file.unwrap().metadata().unwrap().permissions().mode() & 0o777,
                0o600
            );
        }
        let text = fs::read_to_string(nights.path()).unwrap();
        assert!(
            ["192.0.2.1", "hunter2", "crumb1234"]
                .iter()
                .all(|secret| !text.contains(secret)),
            "{text}"
        );
        serde_json::from_str::<serde_json::Value>(text.lines().nth(1).unwrap()).unwrap()
    });
    assert_ne!(one["visitor"], other["visitor"]);
    assert_ne!(one["cookies"], other["cookies"]);
}

#[test]
fn a_damaged_or_foreign_file_is_refused_and_left_alone() {
    let nights = Nights::new(&Settings::default());
    nights.feed(&day(0));
    let whole = fs::read_to_string(nights.path()).unwrap();
    let cut = &whole[..=whole.trim_end().rfind('\n').unwrap()];
    for (content, cause) in [
        (cut, "the stream is cut"),
        (&day(0), "not a carry file"),
        (&run(&day(0), &Settings::default()), "not a carry file"),
        (&whole.replace("\"carry\":1", "\"carry\":2"), "version 2"),
        (
            &whole.replace("\"visitor\":\"", "\"visitor\":\"z"),
            "line 2: broken record",
        ),
        (
            &whole.replace("\"has_secrets\":false", "\"has_secrets\":true"),
            "--keep-secrets",
        ),
    ] {
        fs::write(nights.path(), content).unwrap();
        assert!(nights.refusal().contains(cause), "{}", nights.refusal());
        assert_eq!(fs::read_to_string(nights.path()).unwrap(), content);
    }

    fs::write(nights.path(), &whole).unwrap();
    let key = nights.path().with_added_extension("key");
    fs::write(&key, "0".repeat(64)).unwrap();
    assert!(nights.refusal().contains("another key"));
    fs::remove_file(&key).unwrap();
    assert!(nights.refusal().contains("is missing"));
}
