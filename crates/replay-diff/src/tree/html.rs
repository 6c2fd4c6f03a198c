//! HTML as the document that a browser builds. Comments, runs of white space, quoting, entities
//! and the order of attributes and classes do not count.

use std::sync::LazyLock;

use html5ever::tendril::TendrilSink;
use regex::Regex;
use scraper::{ElementRef, Html, HtmlTreeSink};

use super::{MAX_DEPTH, Node, Role, shape_of, views};
use crate::rules::Rules;
use crate::settings::{Comparator, Settings};

/// How many siblings on each side are checked for a twin that makes a step ambiguous.
const NEIGHBOURS: usize = 8;

/// Elements that a line of text runs through.
pub(super) const INLINE: [&str; 23] = [
    "a", "abbr", "b", "bdi", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "label",
    "mark", "q", "s", "small", "span", "strong", "sub", "sup", "time", "u",
];

/// Group 1 is a tag that a parser keeps only inside a table.
static TABLE_TAG: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(r"(?i-u)<(?:html|table|(caption|col|colgroup|thead|tbody|tfoot|tr|td|th))[\s/>]")
});

/// `None` for a page that is nested too deeply.
pub(crate) fn tree(text: &str, settings: &Settings) -> Option<Node> {
    let document = parse(text)?;
    let mut root = Node::new(Role::Element, "", String::new());
    let doctype = document
        .tree
        .root()
        .children()
        .find_map(|node| node.value().as_doctype());
    if let Some(doctype) = doctype {
        let node = Node::new(Role::Attribute, "doctype", " > doctype".to_owned());
        let value = format!("{} {}", doctype.name(), doctype.public_id());
        root.fields
            .push(node.holding(value.trim().to_owned(), &settings.rules));
    }
    root.children.push(element(
        document.root_element(),
        Nesting::default(),
        &mut None,
        &settings.rules,
    )?);
    if settings.comparators.contains(&Comparator::All) {
        return Some(root.sealed());
    }
    Some(views::of(&root, settings))
}

/// The parser's time grows with the square of the depth, and misnested tags can multiply
/// nodes, so both are checked as it goes.
fn parse(mut text: &str) -> Option<Html> {
    const CHUNK_BYTES: usize = 4096;
    let most_nodes = text.len() + 16;
    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, html5ever::ParseOpts::default());
    if has_loose_table_parts(text) {
        parser.process("<table>".into());
    }
    while !text.is_empty() {
        let chunk;
        (chunk, text) = text.split_at(text.floor_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let mut nodes = so_far.tree.nodes();
        if nodes.len() > most_nodes || nodes.next_back()?.ancestors().count() > MAX_DEPTH {
            return None;
        }
    }
    Some(parser.finish())
}

/// As a fragment has that a script puts into a table. As a document, it would lose those tags.
fn has_loose_table_parts(text: &str) -> bool {
    let first = TABLE_TAG.captures(text);
    first.is_some_and(|tag| tag.get(1).is_some())
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    keeps_space: bool,
}

/// `None` at the start of a line, and else whether white space has come since its last word.
type Spacing = Option<bool>;

fn element(
    source: ElementRef,
    outer: Nesting,
    spacing: &mut Spacing,
    rules: &Rules,
) -> Option<Node> {
    if outer.depth > MAX_DEPTH {
        return None;
    }
    let tag = source.value().name();
    let inner = Nesting {
        depth: outer.depth + 1,
        keeps_space: outer.keeps_space || matches!(tag, "pre" | "textarea"),
    };
    let mut node = Node::new(Role::Element, tag, String::new());
    (node.step, node.shape) = step(source);
    node.fields = attributes(source, rules);
    node.children = if INLINE.contains(&tag) {
        children(source, inner, spacing, rules)?
    } else {
        *spacing = None;
        children(source, inner, &mut None, rules)?
    };
    node.unordered.set(
        rules
            .unordered_elements
            .iter()
            .any(|rule| rule.matches(&source)),
    );
    Some(node.sealed())
}

