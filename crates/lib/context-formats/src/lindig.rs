//! The input of Lindig's `concepts` and Colibri: `object: attribute attribute;`.
//!
//! `concepts` takes only letters, digits and `-_.&|()!` in a name. Other bytes are
//! written as in a URL, with `&` in place of `%`, which starts a comment there.

use std::borrow::Cow;
use std::io::{self, Write};

use anyhow::{Result, bail};
use foldhash::HashMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::source::{Source, quoted};
use crate::{Table, Visit};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'|')
    .remove(b'(')
    .remove(b')')
    .remove(b'!');

fn escape(name: &str) -> String {
    let escaped = utf8_percent_encode(name, ESCAPED)
        .to_string()
        .replace('%', "&");
    // Two dashes start a comment in Colibri.
    match escaped.strip_prefix("--") {
        Some(rest) => format!("&2D-{rest}"),
        None => escaped,
    }
}

/// Undoes only what [`escape`] would write, so that `R&D` stays as it is.
fn unescape(word: &str) -> Cow<'_, str> {
    if word.contains('&')
        && let Ok(name) = percent_decode_str(&word.replace('&', "%")).decode_utf8()
        && escape(&name) == word
    {
        return name.into_owned().into();
    }
    word.into()
}

/// The objects so far. One that is listed twice has the attributes of both entries.
#[derive(Default)]
struct Parser<'a> {
    objects: Vec<(&'a str, Vec<&'a str>)>,
    places: HashMap<&'a str, usize>,
    /// A name whose colon is yet to come.
    name: Option<&'a str>,
    /// The object whose semicolon is yet to come.
    open: Option<usize>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), String> {
        let mut rest = without_comment(line);
        let continues = self.open.is_some();
        if continues && starts_an_object(rest) {
            return Err(self.unfinished().unwrap_or_default());
        }
        while !rest.trim().is_empty() {
            rest = match self.open {
                Some(object) => self.attributes(object, rest)?,
                None => self.object(rest)?,
            };
        }
        Ok(())
    }

    fn object(&mut self, text: &'a str) -> Result<&'a str, String> {
        let colon = text.split_once(':');
        let name = match (
            self.name.take(),
            colon.map_or(text, |(name, _)| name).trim(),
        ) {
            (None, "") => return Err("a `:` has no object before it".to_owned()),
            (Some(name), "") => name,
            (None, name) if !name.contains(';') => name,
            (earlier, name) => return Err(lacks_colon(earlier.unwrap_or(name))),
        };
        let Some((_, rest)) = colon else {
            self.name = Some(name);
            return Ok("");
        };
        self.open = Some(*self.places.entry(name).or_insert_with(|| {
            self.objects.push((name, Vec::new()));
            self.objects.len() - 1
        }));
        Ok(rest)
    }

    fn attributes(&mut self, object: usize, text: &'a str) -> Result<&'a str, String> {
        let semicolon = text.split_once(';');
        let (list, rest) = semicolon.unwrap_or((text, ""));
        for word in list
            .split([' ', '\t', '\x0c', ','])
            .filter(|word| !word.is_empty())
        {
            if word.ends_with(':') {
                return Err(self.unfinished().unwrap_or_default());
            }
            self.objects[object].1.push(word);
        }
        if semicolon.is_some() {
            self.open = None;
        }
        Ok(rest)
    }

    fn unfinished(&self) -> Option<String> {
        let lacks_semicolon = |object: usize| {
            let name = quoted(self.objects[object].0);
            format!("the attributes of {name} do not end in `;`")
        };
        self.open
            .map(lacks_semicolon)
            .or(self.name.map(lacks_colon))
    }
}

fn lacks_colon(name: &str) -> String {
    format!(
        "expected `object: attribute attribute;`, not {}",
        quoted(name)
    )
}

fn starts_an_object(line: &str) -> bool {
    let first_word = line.trim_start().split([' ', '\t', ';']).next();
    first_word.is_some_and(|word| word.contains(':') && !word.contains("::"))
}

/// A comment starts where a word could, with `%`, or as in Colibri with `#` or `--`.
fn without_comment(line: &str) -> &str {
    let comment = line.match_indices(['%', '#', '-']).find(|&(at, sign)| {
        let starts_word = at == 0 || line[..at].ends_with([' ', '\t', ';', ':']);
        starts_word && (sign != "-" || line[at..].starts_with("--"))
    });
    comment.map_or(line, |(at, _)| &line[..at])
}

pub(crate) fn read(text: &str, source: Source, visit: &mut impl Visit) -> Result<()> {
    let mut parser = Parser::default();
    for (number, line) in (1..).zip(text.lines()) {
        parser
            .line(line)
            .map_err(|cause| source.error(number, cause))?;
    }
    if let Some(cause) = parser.unfinished() {
        let last = text.trim_end().lines().count();
        bail!(source.error(last, format_args!("the file may be cut: {cause}")));
    }
    for (name, words) in parser.objects {
        let attributes: Vec<Cow<str>> = words.into_iter().map(unescape).collect();
        let attributes: Vec<&str> = attributes.iter().map(AsRef::as_ref).collect();
        visit(&unescape(name), &attributes)?;
    }
    Ok(())
}

pub(crate) fn write(table: &Table, out: &mut impl Write) -> io::Result<()> {
    let attributes: Vec<String> = table
        .attribute_names()
        .iter()
        .map(|name| escape(name))
        .collect();
    for (name, row) in table.object_names().zip(table.rows()) {
        let mut line = escape(&name) + ":";
        for &column in row {
            line.push(' ');
            line.push_str(&attributes[column as usize]);
        }
        line.push_str(";\n");
        out.write_all(line.as_bytes())?;
    }
    Ok(())
}
