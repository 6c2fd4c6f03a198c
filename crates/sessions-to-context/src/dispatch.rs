//! Parameters that choose the action, where one path serves many.

use crate::parameters::Parameter;
use crate::path::push_folded;
use crate::view::RequestView;

#[rustfmt::skip]
const KNOWN: [&str; 20] = [
    "do", "action", "_method", "_action", "@action", "@template", "act", "op", "cmd", "command", "task",
    "controller", "fuseaction", "dispatch", "handler", "route", "rest_route", "wc-ajax", "operation",
    "operationName",
];

const HEADERS: [&str; 2] = ["x-http-method-override", "soapaction"];

/// Stands for a value that is not a word, such as a scanner's payload.
const ANY_VALUE: &str = "{value}";

pub(crate) fn is_known(name: &str) -> bool {
    KNOWN.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether a value could be the name of an action.
pub(crate) fn is_word(value: &str) -> bool {
    value.len() <= 64
        && value.bytes().any(|byte| byte.is_ascii_alphabetic())
        && value
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/@".contains(&byte))
}

/// Each choice as `name=value`, sorted. `also` names this path's own dispatch parameters.
pub(crate) fn choices(
    request: &RequestView,
    parameters: &[Parameter],
    also: &[&str],
) -> Vec<String> {
    let dispatches = |name: &str| is_known(name) || also.contains(&name);
    let value_of = |name: &str| {
        parameters
            .iter()
            .find(|other| other.name == name)?
            .plain_value()
    };
    let mut choices = Vec::new();
    for parameter in parameters {
        let name = &*parameter.name;
        if dispatches(name) || name == "method" && value_of("jsonrpc").is_some() {
            let value = parameter.plain_value().unwrap_or(ANY_VALUE);
            choices.extend((!value.is_empty()).then(|| choice(name, value)));
        } else if let Some((name, key)) =
            name.strip_suffix(']').and_then(|name| name.split_once('['))
        {
            // A button named `do[save]` has its label for a value.
            choices.extend(dispatches(name).then(|| choice(name, key)));
        } else if name == "query"
            && value_of("operationName").is_none_or(|named| !is_word(named) || named == "null")
        {
            let operation = graphql_operation(&parameter.value);
            choices.extend(operation.map(|operation| choice("operationName", operation)));
        }
    }
    choices.retain(|choice| choice != "operationName=null");
    for name in HEADERS {
        choices.extend(
            request
                .header(name)
                .map(|value| choice(name, value.trim_matches('"'))),
        );
    }
    choices.sort_unstable();
    choices.dedup();
    choices
}

fn choice(name: &str, value: &str) -> String {
    let mut choice = format!("{name}=");
    if value.len() <= 2 && crate::path::is_number(value) {
        choice.push_str(value);
    } else if is_word(&value.replace(' ', "_")) && value.matches(' ').count() <= 2 {
        push_folded(value, &mut choice);
    } else {
        choice.push_str(ANY_VALUE);
    }
    choice
}

/// The name of a document's operation or, if it has none, of its first field.
fn graphql_operation(document: &str) -> Option<&str> {
    fn name_at(text: &str) -> Option<&str> {
        let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
        text.trim_start()
            .split(|character| !is_in_name(character))
            .next()
            .filter(|name| !name.is_empty())
    }

    let document = document.trim_start();
    let (head, selection) = document.split_once('{')?;
    let keyword = name_at(head);
    if !matches!(keyword, Some("query" | "mutation" | "subscription")) && !head.is_empty() {
        return None;
    }
    name_at(&head[keyword.map_or(0, str::len)..]).or_else(|| name_at(selection))
}
