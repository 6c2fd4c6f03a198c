//! Fields that choose the action, where one path serves many.

#[rustfmt::skip]
const KNOWN: [&str; 20] = [
    "do", "action", "_method", "_action", "@action", "@template", "act", "op", "cmd", "command", "task",
    "controller", "fuseaction", "dispatch", "handler", "route", "rest_route", "wc-ajax", "operation",
    "operationName",
];

const MAX_NAME_BYTES: usize = 256;

/// Whether a field of this name is known to choose the action.
pub fn is_dispatch_name(name: &str) -> bool {
    KNOWN.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The name of a GraphQL document's operation or, if it has none, of its first field.
pub fn graphql_operation(document: &str) -> Option<&str> {
    let mut tokens = document
        .lines()
        .flat_map(|line| graphql_tokens(line.split('#').next().unwrap_or_default()));
    let mut token = tokens.next()?;
    while token == "fragment" {
        tokens.find(|token| *token == "{")?;
        let mut depth = 1;
        while depth > 0 {
            match tokens.next()? {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
        token = tokens.next()?;
    }
    if matches!(token, "query" | "mutation" | "subscription") {
        token = tokens.next()?;
        if token != "{" {
            tokens.find(|token| *token == "{")?;
        }
    } else if token != "{" {
        return None;
    }
    let name = Some(token).filter(|token| is_graphql_name(token));
    name.or_else(|| tokens.next().filter(|token| is_graphql_name(token)))
}

/// Names, and each other character by itself.
fn graphql_tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let name = line.bytes().take_while(is_in_name).count();
        let (token, rest) = line.split_at(name.max(line.chars().next()?.len_utf8()));
        line = rest;
        Some(token)
    })
}

pub fn is_graphql_name(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES
        && text.starts_with(|first: char| !first.is_ascii_digit())
        && text.as_bytes().iter().all(is_in_name)
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}
