//! The literals in a script.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::Page;
use crate::page::is_link;

/// A string or a number, after the name that it is assigned to or passed to, if any.
/// Line ends bound a string, so that a quote in a comment misleads for one line at most.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`"#;
    Regex::new(&format!(r"{string}|[:=(][ \t]*[0-9]+(?-u:\b)")).expect("a valid pattern")
});

pub(crate) fn read(page: &mut Page, base: &Url, script: &str) {
    for literal in LITERAL.find_iter(script) {
        let text = literal.as_str();
        let value = match text.strip_prefix([':', '=', '(']) {
            Some(number) => number.trim_start().to_owned(),
            None => unescaped(&text[1..text.len() - 1]),
        };
        if is_link(&value) {
            page.add_link("link", base, &html_escape::decode_html_entities(&value), 0);
        } else if value.starts_with("{\"") {
            read(page, base, &value);
        } else {
            page.add_named("script", name_before(&script[..literal.start()]), &value, 0);
        }
    }
}

/// `token` for code that ends in `token = `, `"token": ` or `('token', `.
fn name_before(code: &str) -> &str {
    let recent = &code[code.ceil_char_boundary(code.len().saturating_sub(100))..];
    let named = recent.trim_end_matches(|c: char| c.is_whitespace() || ":=(,[]\"'".contains(c));
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-$".contains(c);
    let name = &named[named.trim_end_matches(is_in_name).len()..];
    // In a list, what stands before is another value.
    if crate::shape::may_vary(name) && !suite_redaction::is_secret_name(name) {
        "*"
    } else {
        name
    }
}

fn unescaped(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let mut characters = after.chars();
        let mark = characters.next().unwrap_or('\\');
        rest = characters.as_str();
        let digits = match mark {
            'u' => 4,
            'x' => 2,
            _ => 0,
        };
        let coded = rest
            .get(..digits)
            .and_then(|hex| u32::from_str_radix(hex, 16).ok())
            .and_then(char::from_u32);
        text.push(coded.unwrap_or(if mark == 'n' { '\n' } else { mark }));
        rest = &rest[coded.map_or(0, |_| digits)..];
    }
    text + rest
}
