//! The requests of a session that a later one builds on without showing it.

use foldhash::{HashMap, HashSet};
use session_needs::{Key, Outcome, Step};
use suite_records::{Capture, Setup};

use super::Sent;

pub(super) struct Builder<'a> {
    setup: Vec<Setup>,
    /// Whether the application can tell that two requests come from one visitor.
    has_state: bool,
    cookies_set: HashSet<&'a str>,
    /// For each action, the place in `setup` of the latest write that a repeat would replace.
    replaceable: HashMap<Key, usize>,
}

impl<'a> Builder<'a> {
    pub fn new(entries: &'a [Capture]) -> Self {
        let has_state = entries.iter().any(
            |Capture {
                 request,
                 cookies_sent,
                 ..
             }| {
                let mut texts = request
                    .headers
                    .iter()
                    .map(|(_, value)| value)
                    .chain([&request.target]);
                request.expect.is_none()
                    || !cookies_sent.is_empty()
                    || texts.any(|text| text.contains("{{"))
            },
        );
        Self {
            setup: Vec::new(),
            has_state,
            cookies_set: HashSet::default(),
            replaceable: HashMap::default(),
        }
    }

    pub fn read(&mut self, sent: &Sent<'a>, step: &Step) {
        let mut sets_cookie = false;
        for (name, _) in &sent.entry.cookies_set {
            // Many applications set their cookie anew with every page.
            sets_cookie |= self.cookies_set.insert(name)
                || (step.outcome == Outcome::Redirect && !sent.action.writes);
        }
        let is_served = !matches!(step.outcome, Outcome::Missing | Outcome::Refused);
        let is_write =
            self.has_state && is_served && (sent.action.writes || sent.action.changes_visitor);
        if !sets_cookie && !is_write {
            return;
        }
        // Of writes that each make or name a thing of their own, one is as good as several.
        let shows_own = step.shown.iter().any(|shown| !shown.listed);
        let has_own_thing = shows_own
            || sent.path.contains('*')
            || step
                .change
                .as_ref()
                .is_some_and(|change| !change.names.is_empty());
        if step.change.is_some() && has_own_thing {
            let own = (!sets_cookie).then_some(self.setup.len());
            let earlier = match own {
                Some(own) => self.replaceable.insert(step.action, own),
                None => self.replaceable.remove(&step.action),
            };
            if let Some(earlier) = earlier {
                self.setup[earlier].until = Some(step.request);
            }
        }
        self.setup.push(Setup {
            request: step.request,
            until: None,
        });
    }

    pub fn finish(self) -> Vec<Setup> {
        self.setup
    }
}
