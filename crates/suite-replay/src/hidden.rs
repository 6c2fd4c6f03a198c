//! Finds known values in a text, as they are or escaped for a URL, HTML or JSON.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use memchr::memmem;
use suite_redaction::{Placeholder, Role};

/// A shorter value is hidden only where it stands as a word of its own.
const SHORTEST_EMBEDDED: usize = 12;
/// So many values are sought one by one, and more in a single pass.
const MAX_SOUGHT_ALONE: usize = 48;
/// A single pass looks for this much of each.
const INDEXED_BYTES: usize = 8;

/// Where a value stands, and what stands in for it.
pub type Span<'a> = (Range<usize>, &'a str);

struct Hidden {
    value: String,
    stand_in: String,
    /// For the letters and digits that the value starts with, which no encoder changes.
    start: memmem::Finder<'static>,
}

#[derive(Default)]
pub struct HiddenValues {
    values: VecDeque<Hidden>,
    index: OnceLock<Option<Index>>,
}

/// The starts of those values that have one, and which value each belongs to.
struct Index {
    starts: AhoCorasick,
    values: Vec<usize>,
}

impl HiddenValues {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn contains(&self, value: &str) -> bool {
        self.values.iter().any(|known| known.value == value)
    }

    /// The value must not be empty.
    pub fn push(&mut self, role: Role, name: &str, value: &str) {
        let plain = value.bytes().take_while(u8::is_ascii_alphanumeric).count();
        self.index.take();
        self.values.push_back(Hidden {
            value: value.to_owned(),
            stand_in: Placeholder::new(role, name).to_string(),
            start: memmem::Finder::new(&value[..plain]).into_owned(),
        });
    }

    pub fn forget_oldest(&mut self) {
        self.index.take();
        self.values.pop_front();
    }

    pub fn find<'a>(&'a self, text: &[u8], spans: &mut Vec<Span<'a>>) {
        let index = self.index.get_or_init(|| self.indexed());
        let mut try_at = |hidden: &'a Hidden, start: usize| {
            spans.extend(hidden.at(text, start).map(|span| (span, &*hidden.stand_in)));
        };
        if let Some(Index { starts, values }) = index {
            for found in starts.find_overlapping_iter(text) {
                try_at(&self.values[values[found.pattern()]], found.start());
            }
        }
        for hidden in self
            .values
            .iter()
            .filter(|hidden| hidden.value.len() <= text.len())
        {
            if hidden.start.needle().is_empty() {
                let first = hidden.value.as_bytes()[0];
                let escapes = memchr::memchr3_iter(b'%', b'&', b'\\', text);
                let starts = escapes.chain(memchr::memchr2_iter(first, b'+', text));
                starts.for_each(|start| try_at(hidden, start));
            } else if index.is_none() {
                hidden
                    .start
                    .find_iter(text)
                    .for_each(|start| try_at(hidden, start));
            }
        }
    }

    fn indexed(&self) -> Option<Index> {
        if self.values.len() <= MAX_SOUGHT_ALONE {
            return None;
        }
        let needles = self.values.iter().map(|hidden| hidden.start.needle());
        let (values, starts): (Vec<_>, Vec<_>) = needles
            .map(|needle| &needle[..needle.len().min(INDEXED_BYTES)])
            .enumerate()
            .filter(|(_, start)| !start.is_empty())
            .unzip();
        let starts = AhoCorasick::new(starts).ok()?;
        Some(Index { starts, values })
    }
}

impl Hidden {
    fn at(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        let plain = self.start.needle();
        if !text[start..].starts_with(plain) {
            return None;
        }
        let end = self.value[plain.len()..]
            .chars()
            .try_fold(start + plain.len(), |at, character| {
                Some(at + spelling(&text[at..], character)?)
            })?;
        let follows_escape = start >= 3 && text[start - 3] == b'%';
        let is_in_word = (start > 0 && text[start - 1].is_ascii_alphanumeric() && !follows_escape)
            || text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        (self.value.len() >= SHORTEST_EMBEDDED || !is_in_word).then_some(start..end)
    }
}

/// The length of the spelling of a character that `text` starts with.
fn spelling(text: &[u8], character: char) -> Option<usize> {
    let mut buffer = [0; 4];
    let literal = character.encode_utf8(&mut buffer).as_bytes();
    let spelled = |spelling: &str| {
        text.get(..spelling.len())
            .filter(|start| start.eq_ignore_ascii_case(spelling.as_bytes()))
            .map(<[u8]>::len)
    };
    let percent = |mark: &str| {
        literal
            .iter()
            .map(|byte| format!("{mark}{byte:02x}"))
            .collect::<String>()
    };
    let escaped = match text.first()? {
        _ if character.is_ascii_alphanumeric() => None,
        b'+' if character == ' ' => Some(1),
        b'%' => spelled(&percent("%25")).or_else(|| spelled(&percent("%"))),
        b'&' => text
            .iter()
            .take(10)
            .position(|&byte| byte == b';')
            .map(|end| end + 1),
        b'\\' if text[1..].starts_with(literal) => Some(1 + literal.len()),
        b'\\' => spelled(
            &character
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04x}"))
                .collect::<String>(),
        ),
        _ => None,
    };
    escaped.or_else(|| text.starts_with(literal).then_some(literal.len()))
}
