//! Turns the segments that a site's data names into variables, from the root down.
//!
//! Merging a node's children pools their subtrees, so that evidence adds up further down.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::Node;
use super::vocabulary::{self, is_action, is_code, words};
use crate::path::{ID, is_number, split_extension};
use crate::routes::{NUMBER, REST};

/// Extensions that choose a representation, and so stay in the template.
const KEPT_EXTENSIONS: [&str; 9] = [
    ".html", ".htm", ".xhtml", ".json", ".xml", ".rss", ".atom", ".csv", ".pdf",
];

/// What a node's place says about its children.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    /// Below `/api`, `/v2` or `/admin`.
    Interface,
    /// Below `/tags` or `/2025/03`.
    Collection,
    Other,
}

impl Place {
    fn below(trail: &[String]) -> Self {
        match trail {
            [] => Self::Root,
            [.., last] if vocabulary::is_interface(last) => Self::Interface,
            [.., last] if vocabulary::is_collection(last) => Self::Collection,
            [.., year, month] if year == NUMBER && month == NUMBER => Self::Collection,
            // A locale such as `/en` stands before the top-level sections.
            [locale] if locale.len() == 2 || locale.len() == 5 && locale.as_bytes()[2] == b'-' => {
                Self::Root
            }
            _ => Self::Other,
        }
    }

    /// How many children, and how much [`evidence`] among them, make a variable.
    fn needs(self) -> (usize, usize) {
        match self {
            Self::Collection => (2, 4),
            Self::Other => (3, 12),
            Self::Root => (12, 40),
            Self::Interface => (100, 400),
        }
    }
}

pub(super) fn generalise(node: &mut Node, trail: &mut Vec<String>) {
    let place = Place::below(trail);
    let is_hierarchy = trail
        .last()
        .is_some_and(|name| vocabulary::is_hierarchy(name));
    if matches!(place, Place::Collection | Place::Other) && is_open_ended(node, is_hierarchy) {
        let ends: Vec<_> = node
            .ends_below()
            .into_iter()
            .map(|(_, end)| end.clone())
            .collect();
        node.children.clear();
        let rest = node.children.entry(REST.to_owned()).or_default();
        return ends.into_iter().for_each(|end| rest.add(end));
    }
    merge_families(node);
    merge_data_names(node, place);
    for (name, child) in &mut node.children {
        trail.push(name.clone());
        generalise(child, trail);
        trail.pop();
    }
}

/// Whether all below is content of no fixed depth, like folders of files or nested categories.
fn is_open_ended(node: &Node, is_hierarchy: bool) -> bool {
    let ends = node.ends_below();
    let depths: BTreeSet<_> = ends.iter().map(|(trail, _)| trail.len()).collect();
    // A few children with much below them are the sections of a site.
    let (least_children, least_paths, least_depths) =
        if is_hierarchy { (1, 3, 2) } else { (10, 20, 3) };
    if node.children.len() < least_children
        || ends.len() < least_paths
        || depths.len() < least_depths
        || ends.iter().any(|(_, end)| end.has_writes)
    {
        return false;
    }
    let is_structure = |name: &&str| match is_hierarchy {
        true => {
            is_action(name) && split_extension(name).1.is_empty() || vocabulary::is_script(name)
        }
        false => is_folded(name) || is_code(name),
    };
    let structured = ends
        .iter()
        .filter(|(trail, _)| trail.iter().any(is_structure))
        .count();
    let last_names: BTreeSet<_> = ends.iter().map(|(trail, _)| trail.last()).collect();
    structured * 5 < ends.len() && last_names.len() * 4 >= ends.len() * 3
}

/// `issue12`, `issue13` and `issue20` become `issue{number}`.
fn merge_families(node: &mut Node) {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for name in node.children.keys() {
        let (stem, extension) = split_extension(name);
        let prefix = stem.trim_end_matches(|character: char| character.is_ascii_digit());
        let word = prefix.trim_end_matches(['-', '_']);
        let is_word = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
        if is_word && prefix != stem && !is_code(name) {
            families
                .entry(format!("{prefix}{NUMBER}{extension}"))
                .or_default()
                .push(name.clone());
        }
    }
    families.retain(|_, members| members.len() >= 3);
    let members: usize = families.values().map(Vec::len).sum();
    // Many families, or a few among many other names, are just names that end in digits.
    if families.len() < 8 && members * 2 >= data_names(node).count() {
        families
            .into_iter()
            .for_each(|(variable, members)| merge(node, &members, variable));
    }
}

pub(super) fn is_folded(name: &str) -> bool {
    name.starts_with(ID) || name.starts_with(NUMBER)
}

fn data_names(node: &Node) -> impl Iterator<Item = &String> {
    node.children
        .keys()
        .filter(|name| !name.contains('{') && !is_code(name))
}

