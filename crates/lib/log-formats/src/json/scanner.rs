//! One pass over a JSON line that picks out the values with a known key.
//!
//! It is lenient where nginx's templates are: bytes that are not UTF-8, `\x` escapes, and bare `-` or nothing for a number.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::KeyMap;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::roles::{Role, Values};
use crate::scan::{self, equal, position};

const MAX_DEPTH: usize = 64;

/// A line's keys past this many, or longer than this, are taken for data and ignored.
const MAX_KEYS: usize = 4096;
const MAX_PATH_BYTES: usize = 256;

/// A key in its place among the objects.
#[derive(Default)]
struct Key {
    path: String,
    role: Role,
    /// The keys met so far inside its value.
    inner: HashMap<Box<[u8]>, usize>,
    /// The key that came next last time, with the punctuation around it. A server keeps to one order.
    next: Guess,
    first_inner: Guess,
}

#[derive(Default)]
struct Guess {
    text: Vec<u8>,
    key: usize,
}

/// The line itself, whose inner keys are those at the top.
const ROOT: usize = 0;
/// Stands for every key past the limits.
const OVERFLOW: usize = 1;

/// What the scanners of a source's earlier chunks knew. No result depends on it.
#[derive(Default)]
pub(crate) struct LearntKeys(Mutex<Vec<Vec<Key>>>);

impl LearntKeys {
    fn idle(&self) -> MutexGuard<'_, Vec<Vec<Key>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Remembers what each key means, so that its name is studied once.
pub(crate) struct Scanner<'o> {
    map: &'o KeyMap,
    learnt: &'o LearntKeys,
    keys: Vec<Key>,
}

impl Drop for Scanner<'_> {
    fn drop(&mut self) {
        self.learnt.idle().push(std::mem::take(&mut self.keys));
    }
}

impl<'o> Scanner<'o> {
    pub(crate) fn new(map: &'o KeyMap, learnt: &'o LearntKeys) -> Self {
        let keys = learnt.idle().pop().unwrap_or_default();
        Self { map, learnt, keys }
    }

    /// Gives what follows the object at the start of `line`.
    #[inline]
    pub(crate) fn read<'a>(
        &mut self,
        line: &'a [u8],
        values: &mut Values<'a>,
        details: &mut Details,
    ) -> Option<&'a [u8]> {
        loop {
            let is_fresh = self.keys.is_empty();
            if is_fresh {
                self.keys.resize_with(2, Key::default);
            }
            let mut pass = Pass {
                scanner: self,
                values,
                details,
            };
            let rest = pass.object(line, ROOT, 0).map(<[u8]>::trim_ascii_start);
            if self.keys.len() < MAX_KEYS {
                return rest;
            }
            self.keys.clear();
            if is_fresh {
                return rest;
            }
            // Other lines' keys have taken the room of this line's.
            *values = Values::new(Escapes::Json);
            details.clear();
        }
    }

    /// Reads `{"key":` or `,"key":`, and gives the key and the start of its value.
    #[inline(always)]
    fn next_key<'a>(
        &mut self,
        text: &'a [u8],
        outer: usize,
        previous: Option<usize>,
    ) -> Option<(usize, &'a [u8])> {
        let guess = self.guess(outer, previous);
        if !guess.text.is_empty() && scan::starts_with(text, &guess.text) {
            return Some((guess.key, &text[guess.text.len()..]));
        }
        self.unexpected_key(text, outer, previous)
    }

    #[inline(always)]
    fn guess(&mut self, outer: usize, previous: Option<usize>) -> &mut Guess {
        match previous {
            Some(previous) => &mut self.keys[previous].next,
            None => &mut self.keys[outer].first_inner,
        }
    }

    fn unexpected_key<'a>(
        &mut self,
        text: &'a [u8],
        outer: usize,
        previous: Option<usize>,
    ) -> Option<(usize, &'a [u8])> {
        let (name, rest) = string(text[1..].trim_ascii_start().strip_prefix(b"\"")?)?;
        let rest = rest.trim_ascii_start().strip_prefix(b":")?;
        let key = self.keys[outer]
            .inner
            .get(name)
            .copied()
            .unwrap_or_else(|| self.learn(name, outer));
        if key != OVERFLOW && previous != Some(OVERFLOW) {
            let guess = self.guess(outer, previous);
            guess.key = key;
            guess.text.clear();
            guess
                .text
                .extend_from_slice(&text[..text.len() - rest.len()]);
        }
        Some((key, rest))
    }

    #[cold]
    fn learn(&mut self, name: &[u8], outer: usize) -> usize {
        let outer_path = &self.keys[outer].path;
        if outer == OVERFLOW
            || self.keys.len() >= MAX_KEYS
            || outer_path.len() + name.len() > MAX_PATH_BYTES
        {
            return OVERFLOW;
        }
        let dot = if outer == ROOT { "" } else { "." };
        let path = format!("{outer_path}{dot}{}", String::from_utf8_lossy(name));
        let key = self.keys.len();
        self.keys.push(Key {
            role: self.map.role(&path),
            path,
            ..Key::default()
        });
        self.keys[outer].inner.insert(name.into(), key);
        key
    }
}

