//! Builds replays and compares them.

use std::io::Cursor;

use replay_diff::{Input, Report, Settings, compare};
use serde_json::{Value, json};

/// A Monday.
pub const MONDAY: &str = "2025-03-10T10:07:30Z";
pub const MINUTES_LATER: &str = "2025-03-10T10:11:42Z";
pub const TUESDAY: &str = "2025-03-11T13:41:12Z";

#[derive(Clone)]
pub struct Run {
    pub records: Vec<Value>,
    time: String,
}

impl Run {
    pub fn at(time: &str) -> Self {
        Self {
            records: Vec::new(),
            time: time.to_owned(),
        }
    }

    pub fn new() -> Self {
        Self::at(MONDAY)
    }

    pub fn target(mut self, target: &str) -> Self {
        let settings = json!({"target": target, "suite": "my suite.ndjson"});
        self.records.insert(
            0,
            json!({"type": "open", "tool": "suite-replay", "format": 1, "settings": settings}),
        );
        self.records
            .push(json!({"type": "close", "tool": "suite-replay"}));
        self
    }

    pub fn respond(mut self, session: &str, target: &str, response: Value) -> Self {
        let index = self
            .records
            .iter()
            .filter(|record| record["session"] == session)
            .count();
        self.records.push(json!({
            "type": "exchange", "session": session, "index": index, "time": self.time,
            "method": "GET", "target": target, "response": response,
        }));
        self
    }

    pub fn page(self, session: &str, target: &str, html: &str) -> Self {
        self.respond(session, target, typed("text/html", html))
    }

    pub fn html(self, html: &str) -> Self {
        self.page("s", "/", html)
    }

    pub fn json(self, json: &str) -> Self {
        self.respond("s", "/", typed("application/json", json))
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        self.respond("s", "/", json!({"status": 302, "headers": [[name, value]]}))
    }

    pub fn input(&self) -> Input {
        let lines: Vec<_> = self.records.iter().map(Value::to_string).collect();
        Input::stream(Cursor::new(lines.join("\n")), "run")
    }
}

pub fn typed(content_type: &str, text: &str) -> Value {
    json!({"status": 200, "headers": [["Content-Type", content_type]], "body": {"text": text}})
}

pub fn report(expected: &Run, actual: &Run, noise: Option<&Run>, settings: &Settings) -> Report {
    compare(
        expected.input(),
        actual.input(),
        noise.map(Run::input),
        settings,
        |_| {},
    )
    .unwrap()
}

/// Each finding as `expected → actual`.
pub fn changes_in(report: &Report) -> Vec<String> {
    let findings = report.findings.iter();
    findings
        .map(|finding| format!("{} → {}", finding.expected.changed, finding.actual.changed))
        .collect()
}

pub fn changes(expected: &Run, actual: &Run) -> Vec<String> {
    changes_in(&report(expected, actual, None, &Settings::default()))
}

pub fn html_changes(expected: &str, actual: &str) -> Vec<String> {
    changes(&Run::new().html(expected), &Run::new().html(actual))
}

pub const NONE: [&str; 0] = [];
