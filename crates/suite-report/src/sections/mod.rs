//! One module for each section of a report: what it holds, and what it says in one line.

mod coverage;
mod differences;
mod reduction;
mod replays;
mod routes;
mod sessions;
mod sizes;

use suite_records::is_base_attribute;

pub(crate) use self::coverage::Coverage;
pub(crate) use self::differences::{Differences, ShownFinding};
pub(crate) use self::reduction::Reduction;
pub(crate) use self::replays::Replay;
pub(crate) use self::routes::Routes;
pub(crate) use self::sessions::Sessions;
pub(crate) use self::sizes::{Size, Sizes};
use crate::input::Group;

/// The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tone {
    Bad,
    Doubtful,
    Good,
    Plain,
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Doubtful => "doubtful",
            Self::Good => "good",
            Self::Plain => "plain",
        }
    }

    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::Bad => "✗",
            Self::Doubtful => "!",
            Self::Good => "✓",
            Self::Plain => "→",
        }
    }
}

/// A section in one line. Its texts are our own, and hold nothing from a log or a response.
pub(crate) struct Notice {
    pub tone: Tone,
    pub anchor: &'static str,
    pub headline: String,
    pub detail: String,
    /// The input that it speaks of, where there may be several.
    pub source: Option<String>,
}

impl Notice {
    fn new(tone: Tone, anchor: &'static str, headline: String, detail: String) -> Self {
        Self {
            tone,
            anchor,
            headline,
            detail,
            source: None,
        }
    }
}

/// Web traffic has sessions and routes; a bare context has objects and attributes.
#[derive(Clone, Copy)]
pub(crate) struct Nouns {
    pub session: &'static str,
    /// A base attribute.
    pub route: &'static str,
    /// An attribute of any kind.
    pub attribute: &'static str,
}

impl Nouns {
    pub(crate) fn for_groups(groups: [Option<&Group>; 2]) -> Self {
        let groups = || groups.iter().flatten();
        let attributes = || groups().flat_map(|group| group.objects().attributes().iter());
        let is_bare =
            groups().any(|group| group.size().any()) && groups().all(|group| !group.sessions.any());
        let noun = |is_route: bool| {
            if is_route && !is_bare {
                "route"
            } else {
                "attribute"
            }
        };
        let only_routes = attributes().all(is_base_attribute);
        Self {
            session: if is_bare { "object" } else { "session" },
            route: noun(only_routes || attributes().any(is_base_attribute)),
            attribute: noun(only_routes),
        }
    }

    pub(crate) fn is_bare(self) -> bool {
        self.session == "object"
    }

    pub(crate) fn sessions_heading(self) -> &'static str {
        if self.is_bare() {
            "Objects"
        } else {
            "Sessions"
        }
    }

    pub(crate) fn routes_heading(self) -> &'static str {
        if self.route == "route" {
            "Routes"
        } else {
            "Attributes"
        }
    }
}
