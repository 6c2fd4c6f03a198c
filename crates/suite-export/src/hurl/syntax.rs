//! Text as Hurl, its regular expressions and its XPath read it back, whatever it holds.

use std::fmt::Write;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Variable(String),
}

/// Text with variables in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(pub Vec<Piece>);

impl From<&str> for Template {
    fn from(text: &str) -> Self {
        Self(vec![Piece::Text(text.to_owned())])
    }
}

impl Template {
    /// For the rest of a line, where `#` starts a comment and outer spaces are dropped.
    pub fn bare(&self) -> String {
        let mut text = self.escaped('#');
        if text.ends_with(' ') {
            text.replace_range(text.len() - 1.., "\\u{20}");
        }
        if text.starts_with(' ') {
            text.replace_range(..1, "\\u{20}");
        }
        text
    }

    pub fn between(&self, quote: char) -> String {
        format!("{quote}{}{quote}", self.escaped(quote))
    }

    fn escaped(&self, special: char) -> String {
        let mut out = String::new();
        for (index, piece) in self.0.iter().enumerate() {
            match piece {
                Piece::Variable(name) => out.extend(["{{", name, "}}"]),
                Piece::Text(text) => escape(text, special, index + 1 < self.0.len(), &mut out),
            }
        }
        out
    }
}

fn escape(text: &str, special: char, is_followed: bool, out: &mut String) {
    for (at, character) in text.char_indices() {
        let next = || text.as_bytes().get(at + 1);
        match character {
            '{' if next().map_or(is_followed, |&next| next == b'{') => code_point('{', out),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if character == special || character == '\\' => out.extend(['\\', character]),
            _ if is_unseen(character) => code_point(character, out),
            _ => out.push(character),
        }
    }
}

/// Whether an editor would hide the character, end a line at it, or turn the text around it.
fn is_unseen(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn code_point(character: char, out: &mut String) {
    let _ = write!(out, "\\u{{{:X}}}", u32::from(character));
}

pub fn quoted(text: &str) -> String {
    Template::from(text).between('"')
}

/// What stands before the colon in a header or a section. `name` is not empty.
pub fn key(name: &Template) -> String {
    let mut key = String::new();
    for piece in &name.0 {
        match piece {
            Piece::Variable(name) => key.extend(["{{", name, "}}"]),
            Piece::Text(text) => text.chars().for_each(|character| {
                let is_bracket = !key.is_empty() && "[]".contains(character);
                if character.is_ascii_alphanumeric() || "_-.@$".contains(character) || is_bracket {
                    key.push(character);
                } else {
                    code_point(character, &mut key);
                }
            }),
        }
    }
    key
}

pub fn key_value(name: &str, value: &Template) -> String {
    let key = key(&name.into());
    match value.bare() {
        value if value.is_empty() => key + ":\n",
        value => format!("{key}: {value}\n"),
    }
}

/// One line, which Hurl will not take for one of the commands that it reads in comments.
pub fn comment(text: &str) -> String {
    const MAX_BYTES: usize = 400;
    let shown = &text[..text.floor_char_boundary(MAX_BYTES)];
    let shown = shown.replace(is_unseen, "?").replace("@cookie", "@ cookie");
    format!("# {}\n", shown.trim_end())
}

/// A regular expression between slashes.
pub fn regex(pattern: &str) -> String {
    format!("/{}/", pattern.replace('/', "\\/"))
}

/// The pattern that matches exactly this text.
pub fn literal(text: &str) -> String {
    let mut pattern = String::new();
    for character in text.chars() {
        if ".+*?()|[]{}^$".contains(character) {
            pattern.extend(['\\', character]);
        } else if character.is_ascii_graphic() && character != '\\' {
            pattern.push(character);
        } else {
            let _ = write!(pattern, "\\x{{{:X}}}", u32::from(character));
        }
    }
    pattern
}

/// XPath has no escapes, so a text with an apostrophe is joined from pieces.
pub fn xpath_text(text: &str) -> String {
    if text.contains('\'') {
        format!("concat('{}')", text.replace('\'', "', \"'\", '"))
    } else {
        format!("'{text}'")
    }
}

/// Whether a text can stand in a pattern or an XPath, within the limits that those have.
pub fn is_tame(text: &str) -> bool {
    text.len() <= 200 && !text.contains(|c: char| c.is_control() || c >= '\u{fffe}')
}

/// Lower-case letters, digits and single underscores, for the name of a variable.
pub fn word(text: &str) -> String {
    let pieces = text.split(|c: char| !c.is_ascii_alphanumeric());
    let pieces: Vec<_> = pieces.filter(|piece| !piece.is_empty()).collect();
    let mut word = pieces.join("_").to_ascii_lowercase();
    word.truncate(40);
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_never_becomes_a_variable_or_a_comment() {
        let template = Template(vec![
            Piece::Text(" {{a}} #`{".into()),
            Piece::Variable("b".into()),
            Piece::Text("{c}\\\n\0 ".into()),
        ]);
        assert_eq!(
            template.bare(),
            r"\u{20}\u{7B}{a}} \#`\u{7B}{{b}}{c}\\\n\u{0}\u{20}"
        );
        assert_eq!(
            template.between('`'),
            r"` \u{7B}{a}} #\`\u{7B}{{b}}{c}\\\n\u{0} `"
        );
    }

    #[test]
    fn a_name_never_becomes_a_section() {
        let line = key_value("[Options] a:", &"".into());
        assert_eq!(line, "\\u{5B}Options]\\u{20}a\\u{3A}:\n");
    }

    #[test]
    fn a_comment_is_one_line_and_no_command() {
        assert_eq!(
            comment("a\nGET @cookie_storage_clear"),
            "# a?GET @ cookie_storage_clear\n"
        );
    }

    #[test]
    fn patterns_and_xpaths_hold_any_text() {
        assert_eq!(regex(&literal("a.\\/ é")), r"/a\.\x{5C}\/\x{20}\x{E9}/");
        assert_eq!(xpath_text("a'\""), r#"concat('a', "'", '"')"#);
    }
}
