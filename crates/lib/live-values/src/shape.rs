//! What stays the same in a value or a URL from one run to the next.

use std::borrow::Cow;
use std::sync::LazyLock;

use request_fields::{Field, Part, Syntax};
use suite_redaction::{is_placeholder, is_secret_name, looks_like_token, redact_target, words};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

/// Whether a value could be another in the next run. Plain words could not.
pub fn may_vary(value: &str) -> bool {
    if value.len() < 20 && is_lower_case_word(value.as_bytes()) {
        return false;
    }
    // Most text is numbers and capitalised words, which need none of the slower tests.
    match value.as_bytes() {
        [b'0'..=b'9', ..] => return true,
        [] | [_] => return false,
        [b'A'..=b'Z', rest @ ..] if rest.len() < 15 && is_lower_case_word(rest) => return false,
        _ => {}
    }
    let is_api_version = value.len() == 2 && value.starts_with('v');
    (value.contains(|c: char| c.is_ascii_digit()) && !is_api_version)
        || value.rfind('@').is_some_and(|at| at > 0)
        || (value.len() >= 6 && value.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || has_random_case(value)
        || looks_like_token(value)
        || is_placeholder(value)
}

/// Letters that are no hexadecimal number.
fn is_lower_case_word(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_lowercase) && text.iter().any(|&byte| byte > b'f')
}

/// In `getUserName` each capital starts a word. In `xKQzpW` it does not.
fn has_random_case(value: &str) -> bool {
    let is_mixed = value.contains(|c: char| c.is_ascii_lowercase())
        && value.contains(|c: char| c.is_ascii_uppercase());
    let after_capitals = value.split(|c: char| c.is_ascii_uppercase()).skip(1);
    let is_no_word = |rest: &&str| rest.len() < 2 || !rest.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    is_mixed
        && value.len() >= 5
        && !value.contains([' ', '.'])
        && after_capitals.filter(is_no_word).count() >= 2
}

pub(crate) fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether two equal values are the same thing, whatever their names. `1` and `19.99` are not.
pub(crate) fn is_distinctive(value: &str) -> bool {
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    let is_round = value.len() < 8 && value.ends_with("000");
    let is_long_number = is_number(value) && !is_round;
    let is_code = has_letter && !value.contains([' ', '\n']) && may_vary(value);
    value.len() >= 5 && (is_long_number || is_code || looks_like_token(value))
}

/// The last words of names whose values identify something, or a version of it.
pub(crate) const ID_WORDS: [&str; 17] = [
    "id",
    "ids",
    "pk",
    "uuid",
    "guid",
    "key",
    "number",
    "no",
    "ref",
    "reference",
    "slug",
    "handle",
    "version",
    "rev",
    "revision",
    "cursor",
    "etag",
];

pub(crate) fn is_id_name(name: &str) -> bool {
    words(name).last().is_some_and(|last| {
        ID_WORDS.contains(&last.as_str()) || (last.ends_with("id") && last.len() > 5)
    })
}

/// Whether a random value is more likely a token than the id of something.
pub(crate) fn may_be_token(part: Part, key: &str, value: &str) -> bool {
    part != Part::Path
        && looks_like_token(value)
        && !suite_redaction::is_uuid(value)
        && !is_id_name(key)
}

/// A hash of a text's letters, so that neither a date nor a count in it matters.
pub(crate) fn label<'a>(texts: impl IntoIterator<Item = &'a str>) -> u16 {
    let mut letters = String::with_capacity(64);
    for text in texts {
        if looks_like_token(text) && !text.contains('.') {
            continue;
        }
        for piece in text.split([' ', '\n', '.', '-', '_']) {
            if is_lower_case_word(piece.as_bytes()) && piece.len() < 20 {
                letters.push_str(piece);
            } else if !is_random_piece(piece) {
                letters.extend(piece.chars().filter(|c| c.is_alphabetic()));
            }
        }
    }
    xxh3_64(letters.as_bytes()) as u16
}

/// `issue17` has a word in it, and `a3f9` has none.
fn is_random_piece(piece: &str) -> bool {
    let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
    may_vary(word)
        || (word.len() < piece.len() && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// A request's own URL, on a host that stands for any.
pub(crate) fn own_url(target: &str) -> Url {
    static ROOT: LazyLock<Url> = LazyLock::new(|| Url::parse("http://host/").expect("a valid URL"));
    let (path, query) = target
        .split_once('?')
        .map_or((target, None), |(path, query)| (path, Some(query)));
    let mut url = ROOT.clone();
    url.set_path(path);
    url.set_query(query);
    url
}

/// The path and query that a link leads to.
pub(crate) fn resolve<'a>(base: &Url, link: &'a str) -> Option<Cow<'a, str>> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.?=&".contains(&byte);
    if link.starts_with('/')
        && link.bytes().all(is_plain)
        && !link.starts_with("//")
        && !link.contains("/.")
    {
        return Some(link.into());
    }
    let url = base
        .join(link)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))?;
    Some(
        url[url::Position::BeforePath..url::Position::AfterQuery]
            .to_owned()
            .into(),
    )
}

fn steady<'a>(field: &Field<'a>) -> &'a str {
    let is_word = field.value.len() <= 40
        && field
            .value
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c));
    let is_secret = field.part != Part::Path && suite_redaction::sensitivity(field.key).is_some();
    if is_word && !is_secret && !may_vary(field.value) {
        field.value
    } else {
        "*"
    }
}

/// `/orders/*/edit` for `/orders/17/edit?step=pay`.
pub fn path_shape(target: &str) -> String {
    let mut shape = String::with_capacity(target.len());
    Syntax::Target.scan(target.as_bytes(), |field| {
        if field.part == Part::Path {
            shape.extend(["/", steady(field)]);
        }
    });
    if shape.is_empty() {
        "/".to_owned()
    } else {
        shape
    }
}

/// `/orders/*/edit?step=pay` for `/orders/17/edit?step=pay`. Parameters come sorted.
pub(crate) fn target_shape(target: &str) -> String {
    let Some(query) = target.find('?').map(|at| &target[at..]) else {
        return path_shape(target);
    };
    let mut parameters = Vec::new();
    Syntax::Target.scan(query.as_bytes(), |field| {
        // A session id is in the URL only until the application has seen a cookie.
        if field.part == Part::Query && !is_secret_name(field.name) {
            let name = if is_distinctive(field.name) {
                "*"
            } else {
                field.name
            };
            parameters.push(format!("{name}={}", steady(field)));
        }
    });
    parameters.sort();
    let mark = if parameters.is_empty() { "" } else { "?" };
    path_shape(target) + mark + &parameters.join("&")
}

/// Where a response to `target` redirects, with `*` for whatever may vary and without a host.
pub fn redirect_shape(target: &str, location: &str) -> String {
    resolve(&own_url(target), location).map_or_else(
        || "*".to_owned(),
        |next| target_shape(&redact_target(&next, None)),
    )
}
