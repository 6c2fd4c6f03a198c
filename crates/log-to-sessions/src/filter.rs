//! Which requests are read at all.

use wildmatch::WildMatch;

/// The default lets every request through.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// In lower case, without a port.
    pub host: Option<String>,
    /// The first time that is kept, in microseconds since 1970.
    pub since: Option<i64>,
    /// The first time that is not.
    pub until: Option<i64>,
    pub(crate) included: Vec<PathPattern>,
    pub(crate) excluded: Vec<PathPattern>,
}

impl Filter {
    /// Keeps only paths that match one of `included`, if there are any, and none of `excluded`.
    ///
    /// A pattern with `*` must match the whole path. Any other matches a path and all below it.
    pub fn with_paths(mut self, included: &[String], excluded: &[String]) -> Self {
        self.included = included
            .iter()
            .map(|pattern| PathPattern::new(pattern))
            .collect();
        self.excluded = excluded
            .iter()
            .map(|pattern| PathPattern::new(pattern))
            .collect();
        self
    }

    #[inline]
    pub(crate) fn keeps(&self, host: &str, time: i64, target: &str) -> bool {
        self.host.as_ref().is_none_or(|picked| picked == host)
            && self.since.is_none_or(|since| time >= since)
            && self.until.is_none_or(|until| time < until)
            && (self.included.is_empty() || any_matches(&self.included, target))
            && (self.excluded.is_empty() || !any_matches(&self.excluded, target))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum PathPattern {
    Below(String),
    Wildcard(WildMatch),
}

impl PathPattern {
    fn new(pattern: &str) -> Self {
        // Logged targets have their bytes past ASCII percent-encoded.
        let pattern =
            percent_encoding::utf8_percent_encode(pattern, percent_encoding::CONTROLS).to_string();
        if pattern.contains('*') {
            Self::Wildcard(WildMatch::new(&pattern))
        } else {
            Self::Below(pattern.trim_end_matches('/').to_owned())
        }
    }
}

fn any_matches(patterns: &[PathPattern], target: &str) -> bool {
    let path = path_of(target);
    patterns.iter().any(|pattern| match pattern {
        PathPattern::Below(top) => path
            .strip_prefix(top.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ';'])),
        PathPattern::Wildcard(pattern) => pattern.matches(path),
    })
}

pub(crate) fn path_of(target: &str) -> &str {
    target.split_once('?').map_or(target, |(path, _)| path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_pattern_matches_whole_segments_and_a_star_anything() {
        let patterns =
            |patterns: &[&str]| patterns.iter().map(ToString::to_string).collect::<Vec<_>>();
        let filter =
            Filter::default().with_paths(&patterns(&["/shop/", "/café"]), &patterns(&["*.png"]));
        for kept in [
            "/shop",
            "/shop?a=b.png",
            "/shop/a",
            "/shop;v=1",
            "/caf%C3%A9/a",
        ] {
            assert!(filter.keeps("", 0, kept), "{kept}");
        }
        for dropped in ["/", "/shopping", "/a/shop", "/shop/a.png?v=1"] {
            assert!(!filter.keeps("", 0, dropped), "{dropped}");
        }
    }
}
