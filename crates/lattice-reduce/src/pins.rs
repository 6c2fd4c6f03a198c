//! The file that `--pins` names.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use suite_records::decode_text;

/// A session, or a record that names one.
#[derive(Deserialize)]
struct Pin {
    #[serde(alias = "session")]
    id: String,
}

/// Each line is a session record, or an id and perhaps a `#` comment.
pub fn read_pins(path: &Path) -> Result<Vec<String>> {
    let name = path.display();
    let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
    let mut ids = Vec::new();
    for (number, line) in (1..).zip(BufReader::new(decode_text(file)).lines()) {
        let place = || format!("{name}: line {number}");
        let line = line.with_context(place)?;
        if line.trim_start().starts_with('{') {
            let pin: Option<Pin> = serde_json::from_str(&line).ok();
            ids.push(
                pin.context("not a whole session record")
                    .with_context(place)?
                    .id,
            );
        } else {
            let pieces = line.split('\r').map(without_comment);
            ids.extend(
                pieces
                    .map(str::trim)
                    .filter(|id| !id.is_empty())
                    .map(String::from),
            );
        }
    }
    Ok(ids)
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
