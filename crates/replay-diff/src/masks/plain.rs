//! Text with its escapes undone, so that one pattern finds a date in a script, a URL or a page.
//!
//! It serves to recognise values. They are still compared as they were written.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let escapes = [
        r"\\+[/nrt]",
        r"\\+u[[:xdigit:]]{4}",
        r"\\+x[[:xdigit:]]{2}",
        r"%(?:25)?[2-7][[:xdigit:]]",
        r"&#x[[:xdigit:]]{1,4};",
        r"&#[0-9]{1,5};",
        r"&nbsp;|[\u{a0}\u{2009}\u{202f}]",
    ];
    crate::pattern(&escapes.join("|"))
});

pub(super) struct Plain {
    pub text: String,
    /// After each escape: the offset in `text`, and the one in the raw text that matches it.
    anchors: Vec<(usize, usize)>,
}

impl Plain {
    pub(super) fn of(raw: &str, window: Range<usize>) -> Self {
        let mut plain = Self {
            text: String::with_capacity(window.len()),
            anchors: vec![(0, window.start)],
        };
        let mut copied = window.start;
        for escape in ESCAPE.find_iter(&raw[window.clone()]) {
            let Some(character) = unescaped(escape.as_str()) else {
                continue;
            };
            plain
                .text
                .push_str(&raw[copied..window.start + escape.start()]);
            plain.text.push(character);
            copied = window.start + escape.end();
            plain.anchors.push((plain.text.len(), copied));
        }
        plain.text.push_str(&raw[copied..window.end]);
        if plain.text.contains('_') {
            // To a pattern, `_` is part of a word, and would hide the date in `export_2025-03-10`.
            plain.text = plain.text.replace('_', "-");
        }
        plain
    }

    pub(super) fn raw_range(&self, range: Range<usize>) -> Range<usize> {
        self.raw_offset(range.start)..self.raw_offset(range.end)
    }

    fn raw_offset(&self, offset: usize) -> usize {
        let last = self.anchors.partition_point(|(plain, _)| *plain <= offset) - 1;
        let (plain, raw) = self.anchors[last];
        raw + (offset - plain)
    }
}

fn unescaped(escape: &str) -> Option<char> {
    let hex = |digits| u32::from_str_radix(digits, 16).ok();
    let bare = escape.trim_start_matches('\\').trim_end_matches(';');
    let code = if let Some(digits) = bare.strip_prefix(['u', 'x']).or(bare.strip_prefix("&#x")) {
        hex(digits)?
    } else if let Some(digits) = bare.strip_prefix("&#") {
        digits.parse().ok()?
    } else if bare.starts_with('%') {
        hex(&bare[bare.len() - 2..])?
    } else {
        return Some(if bare == "/" { '/' } else { ' ' });
    };
    char::from_u32(code).map(|character| {
        if character.is_whitespace() {
            ' '
        } else {
            character
        }
    })
}
