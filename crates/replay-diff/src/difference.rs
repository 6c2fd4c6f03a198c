//! A change as a finding shows it, with the keys by which findings are grouped.

use std::ops::Range;

use suite_cli::{end_of, start_of};
use suite_records::Excerpt;

use crate::align::{Change, Pair, What};
use crate::masks::{Edit, common_prefix};
use crate::tree::{Node, Role, head, markup};
use crate::{hash, mix};

const CONTEXT_CHARACTERS: usize = 60;
const CHANGED_CHARACTERS: usize = 400;
/// How many of a node's nearest ancestors tell which template it comes from.
const TEMPLATE_STEPS: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub kind: &'static str,
    pub place: String,
    pub expected: Excerpt,
    pub actual: Excerpt,
    /// Equal where the same value changed in the same way.
    pub value_key: u64,
    /// Equal where the same spot of a template changed, in whatever way.
    pub place_key: u64,
    /// Whether the same change on another page is the same finding.
    pub is_telling: bool,
}

impl Difference {
    /// A difference of a whole exchange, such as its status.
    pub(crate) fn whole(kind: &'static str, place: &str, expected: &str, actual: &str) -> Self {
        Self {
            kind,
            place: place.to_owned(),
            expected: excerpt(expected, 0..expected.len()),
            actual: excerpt(actual, 0..actual.len()),
            value_key: [kind, expected, actual].map(hash).into_iter().fold(0, mix),
            place_key: hash(kind),
            is_telling: false,
        }
    }

    pub(crate) fn of(change: &Change) -> Self {
        match &change.what {
            What::Value(edits) => Self::of_value(change, edits),
            What::Spacing => Self::of_spacing(change),
            What::Parts { removed, added } => Self::of_parts(change, removed, added),
            What::Order { expected, actual } => Self {
                kind: "order",
                place: place(&change.trail, None),
                place_key: mix(template(&change.trail), hash("order")),
                is_telling: false,
                ..Self::of_parts(change, expected, actual)
            },
        }
    }

    fn of_value(change: &Change, edits: &[Edit]) -> Self {
        let (old, new) = change.nodes();
        let (first, last) = (&edits[0], &edits[edits.len() - 1]);
        let mut expected = excerpt(&old.value, first.expected.start..last.expected.end);
        let mut actual = excerpt(&new.value, first.actual.start..last.actual.end);
        if old.role == Role::Text && expected.before.is_empty() && actual.before.is_empty() {
            expected.before = text_before(change.trail.iter().map(|pair| pair.0));
            actual.before = text_before(change.trail.iter().map(|pair| pair.1));
        }
        let mut values: Vec<_> = edits
            .iter()
            .map(|edit| {
                [
                    &old.value[edit.expected.clone()],
                    &new.value[edit.actual.clone()],
                ]
            })
            .collect();
        values.dedup();
        // `1` to `2`, or `true` to `false`, may be two unrelated changes in two places.
        let is_telling =
            |value: &&str| value.len() >= 3 && !["true", "false", "null"].contains(value);
        let place_key = template(&change.trail);
        let is_telling = values.iter().flatten().any(is_telling);
        let scope = if is_telling { 0 } else { place_key };
        Self {
            kind: kind_of(old),
            place: place(&change.trail, None),
            expected,
            actual,
            value_key: values.into_iter().flatten().map(hash).fold(scope, mix),
            place_key,
            is_telling,
        }
    }

    fn of_spacing(change: &Change) -> Self {
        let (old, new) = change.nodes();
        let before = text_before(change.trail.iter().map(|pair| pair.0));
        let side = |node: &Node| Excerpt {
            before: before.trim_end().to_owned(),
            changed: " ".repeat(usize::from(node.is_spaced == Some(true))),
            after: start_of(&node.value, CONTEXT_CHARACTERS),
        };
        let place_key = mix(template(&change.trail), hash("spacing"));
        Self {
            kind: "text",
            place: place(&change.trail, None),
            expected: side(old),
            actual: side(new),
            value_key: place_key,
            place_key,
            is_telling: false,
        }
    }

    fn of_parts(change: &Change, removed: &[&Node], added: &[&Node]) -> Self {
        let first = removed.iter().chain(added).next().copied();
        let (old, new) = (markup::of_all(removed), markup::of_all(added));
        let differing = differing_words(&old, &new);
        let key =
            |of: fn(&Node) -> u64, nodes: &[&Node]| nodes.iter().map(|node| of(node)).fold(0, mix);
        let first_shape = |nodes: &[&Node]| key(|node| node.shape, &nodes[..nodes.len().min(1)]);
        let parent = change.nodes().0;
        Self {
            kind: kind_of(first.unwrap_or(parent)),
            // The root is its own parent when it changes its type.
            place: place(
                &change.trail,
                first.filter(|first| !std::ptr::eq(*first, parent)),
            ),
            expected: excerpt(&old, differing.expected),
            actual: excerpt(&new, differing.actual),
            value_key: mix(
                mix(parent.shape, key(Node::rough, removed)),
                key(Node::rough, added),
            ),
            place_key: mix(
                mix(template(&change.trail), first_shape(removed)),
                first_shape(added),
            ),
            is_telling: true,
        }
    }

