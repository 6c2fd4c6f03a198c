//! How far the traffic was reduced.

use super::{Notice, Nouns, Tone};
use crate::input::{Group, Inputs};
use crate::text::{Count, Share};

pub(crate) struct Reduction {
    /// From all the traffic down to the suite.
    pub stages: Vec<Stage>,
    /// What the last update changed.
    pub update: Option<String>,
    has_traffic: bool,
    has_suite: bool,
    nouns: Nouns,
}

pub(crate) struct Stage {
    pub name: String,
    pub is_suite: bool,
    pub sessions: Count,
    pub requests: Option<Count>,
}

impl Reduction {
    pub(crate) fn new(
        traffic: Option<&Group>,
        suite: Option<&Group>,
        inputs: &Inputs,
        nouns: Nouns,
    ) -> Option<Self> {
        let stage = |name: &str, sessions, requests: Count| Stage {
            name: name.to_owned(),
            is_suite: false,
            sessions,
            requests: requests.any().then_some(requests),
        };
        let mut stages = Vec::new();
        if let Some(traffic) = traffic {
            let all = if nouns.is_bare() {
                "Context"
            } else {
                "Traffic"
            };
            stages.push(stage(all, traffic.sessions_in, traffic.requests_in));
            if traffic.size() < traffic.sessions_in {
                stages.push(stage(
                    "Without crawlers and empty sessions",
                    traffic.size(),
                    traffic.requests,
                ));
            }
            let distinct = format!("Distinct sets of {}s", nouns.attribute);
            stages.push(stage(
                &distinct,
                traffic.objects().rows().len().into(),
                Count(0),
            ));
        }
        stages.extend(suite.map(|suite| Stage {
            is_suite: true,
            ..stage("Suite", suite.size(), suite.requests)
        }));
        let needed = suite
            .map(|suite| suite.needed)
            .filter(|(sessions, _)| sessions.any());
        stages.extend(needed.map(|(sessions, requests)| {
            stage(
                "Added because the suite needs their data",
                sessions,
                requests,
            )
        }));
        let (added, displaced) = (Count::from(inputs.added.len()), Count(inputs.displaced));
        let update = (added.any() || displaced.any()).then(|| {
            format!(
                "The last update added {} and displaced {displaced}.",
                added.of(nouns.session)
            )
        });
        (!stages.is_empty()).then_some(Self {
            stages,
            update,
            has_traffic: traffic.is_some(),
            has_suite: suite.is_some(),
            nouns,
        })
    }

    pub(crate) fn share_of_sessions(&self, stage: &Stage) -> Share {
        Share::new(stage.sessions.0, self.stages[0].sessions.0)
    }

    pub(crate) fn share_of_requests(&self, stage: &Stage) -> Option<Share> {
        Some(Share::new(stage.requests?.0, self.stages[0].requests?.0))
    }

    pub(crate) fn notice(&self) -> Notice {
        let all = &self.stages[0];
        let last = self
            .stages
            .iter()
            .find(|stage| stage.is_suite)
            .unwrap_or(all);
        let size = all.sessions.of(self.nouns.session);
        let (headline, detail) = if self.has_traffic && self.has_suite {
            let requests = match (last.requests, self.share_of_requests(last)) {
                (Some(requests), Some(share)) => {
                    format!(" and {share} of the requests ({requests})")
                }
                _ => String::new(),
            };
            let share = self.share_of_sessions(last);
            (
                format!("{size} reduced to {}", last.sessions),
                format!(
                    "The suite has {share} of the {}s{requests}.",
                    self.nouns.session
                ),
            )
        } else {
            let whole = if self.has_suite {
                "A suite".to_owned()
            } else {
                all.name.clone()
            };
            let requests = all
                .requests
                .map(|requests| format!("{} in all.", requests.of("request")));
            (format!("{whole} of {size}"), requests.unwrap_or_default())
        };
        Notice::new(Tone::Plain, "reduction", headline, detail)
    }
}
