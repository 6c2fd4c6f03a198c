//! The file that `--pins` names.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use suite_records::{LineChunks, MAX_RECORD_BYTES, decode_text, is_only_needed};

/// A session, or a record that names one.
#[derive(Deserialize)]
struct Pin {
    #[serde(alias = "session")]
    id: String,
    why: Option<Box<RawValue>>,
}

/// Each line is a session record, or an id and perhaps a `#` comment.
pub fn read_pins(path: &Path) -> Result<Vec<String>> {
    let name = path.display();
    let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
    let (mut ids, mut number) = (Vec::new(), 1);
    for chunk in LineChunks::new(decode_text(file), MAX_RECORD_BYTES) {
        let place = |number| format!("{name}: line {number}");
        let chunk = chunk.with_context(|| place(number))?;
        for line in chunk.split_inclusive(|&byte| byte == b'\n') {
            read_line(line, &mut ids).with_context(|| place(number))?;
            number += 1;
        }
    }
    Ok(ids)
}

fn read_line(line: &[u8], ids: &mut Vec<String>) -> Result<()> {
    let line = str::from_utf8(line)
        .ok()
        .context("the bytes are not UTF-8 text")?;
    if line.trim_start().starts_with('{') {
        let pin: Option<Pin> = serde_json::from_str(line).ok();
        let Pin { id, why } = pin.context("not a whole session record")?;
        // What a pin needs comes along in any case.
        ids.extend((!why.is_some_and(|why| is_only_needed(&why))).then_some(id));
    } else {
        let pieces = line.split('\r').map(|piece| without_comment(piece).trim());
        ids.extend(pieces.filter(|id| !id.is_empty()).map(String::from));
    }
    Ok(())
}

/// A `#` within a word, as in `C#`, belongs to the id.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let mut signs = line.match_indices('#').map(|(at, _)| at);
    &line[..signs.find(starts_word).unwrap_or(line.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_starts_only_where_a_word_could() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "#all\nC# dev\r\nbug#7\t# why\n  # none\nus1 #x\n").unwrap();
        assert_eq!(read_pins(file.path()).unwrap(), ["C# dev", "bug#7", "us1"]);
    }
}
