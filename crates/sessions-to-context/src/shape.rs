//! What kind of value a parameter has: finer than its name, and far coarser than the value.

use request_fields::Part;
use suite_redaction::{Placeholder, Role};

use crate::parameters::Parameter;
use crate::path::is_number;

/// One trait or more. Code branches on these: on an empty field, a mode named in the query,
/// an operator in a search, markup in a text.
pub(crate) fn traits(parameter: &Parameter) -> Vec<&str> {
    let Some(value) = parameter.plain_value() else {
        let was_refused =
            Placeholder::find_all(&parameter.value).any(|(_, found)| found.role == Role::Wrong);
        return vec![if was_refused { "refused" } else { "hidden" }];
    };
    if value.is_empty() {
        return vec!["empty"];
    }
    if is_number(value) {
        return vec!["number"];
    }
    if parameter.part == Part::Query && is_name(value) {
        return vec![value];
    }
    let runs = value.split(|character: char| !character.is_ascii_punctuation() || character == '_');
    let marks: Vec<_> = runs
        .filter(|run| !run.is_empty())
        .map(|run| &run[..run.len().min(2)])
        .collect();
    if marks.is_empty() {
        vec!["text"]
    } else {
        marks
    }
}

/// A short word, unless a long number makes it an id.
fn is_name(value: &str) -> bool {
    let bytes = value.as_bytes();
    bytes.len() <= 32
        && bytes
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_:.-".contains(byte))
        && !bytes
            .windows(3)
            .any(|three| three.iter().all(u8::is_ascii_digit))
}
