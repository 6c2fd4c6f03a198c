use serde::{Deserialize, Serialize};

use crate::{Text, append_escaped};

/// One line of the relation table. It follows its session in the stream.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "row")]
pub struct Row<'a> {
    #[serde(borrow)]
    pub session: Text<'a>,
    #[serde(borrow)]
    pub attrs: Vec<Text<'a>>,
}

impl Row<'_> {
    /// What [`crate::append_record`] gives, but faster.
    pub fn append_to(&self, buffer: &mut Vec<u8>) {
        buffer.extend_from_slice(br#"{"type":"row","session":""#);
        append_escaped(buffer, self.session.as_bytes());
        buffer.extend_from_slice(br#"","attrs":["#);
        for attribute in &self.attrs {
            buffer.push(b'"');
            append_escaped(buffer, attribute.as_bytes());
            buffer.extend_from_slice(b"\",");
        }
        buffer.pop_if(|last| *last == b',');
        buffer.extend_from_slice(b"]}\n");
    }
}

/// One node of a lattice. The short form has neither `level` nor `lower`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "concept")]
pub struct Concept<'a> {
    pub id: u64,
    /// The length of the longest path from the bottom.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    /// The concepts directly below.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lower: Option<Vec<u64>>,
    /// The sessions that label this concept in the sparse representation.
    #[serde(borrow, default)]
    pub sessions: Vec<Text<'a>>,
    #[serde(borrow, default)]
    pub intent: Vec<Text<'a>>,
}

/// Tells `GET /a` from a richer attribute such as `seq2: GET /a > GET /b`, which starts with its kind.
pub fn is_base_attribute(attribute: &str) -> bool {
    let first_word = attribute.split(' ').next().unwrap_or_default();
    !matches!(
        first_word,
        "name:" | "name-value:" | "seq2:" | "seq2-name:" | "status:" | "shape:" | "line:"
    )
}
