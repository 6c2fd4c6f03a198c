//! Named values in text of no known grammar: XML, GraphQL, YAML, settings.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::field::Quoting;
use crate::{Field, Part, json};

/// Each alternative has two groups, a name and a value.
static NAMED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]*)?><!\[CDATA\[([^\]]*)\]\]",
        r"<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]*)?>([^<\s][^<]*)</",
        r#"([\w.-]+)["']?[ \t]*[:=][ \t]*"((?:[^"\\\n]|\\.)*)""#,
        r#"([\w.-]+)["']?[ \t]*[:=][ \t]*'((?:[^'\\\n]|\\.)*)'"#,
        r#"([\w.-]+)=([^\s&;,"'<>]+)"#,
        r#"(?m)^[ \t]*([\w.-]+)(?::| =)[ \t]+([^\s"']+)\r?$"#,
    ];
    Regex::new(&format!("(?-u){}", alternatives.join("|"))).expect("a valid pattern")
});

const QUOTINGS: [Quoting; 6] = [
    Quoting::Verbatim,
    Quoting::Entities,
    Quoting::Backslashes,
    Quoting::Backslashes,
    Quoting::Verbatim,
    Quoting::Verbatim,
];

pub(crate) fn scan(text: &[u8], visit: &mut dyn FnMut(&Field)) {
    for found in NAMED_VALUE.captures_iter(text) {
        for (alternative, quoting) in QUOTINGS.into_iter().enumerate() {
            let (Some(name), Some(raw)) = (
                found.get(2 * alternative + 1),
                found.get(2 * alternative + 2),
            ) else {
                continue;
            };
            let lossy = String::from_utf8_lossy(raw.as_bytes());
            let value = match quoting {
                Quoting::Entities => html_escape::decode_html_entities(&lossy),
                Quoting::Backslashes => json::unescaped(raw.as_bytes()),
                _ => (&*lossy).into(),
            };
            let name = String::from_utf8_lossy(name.as_bytes());
            visit(&Field::new(Part::Text, &name, &value, raw.range(), quoting));
        }
    }
}
