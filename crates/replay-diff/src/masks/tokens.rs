//! Whether two values were both drawn at random, and are not two ids, codes or names.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use suite_redaction::{
    Placeholder, Role, Sensitivity, is_uuid, looks_like_token, sensitivity, words,
};

const SHORTEST_NAMED: usize = 6;
const SHORTEST_HEX: usize = 12;
const SHORTEST: usize = 16;
/// Product codes, vehicle numbers and most bank accounts are shorter.
const SHORTEST_IN_CAPITALS: usize = 24;

/// Fields that hold no secret, and a new value in each response.
const PER_RESPONSE_STEMS: [&str; 7] = [
    "viewstate",
    "eventvalidation",
    "requestid",
    "traceid",
    "spanid",
    "correlationid",
    "captcha",
];

static WORD: LazyLock<Regex> = LazyLock::new(|| crate::pattern("[A-Z]?[a-z]{2,}"));
static PLAIN_WORD: LazyLock<Regex> = LazyLock::new(|| crate::pattern("^[A-Z]?[a-z]+$"));
static AMOUNT: LazyLock<Regex> =
    LazyLock::new(|| crate::pattern("^[-+$]?[0-9][0-9.,]*[.,][0-9]{1,3}$"));

/// Under a name such as `nonce`, a short value is enough. An empty one, a word, an amount or a
/// template that was not filled in is not.
pub(super) fn are_named_tokens(name: &str, expected: &str, actual: &str) -> bool {
    let could_be_one = |value: &str| {
        let is_a_word = PLAIN_WORD.is_match(value);
        let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit());
        value.len() >= SHORTEST_NAMED
            && value.bytes().all(|byte| byte.is_ascii_graphic())
            && (!is_a_word || is_hex || value.len() >= SHORTEST)
            && !AMOUNT.is_match(value)
            && (!value.contains(['{', '[', '<']) || is_stand_in(value))
    };
    let is_constant = |value: &str| {
        !value.contains(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
            && value.len() < SHORTEST
            && is_made_of_words(&value.to_ascii_lowercase())
    };
    could_be_one(expected)
        && could_be_one(actual)
        && !(is_constant(expected) && is_constant(actual))
        && expected.len().max(actual.len()) <= 2 * expected.len().min(actual.len())
        && differing_bytes(expected, actual) > SHORTEST_NAMED / 2
        && names_a_token(name)
}

fn names_a_token(name: &str) -> bool {
    let joined = words(name).concat();
    match sensitivity(name) {
        Some(Sensitivity::Token | Sensitivity::TokenIfRandom) => true,
        Some(Sensitivity::Secret) => joined.contains("token"),
        _ => PER_RESPONSE_STEMS.iter().any(|stem| joined.contains(stem)),
    }
}

/// A replay writes a placeholder for a token that it used, and the other replay may not have.
pub(super) fn stands_for_token(expected: &str, actual: &str) -> bool {
    let fits = |value: &str| is_stand_in(value) || looks_like_token(value);
    (is_stand_in(expected) && fits(actual)) || (is_stand_in(actual) && fits(expected))
}

fn is_stand_in(value: &str) -> bool {
    Placeholder::find_all(value)
        .next()
        .is_some_and(|(span, placeholder)| {
            span.len() == value.len() && matches!(placeholder.role, Role::Token | Role::Cookie)
        })
}

pub(super) fn are_random(expected: &str, actual: &str) -> bool {
    let (shorter, longer) = (
        expected.len().min(actual.len()),
        expected.len().max(actual.len()),
    );
    // Two codes of one series share most of their characters.
    if shorter < SHORTEST_HEX || differing_bytes(expected, actual) < 4.max(shorter.min(24) / 4) {
        return false;
    }
    if is_uuid(expected) || is_uuid(actual) {
        return is_uuid(expected) && is_uuid(actual);
    }
    let both = || expected.bytes().chain(actual.bytes());
    let count = |test: fn(&u8) -> bool| both().filter(test).count();
    let (total, joiners) = (
        shorter + longer,
        count(|byte| !byte.is_ascii_alphanumeric()),
    );
    let has_its_length = if count(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) == total {
        shorter == longer
    } else if count(u8::is_ascii_lowercase) == 0 {
        // A bank account has few letters, and a product code has many dashes.
        shorter >= SHORTEST_IN_CAPITALS
            && count(u8::is_ascii_uppercase) * 8 > total
            && joiners * 10 < total
    } else {
        shorter >= SHORTEST
    };
    has_its_length
        && longer * 4 <= shorter * 5
        && joiners * 5 < total
        && both().all(|byte| byte.is_ascii_graphic())
        && (looks_like_token(expected) || looks_like_token(actual))
        && !(is_made_of_words(expected) && is_made_of_words(actual))
}

