//! The `%` directives of Apache's `LogFormat`, which Tomcat and Jetty mostly share.

use anyhow::{Context, Result, ensure};

use super::{Kind, Token};
use crate::roles::{Role, Slot};

pub(super) fn tokens(format: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut rest = format;
    while let Some((text, directive)) = rest.split_once('%') {
        tokens.push(Token::Text(text.to_owned()));
        let (name, letter, after) = split_directive(directive)?;
        match (letter, name) {
            ('%', _) => tokens.push(Token::Text("%".to_owned())),
            ('t', "" | "begin" | "end") => {
                tokens.extend([
                    Token::Text("[".to_owned()),
                    Token::Field(Kind::Time),
                    Token::Text("]".to_owned()),
                ]);
            }
            ('t', _) => tokens.push(Token::Field(time(name))),
            _ => tokens.push(field(letter, name)),
        }
        rest = after;
    }
    tokens.push(Token::Text(rest.to_owned()));
    Ok(tokens)
}

/// `!200,304{Referer}i` gives `Referer`, `i` and what follows.
fn split_directive(text: &str) -> Result<(&str, char, &str)> {
    let is_modifier = |character: char| character.is_ascii_digit() || "!,<>".contains(character);
    let text = text.trim_start_matches(is_modifier);
    let (name, text) = match text.strip_prefix('{') {
        Some(inner) => inner.split_once('}').context("a { is never closed")?,
        None => ("", text),
    };
    let mut characters = text.trim_start_matches(is_modifier).chars();
    let letter = characters.next().context("the format ends in a lone %")?;
    ensure!(
        letter.is_ascii_alphabetic() || "%^".contains(letter),
        "%{letter} is not a directive"
    );
    if letter == '^' {
        // Two letters follow, as in `%^FB`.
        characters.nth(1);
    }
    Ok((name, letter, characters.as_str()))
}

fn field(letter: char, name: &str) -> Token {
    Token::slot(match (letter, name) {
        ('a', "" | "client") => Slot::Client,
        ('a', "c" | "remote" | "peer") | ('h', _) => Slot::Peer,
        ('r', "") => Slot::RequestLine,
        ('m', _) => Slot::Method,
        ('U', _) => Slot::Path,
        ('q', _) => Slot::Query,
        ('s', "") => Slot::Status,
        ('V', _) => Slot::Host,
        ('v', _) => Slot::ServerName,
        ('C', "") => Slot::Cookies,
        ('C' | 'c', _) if !name.is_empty() => return Token::role(Role::Cookie(name.to_owned())),
        ('i', _) => return Token::role(Role::logged_header(name)),
        ('o', _) => return Token::role(Role::logged_response_header(name)),
        // Apache has no directive for the body, but a module can put it in a variable.
        ('M' | 'e' | 'n', _) if name.eq_ignore_ascii_case("request_body") => Slot::Body,
        _ => return Token::IGNORED,
    })
}

fn time(name: &str) -> Kind {
    let pattern = name.trim_start_matches("begin:").trim_start_matches("end:");
    match pattern {
        "sec" => Kind::Pattern("%s".to_owned()),
        "msec_frac" | "usec_frac" => Kind::Pattern("%f".to_owned()),
        // Finer counts since 1970, and Java's patterns, are left to the clock.
        _ if !pattern.contains('%') => Kind::Time,
        _ => Kind::Pattern(pattern.replace("%X", "%T")),
    }
}
