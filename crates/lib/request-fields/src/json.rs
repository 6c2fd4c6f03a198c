//! The leaves of JSON with their spans, which a parser into values does not give.
//!
//! The scan goes on past faults, so that cut JSON and JSON lines still show their secrets.

use std::borrow::Cow;
use std::ops::Range;

use crate::field::{Quoting, lossy};
use crate::name::is_data;
use crate::{Field, Part};

/// Pointers stop growing here, so that deep nesting costs no more than its length.
const MAX_POINTER_BYTES: usize = 512;
const MAX_DEPTH: usize = 1024;

/// Keys that say nothing of their own, as in `{"password":{"first":…}}`.
const BORROWING_KEYS: [&str; 9] = [
    "value",
    "first",
    "second",
    "old",
    "new",
    "current",
    "confirm",
    "plain",
    "plaintext",
];

/// An object or array that is open.
struct Container<'a> {
    pointer_length: usize,
    /// The next element's index, in an array.
    index: Option<usize>,
    /// What the container is called, or calls itself as in `{"name":"q","value":…}`.
    title: Cow<'a, str>,
    key: Option<Cow<'a, str>>,
}

impl<'a> Container<'a> {
    fn value_key(&self) -> &Cow<'a, str> {
        match &self.key {
            Some(key) if self.title.is_empty() || !BORROWING_KEYS.contains(&&**key) => key,
            _ => &self.title,
        }
    }
}

struct Scanner<'a, 'v> {
    open: Vec<Container<'a>>,
    /// Containers past the limit of depth, which share the innermost one's place.
    too_deep: usize,
    pointer: String,
    visit: &'v mut dyn FnMut(&Field),
}

pub(crate) fn scan(json: &[u8], visit: &mut dyn FnMut(&Field)) {
    let mut scanner = Scanner {
        open: Vec::new(),
        too_deep: 0,
        pointer: String::new(),
        visit,
    };
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'{' | b'[' => scanner.enter(byte == b'['),
            b'}' | b']' => scanner.leave(),
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
            _ => {
                let (text, quoting);
                (at, text, quoting) = token(json, start);
                if json[at..].trim_ascii_start().starts_with(b":") {
                    scanner.key(text, start..at);
                } else {
                    scanner.leaf(text, start..at, quoting);
                }
            }
        }
    }
}

/// The end and the text of the string or bare word at `start`.
fn token(json: &[u8], start: usize) -> (usize, Cow<'_, str>, Quoting) {
    let quote = json[start];
    if quote != b'"' && quote != b'\'' {
        let length = json[start..]
            .iter()
            .take_while(|byte| !b",:{}[]\" \t\r\n".contains(byte))
            .count();
        return (
            start + length,
            lossy(&json[start..start + length]),
            Quoting::JsonBare,
        );
    }
    let mut end = start + 1;
    loop {
        end = memchr::memchr2(quote, b'\\', &json[end..]).map_or(json.len(), |found| end + found);
        if json.get(end) != Some(&b'\\') {
            return (
                json.len().min(end + 1),
                unescaped(&json[start + 1..end]),
                Quoting::JsonString,
            );
        }
        end = json.len().min(end + 2);
    }
}

/// The text between a string's quotes. Escapes that JSON does not know stay as they are.
pub(crate) fn unescaped(raw: &[u8]) -> Cow<'_, str> {
    let text = lossy(raw);
    if !text.contains('\\') {
        return text;
    }
    serde_json::from_str(&format!("\"{text}\"")).map_or(text, Cow::Owned)
}

fn short<'a>(text: &Cow<'a, str>) -> Cow<'a, str> {
    if text.len() > MAX_POINTER_BYTES {
        Cow::Borrowed("")
    } else {
        text.clone()
    }
}

impl<'a> Scanner<'a, '_> {
    /// Points at the value that starts now.
    fn advance(&mut self) {
        let Some(container) = self.open.last_mut() else {
            return self.pointer.clear();
        };
        self.pointer.truncate(container.pointer_length);
        if self.pointer.len() > MAX_POINTER_BYTES {
            return;
        }
        self.pointer.push('/');
        match (&mut container.index, &container.key) {
            (Some(index), _) => {
                self.pointer.push_str(itoa::Buffer::new().format(*index));
                *index += 1;
            }
            (None, Some(key)) if key.contains(['~', '/']) => {
                self.pointer
                    .push_str(&key.replace('~', "~0").replace('/', "~1"));
            }
            (None, key) => self.pointer.push_str(key.as_deref().unwrap_or_default()),
        }
    }

    fn enter(&mut self, is_array: bool) {
        if self.open.len() == MAX_DEPTH {
            self.too_deep += 1;
            return;
        }
        self.advance();
        let title = self.open.last().map(|outer| outer.value_key().clone());
        self.open.push(Container {
            pointer_length: self.pointer.len(),
            index: is_array.then_some(0),
            title: title.unwrap_or_default(),
            key: None,
        });
    }

    fn leave(&mut self) {
        match self.too_deep {
            0 => drop(self.open.pop()),
            _ => self.too_deep -= 1,
        }
    }

    fn key(&mut self, key: Cow<'a, str>, span: Range<usize>) {
        if is_data(&key) {
            (self.visit)(&Field::loose(&key, span, Quoting::JsonString));
        }
        if let Some(container) = self.open.last_mut() {
            container.key = Some(short(&key));
        }
    }

    fn leaf(&mut self, value: Cow<'a, str>, span: Range<usize>, quoting: Quoting) {
        self.advance();
        if quoting == Quoting::JsonBare && value == "null" {
            return;
        }
        let key = self
            .open
            .last()
            .map_or("", |container| container.value_key());
        (self.visit)(&Field {
            key,
            ..Field::new(Part::Json, &self.pointer, &value, span, quoting)
        });
        if let Some(container) = self.open.last_mut()
            && matches!(container.key.as_deref(), Some("name" | "key" | "field"))
        {
            container.title = short(&value);
        }
    }
}
