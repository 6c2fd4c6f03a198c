//! The sections of a report, worked out once for every format.

use foldhash::HashSet;
use lattice_picture::{Options, Picture};

use crate::input::{Group, Inputs, Roles};
use crate::sections::{
    Coverage, Differences, Notice, Nouns, Reduction, Replay, Routes, Sessions, Sizes, Tone,
};
use crate::{html, markdown, plot};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub title: Option<String>,
    /// How many concepts the lattice's picture holds at most.
    pub concepts: Option<usize>,
}

pub struct Report {
    pub(crate) title: String,
    pub(crate) sources: Vec<String>,
    pub(crate) nouns: Nouns,
    pub(crate) differences: Option<Differences>,
    pub(crate) replays: Vec<Replay>,
    pub(crate) coverages: Vec<Coverage>,
    pub(crate) reduction: Option<Reduction>,
    pub(crate) routes: Option<Routes>,
    pub(crate) sizes: Option<Sizes>,
    pub(crate) sessions: Option<Sessions>,
    traffic: Option<Group>,
    suite: Option<Group>,
    concepts: Option<usize>,
}

impl Report {
    pub fn new(mut inputs: Inputs, settings: Settings) -> Self {
        let Roles {
            mut traffic,
            mut suite,
        } = std::mem::take(&mut inputs.groups).into_roles();
        let nouns = Nouns::for_groups([traffic.as_ref(), suite.as_ref()]);
        let reduction = Reduction::new(traffic.as_ref(), suite.as_ref(), &inputs, nouns);
        let routes = Routes::new(traffic.as_ref(), suite.as_ref(), &inputs.uncovered, nouns);
        let is_suite = suite.is_some();
        let listed = suite.as_mut().or(traffic.as_mut());
        let sessions = listed.and_then(|group| Sessions::new(group, is_suite, &inputs, nouns));
        Self {
            title: settings.title.unwrap_or_else(|| "Suite report".to_owned()),
            sources: inputs.sources,
            nouns,
            differences: inputs.differences,
            replays: inputs.replays,
            coverages: inputs.coverages,
            reduction,
            routes,
            sizes: inputs.sizes,
            sessions,
            traffic,
            suite,
            concepts: settings.concepts,
        }
    }

    /// One page that needs no other file.
    pub fn html(&self) -> String {
        html::render(self)
    }

    /// The main points, short enough for a CI job's summary.
    pub fn markdown(&self) -> String {
        markdown::render(self)
    }

    /// The suite's size for each k, as SVG.
    pub fn plot(&self) -> Option<String> {
        self.sizes.as_ref().and_then(plot::render)
    }

    /// The traffic's lattice with the suite marked, or without traffic the suite's own.
    pub fn picture(&self) -> Option<Picture> {
        let drawn = self.traffic.as_ref().or(self.suite.as_ref())?;
        let names = self.suite.iter().flat_map(|suite| suite.objects().iter());
        let chosen: HashSet<&str> = names.map(|(name, _)| name).collect();
        let options = Options {
            concepts: self.concepts,
            object: self.nouns.session,
            attribute: self.nouns.attribute,
        };
        Some(Picture::new(
            drawn.objects(),
            |name| chosen.contains(name),
            &options,
        ))
    }

    /// A suite's own lattice says little, so only the traffic's is on the page.
    pub(crate) fn shows_lattice(&self) -> bool {
        self.traffic
            .as_ref()
            .is_some_and(|traffic| !traffic.objects().is_empty())
    }

    /// The report in a few lines, the most pressing first.
    pub(crate) fn notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        notices.extend(self.differences.iter().map(Differences::notice));
        notices.extend(self.replays.iter().map(Replay::notice));
        notices.extend(self.coverages.iter().map(Coverage::notice));
        notices.extend(self.routes.iter().filter_map(Routes::notice));
        notices.extend(self.reduction.iter().map(Reduction::notice));
        notices.sort_by_key(|notice| notice.tone);
        notices
    }

    pub(crate) fn needs_attention(&self) -> bool {
        self.notices().iter().any(|notice| notice.tone == Tone::Bad)
    }

    /// The anchor and heading of each section that there is.
    pub(crate) fn contents(&self) -> Vec<(&'static str, &'static str)> {
        let sections = [
            (self.differences.is_some(), "differences", "Differences"),
            (!self.replays.is_empty(), "replays", "Replays"),
            (!self.coverages.is_empty(), "coverage", "Coverage"),
            (self.reduction.is_some(), "reduction", "Size"),
            (self.routes.is_some(), "routes", self.nouns.routes_heading()),
            (self.sizes.is_some(), "sizes", "Choosing k"),
            (self.shows_lattice(), "lattice", "Lattice"),
            (
                self.sessions.is_some(),
                "sessions",
                self.nouns.sessions_heading(),
            ),
        ];
        let present = sections.into_iter().filter(|(present, ..)| *present);
        present
            .map(|(_, anchor, heading)| (anchor, heading))
            .collect()
    }
}
