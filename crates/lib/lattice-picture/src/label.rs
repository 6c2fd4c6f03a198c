//! The few short lines that stand above and below a node.

use suite_cli::{counted, grouped};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::diagram::{Node, Picture};

/// The most names in one label.
const NAMES: usize = 4;
/// The most lines for one name.
const LINES: usize = 4;
/// The columns that the labels of one layer may take together, before they are wrapped.
const LAYER_COLUMNS: usize = 150;
const NARROWEST: usize = 12;
const WIDEST: usize = 36;

/// An object's name, or one line of a label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    pub text: String,
    pub chosen: bool,
}

pub(crate) struct Labels {
    pub above: Vec<Name>,
    pub below: Vec<Name>,
}

impl Labels {
    pub(crate) fn of(node: &Node, picture: &Picture) -> Self {
        let neighbours = picture
            .nodes
            .iter()
            .filter(|other| other.layer == node.layer);
        let columns = (LAYER_COLUMNS / neighbours.count()).clamp(NARROWEST, WIDEST);
        Self {
            above: attribute_lines(node, columns),
            below: object_lines(node, columns, picture.options.object),
        }
    }
}

fn plain(text: String) -> Name {
    Name {
        text,
        chosen: false,
    }
}

fn attribute_lines(node: &Node, columns: usize) -> Vec<Name> {
    let all = &node.attributes;
    let shown = if all.len() <= NAMES {
        all
    } else {
        &all[..NAMES - 1]
    };
    let mut lines: Vec<Name> = shown
        .iter()
        .flat_map(|name| wrapped(name, columns))
        .map(plain)
        .collect();
    lines.extend(more((all.len() - shown.len()) as u64));
    lines
}

/// Among many objects, only the chosen ones are worth naming.
fn object_lines(node: &Node, columns: usize, noun: &str) -> Vec<Name> {
    let few = node.object_count <= NAMES as u64;
    let shown: Vec<&Name> = if few {
        node.objects.iter().collect()
    } else {
        node.objects
            .iter()
            .filter(|name| name.chosen)
            .take(NAMES - 1)
            .collect()
    };
    let mut lines = Vec::new();
    for name in &shown {
        let chosen = name.chosen;
        lines.extend(
            wrapped(short_id(&name.text), columns)
                .into_iter()
                .map(|text| Name { text, chosen }),
        );
    }
    if shown.is_empty() && !few {
        lines.push(plain(counted(node.object_count, noun)));
    } else {
        lines.extend(more(node.object_count - shown.len() as u64));
    }
    lines
}

fn more(count: u64) -> Option<Name> {
    (count > 0).then(|| plain(format!("+{} more", grouped(count))))
}

/// A hash is known by its start.
fn short_id(name: &str) -> &str {
    let is_hash = name.len() >= 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { &name[..8] } else { name }
}

/// A name on one line of a description.
pub(crate) fn described(name: &str) -> String {
    legible(name, 120)
}

/// At most about `limit` characters from both ends, without those that XML
/// forbids or that would turn the text around.
fn legible(name: &str, limit: usize) -> String {
    let mut characters: Vec<char> = name.chars().collect();
    if characters.len() > limit {
        characters.splice(limit / 3..characters.len() - limit * 2 / 3, ['…']);
    }
    let is_unfit = |character: char| {
        character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    characters
        .into_iter()
        .map(|character| {
            if is_unfit(character) {
                '\u{fffd}'
            } else {
                character
            }
        })
        .collect()
}

/// Lines of at most `columns`, broken where words and path segments end. All but the first are
/// indented, so that a long name does not read as several.
fn wrapped(name: &str, columns: usize) -> Vec<String> {
    let name = legible(name, (columns - 2) * LINES);
    let mut rest = name.trim();
    let mut lines = Vec::new();
    let mut indent = "";
    while indent.len() + rest.width() > columns {
        let (line, after) = rest.split_at(break_point(rest, columns - indent.len()));
        lines.push(format!("{indent}{}", line.trim_end()));
        rest = after.trim_start();
        indent = " ";
    }
    lines.push(format!("{indent}{rest}"));
    lines
}

fn break_point(text: &str, columns: usize) -> usize {
    let (mut used, mut between_segments, mut within_one) = (0, None, None);
    for (at, character) in text.char_indices() {
        match character {
            _ if used < 3 => {}
            ' ' | '/' | '?' | '&' => between_segments = Some(at),
            '-' | '_' | '.' => within_one = Some(at),
            _ => {}
        }
        used += character.width().unwrap_or(1);
        if used > columns {
            return between_segments.or(within_one).unwrap_or(at);
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_break_between_segments() {
        assert_eq!(
            wrapped("GET /shop/cart/items", 12),
            ["GET /shop", " /cart/items"]
        );
        assert_eq!(wrapped("abcdefghijklmnop", 12), ["abcdefghijkl", " mnop"]);
    }

    #[test]
    fn very_long_names_keep_both_ends() {
        assert_eq!(
            legible("GET /a/very/long/path.html", 15),
            "GET /…/path.html"
        );
    }

    #[test]
    fn wide_characters_take_two_columns() {
        assert_eq!(wrapped("一二三四五六七八", 12), ["一二三四五六", " 七八"]);
    }
}
