//! Each session, and why it is in the suite.

use foldhash::{HashMap, HashSet};

use super::Nouns;
use crate::input::{Group, Inputs, Listed, Why};
use crate::text::{self, Count};

pub(crate) struct Sessions {
    pub listed: Vec<ShownSession>,
    pub total: Count,
    pub is_suite: bool,
    /// Where each id first stands in `listed`.
    places: HashMap<String, usize>,
}

pub(crate) struct ShownSession {
    pub id: String,
    pub length: String,
    /// Why it was chosen, in a word or two.
    pub reason: String,
    /// What it brings to the suite, or where it starts.
    pub merit: String,
    /// Whether a finding names it.
    pub differs: bool,
    pub is_new: bool,
    /// Its start, host and user agent.
    pub origin: String,
    /// What no other session of the suite has, one a line.
    pub only: String,
    pub lines: String,
}

impl Sessions {
    /// Takes the group's list.
    pub(crate) fn new(
        group: &mut Group,
        is_suite: bool,
        inputs: &Inputs,
        nouns: Nouns,
    ) -> Option<Self> {
        let findings = inputs
            .differences
            .iter()
            .flat_map(|differences| &differences.listed);
        let sightings = findings.flat_map(|finding| finding.also.iter().chain([&finding.first]));
        let differing: HashSet<&str> = sightings
            .map(|sighting| sighting.session.as_str())
            .collect();
        let mut sessions = Self {
            listed: Vec::new(),
            total: group.size(),
            is_suite,
            places: HashMap::default(),
        };
        for session in std::mem::take(&mut group.listed) {
            let mut shown = ShownSession::new(&session, nouns);
            shown.differs = differing.contains(shown.id.as_str());
            shown.is_new = inputs.added.contains(&session.id);
            sessions
                .places
                .entry(shown.id.clone())
                .or_insert(sessions.listed.len());
            sessions.listed.push(shown);
        }
        (!sessions.listed.is_empty()).then_some(sessions)
    }

    /// A session's number in the list, from 1.
    pub(crate) fn number(&self, id: &str) -> Option<usize> {
        self.places.get(id).map(|place| place + 1)
    }
}

impl ShownSession {
    fn new(session: &Listed, nouns: Nouns) -> Self {
        let origin = [&session.time, &session.host, &session.agent]
            .into_iter()
            .flatten();
        let origin: Vec<&str> = origin
            .map(String::as_str)
            .filter(|part| !part.is_empty())
            .collect();
        let why = session.why.as_ref();
        let first_line = || session.lines.first().cloned().unwrap_or_default();
        Self {
            id: text::line(&session.id),
            length: Count::from(session.length).of(if nouns.is_bare() {
                "attribute"
            } else {
                "request"
            }),
            reason: why.map(reason).unwrap_or_default(),
            merit: why.map_or_else(first_line, |why| merit(why, nouns)),
            differs: false,
            is_new: false,
            origin: origin.join(" · "),
            only: why
                .map(|why| lines(&why.only, why.only_count))
                .unwrap_or_default(),
            lines: lines(&session.lines, session.length),
        }
    }
}

fn lines(shown: &[String], total: usize) -> String {
    let mut text = shown.join("\n");
    if total > shown.len() {
        text += &format!("\n… and {} more", Count::from(total - shown.len()));
    }
    text
}

fn reason(why: &Why) -> String {
    let reason = if why.reason == "use-case" {
        "use case"
    } else {
        &why.reason
    };
    match why.level {
        Some(level) if reason.is_empty() => format!("level {level}"),
        Some(level) => format!("{reason}, level {level}"),
        None => reason.to_owned(),
    }
}

fn merit(why: &Why, Nouns { attribute, .. }: Nouns) -> String {
    match (why.only.first(), why.only_count) {
        (Some(name), 1) => format!("Alone reaches {name}"),
        (Some(name), count) => format!("Alone reaches {name} and {} more", Count::from(count - 1)),
        (None, _) if why.adds > 0 => format!("First to reach {}", Count(why.adds).of(attribute)),
        (None, _) if why.reason == "use-case" => format!("Its own combination of {attribute}s"),
        (None, _) => String::new(),
    }
}
