use std::io::Cursor;

use jiff::Timestamp;
use log_formats::{Options, Source};
use log_to_sessions::{Limits, Log, Settings, Summary, make_sessions};
use serde_json::json;
use suite_records::Session;

/// 2025-03-10T00:00:00Z.
const START: i64 = 1_741_564_800;
pub const GAP: i64 = 45 * 60;

/// One request, from which log lines are written.
#[derive(Clone, Debug, Default)]
pub struct Visit {
    pub second: i64,
    pub client: String,
    pub host: String,
    pub agent: String,
    pub method: &'static str,
    pub target: String,
    pub status: u16,
    pub cookie: String,
    pub sets: String,
}

pub fn visit(second: i64, target: &str) -> Visit {
    Visit {
        second,
        client: "192.0.2.1".into(),
        host: "shop.example".into(),
        agent: "Browser/1".into(),
        method: "GET",
        target: target.into(),
        status: 200,
        ..Visit::default()
    }
}

impl Visit {
    pub fn at(self, client: &str) -> Self {
        Self {
            client: client.into(),
            ..self
        }
    }

    pub fn by(self, agent: &str) -> Self {
        Self {
            agent: agent.into(),
            ..self
        }
    }

    pub fn with(self, cookie: &str) -> Self {
        Self {
            cookie: cookie.into(),
            ..self
        }
    }

    pub fn setting(self, cookie: &str) -> Self {
        Self {
            sets: cookie.into(),
            ..self
        }
    }

    pub fn posted(self) -> Self {
        Self {
            method: "POST",
            status: 302,
            ..self
        }
    }

    pub fn time(&self) -> Timestamp {
        Timestamp::from_second(START + self.second).unwrap()
    }

    pub fn combined(&self) -> String {
        let Self {
            host,
            client,
            method,
            target,
            status,
            agent,
            ..
        } = self;
        let time = self.time().strftime("%d/%b/%Y:%H:%M:%S +0000");
        let target = target.replace('"', "\\\"");
        format!(
            "{host}:443 {client} - - [{time}] \"{method} {target} HTTP/1.1\" {status} 9 \"-\" \"{agent}\"\n"
        )
    }

    /// Caddy's format, which has cookies.
    pub fn json(&self) -> String {
        let mut line = json!({
            "level": "info", "ts": (START + self.second) as f64, "logger": "http.log.access", "msg": "handled request",
            "request": {
                "remote_ip": self.client, "method": self.method, "host": self.host, "uri": self.target,
                "headers": {"User-Agent": [self.agent]},
            },
            "status": self.status,
        });
        if !self.cookie.is_empty() {
            line["request"]["headers"]["Cookie"] = json!([self.cookie]);
        }
        if !self.sets.is_empty() {
            line["resp_headers"] = json!({"Set-Cookie": [format!("{}; Path=/", self.sets)]});
        }
        format!("{line}\n")
    }
}

pub fn combined(visits: &[Visit]) -> String {
    visits.iter().map(Visit::combined).collect()
}

pub fn json(visits: &[Visit]) -> String {
    visits.iter().map(Visit::json).collect()
}

/// So small that a few hundred requests take every path to disk.
pub fn cramped(settings: &Settings) -> Settings {
    let limits = Limits {
        batch_bytes: 700,
        resident_bytes: 1500,
        fan_in: 3,
        table_entries: 2,
        dictionary_bytes: 200,
        ..settings.limits
    };
    Settings {
        limits,
        ..settings.clone()
    }
}

pub fn try_run(logs: &[&str], settings: &Settings) -> anyhow::Result<(String, Summary)> {
    let logs = logs.iter().map(|text| {
        let source = Source::new(
            "test.log",
            Cursor::new(text.to_string()),
            &Options::default(),
        )?;
        Ok(Log::new("test.log", source))
    });
    let mut out = Vec::new();
    let summary = make_sessions(logs, settings, &mut out)?;
    Ok((String::from_utf8(out)?, summary))
}

pub fn run(log: &str, settings: &Settings) -> String {
    try_run(&[log], settings).unwrap().0
}

pub fn parse(records: &str) -> Vec<Session> {
    records
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Each session as its targets joined by spaces, in sorted order.
pub fn outline(records: &str) -> Vec<String> {
    let targets = |session: Session| {
        session
            .requests
            .into_iter()
            .map(|request| request.target)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut sessions: Vec<_> = parse(records).into_iter().map(targets).collect();
    sessions.sort();
    sessions
}

pub fn sorted_lines(records: &str) -> Vec<&str> {
    let mut lines: Vec<_> = records.lines().collect();
    lines.sort_unstable();
    lines
}
