//! Sessions that use what others made, on a small application for notes.

mod finding;
mod keeping;
mod notes;
mod order;
mod secrets;
mod shifted;
mod visits;

use serde_json::Value;

use crate::mock::{Message, Mock, Recorder};
use crate::shell::{Ran, Shell};
use notes::Notes;

/// A visitor with an address and a cookie jar, who follows redirects.
struct Visitor<'a> {
    recorder: &'a Recorder,
    headers: Vec<String>,
    cookies: Vec<(String, String)>,
}

impl<'a> Visitor<'a> {
    fn new(recorder: &'a Recorder, number: u8) -> Self {
        let headers = vec![format!("X-Forwarded-For: 198.51.100.{number}")];
        Self {
            recorder,
            headers,
            cookies: Vec::new(),
        }
    }

    fn get(&mut self, target: &str) -> Message {
        self.send(&format!("GET {target}"), "")
    }

    fn post(&mut self, target: &str, body: &str) -> Message {
        self.send(&format!("POST {target}"), body)
    }

    fn send(&mut self, line: &str, body: &str) -> Message {
        let mut headers = self.headers.clone();
        let cookies: Vec<_> = self
            .cookies
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        headers.extend((!cookies.is_empty()).then(|| format!("Cookie: {}", cookies.join("; "))));
        let media = if body.starts_with('{') {
            "json"
        } else {
            "x-www-form-urlencoded"
        };
        headers.extend((!body.is_empty()).then(|| format!("Content-Type: application/{media}")));
        let answer = self.recorder.send(
            line,
            &Vec::from_iter(headers.iter().map(String::as_str)),
            body,
        );
        let set = answer.head.lines().filter_map(|line| line.split_once(": "));
        for (_, line) in set.filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie")) {
            let (name, value) = line.split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.retain(|(known, _)| known != name);
            self.cookies
                .extend((!value.is_empty()).then(|| (name.to_owned(), value.to_owned())));
        }
        match answer.header("location") {
            "" => answer,
            next => self.get(next),
        }
    }
}

/// A scratch folder with the `capture` and the `sessions` of some visits.
struct Recording(Shell);

impl Recording {
    /// Of the notes, whose ids start at 101.
    fn of(visits: impl FnOnce(&Recorder)) -> Self {
        Self::on(&Notes::from_id(101).mock, visits)
    }

    fn on(application: &Mock, visits: impl FnOnce(&Recorder)) -> Self {
        let shell = Shell::new();
        let recorder = Recorder::start(&shell, &application.url, "> capture");
        visits(&recorder);
        assert_eq!(recorder.stop("TERM").0, Some(0));
        shell.ok("log2sess capture > sessions; echo password=Live-login-3 > secrets");
        Self(shell)
    }

    fn sessions(&self, command: &str) -> Vec<Value> {
        self.0.ok(command).records("session")
    }

    /// For each session, the places in the recording of those that it needs.
    fn needs(&self) -> Vec<Vec<usize>> {
        let sessions = self.sessions("cat sessions");
        let place = |id: &Value| {
            sessions
                .iter()
                .position(|session| session["id"] == *id)
                .unwrap()
        };
        let of = |session: &Value| {
            session["needs"]
                .as_array()
                .into_iter()
                .flatten()
                .map(place)
                .collect()
        };
        sessions.iter().map(of).collect()
    }

    /// The id of the session at this place.
    fn id(&self, place: usize) -> String {
        self.sessions("cat sessions")[place]["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// On fresh notes, whose ids start at 501. `command` ends in the replay's flags.
    #[track_caller]
    fn replay(&self, before: &str, flags: &str) -> (Notes, Ran) {
        let notes = Notes::from_id(501);
        let target = &notes.mock.url;
        let ran = self.0.ok(&format!(
            "{before} | suite-replay --target {target} --secrets secrets {flags}"
        ));
        (notes, ran)
    }
}

/// `POST /notes` and the like.
fn lines_of(session: &Value) -> Vec<String> {
    let requests = session["requests"].as_array().unwrap().iter();
    requests
        .map(|request| {
            format!(
                "{} {}",
                request["method"].as_str().unwrap(),
                request["target"].as_str().unwrap()
            )
        })
        .collect()
}