struct Pass<'s, 'o, 'a> {
    scanner: &'s mut Scanner<'o>,
    values: &'s mut Values<'a>,
    details: &'s mut Details,
}

impl<'a> Pass<'_, '_, 'a> {
    /// Each of these takes text that starts with a value, and gives what follows the value.
    fn object(&mut self, mut text: &'a [u8], outer: usize, depth: usize) -> Option<&'a [u8]> {
        if let Some(rest) = text[1..].trim_ascii_start().strip_prefix(b"}") {
            return Some(rest);
        }
        let mut previous = None;
        loop {
            let (key, rest) = self.scanner.next_key(text, outer, previous)?;
            text = self.value(rest, key, depth)?;
            if !text.starts_with(b",") {
                text = text.trim_ascii_start();
                if !text.starts_with(b",") {
                    return text.strip_prefix(b"}");
                }
            }
            previous = Some(key);
        }
    }

    #[inline(always)]
    fn value(&mut self, text: &'a [u8], key: usize, depth: usize) -> Option<&'a [u8]> {
        let (value, rest) = match text {
            [b'"', rest @ ..] => string(rest)?,
            [b'0'..=b'9', ..] => bare(text)?,
            // Nearly all of Caddy's headers are lists of one.
            [b'[', b'"', rest @ ..] => match string(rest)? {
                (value, [b']', rest @ ..]) => (value, rest),
                _ => return self.other_value(text, key, depth),
            },
            _ => return self.other_value(text, key, depth),
        };
        self.put(key, value);
        Some(rest)
    }

    fn other_value(&mut self, text: &'a [u8], key: usize, depth: usize) -> Option<&'a [u8]> {
        let text = text.trim_ascii_start();
        match text.first()? {
            b'{' | b'[' if depth == MAX_DEPTH => None,
            b'{' => self.object(text, key, depth + 1),
            b'[' => self.array(text, key, depth + 1),
            b'"' => self.value(text, key, depth),
            _ => {
                let (value, rest) = bare(text)?;
                if value != b"null" {
                    self.put(key, value);
                }
                Some(rest)
            }
        }
    }

    /// Each element counts as a value of the array's key, as Caddy's headers do.
    fn array(&mut self, mut text: &'a [u8], key: usize, depth: usize) -> Option<&'a [u8]> {
        loop {
            text = self.value(&text[1..], key, depth)?.trim_ascii_start();
            if !text.starts_with(b",") {
                return text.strip_prefix(b"]");
            }
        }
    }

    #[inline(always)]
    fn put(&mut self, key: usize, value: &'a [u8]) {
        self.values
            .put(&self.scanner.keys[key].role, value, self.details);
    }
}

/// The still escaped text of a string from after its opening quote, and what follows its closing one.
#[inline(always)]
pub(crate) fn string(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut end = 0;
    loop {
        end += scan::find(&text[end..], b'"')?;
        if !scan::ends_in_escape(&text[..end]) {
            return Some((&text[..end], &text[end + 1..]));
        }
        end += 1;
    }
}

/// A number or word. nginx lists one number for each upstream that it tried: `0.004, 0.002`.
#[inline(always)]
fn bare(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut end = 0;
    loop {
        end += position(&text[end..], |block| {
            equal(block, b',') | equal(block, b'}') | equal(block, b']')
        })?;
        if !matches!(text[end..], [b',', b' ', b'0'..=b'9' | b'-', ..]) {
            return Some((text[..end].trim_ascii_end(), &text[end..]));
        }
        end += 1;
    }
}