    /// Two bodies that are not parsed, shown at their first difference after these offsets.
    pub(crate) fn of_raw(expected: &str, actual: &str, [old_from, new_from]: [usize; 2]) -> Self {
        let (passed, expected) = expected.split_at(old_from);
        let actual = &actual[new_from..];
        let same = expected.floor_char_boundary(common_prefix(expected, actual));
        let start = expected[..same]
            .rfind('\n')
            .map_or(0, |line_end| line_end + 1);
        let [old, new] =
            [expected, actual].map(|text| text[start..].split_inclusive('\n').next().unwrap_or(""));
        let differing = differing_words(old, new);
        let line_ends = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let place = format!(
            "line {}",
            line_ends(passed) + line_ends(&expected[..start]) + 1
        );
        Self {
            expected: excerpt(old, differing.expected.clone()),
            actual: excerpt(new, differing.actual.clone()),
            ..Self::whole(
                "body",
                &place,
                &old[differing.expected],
                &new[differing.actual],
            )
        }
    }
}

fn kind_of(node: &Node) -> &'static str {
    match node.role {
        Role::Element => "structure",
        Role::Attribute => "attribute",
        Role::Text => "text",
        Role::Object | Role::Array | Role::Scalar => "json",
        Role::Line => "body",
        Role::Header if head::is_redirect(&node.name) => "redirect",
        Role::Header => "header",
    }
}

/// A selector from the nearest element that has an id, or a JSON path.
pub(crate) fn place(trail: &[Pair], last: Option<&Node>) -> String {
    let nodes: Vec<_> = trail.iter().map(|pair| pair.0).chain(last).collect();
    let is_anchor = |node: &&Node| {
        node.role == Role::Element && (node.name == "body" || node.step.contains('#'))
    };
    let start = nodes.iter().rposition(is_anchor).unwrap_or(0);
    let steps: String = nodes[start..]
        .iter()
        .map(|node| node.step.as_str())
        .collect();
    steps.trim_start_matches([' ', '>']).to_owned()
}

fn template(trail: &[Pair]) -> u64 {
    // The classes of `html` and `body` name the page, not the template.
    let nodes = trail.iter().rev().map(|pair| pair.0);
    let inner = nodes
        .take_while(|node| node.role != Role::Element || !matches!(&*node.name, "body" | "html"));
    inner
        .take(TEMPLATE_STEPS)
        .map(|node| node.shape)
        .fold(0, mix)
}

/// For a value that stands alone in its element, the words before that element.
fn text_before<'t>(trail: impl Iterator<Item = &'t Node>) -> String {
    let trail: Vec<_> = trail.collect();
    let found = trail.windows(2).rev().take(3).find_map(|step| {
        let siblings = &step[0].children;
        let earlier = &siblings[..siblings.element_offset(step[1])?];
        earlier.iter().rev().take(3).find_map(markup::last_text)
    });
    found.map_or_else(String::new, |text| {
        format!("{} ", end_of(text, CONTEXT_CHARACTERS))
    })
}

/// What is left of two texts without the whole words that they share at both ends.
fn differing_words(old: &str, new: &str) -> Edit {
    let in_word = |c: char| c.is_alphanumeric() || c == '.';
    let same = old.floor_char_boundary(common_prefix(old, new));
    let start = old[..same].trim_end_matches(in_word).len();
    let from_end = old[start..].chars().rev().zip(new[start..].chars().rev());
    let shared: usize = from_end
        .take_while(|(one, other)| one == other)
        .map(|(one, _)| one.len_utf8())
        .sum();
    let shared = old[old.len() - shared..].trim_start_matches(in_word).len();
    Edit {
        expected: start..old.len() - shared,
        actual: start..new.len() - shared,
    }
}

fn excerpt(text: &str, changed: Range<usize>) -> Excerpt {
    let is_cut = text[changed.clone()]
        .chars()
        .nth(CHANGED_CHARACTERS)
        .is_some();
    Excerpt {
        before: end_of(&text[..changed.start], CONTEXT_CHARACTERS),
        after: if is_cut {
            String::new()
        } else {
            start_of(&text[changed.end..], CONTEXT_CHARACTERS)
        },
        changed: start_of(&text[changed], CHANGED_CHARACTERS),
    }
}
