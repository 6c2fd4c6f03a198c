//! FIMI: one object a line, as a list of its attributes.

use std::io::{self, Read, Write};

use anyhow::{Result, bail};

use crate::source::Source;
use crate::{Table, Visit, cxt};

pub(crate) fn read(input: impl Read, source: Source, visit: &mut impl Visit) -> Result<()> {
    let mut digits = itoa::Buffer::new();
    source.for_each_chunk(input, |text, first_line| {
        if first_line == 1 && cxt::has_usual_start(text) {
            bail!(source.error(1, "this is a Burmeister file: its format is `cxt`"));
        }
        let mut attributes = Vec::new();
        let mut line = first_line;
        let mut start = 0;
        // One pass over the bytes: lines and items are too short for a search to pay.
        for (at, byte) in text.bytes().chain([b'\n']).enumerate() {
            if !matches!(byte, b' ' | b'\n' | b'\t' | b',' | b';') {
                continue;
            }
            if start < at {
                attributes.push(&text[start..at]);
            }
            start = at + 1;
            if byte == b'\n' {
                if attributes.first().is_some_and(|first| !is_comment(first)) {
                    visit(digits.format(line), &attributes)?;
                }
                attributes.clear();
                line += 1;
            }
        }
        Ok(())
    })
}

/// `#tag` and `@name` are items; the two `@` lines are the SPMF library's.
fn is_comment(first: &str) -> bool {
    matches!(first, "#" | "%" | "@CONVERTED_FROM_TEXT") || first.starts_with("@ITEM=")
}

/// Attributes become numbers, since most programs that read FIMI take nothing else.
pub(crate) fn write(table: &Table, out: &mut impl Write) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    let mut line = String::new();
    for row in table.rows() {
        line.clear();
        for column in row {
            line.push_str(digits.format(column + 1));
            line.push(' ');
        }
        line.pop();
        line.push('\n');
        out.write_all(line.as_bytes())?;
    }
    Ok(())
}