fn merge_data_names(node: &mut Node, place: Place) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for name in data_names(node) {
        groups
            .entry(kept_extension(name))
            .or_default()
            .push(name.clone());
    }
    // The group without an extension comes last, since its variable also fits what others leave.
    let mut leftovers = Vec::new();
    for (extension, mut names) in groups.into_iter().rev() {
        keep_those_alike(node, &mut names, place);
        if !is_enough(node, &names, place) {
            leftovers.append(&mut names);
            continue;
        }
        let variable = variable_for(&names);
        if !variable.contains(NUMBER) {
            names.extend(stragglers(node, &names, extension, place));
            if extension.is_empty() && place != Place::Root {
                names.append(&mut leftovers);
            }
        }
        merge(node, &names, format!("{variable}{extension}"));
    }
}

fn kept_extension(name: &str) -> &'static str {
    let (_, extension) = split_extension(name);
    KEPT_EXTENSIONS
        .into_iter()
        .find(|kept| *kept == extension)
        .unwrap_or_default()
}

/// Leaves out the children that differ in shape from most: sections and actions among pages.
fn keep_those_alike(node: &Node, names: &mut Vec<String>, place: Place) {
    let share = |test: &dyn Fn(&String) -> bool| {
        names.iter().filter(|name| test(name)).count() * 100 / names.len()
    };
    let are_leaves = share(&|name| node.children[name].children.is_empty()) > 50;
    let are_read_only = share(&|name| node.children[name].has_writes()) < 10;
    let are_titles = place == Place::Root && share(&|name| words(name).len() > 1) > 50;
    let sharers = sharers_by_child_name(node, names);
    names.retain(|name| {
        let child = &node.children[name];
        let own_children = child
            .children
            .keys()
            .filter(|name| sharers[name.as_str()] == 1)
            .count();
        let is_section = match place {
            Place::Root => own_children >= 1,
            Place::Collection => false,
            _ => own_children >= 3,
        };
        let is_plain = evidence(name) == 1;
        let stands_out =
            are_leaves && is_section || are_read_only && child.has_writes() || are_titles;
        !(is_plain && stands_out
            || evidence(name) == 2 && is_action(name) && place != Place::Collection)
    });
}

fn sharers_by_child_name<'a>(node: &'a Node, names: &[String]) -> BTreeMap<&'a str, usize> {
    let mut sharers = BTreeMap::new();
    for below in names
        .iter()
        .flat_map(|name| node.children[name].children.keys())
    {
        *sharers.entry(below.as_str()).or_default() += 1;
    }
    sharers
}

/// How strongly a name speaks for data: a word 1, a few words 2, a title or a key 4.
fn evidence(name: &str) -> usize {
    let name = name.strip_suffix(kept_extension(name)).unwrap_or(name);
    let is_marked = name
        .bytes()
        .any(|byte| byte.is_ascii_digit() || b"%:@~+".contains(&byte));
    let is_shouted = name.len() >= 4 && name.bytes().all(|byte| byte.is_ascii_uppercase());
    match words(name).len() {
        _ if is_marked || is_shouted => 4,
        0 | 1 => 1,
        2 | 3 => 2,
        _ => 4,
    }
}

fn is_enough(node: &Node, names: &[String], place: Place) -> bool {
    // Resources of an API share `{id}` and `create`; only other shared names show one template.
    let share_pages = sharers_by_child_name(node, names)
        .into_iter()
        .any(|(below, sharers)| {
            sharers >= 3 && sharers * 2 >= names.len() && !is_folded(below) && !is_action(below)
        });
    let evidence: usize = names.iter().map(|name| evidence(name)).sum();
    let (least_names, least_evidence) = place.needs();
    names.len() >= least_names && evidence * if share_pages { 3 } else { 1 } >= least_evidence
}

fn variable_for(names: &[String]) -> String {
    let stems = || {
        names
            .iter()
            .map(|name| name.strip_suffix(kept_extension(name)).unwrap_or(name))
    };
    for separator in ['_', '-'] {
        if stems().all(|stem| {
            stem.rsplit_once(separator)
                .is_some_and(|(_, id)| is_number(id))
        }) {
            return format!("{{slug}}{separator}{NUMBER}");
        }
    }
    let phrases = stems().filter(|stem| words(stem).len() > 1).count();
    if phrases * 2 > names.len() {
        "{slug}"
    } else {
        "{name}"
    }
    .to_owned()
}

/// Siblings that belong to a variable though they are no evidence for it: ids, and among
/// many one-word names those that happen to be programmers' words too, like the tag `email`.
fn stragglers(node: &Node, names: &[String], extension: &str, place: Place) -> Vec<String> {
    let plain = names.iter().filter(|name| evidence(name) == 1).count();
    let takes_words = plain >= 12 && place != Place::Root;
    let belongs = |(name, child): &(&String, &Node)| {
        let is_page =
            child.children.is_empty() && !child.has_writes() && !vocabulary::is_script(name);
        kept_extension(name) == extension
            && (is_folded(name) && child.children.is_empty()
                || takes_words && is_page && is_code(name) && !is_action(name))
    };
    node.children
        .iter()
        .filter(belongs)
        .map(|(name, _)| name.clone())
        .collect()
}

fn merge(node: &mut Node, names: &[String], variable: String) {
    let mut merged = Node::default();
    for child in names.iter().filter_map(|name| node.children.remove(name)) {
        merged.absorb(child);
    }
    node.children.entry(variable).or_default().absorb(merged);
}
