//! Nodes as text again, to show what was removed or added.

use super::{Node, Role};

/// Rendering stops soon after this many bytes.
const ENOUGH: usize = 2000;

pub(crate) fn of_all(nodes: &[&Node]) -> String {
    let mut out = String::new();
    write_all(nodes.iter().copied(), &mut out);
    out
}

/// The last words that a reader sees in a node.
pub(crate) fn last_text(node: &Node) -> Option<&str> {
    match node.role {
        Role::Text => Some(&node.value),
        Role::Element if !matches!(node.name.as_str(), "script" | "style" | "head") => {
            node.children.iter().rev().take(3).find_map(last_text)
        }
        _ => None,
    }
}

fn write_all<'a>(nodes: impl Iterator<Item = &'a Node>, out: &mut String) {
    for (at, node) in nodes.enumerate() {
        if out.len() > ENOUGH {
            return;
        }
        if at > 0 {
            out.push_str(match node.role {
                Role::Object | Role::Array | Role::Scalar | Role::Header => ", ",
                Role::Line => "",
                Role::Element | Role::Attribute | Role::Text => " ",
            });
        }
        write(node, out);
    }
}

fn write(node: &Node, out: &mut String) {
    let name = &node.name;
    let value = &node.value[..node.value.floor_char_boundary(ENOUGH)];
    if matches!(node.role, Role::Object | Role::Array | Role::Scalar) && !name.is_empty() {
        out.extend(["\"", name, "\": "]);
    }
    match node.role {
        Role::Text | Role::Line | Role::Scalar => out.push_str(value),
        Role::Header => out.extend([name, ": ", value]),
        Role::Attribute => out.extend([name, "=\"", value, "\""]),
        Role::Object | Role::Array => {
            let [open, close] = if node.role == Role::Object {
                ['{', '}']
            } else {
                ['[', ']']
            };
            out.push(open);
            write_all(node.parts(), out);
            out.push(close);
        }
        Role::Element => {
            out.extend(["<", name, if node.fields.is_empty() { "" } else { " " }]);
            write_all(node.fields.iter(), out);
            out.push('>');
            if !node.children.is_empty() {
                write_all(node.children.iter(), out);
                out.extend(["</", name, ">"]);
            }
        }
    }
}
