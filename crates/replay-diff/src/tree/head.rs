//! The headers that matter.

use suite_records::Headers;

use super::{Node, Role};
use crate::rules::Rules;

/// Those that change what a browser does. The rest describe the wire, the server or the moment.
const COMPARED: [&str; 22] = [
    "allow",
    "cache-control",
    "clear-site-data",
    "content-disposition",
    "content-language",
    "content-security-policy",
    "content-type",
    "cross-origin-embedder-policy",
    "cross-origin-opener-policy",
    "cross-origin-resource-policy",
    "hx-redirect",
    "link",
    "location",
    "permissions-policy",
    "referrer-policy",
    "refresh",
    "set-cookie",
    "strict-transport-security",
    "www-authenticate",
    "x-content-type-options",
    "x-frame-options",
    "x-robots-tag",
];

/// The names are in lower case.
pub(crate) fn matters(name: &str, rules: &Rules) -> bool {
    let is_in = |names: &[String]| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
    let by_default = COMPARED.contains(&name) || name.starts_with("access-control-");
    (by_default || is_in(&rules.headers)) && !is_in(&rules.ignored_headers)
}

pub(crate) fn is_redirect(name: &str) -> bool {
    matches!(name, "location" | "refresh" | "hx-redirect")
}

pub(crate) fn tree(headers: &Headers, rules: &Rules) -> Node {
    let mut root = Node::new(Role::Header, "", String::new());
    for (name, value) in headers.iter().filter(|(name, _)| matters(name, rules)) {
        let (name, value) = match name.as_str() {
            "set-cookie" => cookie(value),
            "content-type" => (name.clone(), content_type(value)),
            _ => (name.clone(), value.trim().to_owned()),
        };
        let node = Node::new(Role::Header, name.clone(), name);
        root.fields.push(node.holding(value, rules));
    }
    root.sealed()
}

fn content_type(value: &str) -> String {
    let value = value.to_ascii_lowercase().replace('"', "");
    let parts = value.split(';').map(str::trim);
    let kept: Vec<_> = parts
        .filter(|part| !part.starts_with("boundary="))
        .collect();
    kept.join("; ")
}

/// A cookie's name and how it is kept. Its value and its exact lifetime vary.
fn cookie(header: &str) -> (String, String) {
    let mut parts = header.split(';').map(str::trim);
    let first = parts.next().unwrap_or_default();
    let (name, value) = first.split_once('=').unwrap_or((first, ""));
    let is_cleared = matches!(value, "" | "\"\"" | "deleted");
    let mut traits = vec![if is_cleared { "cleared" } else { "set" }.to_owned()];
    for part in parts.filter(|part| !part.is_empty()) {
        let part = part.to_ascii_lowercase();
        traits.push(match part.split_once('=') {
            Some(("max-age", seconds)) if seconds.starts_with(['0', '-']) => "expired".to_owned(),
            Some((attribute @ ("max-age" | "expires" | "domain"), _)) => attribute.to_owned(),
            _ => part,
        });
    }
    traits[1..].sort();
    (format!("set-cookie {name}"), traits.join("; "))
}
