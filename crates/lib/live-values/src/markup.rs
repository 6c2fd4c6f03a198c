//! The start tags and texts of HTML, with their entities undone. No tree is built.

use std::borrow::Cow;
use std::convert::Infallible;

use html5gum::{Emitter, Error, State, Tokenizer, naive_next_state};
use request_fields::lossy;

pub(crate) trait Visitor {
    fn tag(&mut self, tag: &Tag);

    /// `after` names the tag before the text, and is empty if that was an end tag.
    fn text(&mut self, after: &[u8], text: &[u8]);
}

#[derive(Default)]
pub(crate) struct Tag {
    /// In lower case, as the names of attributes are.
    pub name: Vec<u8>,
    /// The names and values of the attributes, one after the other.
    bytes: Vec<u8>,
    /// Where each attribute starts, where its value does, and where it ends.
    attributes: Vec<[usize; 3]>,
}

impl Tag {
    pub fn attributes(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let spans = self.attributes.iter();
        spans.map(|&[start, value, end]| (&self.bytes[start..value], &self.bytes[value..end]))
    }

    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let (_, value) = self.attributes().find(|(own, _)| *own == name.as_bytes())?;
        Some(lossy(value))
    }
}

pub(crate) fn read(html: &[u8], visitor: &mut impl Visitor) {
    let collector = Collector {
        visitor,
        tag: Tag::default(),
        is_start: false,
        is_self_closing: false,
        last_start: Vec::new(),
        text: Vec::new(),
    };
    let Ok(()) = Tokenizer::new_with_emitter(html, collector).finish();
}

struct Collector<'v, V> {
    visitor: &'v mut V,
    tag: Tag,
    is_start: bool,
    is_self_closing: bool,
    last_start: Vec<u8>,
    text: Vec<u8>,
}

impl<V: Visitor> Collector<'_, V> {
    fn start(&mut self, is_start: bool) {
        (self.is_start, self.is_self_closing) = (is_start, false);
        self.tag.name.clear();
        self.tag.bytes.clear();
        self.tag.attributes.clear();
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.visitor.text(&self.last_start, &self.text);
            self.text.clear();
        }
    }

    /// Moves the last attribute's bounds from this one on past the new bytes.
    fn extend_attribute(&mut self, bytes: &[u8], first_bound: usize) {
        self.tag.bytes.extend_from_slice(bytes);
        if let Some(bounds) = self.tag.attributes.last_mut() {
            bounds[first_bound..].fill(self.tag.bytes.len());
        }
    }
}

/// The crate's own emitters check every character for errors, which costs more than all the rest.
impl<V: Visitor> Emitter for Collector<'_, V> {
    type Token = Infallible;

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn emit_string(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
    }

    fn init_start_tag(&mut self) {
        self.start(true);
    }

    fn init_end_tag(&mut self) {
        self.start(false);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.tag.name.extend_from_slice(name);
    }

    fn init_attribute(&mut self) {
        self.tag.attributes.push([self.tag.bytes.len(); 3]);
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        self.extend_attribute(name, 1);
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        self.extend_attribute(value, 2);
    }

    fn set_self_closing(&mut self) {
        self.is_self_closing = true;
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        !self.is_start && self.tag.name == self.last_start
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_text();
        self.last_start.clear();
        if !self.is_start {
            return None;
        }
        self.visitor.tag(&self.tag);
        if !self.is_self_closing {
            self.last_start.extend_from_slice(&self.tag.name);
        }
        naive_next_state(&self.last_start)
    }

    fn emit_eof(&mut self) {
        self.end_text();
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_error(&mut self, _: Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
