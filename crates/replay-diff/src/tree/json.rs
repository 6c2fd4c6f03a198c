//! JSON as values: spacing, key order and the spelling of strings and numbers do not count.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{MAX_DEPTH, Node, Role};
use crate::json_path::Step;
use crate::rules::Rules;

/// `None` for what is not JSON, or is nested too deeply.
pub(crate) fn tree(text: &str, rules: &Rules) -> Option<Node> {
    let value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    node(value, &mut Vec::new(), rules)
}

/// Values stay raw until they are reached, so that no long id loses digits as a float.
fn node(value: &RawValue, path: &mut Vec<Step>, rules: &Rules) -> Option<Node> {
    if path.len() > MAX_DEPTH {
        return None;
    }
    let text = value.get();
    let (name, step) = match path.last() {
        Some(step @ Step::Key(key)) => (key.as_str(), step.to_string()),
        Some(step) => ("", step.to_string()),
        None => ("", "$".to_owned()),
    };
    let mut node = Node::new(Role::Scalar, name, step);
    match text.as_bytes().first()? {
        b'{' => {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            let members = members
                .into_iter()
                .map(|(key, value)| (Step::Key(key), value));
            (node.role, node.fields) = (Role::Object, parts(members, path, rules)?);
        }
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            let items = (0..).map(Step::Index).zip(items);
            (node.role, node.children) = (Role::Array, parts(items, path, rules)?);
            node.unordered
                .set(rules.unordered_paths.iter().any(|rule| rule.matches(path)));
        }
        b'"' => {
            let string: String = serde_json::from_str(text).ok()?;
            return Some(node.holding(format!("\"{string}\""), rules));
        }
        _ => return Some(node.holding(plainest(text), rules)),
    }
    Some(node.sealed())
}

fn parts<'a>(
    values: impl Iterator<Item = (Step, &'a RawValue)>,
    path: &mut Vec<Step>,
    rules: &Rules,
) -> Option<Vec<Node>> {
    let mut parts = Vec::new();
    for (step, value) in values {
        path.push(step);
        if !rules.ignored_paths.iter().any(|rule| rule.matches(path)) {
            parts.push(node(value, path, rules)?);
        }
        path.pop();
    }
    Some(parts)
}

/// `1.50`, `1.5` and `15e-1` are one number.
fn plainest(literal: &str) -> String {
    if literal.contains(['e', 'E']) {
        let number = literal
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_normal());
        number.map_or_else(|| literal.to_owned(), |number| number.to_string())
    } else if literal.contains('.') {
        literal
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    } else {
        literal.to_owned()
    }
}
