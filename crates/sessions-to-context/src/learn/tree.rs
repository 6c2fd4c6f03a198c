//! The site's paths as a tree of segments.

use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub(super) struct Node {
    pub children: BTreeMap<String, Node>,
    /// Set where a path ends.
    pub end: Option<End>,
}

/// The traffic of the paths that end at one node.
#[derive(Clone, Debug)]
pub(super) struct End {
    pub paths: u64,
    pub requests: u64,
    pub has_writes: bool,
    /// The least of the paths, so that it does not depend on the input's order.
    pub example: String,
}

impl Node {
    pub fn insert(&mut self, path: &str, end: End) {
        let segments = path.trim_end_matches('/').split('/').skip(1);
        let node = segments.fold(self, |node, segment| {
            node.children.entry(segment.to_owned()).or_default()
        });
        node.add(end);
    }

    pub fn absorb(&mut self, other: Node) {
        other.end.into_iter().for_each(|end| self.add(end));
        for (name, child) in other.children {
            self.children.entry(name).or_default().absorb(child);
        }
    }

    pub fn add(&mut self, end: End) {
        let Some(known) = &mut self.end else {
            self.end = Some(end);
            return;
        };
        known.paths += end.paths;
        known.requests += end.requests;
        known.has_writes |= end.has_writes;
        if end.example < known.example {
            known.example = end.example;
        }
    }

    /// Every end strictly below this node, with the segments that lead to it.
    pub fn ends_below(&self) -> Vec<(Vec<&str>, &End)> {
        let mut ends = Vec::new();
        self.collect_ends(&mut Vec::new(), &mut ends);
        ends
    }

    fn collect_ends<'a>(
        &'a self,
        trail: &mut Vec<&'a str>,
        ends: &mut Vec<(Vec<&'a str>, &'a End)>,
    ) {
        for (name, child) in &self.children {
            trail.push(name);
            ends.extend(child.end.as_ref().map(|end| (trail.clone(), end)));
            child.collect_ends(trail, ends);
            trail.pop();
        }
    }

    pub fn has_writes(&self) -> bool {
        self.end.as_ref().is_some_and(|end| end.has_writes)
    }
}
