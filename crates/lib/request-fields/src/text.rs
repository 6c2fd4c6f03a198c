//! Named values in text of no known grammar: XML, GraphQL, YAML, settings.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr, memchr2, memmem};
use regex::bytes::Regex;

use crate::field::{Quoting, lossy};
use crate::{Field, Part, json};

const CDATA: &[u8] = b"<![CDATA[";

/// Variables are declared at the start of a query.
const MAX_DECLARATION_BYTES: usize = 4096;

/// Names that say nothing of their own, as in `<param name="password">` or XML-RPC's members.
#[rustfmt::skip]
const BORROWING_NAMES: [&str; 11] = [
    "value", "string", "str", "param", "parameter", "property", "field", "entry", "item", "arg",
    "setting",
];

/// It only finds the pairs. Taking them apart with groups would be ten times slower.
static NAMED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"<[\w.:-]+(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[|[^<\s][^<]*</)",
        r#"[\w.-]+[ \t]*[:=][ \t]*"""[^"]+""""#,
        r#"[\w.-]+["']?[ \t]*[:=][ \t]*(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"#,
        // A password on a line of its own may have spaces in it.
        r#"(?m)^[ \t]*[\w.-]*(?i:pass(?:word|wd|phrase)?|pwd|secret)(?:=|: | = )[^\s"'&;<>][^\r\n&;=<>]*\r?$"#,
        r#"[\w.-]+=[^\s&;,"'<>]+"#,
        r#"[A-Za-z_][\w.-]*["']?:[ \t]*\d+[ \t]*[,)}]"#,
        r#"(?m)^[ \t]*[\w.-]+(?::| =)[ \t]+[^\s"']+\r?$"#,
    ];
    Regex::new(&format!("(?-u){}", alternatives.join("|"))).expect("a valid pattern")
});

pub(crate) fn scan(text: &[u8], visit: &mut dyn FnMut(&Field)) {
    let mut title: Option<String> = None;
    scan_within(text, 0..text.len(), &mut |field| {
        let is_among = |names: &[&str]| {
            names
                .iter()
                .any(|name| name.eq_ignore_ascii_case(field.name))
        };
        match title.take_if(|_| is_among(&BORROWING_NAMES)) {
            Some(key) => visit(&Field {
                key: &key,
                ..field.clone()
            }),
            None => visit(field),
        }
        if !is_among(&["type"]) {
            title = is_among(&["name", "key"]).then(|| field.value.to_owned());
        }
    });
}

fn scan_within(text: &[u8], within: Range<usize>, visit: &mut dyn FnMut(&Field)) {
    let (mut at, stretch) = (0, &text[within.clone()]);
    while let Some(found) = NAMED_VALUE.find_at(stretch, at) {
        at = found.end();
        if found.as_bytes().ends_with(CDATA) {
            at += memmem::find(&stretch[at..], b"]]>").unwrap_or(stretch.len() - at);
        }
        let span = within.start + found.start()..within.start + at;
        if found.as_bytes().starts_with(b"<") {
            element(text, span, visit);
        } else {
            pair(text, span, visit);
        }
    }
}

fn element(text: &[u8], span: Range<usize>, visit: &mut dyn FnMut(&Field)) {
    let tag = span.start + 1..span.start + memchr(b'>', &text[span.clone()]).unwrap_or(1);
    scan_within(text, tag.clone(), visit);
    let qualified = text[tag.clone()]
        .split(u8::is_ascii_whitespace)
        .next()
        .unwrap_or_default();
    let name = qualified
        .rsplit(|&byte| byte == b':')
        .next()
        .unwrap_or_default();
    let content = text[tag.end + 1..span.end].trim_ascii_start();
    let start = span.end - content.len();
    if content.starts_with(CDATA) {
        let inside = start + CDATA.len()..span.end;
        named(text, name, inside, Quoting::Verbatim, visit);
    } else {
        let length = content[..content.len() - "</".len()].trim_ascii_end().len();
        named(text, name, start..start + length, Quoting::Entities, visit);
    }
}

fn pair(text: &[u8], span: Range<usize>, visit: &mut dyn FnMut(&Field)) {
    let whole = text[span.clone()].trim_ascii_end();
    let (name, rest) = whole.split_at(memchr2(b':', b'=', whole).unwrap_or(0));
    let name = name.trim_ascii();
    let name = name
        .strip_suffix(b"\"")
        .or(name.strip_suffix(b"'"))
        .unwrap_or(name);
    let end = span.start + whole.len();
    match rest[1..].trim_ascii_start() {
        [b'"', b'"', b'"', inside @ .., _, _, _] => named(
            text,
            name,
            end - 3 - inside.len()..end - 3,
            Quoting::Verbatim,
            visit,
        ),
        [b'"' | b'\'', inside @ .., _] => named(
            text,
            name,
            end - 1 - inside.len()..end - 1,
            Quoting::Backslashes,
            visit,
        ),
        // A number among arguments comes with the mark that ends it.
        bare @ [b'0'..=b'9', .., b',' | b')' | b'}'] if is_number_and_mark(bare) => {
            let (start, digits) = (end - bare.len(), bare[..bare.len() - 1].trim_ascii_end());
            named(
                text,
                name,
                start..start + digits.len(),
                Quoting::Verbatim,
                visit,
            );
        }
        bare if is_declared_variable(text, bare) => {}
        bare => named(text, name, end - bare.len()..end, Quoting::Verbatim, visit),
    }
}

fn is_number_and_mark(value: &[u8]) -> bool {
    let number = value[..value.len() - 1].trim_ascii_end();
    number.iter().all(u8::is_ascii_digit)
}

/// In GraphQL, `password: $password` holds no value. The query declares it as `$password:`.
fn is_declared_variable(text: &[u8], value: &[u8]) -> bool {
    let [b'$', rest @ ..] = value else {
        return false;
    };
    let length = rest
        .iter()
        .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        .count();
    let start = &text[..text.len().min(MAX_DECLARATION_BYTES)];
    memmem::find(start, &[&value[..=length], b":"].concat()).is_some()
}

fn named(
    text: &[u8],
    name: &[u8],
    span: Range<usize>,
    quoting: Quoting,
    visit: &mut dyn FnMut(&Field),
) {
    let raw = lossy(&text[span.clone()]);
    let value = match quoting {
        Quoting::Entities => html_escape::decode_html_entities(&raw),
        Quoting::Backslashes => json::unescaped(raw.as_bytes()),
        _ => (&*raw).into(),
    };
    visit(&Field::new(Part::Text, &lossy(name), &value, span, quoting));
}
