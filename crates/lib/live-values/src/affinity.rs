//! Whether a field took its value from a place, or only happens to have the same.

use request_fields::{Field, Part, Syntax};
use suite_records::Request;
use suite_redaction::{Placeholder, words};

use crate::fields::name_of;
use crate::shape::{ID_WORDS, is_distinctive, is_id_name, is_number, may_vary};

/// Keys that wrap an object without saying what it is.
const WRAPPERS: [&str; 8] = [
    "data",
    "result",
    "node",
    "edge",
    "attribute",
    "payload",
    "response",
    "api",
];

/// A field of a recorded request.
pub(crate) struct Use {
    pub address: String,
    pub part: Part,
    pub key: String,
    /// After redaction.
    pub value: String,
    /// The keyed hash of the value as it was sent.
    pub tag: String,
    pub is_distinctive: bool,
}

impl Use {
    pub fn new(address: String, field: &Field, value: &str, tag: String) -> Self {
        Self {
            address,
            part: field.part,
            key: field.key.to_owned(),
            value: value.to_owned(),
            tag,
            is_distinctive: Placeholder::whole(value).is_some() || is_distinctive(value),
        }
    }
}

/// A place where an earlier response offered the same value.
pub(crate) struct Source<'a> {
    pub request: &'a Request,
    pub place: &'a str,
    /// Whether the place had other values too.
    pub listed: bool,
}

/// How sure the tie between a field and a place is. Later is surer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Affinity {
    /// Only the value speaks for it.
    Value,
    /// Both have one name, or name one kind of thing.
    Name,
    /// The request is the very link, or the field the very input.
    Exact,
    /// The place is where the application told of what it had just created.
    Created,
}

/// `path` is the shape of the path of the request that the field is in.
pub(crate) fn affinity(field: &Use, path: &str, source: &Source) -> Option<Affinity> {
    let (kind, detail) = source.place.split_once(':')?;
    let name = name_of(source.place);
    let is_exact = match kind {
        "link" | "location" => {
            detail.split_once('>') == Some((path, field.address.split('#').next()?))
        }
        "input" | "choice" => name == field.key && !matches!(field.part, Part::Path | Part::Header),
        "name" => field.part == Part::Name && name == field.key,
        _ => source.place == "header:etag" && field.address == "header:if-match",
    };
    // In `items[1]`, the number is as often a position as an id.
    if (field.part == Part::Name || kind == "name") && !is_exact {
        return field.is_distinctive.then_some(Affinity::Value);
    }
    let in_path = detail.contains(">path:");
    let takes_id = field.part == Part::Path || is_id_name(&field.key);
    let is_named_id = in_path || is_id_name(name);
    let is_same_kind = (is_named_id || (takes_id && !kinds_in(name).is_empty()))
        && is_same_kind(field, path, source);
    let offers_id = is_named_id || is_same_kind;
    let is_write = !["GET", "HEAD"].contains(&source.request.method.as_str());
    let is_created = is_write
        && !source.listed
        && offers_id
        && ["location", "json", "xml", "body", "header"].contains(&kind);
    // A word is an id only where the application has just said so.
    if !is_exact && !is_created && !field.is_distinctive && !may_vary(&field.value) {
        return None;
    }
    let is_long_number = is_number(&field.value) && field.value.len() >= 3;
    let is_telling =
        field.is_distinctive || (is_long_number && !source.listed && !field.value.ends_with("00"));
    if is_created && (is_exact || is_same_kind || field.is_distinctive) {
        Some(Affinity::Created)
    } else if is_exact {
        Some(Affinity::Exact)
    } else if is_same_kind || (is_telling && words(name) == words(&field.key)) {
        Some(Affinity::Name)
    } else {
        let is_unlikely_chance = is_created && takes_id && is_long_number;
        (field.is_distinctive || is_unlikely_chance).then_some(Affinity::Value)
    }
}

/// Whether both speak of one kind of thing, as `order_id`, `/orders/*` and `/order/id` do.
fn is_same_kind(field: &Use, path: &str, source: &Source) -> bool {
    let name = name_of(source.place);
    // A version is no id, though both belong to one thing.

    if counts_versions(name) != (field.part != Part::Path && counts_versions(&field.key)) {
        return false;
    }
    let offered = offered_kinds(source);
    let mut taken = kinds_in(&field.key);
    if field.part != Part::Path && taken.is_empty() && is_id_name(&field.key) {
        let outer = field
            .address
            .rsplit('/')
            .skip(1)
            .map(kinds_in)
            .find(|kinds| !kinds.is_empty() && kinds != &["json"]);
        taken = outer.unwrap_or_else(|| kinds_in(path));
    }
    let is_bare_name = field.part == Part::Path || is_id_name(&field.key) || taken.len() == 1;
    is_bare_name && taken.iter().any(|kind| offered.contains(kind))
}

pub(crate) fn counts_versions(name: &str) -> bool {
    words(name)
        .last()
        .is_some_and(|last| last.starts_with("ver") || last.starts_with("rev"))
}

fn offered_kinds(source: &Source) -> Vec<String> {
    let (kind, detail) = source.place.split_once(':').unwrap_or_default();
    let own = kinds_in(name_of(source.place));
    let around = match (kind, detail.split_once('>')) {
        ("link" | "location", Some((path, address))) => {
            match address.strip_prefix("path:").and_then(|at| at.parse().ok()) {
                Some(position) => path
                    .split('/')
                    .take(position)
                    .last()
                    .map(kinds_in)
                    .unwrap_or_default(),
                None => kinds_in(path),
            }
        }
        ("json", _) => {
            let outer = detail
                .rsplit('/')
                .map(kinds_in)
                .find(|kinds| !kinds.is_empty())
                .unwrap_or_default();
            // `items` may be what a listing calls anything.
            if outer == ["item"] {
                [outer, kinds_at_end(&source.request.target)].concat()
            } else {
                outer
            }
        }
        _ => Vec::new(),
    };
    [own, around]
        .into_iter()
        .find(|kinds| !kinds.is_empty())
        .unwrap_or_else(|| kinds_at_end(&source.request.target))
}

/// What a path ends in: `comment` for `/posts/3/comments`, `order` and `new` for `/orders/new`.
fn kinds_at_end(target: &str) -> Vec<String> {
    let (mut kinds, mut follows_id) = (Vec::new(), false);
    Syntax::Target.scan(target.as_bytes(), |field| {
        if field.part == Part::Path {
            let is_id = may_vary(field.value);
            if follows_id && !is_id {
                kinds.clear();
            }
            follows_id = is_id;
            kinds.extend(kinds_in(if is_id { "" } else { field.value }));
        }
    });
    kinds
}

/// The words that say what a thing is, in the singular.
pub(crate) fn kinds_in(name: &str) -> Vec<String> {
    let singular = |word: String| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if word.len() > 5 && word.ends_with("id") => word[..word.len() - 2].to_owned(),
        None => word.strip_suffix('s').unwrap_or(&word).to_owned(),
    };
    let telling = words(name)
        .into_iter()
        .filter(|word| !ID_WORDS.contains(&word.as_str()) && word.len() > 1);
    telling
        .map(singular)
        .filter(|word| !WRAPPERS.contains(&word.as_str()))
        .collect()
}