fn step(source: ElementRef) -> (String, u64) {
    let tag = source.value().name();
    let class = source
        .attr("class")
        .and_then(|classes| classes.split_ascii_whitespace().next());
    let general = match (source.attr("name"), class) {
        (Some(name), _) => format!(" > {tag}[name=\"{name}\"]"),
        (None, Some(class)) => format!(" > {tag}.{class}"),
        (None, None) => format!(" > {tag}"),
    };
    let shape = shape_of(&general);
    match source.attr("id").filter(|id| !id.is_empty()) {
        Some(id) => (format!(" > {tag}#{id}"), shape),
        None => (general, shape),
    }
}

fn attributes(source: ElementRef, rules: &Rules) -> Vec<Node> {
    let kept = source
        .value()
        .attrs()
        .filter(|(name, _)| !rules.ignores(&source, Some(name)));
    let attribute = |(name, value): (&str, &str)| {
        let mut node = Node::new(Role::Attribute, name, format!(" @{name}"));
        if matches!(name, "value" | "content") {
            node.alias = source.attr("name").or(source.attr("id")).map(str::to_owned);
        }
        if name != "class" {
            return node.holding(value.to_owned(), rules);
        }
        let mut classes: Vec<_> = value.split_ascii_whitespace().collect();
        classes.sort_unstable();
        node.holding(classes.join(" "), rules)
    };
    kept.map(attribute).collect()
}

fn children(
    source: ElementRef,
    nesting: Nesting,
    spacing: &mut Spacing,
    rules: &Rules,
) -> Option<Vec<Node>> {
    // A template keeps its content in a fragment of its own.
    let holder = source
        .first_child()
        .filter(|first| first.value().is_fragment());
    let mut children = Vec::new();
    let mut positions = Vec::new();
    let mut position = 0;
    let mut text = String::new();
    for child in holder.unwrap_or(*source).children() {
        if let Some(more) = child.value().as_text() {
            text.push_str(more);
        } else if let Some(child) = ElementRef::wrap(child) {
            position += 1;
            if !rules.ignores(&child, None) {
                children.extend(take_text(&mut text, nesting, spacing, rules));
                positions.push((children.len(), position));
                children.push(element(child, nesting, spacing, rules)?);
            }
        }
    }
    children.extend(take_text(&mut text, nesting, spacing, rules));
    number_twins(&mut children, &positions);
    Some(children)
}

fn take_text(
    text: &mut String,
    nesting: Nesting,
    spacing: &mut Spacing,
    rules: &Rules,
) -> Option<Node> {
    let is_space = |character: char| character.is_ascii_whitespace();
    let is_spaced = spacing.map(|is_spaced| is_spaced || text.starts_with(is_space));
    let value = if nesting.keeps_space {
        text.clone()
    } else {
        collapsed(text)
    };
    *spacing = if value.is_empty() {
        is_spaced
    } else {
        Some(text.ends_with(is_space))
    };
    text.clear();
    (!value.is_empty()).then(|| {
        let mut node = Node::new(Role::Text, "", String::new());
        node.is_spaced = is_spaced.filter(|_| !nesting.keeps_space);
        node.holding(value, rules)
    })
}

pub(super) fn collapsed(text: &str) -> String {
    let mut words = text.split_ascii_whitespace();
    let mut joined = String::with_capacity(text.trim_ascii().len());
    joined.extend(words.next());
    words.for_each(|word| joined.extend([" ", word]));
    joined
}

/// `elements` holds each element's index in `children` and its position among its siblings.
fn number_twins(children: &mut [Node], elements: &[(usize, usize)]) {
    let has_twin = |(at, (index, _)): &(usize, &(usize, usize))| {
        let nearby =
            &elements[at.saturating_sub(NEIGHBOURS)..elements.len().min(at + NEIGHBOURS + 1)];
        nearby
            .iter()
            .any(|(other, _)| other != index && children[*other].step == children[*index].step)
    };
    let twins: Vec<_> = elements.iter().enumerate().filter(has_twin).collect();
    for (_, (index, position)) in twins {
        children[*index]
            .step
            .push_str(&format!(":nth-child({position})"));
    }
}
