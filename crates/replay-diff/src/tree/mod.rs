//! One kind of tree for all that is compared: headers, HTML, JSON and lines of text.

pub(crate) mod head;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod markup;
mod views;

use std::cell::{Cell, OnceCell};

use crate::masks::rough_hash;
use crate::rules::Rules;
use crate::{hash, mix};

/// Deeper documents are compared as lines of text.
pub(crate) const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Element,
    Attribute,
    Text,
    Object,
    Array,
    Scalar,
    Line,
    Header,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub role: Role,
    /// A tag, an attribute's or header's name, or a key.
    pub name: String,
    /// For the value of a form's field or a `meta`: the name under which the page gives it.
    pub alias: Option<String>,
    /// Its part of a place, with the separator before it.
    pub step: String,
    /// A hash of the step, less what differs between the pages of one template.
    pub shape: u64,
    pub value: String,
    /// For text that follows other text on its line: whether white space parts them.
    pub is_spaced: Option<bool>,
    /// Matched by name: attributes, members and headers.
    pub fields: Vec<Node>,
    /// Matched by order.
    pub children: Vec<Node>,
    pub unordered: Cell<bool>,
    /// A hash of all that it holds.
    pub exact: u64,
    rough: OnceCell<u64>,
}

impl Node {
    /// [`Self::sealed`] must follow, once it is filled.
    pub(crate) fn new(role: Role, name: impl Into<String>, step: String) -> Self {
        Self {
            role,
            name: name.into(),
            alias: None,
            shape: shape_of(&step),
            step,
            value: String::new(),
            is_spaced: None,
            fields: Vec::new(),
            children: Vec::new(),
            unordered: Cell::new(false),
            exact: 0,
            rough: OnceCell::new(),
        }
    }

    /// Seals it with a value, less what the rules' patterns match.
    pub(crate) fn holding(mut self, value: String, rules: &Rules) -> Self {
        self.value = rules.mask_patterns(value);
        self.sealed()
    }

    pub(crate) fn sealed(mut self) -> Self {
        self.fields.sort_by(|one, other| one.name.cmp(&other.name));
        self.exact = self.hashed(hash, |node| node.exact);
        self.exact ^= self
            .is_spaced
            .map_or(0, |is_spaced| 1 + u64::from(is_spaced));
        self
    }

    /// A hash that leaves out whatever may be noise.
    pub(crate) fn rough(&self) -> u64 {
        *self
            .rough
            .get_or_init(|| self.hashed(rough_hash, Self::rough))
    }

    /// The name that tells what kind of value it holds.
    pub(crate) fn field_name(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.name)
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.role == other.role && self.name == other.name
    }

    /// Whether a space before it came or went.
    pub(crate) fn is_respaced(&self, other: &Self) -> bool {
        matches!((self.is_spaced, other.is_spaced), (Some(old), Some(new)) if old != new)
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        self.fields.iter().chain(&self.children)
    }

    fn hashed(&self, of_value: fn(&str) -> u64, of_part: fn(&Self) -> u64) -> u64 {
        let value = if self.value.is_empty() {
            0
        } else {
            of_value(&self.value)
        };
        let own = mix(mix(self.role as u64, hash(&self.name)), value);
        self.parts().map(of_part).fold(own, mix)
    }
}

/// Digits are left out, since they number rows and items.
pub(crate) fn shape_of(step: &str) -> u64 {
    let kept = step.bytes().filter(|byte| !byte.is_ascii_digit());
    kept.fold(0, |shape, byte| {
        shape.wrapping_mul(31).wrapping_add(byte.into())
    })
}

/// A text as a list of its lines, line ends included.
pub(crate) fn lines(text: &str, rules: &Rules) -> Node {
    let mut root = Node::new(Role::Line, "", String::new());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let node = Node::new(Role::Line, "", format!("line {number}"));
        root.children.push(node.holding(line.to_owned(), rules));
    }
    root.sealed()
}
