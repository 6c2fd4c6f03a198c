//! A request's body, in the plainest form that Hurl sends unchanged.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use request_fields::{Part, Syntax, media_type};

use super::fill::Filler;
use super::marks::has_marks;
use super::syntax::{Template, key, key_value};
use crate::folder::body_path;
use crate::gaps::Gap;

/// Hurl's parser takes a hundred bytes of memory for each byte of a script, so more goes in a file.
const MAX_INLINE_BYTES: usize = 64 << 10;
/// An upload gives up its exact name only past this.
const MAX_INLINE_UPLOAD_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Written {
    /// `[Form]` or `[Multipart]` with its lines.
    pub section: String,
    pub literal: String,
    /// Whether Hurl makes up a boundary, and so the `Content-Type`.
    pub sets_type: bool,
    pub files: Vec<(String, Vec<u8>)>,
}

/// None for binary data with variables, unless it is a form with uploads.
pub fn write(content: &[u8], content_type: Option<&str>, filler: &mut Filler) -> Option<Written> {
    let mut written = Written::default();
    let has_variables = has_marks(content);
    if !has_variables && content.len() > MAX_INLINE_BYTES {
        written.literal = written.file("body", content) + "\n";
        return Some(written);
    }
    let text = str::from_utf8(content).ok();
    let syntax = Syntax::of_body(content_type, content);
    if has_variables
        && (text.is_none() || content.len() > MAX_INLINE_UPLOAD_BYTES)
        && let Some(syntax @ Syntax::Multipart { .. }) = &syntax
        && let Some(written) = multipart(content, syntax, filler)
    {
        return Some(written);
    }
    let is_form = syntax == Some(Syntax::Form)
        && media_type(content_type.unwrap_or_default()) == "application/x-www-form-urlencoded";
    match text {
        Some(text) => match is_form.then(|| form(text, filler)).flatten() {
            Some(section) => written.section = section,
            None => written.literal = template(text, 0, filler).between('`') + "\n",
        },
        None if has_variables => return None,
        None => written.literal = format!("base64,{};\n", STANDARD.encode(content)),
    }
    Some(written)
}

fn template(text: &str, undone: usize, filler: &mut Filler) -> Template {
    filler.marks.template(text, undone, &mut filler.variables)
}

/// Hurl escapes the values of a `[Form]`, but not its names.
fn form(text: &str, filler: &mut Filler) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.[]@$:".contains(c);
    let pairs = text.split('&').map(|pair| {
        let (name, value) = form_urlencoded::parse(pair.as_bytes()).next()?;
        let is_exact = pair.contains('=')
            && !name.is_empty()
            && name.chars().all(is_plain)
            && !has_marks(name.as_bytes())
            && !value.contains(char::REPLACEMENT_CHARACTER);
        is_exact.then_some((name, value))
    });
    let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
    let lines = (pairs.iter()).map(|(name, value)| key_value(name, &template(value, 1, filler)));
    Some(format!("[Form]\n{}", lines.collect::<String>()))
}

/// Only this section can send both variables and bytes that are not UTF-8.
fn multipart(content: &[u8], syntax: &Syntax, filler: &mut Filler) -> Option<Written> {
    let mut parts = Vec::new();
    syntax.scan(content, |field| {
        parts.push((field.part, field.name.to_owned(), field.span()));
    });
    let mut written = Written {
        section: "[Multipart]\n".to_owned(),
        sets_type: true,
        ..Written::default()
    };
    let (mut file_name, mut notes) = (0..0, Vec::new());
    for (part, name, span) in parts {
        let bytes = &content[span.clone()];
        if name.is_empty() || name.contains(char::is_control) {
            return None;
        }
        let key = key(&template(&name, 0, filler));
        match part {
            Part::FileName => file_name = span,
            // A browser sends this for a file input that was left alone.
            Part::File if file_name.is_empty() && bytes.is_empty() => {}
            Part::File if has_marks(bytes) => return None,
            Part::File => {
                let recorded = String::from_utf8_lossy(&content[file_name.clone()]);
                let file = written.file(&safe_name(&recorded), bytes);
                let media = part_type(&content[file_name.end..span.start]);
                written.section += &format!("{key}: {file} {}\n", media.bare());
                let note =
                    format!("Hurl sends the upload {recorded} under its path in this folder");
                notes.push((Gap::UploadName, note));
            }
            Part::Multipart => {
                let mut value = template(str::from_utf8(bytes).ok()?, 0, filler).bare();
                if value.starts_with("file,") {
                    value.replace_range(..1, "\\u{66}");
                }
                written
                    .section
                    .extend([format!("{key}: {value}").trim_end_matches(' '), "\n"]);
            }
            _ => {}
        }
    }
    filler.notes.append(&mut notes);
    Some(written)
}

/// The `Content-Type` in the rest of a part's head.
fn part_type(head: &[u8]) -> Template {
    let head = String::from_utf8_lossy(head);
    let mut headers = head.lines().filter_map(|line| line.split_once(':'));
    let found = headers.find(|(name, value)| {
        name.eq_ignore_ascii_case("content-type")
            && !value.trim().is_empty()
            && !value.contains(char::is_control)
    });
    found
        .map_or("application/octet-stream", |(_, value)| value.trim())
        .into()
}

/// No path, no hidden file, and nothing that Hurl would run when it is given the folder.
fn safe_name(recorded: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let last = recorded.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = last.replace(|c| !is_safe(c), "_");
    let name = name[name.len().saturating_sub(100)..].trim_start_matches('.');
    match name {
        "" => "upload".to_owned(),
        _ if name.to_ascii_lowercase().ends_with(".hurl") => format!("{name}.txt"),
        _ => name.to_owned(),
    }
}

impl Written {
    /// Keeps a file, and gives Hurl's words for it.
    fn file(&mut self, name: &str, content: &[u8]) -> String {
        let path = body_path(name, content);
        let words = format!("file,{path};");
        self.files.push((path, content.to_vec()));
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upload_s_name_names_no_other_file() {
        assert_eq!(safe_name("../../etc/pass wd"), "pass_wd");
        assert_eq!(safe_name("C:\\a\\cover.png"), "cover.png");
        assert_eq!(safe_name(".."), "upload");
        assert_eq!(safe_name("run.HURL"), "run.HURL.txt");
    }
}
