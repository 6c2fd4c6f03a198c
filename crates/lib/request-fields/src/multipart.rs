//! The parts of `multipart/form-data`, with their spans.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use crate::field::{Quoting, lossy};
use crate::syntax::is_text;
use crate::{Field, Part, name};

static BLANK_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\n\r?\n").expect("a valid pattern"));

/// A name or a file name, or else a line that is not the disposition.
static HEAD_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    let parameter = r#";\s*(name|filename)\*?=(?:"((?:\\"[^;\r\n]|[^"\r\n])*)"|([^;\s]*))"#;
    Regex::new(&format!(
        r"(?i-u){parameter}|\ncontent-disposition|\n([^\r\n]+)"
    ))
    .expect("a valid pattern")
});

pub(crate) fn scan(body: &[u8], boundary: &str, visit: &mut dyn FnMut(&Field)) {
    let delimiter = format!("--{boundary}");
    let mut starts = memmem::find_iter(body, &delimiter)
        .filter(|&at| at == 0 || body[at - 1] == b'\n')
        .peekable();
    loose(body, 0..starts.peek().copied().unwrap_or(body.len()), visit);
    while let Some(start) = starts.next() {
        let start = start + delimiter.len();
        let end = starts.peek().copied().unwrap_or(body.len());
        let part = &body[start..end];
        let Some(blank) = BLANK_LINE.find(part).filter(|_| !part.starts_with(b"--")) else {
            loose(body, start..end, visit);
            continue;
        };
        let content = &part[blank.end()..];
        let line_end: &[u8] = if blank.len() == 2 { b"\n" } else { b"\r\n" };
        let length = content.strip_suffix(line_end).unwrap_or(content).len();
        let content = start + blank.end();
        scan_part(body, start..content, content..content + length, visit);
    }
}

/// Text around the parts, or in their heads.
fn loose(body: &[u8], span: Range<usize>, visit: &mut dyn FnMut(&Field)) {
    let bytes = &body[span.clone()];
    if bytes.iter().any(u8::is_ascii_alphanumeric) && is_text(bytes) {
        let text = lossy(bytes);
        visit(&Field::loose(&text, span, Quoting::Verbatim));
    }
}

fn scan_part(
    body: &[u8],
    head: Range<usize>,
    content: Range<usize>,
    visit: &mut dyn FnMut(&Field),
) {
    let (mut name, mut part) = (None, Part::Multipart);
    for found in HEAD_ITEM.captures_iter(&body[head.clone()]) {
        let Some(item) = found.get(2).or(found.get(3)).or(found.get(4)) else {
            continue;
        };
        let span = head.start + item.start()..head.start + item.end();
        let text = lossy(item.as_bytes());
        match found
            .get(1)
            .map(|parameter| parameter.len() == "name".len())
        {
            None => loose(body, span, visit),
            Some(true) => {
                name::scan(body, span, Quoting::Verbatim, visit);
                name.get_or_insert(text);
            }
            Some(false) => {
                part = Part::File;
                let name = name.as_deref().unwrap_or_default();
                visit(&Field {
                    key: "",
                    ..Field::new(Part::FileName, name, &text, span, Quoting::Verbatim)
                });
            }
        }
    }
    let bytes = &body[content.clone()];
    let is_shown = part == Part::Multipart || is_text(bytes);
    let value = lossy(if is_shown { bytes } else { &[] });
    let name = name.unwrap_or_default();
    visit(&Field::new(part, &name, &value, content, Quoting::Verbatim));
}