fn differing_bytes(first: &str, second: &str) -> usize {
    let differing = first
        .bytes()
        .zip(second.bytes())
        .filter(|(one, other)| one != other);
    differing.count() + first.len().abs_diff(second.len())
}

/// As `iPhone15ProMax256GB` is. Chance seldom fills half of a token with speakable words.
fn is_made_of_words(value: &str) -> bool {
    let vowels = |word: &str| {
        word.bytes()
            .filter(|byte| b"aeiouAEIOU".contains(byte))
            .count()
    };
    let is_speakable = |word: &&str| {
        let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
        !is_hex && word.len() >= 3 && vowels(word) * 10 >= word.len() * 3
    };
    let words = WORD
        .find_iter(value)
        .map(|word| word.as_str())
        .filter(is_speakable);
    words.map(str::len).sum::<usize>() * 2 >= value.len()
}

/// Texts in which a fresh token cannot occur. A value that does is stored, and so an id.
pub(crate) struct Elsewhere<'a> {
    /// The actual response, and the request as it was recorded.
    pub for_expected: Texts<'a>,
    /// The expected response.
    pub for_actual: Texts<'a>,
    /// The second replay of the expected version.
    pub repeated: Texts<'a>,
}

impl Elsewhere<'_> {
    pub(super) fn has(&self, expected: &str, actual: &str) -> bool {
        // Other tokens may last as long as a deployment, and no longer: an asset's hash does.
        let is_object_id =
            expected.len() == 24 && expected.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_id = is_uuid(expected) || is_object_id;
        let in_expected = own_piece(expected, actual).is_some_and(|piece| {
            self.for_expected.contain(piece) || (is_id && self.repeated.contain(piece))
        });
        in_expected
            || own_piece(actual, expected).is_some_and(|piece| self.for_actual.contain(piece))
    }
}

/// The longest word of a value that the other lacks. No escaping alters it.
fn own_piece<'a>(value: &'a str, other: &str) -> Option<&'a str> {
    let piece = long_words(value).max_by_key(|piece| piece.len())?;
    if other.contains(piece) {
        // Some UUIDs end in their machine's address.
        return long_words(value)
            .next()
            .filter(|first| !other.contains(first));
    }
    Some(piece)
}

fn long_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| word.len() >= 8)
}

/// Texts that are searched at first, and indexed once that has proved cheaper.
#[derive(Default)]
pub(crate) struct Texts<'a> {
    texts: Vec<&'a str>,
    searches: Cell<u32>,
    index: OnceCell<HashSet<&'a str>>,
}

impl<'a> FromIterator<&'a str> for Texts<'a> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(texts: I) -> Self {
        Self {
            texts: texts.into_iter().collect(),
            ..Self::default()
        }
    }
}

impl Texts<'_> {
    fn contain(&self, word: &str) -> bool {
        const SEARCHES_BEFORE_INDEX: u32 = 32;
        self.searches.set(self.searches.get().saturating_add(1));
        if self.searches.get() <= SEARCHES_BEFORE_INDEX {
            let finder = memchr::memmem::Finder::new(word);
            return self
                .texts
                .iter()
                .any(|text| finder.find(text.as_bytes()).is_some());
        }
        let words = || {
            self.texts
                .iter()
                .flat_map(|text| long_words(text))
                .collect()
        };
        self.index.get_or_init(words).contains(word)
    }
}
