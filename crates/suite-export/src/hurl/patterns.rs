//! Regular expressions for the URLs of a shape, such as `/orders/*`.

use live_values::may_vary;
use request_fields::{Part, Syntax, percent_encoded};

use super::syntax::{is_tame, literal, regex};

/// A segment that could be an id: any but a plain word.
const ID: &str = "(?:[^/?#\\n]*[^a-z/?#\\n-][^/?#\\n]*|[a-f]{6,}|[a-z-]{20,})";

/// What may follow the last segment of a path.
pub const PATH_END: &str = "/?(?:[?#;].*)?$";

/// Longer shapes would pass the limits of Hurl's regular expressions.
pub const MAX_SHAPE_BYTES: usize = 200;

/// A group for a field's name that is itself a token.
pub const RANDOM_NAME: &str = "([A-Za-z]*[0-9][A-Za-z0-9]{19,}|[A-Za-z0-9]{19,}[0-9][A-Za-z]*)";

pub const PLUS_IS_SPACE: &str = r#"replace "+" " " urlDecode"#;

/// A place in a link or a `Location`: `/orders/*>path:2`.
pub struct Spot<'a> {
    pub shape: &'a str,
    pub part: &'a str,
    pub name: &'a str,
}

impl<'a> Spot<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (shape, address) = text.split_once('>')?;
        let (part, name) = address.split_once(':')?;
        Some(Self { shape, part, name })
    }

    /// The pattern of a URL without its origin, whose one group is the value; and whether that
    /// is always plain. With `like`, the URL must have the query of that target.
    pub fn pattern(&self, recorded: Option<&str>, like: Option<&str>) -> Option<(String, bool)> {
        if self.part == "path" {
            let position = self.name.parse().ok()?;
            self.shape
                .split('/')
                .nth(position)
                .filter(|&it| it == "*")?;
            let (segment, is_plain) = segment_like(recorded.filter(|it| is_tame(it)));
            let start = path(self.shape, Some((position, &segment)));
            let end = like.map_or(PATH_END.into(), |like| query_like(like, None));
            return Some((start + &end, is_plain));
        }
        let start = format!("(?:{}|^)", path(self.shape, None));
        let rest = match like.filter(|_| self.part == "query") {
            Some(like) => query_like(like, Some(self.name)),
            None if self.part == "name" => format!("/?\\?(?:.*&)?{RANDOM_NAME}=1(?:[&#].*)?$"),
            None => format!("/?(?:[?;].*?)??{}.*$", parameter(self.name)),
        };
        Some((start + &rest, false))
    }

    pub fn decoding(&self) -> &'static str {
        match self.part {
            "query" => PLUS_IS_SPACE,
            _ => "urlDecode",
        }
    }
}

/// The filter that leaves of each line's URL only what tells of its shape.
pub fn without_origin() -> String {
    let pattern = regex(r"(?m)^(?:[a-z]+:)?//[^/?#\n]*|^(?:\.\.?/)+");
    format!("replaceRegex {pattern} \"\"")
}

/// A name or a word, with or without percent escapes.
pub fn in_url(text: &str) -> String {
    let each = text.chars().map(|character| {
        let plain = character.to_string();
        match percent_encoded(&plain) {
            encoded if encoded == plain => literal(&plain),
            encoded => format!("(?:{}|(?i:{encoded}))", literal(&plain)),
        }
    });
    each.collect()
}

/// The paths of a shape, absolute or relative. `wanted` gives one segment, from 1, another pattern.
pub fn path(shape: &str, wanted: Option<(usize, &str)>) -> String {
    let segments = shape.split('/').filter(|segment| !segment.is_empty());
    let mut pattern = String::new();
    for (number, segment) in (1..).zip(segments) {
        let own = match wanted {
            Some((position, pattern)) if position == number => pattern.to_owned(),
            _ if segment == "*" => ID.to_owned(),
            _ => in_url(segment),
        };
        // A relative URL leaves out the first segments, but it must hold the wanted one.
        pattern = match wanted {
            _ if number == 1 => format!("/?{own}"),
            Some((position, _)) if position < number => format!("{pattern}/{own}"),
            _ => format!("(?:{pattern}/)?{own}"),
        };
    }
    format!("^{pattern}")
}

/// A group for a segment of the same kind as the recorded one, and whether it is always plain.
fn segment_like(recorded: Option<&str>) -> (String, bool) {
    let recorded = recorded.unwrap_or_default();
    let is_hex = |c: char| c.is_ascii_hexdigit() || c == '-';
    let stem = recorded.trim_end_matches(|c: char| c.is_ascii_digit());
    if recorded.contains(|c: char| c.is_ascii_digit()) && recorded.chars().all(is_hex) {
        let id = r"([0-9a-fA-F-]*[0-9][0-9a-fA-F-]*|[a-f]{6,})(?:\.[a-z]{3,4})?";
        (id.to_owned(), true)
    } else if stem.len() < recorded.len()
        && stem.bytes().all(|byte| byte.is_ascii_lowercase())
        && stem.bytes().any(|byte| byte > b'f')
    {
        (format!("({stem}[0-9]+)"), true)
    } else {
        (format!("({})", ID.replace("#", "#;")), false)
    }
}

/// A group for a parameter's value, wherever in a URL it stands.
fn parameter(name: &str) -> String {
    format!(r"[?&;]{}=([^&;#?/\n][^&;#?\n]*|/[^&#\n]*)", in_url(name))
}

/// The queries with the parameters of this target, in its order, and with its plain words.
/// `wanted` names the parameter whose value is a group.
fn query_like(target: &str, wanted: Option<&str>) -> String {
    let mut pairs = Vec::new();
    let mut wanted = wanted;
    Syntax::Target.scan(target.as_bytes(), |field| {
        if field.part == Part::Query {
            let is_word = field.value.bytes().all(|byte| byte.is_ascii_alphabetic());
            let value = match wanted.take_if(|wanted| *wanted == field.name) {
                Some(_) => r"([^&#\n]*)",
                None if is_word && !may_vary(field.value) => field.value,
                None => r"[^&#\n]*",
            };
            pairs.push(format!("{}=?{value}", in_url(field.name)));
        }
    });
    match pairs.is_empty() {
        true => "/?(?:[#;].*)?$".to_owned(),
        false => format!(r"/?(?:;[^?\n]*)?\?{}(?:#.*)?$", pairs.join("&")),
    }
}
