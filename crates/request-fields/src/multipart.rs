//! The parts of `multipart/form-data`, with their spans.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use crate::field::Quoting;
use crate::{Field, Part};

static BLANK_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\n\r?\n").expect("a valid pattern"));

static DISPOSITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u);\s*(name|filename)\*?=(?:"([^"\r\n]*)"|([^;\s]*))"#)
        .expect("a valid pattern")
});

pub(crate) fn scan(body: &[u8], boundary: &str, visit: &mut dyn FnMut(&Field)) {
    let delimiter = format!("--{boundary}");
    let mut starts = memmem::find_iter(body, &delimiter)
        .filter(|&at| at == 0 || body[at - 1] == b'\n')
        .peekable();
    while let Some(start) = starts.next() {
        let start = start + delimiter.len();
        let part = &body[start..starts.peek().copied().unwrap_or(body.len())];
        let Some(blank) = BLANK_LINE.find(part) else {
            continue;
        };
        let content = &part[blank.end()..];
        let line_end: &[u8] = if blank.len() == 2 { b"\n" } else { b"\r\n" };
        let length = content.strip_suffix(line_end).unwrap_or(content).len();
        let content = start + blank.end();
        scan_part(body, start..content, content..content + length, visit);
    }
}

fn scan_part(
    body: &[u8],
    head: Range<usize>,
    content: Range<usize>,
    visit: &mut dyn FnMut(&Field),
) {
    let (mut name, mut file_name) = (None, None);
    for found in DISPOSITION.captures_iter(&body[head.clone()]) {
        let slot = if found[1].eq_ignore_ascii_case(b"name") {
            &mut name
        } else {
            &mut file_name
        };
        *slot = slot.or(found.get(2)).or(found.get(3));
    }
    let name = String::from_utf8_lossy(name.map_or(&[], |name| name.as_bytes()));
    let bytes = &body[content.clone()];
    let Some(file_name) = file_name else {
        let value = String::from_utf8_lossy(bytes);
        return visit(&Field::new(
            Part::Multipart,
            &name,
            &value,
            content,
            Quoting::Verbatim,
        ));
    };
    let span = head.start + file_name.start()..head.start + file_name.end();
    let value = String::from_utf8_lossy(file_name.as_bytes());
    visit(&Field {
        key: "",
        ..Field::new(Part::FileName, &name, &value, span, Quoting::Backslashes)
    });
    let text = str::from_utf8(bytes).unwrap_or_default();
    visit(&Field::new(
        Part::File,
        &name,
        text,
        content,
        Quoting::Verbatim,
    ));
}
