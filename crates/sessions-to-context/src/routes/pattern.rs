//! Path templates such as `/product/{slug}` and `/files/**`.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

/// The rest of a path: one segment or more.
pub(crate) const REST: &str = "**";

/// The one variable that does not match any text, but digits alone.
pub(crate) const NUMBER: &str = "{number}";

/// The rest of a path as Spring, Flask, FastAPI, Go, Next.js and Rails write it.
static OTHERS_REST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\{\*|<path:|\{\w+(:path|\.\.\.)\}$|\[+\.\.\.\w+\]+$|\*\w+$)")
        .expect("the expression is valid")
});

/// A variable as `:name` or `[name]`.
static OTHERS_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r":(\w+)|\[(\w+)\]").expect("the expression is valid"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pattern {
    /// In our own spelling, without a trailing slash.
    text: String,
}

impl Pattern {
    /// Also takes what people know from their frameworks: `:id`, `<int:pk>`, `*`, `{*rest}`.
    pub(crate) fn parse(written: &str) -> Result<Self> {
        ensure!(
            written.starts_with('/'),
            "`{written}` is not a path: it must start with `/`"
        );
        ensure!(
            !written.contains('?'),
            "`{written}` has a query: name its parameter in a `dispatch` line instead"
        );
        let segments: Vec<_> = written.trim_end_matches('/').split('/').collect();
        let mut text = String::new();
        for (place, segment) in segments.iter().enumerate().skip(1) {
            let is_last = place + 1 == segments.len();
            text.push('/');
            text.push_str(&respell(segment, is_last)?);
        }
        Ok(Self { text })
    }

    /// The template as attributes show it. The root is empty.
    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Matches the path itself, with or without a trailing slash.
    pub(crate) fn exactly(&self) -> String {
        format!("^{}/?$", self.expression())
    }

    /// Matches the path and all below it.
    pub(crate) fn and_below(&self) -> String {
        let folder = self.text.strip_suffix("/**").unwrap_or(&self.text);
        format!(
            "^{}(?:/|$)",
            Self {
                text: folder.to_owned()
            }
            .expression()
        )
    }

    /// Less is more specific: names before variables, segment by segment from the left.
    pub(crate) fn generality(&self) -> Vec<(u8, isize)> {
        let of_segment = |segment: &str| {
            let fixed: usize = fixed_parts(segment).map(str::len).sum();
            let fixed = fixed + segment.matches(NUMBER).count();
            match segment {
                REST => (2, 0),
                _ => (u8::from(segment.contains('{')), -(fixed as isize)),
            }
        };
        self.text.split('/').map(of_segment).collect()
    }

    fn expression(&self) -> String {
        let of_part =
            |part: &str| Vec::from_iter(fixed_parts(part).map(encoded_or_not)).join("[^/]+");
        let of_segment = |segment: &str| match segment {
            REST => ".+".to_owned(),
            _ => Vec::from_iter(segment.split(NUMBER).map(of_part)).join("[0-9]+"),
        };
        self.text
            .split('/')
            .map(of_segment)
            .collect::<Vec<_>>()
            .join("/")
    }
}

/// The text around a segment's variables.
fn fixed_parts(segment: &str) -> impl Iterator<Item = &str> {
    segment
        .split('{')
        .map(|part| part.split_once('}').map_or(part, |(_, after)| after))
}

/// People type `/café`, and logs hold `/caf%C3%A9`.
fn encoded_or_not(text: &str) -> String {
    let of_character = |character: char| {
        let plain = regex::escape(character.encode_utf8(&mut [0; 4]));
        if character.is_ascii_graphic() {
            return plain;
        }
        let encoded: String = plain.bytes().map(|byte| format!("%{byte:02X}")).collect();
        format!("(?:{plain}|(?i:{encoded}))")
    };
    text.chars().map(of_character).collect()
}

fn respell(segment: &str, is_last: bool) -> Result<String> {
    let takes_the_rest = segment == REST
        || segment.starts_with(['{', '<', '[', '*']) && OTHERS_REST.is_match(segment)
        || segment == "*" && is_last;
    if takes_the_rest {
        return Ok(REST.to_owned());
    }
    // Further on in a segment, as in `/wiki/Special:Search`, a colon is text.
    let segment = match segment.starts_with([':', '[']) {
        true => OTHERS_VARIABLE.replace_all(segment, "{${1}${2}}"),
        false => segment.into(),
    };
    let segment = segment
        .replace('<', "{")
        .replace('>', "}")
        .replace('*', "{any}");
    let braces: String = segment
        .chars()
        .filter(|character| matches!(character, '{' | '}'))
        .collect();
    if braces != "{}".repeat(braces.len() / 2) {
        bail!("the braces in `{segment}` do not pair up");
    }
    Ok(segment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_of_frameworks_keep_their_meaning() {
        for (written, meant) in [
            ("/a/:id", "/a/{id}"),
            ("/a/:id.json", "/a/{id}.json"),
            ("/a/:from-:to", "/a/{from}-{to}"),
            ("/a/[slug]/b", "/a/{slug}/b"),
            ("/a/[...slug]", "/a/**"),
            ("/a/*rest", "/a/**"),
            ("/a/{*rest}", "/a/**"),
            ("/a/{rest...}", "/a/**"),
            ("/a/{rest:path}", "/a/**"),
            ("/a/<path:rest>", "/a/**"),
            ("/a/*.php", "/a/{any}.php"),
            ("/wiki/Special:Search", "/wiki/Special:Search"),
        ] {
            assert_eq!(Pattern::parse(written).unwrap().as_str(), meant);
        }
    }
}
