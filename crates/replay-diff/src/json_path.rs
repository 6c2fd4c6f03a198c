//! The JSON paths of a rules file: `$.items[*].id`, `$..etag`, `$['odd key'][0]`.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

static SEGMENT: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(concat!(
        r"^(?<deep>\.\.)?(?:\.?(?<any>\*)|\[(?<all>\*)\]|\[(?<index>\d{1,9})\]",
        r#"|\['(?<single>[^']*)'\]|\["(?<double>[^"]*)"\]|\.?(?<key>[^.\[\]\s]+))"#
    ))
});

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |c: char| c.is_alphanumeric() || "_-@$".contains(c);
        match self {
            Self::Key(key) if !key.is_empty() && key.chars().all(is_plain) => write!(f, ".{key}"),
            Self::Key(key) => write!(f, "['{key}']"),
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}

#[derive(Debug)]
struct Segment {
    /// After `..`, any steps may come first.
    deep: bool,
    /// `None` for `*`.
    step: Option<Step>,
}

#[derive(Debug)]
pub(crate) struct JsonPath(Vec<Segment>);

impl JsonPath {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut rest = text
            .trim()
            .strip_prefix('$')
            .context("a JSON path starts with `$`")?;
        let mut segments = Vec::new();
        while !rest.is_empty() {
            let found = SEGMENT.captures(rest).with_context(|| {
                format!("expected .name, ..name, ['name'], [0] or [*] at `{rest}`")
            })?;
            let key = found
                .name("key")
                .or(found.name("single"))
                .or(found.name("double"));
            let step = match found.name("index") {
                Some(index) => Some(Step::Index(index.as_str().parse()?)),
                None => key.map(|key| Step::Key(key.as_str().to_owned())),
            };
            let deep = found.name("deep").is_some();
            segments.push(Segment { deep, step });
            rest = &rest[found[0].len()..];
        }
        Ok(Self(segments))
    }

    pub(crate) fn matches(&self, path: &[Step]) -> bool {
        matches(&self.0, path)
    }
}

fn matches(segments: &[Segment], path: &[Step]) -> bool {
    match (segments.split_last(), path.split_last()) {
        (None, None) => true,
        (Some((segment, earlier)), Some((step, before))) => {
            let shortest = if segment.deep { 0 } else { before.len() };
            segment.step.as_ref().is_none_or(|wanted| wanted == step)
                && (shortest..=before.len()).any(|length| matches(earlier, &before[..length]))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_segment_matches() {
        let path = [
            Step::Key("a b".into()),
            Step::Index(2),
            Step::Key("id".into()),
        ];
        let matches = |rule| JsonPath::parse(rule).unwrap().matches(&path);
        for rule in [
            "$['a b'][2].id",
            "$.*[*].id",
            "$..id",
            "$..[2].*",
            r#"$["a b"]..id"#,
        ] {
            assert!(matches(rule), "{rule}");
        }
        for rule in ["$", "$.id", "$.*[1].id", "$..[2]", "$..i"] {
            assert!(!matches(rule), "{rule}");
        }
        for rule in ["id", "$.a[?(@.b)]", "$."] {
            assert!(JsonPath::parse(rule).is_err(), "{rule}");
        }
    }
}
