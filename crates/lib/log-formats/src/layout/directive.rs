//! Finds the format string in what a user pasted from a configuration file.

use anyhow::{Context, Result, bail};

use crate::escapes::Escapes;

/// The format, and the escapes if the directive names them.
pub(super) fn format_string(given: &str) -> Result<(String, Option<Escapes>)> {
    let given = given.trim().replace("\\\r\n", "").replace("\\\n", "");
    let (keyword, rest) = given.split_once(char::is_whitespace).unwrap_or_default();
    match keyword.to_ascii_lowercase().as_str() {
        "logformat" => Ok((first_string(rest)?, None)),
        "customlog" => Ok((first_string(argument(rest.trim_start())?.1)?, None)),
        "log_format" => nginx_arguments(argument(rest.trim_start())?.1),
        _ if given.starts_with('\'') || given.starts_with("escape=") => nginx_arguments(&given),
        _ => {
            // Tomcat's pattern is an XML attribute.
            let bare = unescape(&given).replace("&quot;", "\"");
            let whole = argument(&given)
                .ok()
                .filter(|(_, rest)| given.starts_with('"') && !rest.contains(['%', '$', '"']));
            Ok((whole.map_or(bare, |(format, _)| format), None))
        }
    }
}

fn first_string(text: &str) -> Result<String> {
    Ok(argument(text.trim_start())?.0)
}

/// nginx joins all the strings up to the semicolon.
fn nginx_arguments(mut text: &str) -> Result<(String, Option<Escapes>)> {
    let (mut format, mut escapes) = (String::new(), None);
    loop {
        text = text.trim_start();
        if text.is_empty() || text.starts_with(';') {
            return Ok((format, escapes));
        }
        if text.starts_with('#') {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
            continue;
        }
        let (part, rest) = argument(text)?;
        match part.strip_prefix("escape=") {
            Some("json") => escapes = Some(Escapes::Json),
            Some("none") => escapes = Some(Escapes::None),
            Some("default") => escapes = Some(Escapes::Backslash),
            Some(other) => bail!("nginx has no escape={other}"),
            None => format.push_str(&part),
        }
        text = rest;
    }
}

/// One quoted or bare argument, and the text after it.
fn argument(text: &str) -> Result<(String, &str)> {
    let Some(quote) = text
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))
    else {
        let (word, rest) = text.split_at(
            text.find([' ', '\t', '\r', '\n', ';'])
                .unwrap_or(text.len()),
        );
        return Ok((word.to_owned(), rest));
    };
    let inner = &text[1..];
    let mut quotes = inner.match_indices(quote).map(|(at, _)| at);
    let end = quotes.find(|at| !crate::scan::ends_in_escape(&inner.as_bytes()[..*at]));
    let end = end.with_context(|| format!("a {quote} is never closed"))?;
    Ok((unescape(&inner[..end]), &inner[end + 1..]))
}

fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    Escapes::Backslash.undo(text.replace("\\'", "'").as_bytes(), &mut bytes);
    String::from_utf8_lossy(&bytes)
        .trim_end_matches(['\r', '\n'])
        .to_owned()
}
