//! When a replay waits as its visitor did.
//!
//! Many applications take whoever sends a form within seconds for a robot.

use std::time::Duration;

use jiff::Timestamp;
use live_values::Found;
use suite_records::Request;
use suite_redaction::stamped_times;
use tokio::time::Instant;

/// The longest that a form with a time stamp is held.
pub const MAX_HOLD: Duration = Duration::from_secs(10);
/// How far the server's clock may be from ours.
const MAX_SKEW_SECONDS: u64 = 60;

struct Step {
    recorded: String,
    answered: Instant,
}

/// The times of one session's requests so far.
pub struct Pace {
    steps: Vec<Step>,
    /// The longest pause to keep before any request.
    longest_pause: Option<Duration>,
}

impl Pace {
    pub fn new(longest_pause: Option<Duration>) -> Self {
        Self {
            steps: Vec::new(),
            longest_pause,
        }
    }

    /// Notes that the next request, which was recorded at this time, is done.
    pub fn note(&mut self, recorded: String) {
        let answered = Instant::now();
        self.steps.push(Step { recorded, answered });
    }

    /// When the next request may go, if it has to wait.
    pub fn turn_of(&self, request: &Request, found: &Found) -> Option<Instant> {
        let after = |step: &Step, longest: Duration| {
            Some(step.answered + pause_between(&step.recorded, &request.time)?.min(longest))
        };
        let sent_back = request.live.iter().filter(|_| request.body.is_some());
        let held = sent_back.filter_map(|live| {
            let step = self.steps.get(live.from as usize)?;
            step.is_stamped_on(found.get(&live.field)?.as_deref()?)
                .then(|| after(step, MAX_HOLD))?
        });
        let paused = self.steps.last().zip(self.longest_pause);
        held.chain(paused.and_then(|(step, longest)| after(step, longest)))
            .max()
    }
}

impl Step {
    fn is_stamped_on(&self, value: &str) -> bool {
        let now = Timestamp::now().as_second() - self.answered.elapsed().as_secs().cast_signed();
        is_stamp_of(value, now)
    }
}

/// Whether a value is about this Unix time, or starts with it, as `TIME|SIGNATURE` does.
pub fn is_stamp_of(value: &str, second: i64) -> bool {
    let start = value.split(|c: char| !c.is_ascii_alphanumeric()).take(1);
    start
        .chain([value])
        .flat_map(stamped_times)
        .any(|time| time.abs_diff(second) <= MAX_SKEW_SECONDS)
}

/// From one recorded time to a later one.
pub fn pause_between(earlier: &str, later: &str) -> Option<Duration> {
    let [earlier, later] = [earlier, later].map(|time| time.parse::<Timestamp>());
    Duration::try_from(later.ok()?.duration_since(earlier.ok()?)).ok()
}

#[cfg(test)]
mod tests {
    use suite_records::{Body, LiveValue};

    use super::*;

    /// How long a form waits that holds `value`, and that was sent at this time after 10:00:00.
    fn wait(value: &str, time: &str, longest_pause: Option<u64>) -> Option<u64> {
        let mut pace = Pace::new(longest_pause.map(Duration::from_secs));
        pace.note("2025-03-10T10:00:00Z".into());
        let request = Request {
            time: format!("2025-03-10T10:{time}Z"),
            body: Some(Body::Text("t=1".into())),
            live: vec![LiveValue {
                field: "form:t".into(),
                ..LiveValue::default()
            }],
            ..Request::default()
        };
        let found = Found::from_iter([("form:t".to_owned(), Some(value.to_owned()))]);
        let turn = pace.turn_of(&request, &found)?;
        Some((turn - pace.steps[0].answered).as_secs())
    }

    #[test]
    fn only_a_form_that_holds_the_current_time_is_held() {
        let now = Timestamp::now().as_second();
        assert_eq!(wait(&format!("{now}"), "00:05", None), Some(5));
        assert_eq!(wait(&format!("{now}|c2ln"), "07:00", None), Some(10));
        assert_eq!(wait(&format!("{}", now - 3600), "00:05", None), None);
    }

    #[test]
    fn other_pauses_are_kept_on_request() {
        assert_eq!(wait("word", "00:02", Some(3)), Some(2));
        assert_eq!(wait("word", "07:00", Some(3)), Some(3));
    }
}
