//! Made-up e-mail addresses.
//!
//! A request is redacted before its session is known, so an address first gets a mark that is its
//! hash. A hash lets a reader test guesses. In a finished session, each mark therefore gives way
//! to a number that comes from the rest of that session.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use memchr::memmem::Finder;
use xxhash_rust::xxh3::xxh3_64;

const PREFIX: &str = "user-";
const MARK_DIGITS: usize = 12;
const DOMAIN: &str = "example.com";

static PREFIXES: LazyLock<Finder> = LazyLock::new(|| Finder::new(PREFIX));
static BINARY_BODIES: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"{"base64":""#));

/// The address that stands in for a real one whose hash is `mark`.
pub fn made_up_email(mark: u64) -> String {
    format!("{PREFIX}{}@{DOMAIN}", digits(mark))
}

fn digits(mark: u64) -> String {
    format!("{:0MARK_DIGITS$x}", mark % (1 << (4 * MARK_DIGITS)))
}

/// Whether a text is a made-up address, with its `@` escaped or not.
pub fn is_made_up_email(text: &str) -> bool {
    text.starts_with(PREFIX) && text.ends_with(DOMAIN) && mark_after(text.as_bytes(), 0).is_some()
}

/// The digits of the made-up address that starts here, if one does.
fn mark_after(text: &[u8], start: usize) -> Option<Range<usize>> {
    let mark = start + PREFIX.len()..start + PREFIX.len() + MARK_DIGITS;
    let mut rest = text.get(mark.end..)?;
    // Each level of nesting escapes the `@` once more.
    if let Some(escaped) = rest.strip_prefix(b"%") {
        rest = escaped;
        while let Some(inner) = rest.strip_prefix(b"25") {
            rest = inner;
        }
        rest = rest.strip_prefix(b"40")?;
    } else {
        rest = rest.strip_prefix(b"@")?;
    }
    let is_made_up =
        rest.starts_with(DOMAIN.as_bytes()) && text[mark.clone()].iter().all(u8::is_ascii_hexdigit);
    is_made_up.then_some(mark)
}

/// Gives the made-up addresses in a session's JSON numbers that say nothing of the real ones.
/// Equal addresses stay equal, others differ, and so do those of other sessions.
pub fn renumber_emails(session: &mut [u8]) {
    let mut ranks = HashMap::new();
    replace_marks(session, &mut |mark| {
        let next = ranks.len() as u64;
        *ranks.entry(mark).or_insert(next)
    });
    if !ranks.is_empty() {
        let first = xxh3_64(session);
        replace_marks(session, &mut |rank| first.wrapping_add(rank));
    }
}

/// Makes all made-up addresses in a text one, for comparing sessions, which each have their own.
pub fn level_emails(text: &mut String) {
    if PREFIXES.find(text.as_bytes()).is_some() {
        let mut bytes = std::mem::take(text).into_bytes();
        replace_plain_marks(&mut bytes, &mut |_| 0);
        *text = String::from_utf8_lossy(&bytes).into_owned();
    }
}

fn replace_marks(json: &mut [u8], new: &mut dyn FnMut(u64) -> u64) {
    replace_plain_marks(json, new);
    let mut at = 0;
    while let Some(found) = BINARY_BODIES.find(&json[at..]) {
        let start = at + found + BINARY_BODIES.needle().len();
        at = start + memchr::memchr(b'"', &json[start..]).unwrap_or(0);
        if let Ok(mut body) = STANDARD.decode(&json[start..at])
            && replace_plain_marks(&mut body, new)
        {
            json[start..at].copy_from_slice(STANDARD.encode(body).as_bytes());
        }
    }
}

/// Tells whether there were any.
fn replace_plain_marks(text: &mut [u8], new: &mut dyn FnMut(u64) -> u64) -> bool {
    let (mut at, mut has_changed) = (0, false);
    while let Some(found) = PREFIXES.find(&text[at..]) {
        if let Some(span) = mark_after(text, at + found)
            && let Ok(mark) = u64::from_str_radix(&String::from_utf8_lossy(&text[span.clone()]), 16)
        {
            text[span].copy_from_slice(digits(new(mark)).as_bytes());
            has_changed = true;
        }
        at += found + PREFIX.len();
    }
    has_changed
}
