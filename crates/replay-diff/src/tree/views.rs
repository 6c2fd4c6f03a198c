//! The narrower comparators: each is a view of a page that leaves the rest out.

use super::html::{INLINE, collapsed};
use super::{Node, Role};
use crate::rules::Rules;
use crate::settings::{Comparator, Settings};

const UNSEEN: [&str; 3] = ["script", "style", "template"];
const LINK_ATTRIBUTES: [&str; 4] = ["href", "src", "srcset", "poster"];
const FORM_ELEMENTS: [&str; 6] = ["form", "input", "select", "option", "textarea", "button"];
const FORM_ATTRIBUTES: [&str; 13] = [
    "action",
    "method",
    "enctype",
    "formaction",
    "name",
    "type",
    "value",
    "checked",
    "selected",
    "multiple",
    "disabled",
    "readonly",
    "required",
];

/// A tree with one branch for each comparator that was chosen.
pub(super) fn of(page: &Node, settings: &Settings) -> Node {
    let mut root = Node::new(Role::Element, "", String::new());
    for comparator in &settings.comparators {
        let mut view = Node::new(Role::Element, format!("{comparator:?}"), String::new());
        let found = &mut view.children;
        match comparator {
            Comparator::Text => text(page, found, &settings.rules),
            Comparator::Structure => *found = structure(page),
            Comparator::Forms => forms(page, found),
            Comparator::Links => links(page, found),
            Comparator::Raw | Comparator::All => {}
        }
        root.fields.push(view.sealed());
    }
    root.sealed()
}

/// A node with the same place and value, and no parts.
fn bare(node: &Node) -> Node {
    let mut bare = Node::new(node.role, node.name.clone(), node.step.clone());
    (bare.alias, bare.value) = (node.alias.clone(), node.value.clone());
    (bare.shape, bare.unordered) = (node.shape, node.unordered.clone());
    bare
}

fn elements(node: &Node) -> impl Iterator<Item = &Node> {
    node.children
        .iter()
        .filter(|child| child.role == Role::Element)
}

/// One node for the text of each block.
fn text(block: &Node, found: &mut Vec<Node>, rules: &Rules) {
    let mut words = String::new();
    let mut inner_blocks = Vec::new();
    gather_text(block, &mut words, &mut inner_blocks);
    let words = collapsed(&words);
    if !words.is_empty() {
        found.push(Node::new(Role::Text, "", block.step.clone()).holding(words, rules));
    }
    for inner in inner_blocks {
        text(inner, found, rules);
    }
}

fn gather_text<'a>(node: &'a Node, words: &mut String, inner_blocks: &mut Vec<&'a Node>) {
    for child in &node.children {
        if child.role == Role::Text {
            if child.is_spaced != Some(false) {
                words.push(' ');
            }
            words.push_str(&child.value);
        } else if INLINE.contains(&child.name.as_str()) {
            gather_text(child, words, inner_blocks);
        } else if !UNSEEN.contains(&child.name.as_str()) {
            inner_blocks.push(child);
        }
    }
}

fn structure(node: &Node) -> Vec<Node> {
    let tags_only = |element: &Node| {
        let mut copy = bare(element);
        copy.children = structure(element);
        copy.sealed()
    };
    elements(node).map(tags_only).collect()
}

fn forms(node: &Node, found: &mut Vec<Node>) {
    for element in elements(node) {
        if !FORM_ELEMENTS.contains(&element.name.as_str()) {
            forms(element, found);
            continue;
        }
        let mut control = bare(element);
        control.fields = attributes(element, &FORM_ATTRIBUTES).collect();
        if matches!(element.name.as_str(), "textarea" | "option") {
            control
                .children
                .extend(element.children.iter().map(|text| bare(text).sealed()));
        } else {
            forms(element, &mut control.children);
        }
        found.push(control.sealed());
    }
}

fn links(node: &Node, found: &mut Vec<Node>) {
    for element in elements(node) {
        for mut link in attributes(element, &LINK_ATTRIBUTES) {
            link.step.insert_str(0, &element.step);
            found.push(link);
        }
        links(element, found);
    }
}

fn attributes<'a>(element: &'a Node, names: &'a [&str]) -> impl Iterator<Item = Node> + 'a {
    let wanted = element
        .fields
        .iter()
        .filter(|field| names.contains(&field.name.as_str()));
    wanted.map(|field| bare(field).sealed())
}
