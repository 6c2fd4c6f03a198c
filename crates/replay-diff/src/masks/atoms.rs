//! Cuts a text into the pieces that are compared: shapes such as dates, runs such as words
//! and paths, and single characters.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use suite_redaction::looks_like_token;
use xxhash_rust::xxh3::xxh3_64;

use super::plain::Plain;
use super::{MARGIN, dates, elapsed};

/// The key of whatever may be noise, so that a diff lines such atoms up.
const MAYBE_NOISE: u64 = 0;

static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    let placeholder = r"\{\{[a-z-]+:[!-z~]+\}\}";
    let uuid = "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
    let (age, duration, date) = (
        elapsed::age_pattern(),
        elapsed::DURATION,
        dates::any_pattern(),
    );
    crate::pattern(&format!(
        r"{placeholder}|\b(?i:{uuid}|{age}|{date}|{duration})"
    ))
});

/// A tag up to the value that it names.
static NAMING_TAG: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(concat!(
        r#"^<(?:[^<>]* name=["']([^"'<>]+)["'][^<>]* (?:value|content)=["']"#,
        r"|(?:[[:alnum:]]+:)?([[:alnum:]-]+)(?: [^<>]*)?>(?:<!\[CDATA\[)?)$"
    ))
});

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Shape,
    Run,
    Character,
}

pub(super) struct Atoms<'a> {
    raw: &'a str,
    plain: Plain,
    /// Each atom with its start in the plain text.
    list: Vec<(Kind, usize)>,
}

/// One atom, or several in a row.
#[derive(Clone)]
pub(super) struct Atom<'a> {
    atoms: &'a Atoms<'a>,
    range: Range<usize>,
    pub is_run: bool,
}

impl<'a> Atoms<'a> {
    pub(super) fn of(raw: &'a str, window: Range<usize>) -> Self {
        let plain = Plain::of(raw, window);
        let mut list = Vec::new();
        let mut done = 0;
        for shape in SHAPE.find_iter(&plain.text) {
            let ends_in_a_word = plain.text.as_bytes()[shape.end() - 1..]
                .first_chunk::<2>()
                .is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
            if !ends_in_a_word {
                push_runs(&plain.text[..shape.start()], done, &mut list);
                list.push((Kind::Shape, shape.start()));
                done = shape.end();
            }
        }
        push_runs(&plain.text, done, &mut list);
        Self { raw, plain, list }
    }

    pub(super) fn keys(&self) -> Vec<u64> {
        let key = |(at, (kind, _)): (usize, &(Kind, usize))| {
            let atom = self.span(at..at + 1);
            if *kind == Kind::Shape || looks_like_token(atom.plain()) {
                MAYBE_NOISE
            } else {
                xxh3_64(atom.plain().as_bytes())
            }
        };
        self.list.iter().enumerate().map(key).collect()
    }

    pub(super) fn span(&self, atoms: Range<usize>) -> Atom<'_> {
        let start = |at: usize| {
            self.list
                .get(at)
                .map_or(self.plain.text.len(), |atom| atom.1)
        };
        Atom {
            atoms: self,
            range: start(atoms.start)..start(atoms.end),
            is_run: matches!(self.list[atoms], [(Kind::Run, _)]),
        }
    }
}

impl<'a> Atom<'a> {
    pub(super) fn plain(&self) -> &'a str {
        &self.atoms.plain.text[self.range.clone()]
    }

    pub(super) fn raw(&self) -> &'a str {
        &self.atoms.raw[self.raw_range()]
    }

    pub(super) fn raw_range(&self) -> Range<usize> {
        self.atoms.plain.raw_range(self.range.clone())
    }

    /// A part of it, by offsets into [`Self::plain`].
    pub(super) fn part(&self, part: Range<usize>) -> Self {
        Self {
            range: self.range.start + part.start..self.range.start + part.end,
            ..self.clone()
        }
    }

    pub(super) fn before(&self) -> &'a str {
        &self.atoms.plain.text[..self.range.start]
    }

    /// The name that the text before it gives this value, if any: as in `name=value`,
    /// `"name":"value"`, `<name>value` or `<field name="name" value="value">`.
    pub(super) fn name(&self) -> &'a str {
        let before = self.before();
        // As a Content-Security-Policy writes it.
        if before.ends_with("nonce-") {
            return "nonce";
        }
        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MARGIN))..];
        let tag = &near[near
            .trim_end_matches("<![CDATA[")
            .rfind('<')
            .unwrap_or(near.len())..];
        if let Some(found) = NAMING_TAG.captures(tag) {
            return found
                .get(1)
                .or(found.get(2))
                .map_or("", |name| name.as_str());
        }
        let padding = [' ', '"', '\'', '\\'];
        let assigned = before.trim_end_matches(padding).strip_suffix(['=', ':']);
        let name = assigned.unwrap_or_default().trim_end_matches(padding);
        let before_name = name.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
        &name[before_name.len()..]
    }
}

/// Letters, digits, and what joins them in tokens and paths.
pub(super) fn belongs_in_run(character: char) -> bool {
    // From here on come scripts that put no spaces between words.
    const FIRST_IDEOGRAPHIC: char = '\u{2e80}';
    matches!(character, '-' | '_' | '+' | '/' | '.' | ':' | '|' | '~')
        || (character.is_alphanumeric() && character < FIRST_IDEOGRAPHIC)
}

fn push_runs(text: &str, from: usize, list: &mut Vec<(Kind, usize)>) {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let mut in_run = false;
    for (offset, character) in text[from..].char_indices() {
        let at = from + offset;
        let is_in_number = || character == ',' && in_run && is_digit(at - 1) && is_digit(at + 1);
        let belongs = belongs_in_run(character) || is_in_number();
        if !belongs {
            list.push((Kind::Character, at));
        } else if !in_run {
            list.push((Kind::Run, at));
        }
        in_run = belongs;
    }
}
