//! The variables of nginx's `log_format`.

use anyhow::{Context, Result};

use super::{Kind, Token};
use crate::roles::{Role, Slot};

pub(super) fn has_variables(format: &str) -> bool {
    let starts_name =
        |after: &str| after.starts_with(|first: char| first.is_ascii_alphabetic() || first == '{');
    format.split('$').skip(1).any(starts_name)
}

pub(super) fn tokens(format: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut rest = format;
    while let Some((text, variable)) = rest.split_once('$') {
        let is_outside = |character: char| !character.is_ascii_alphanumeric() && character != '_';
        let (name, after) = match variable.strip_prefix('{') {
            Some(inner) => inner.split_once('}').context("a ${ is never closed")?,
            None => variable.split_at(variable.find(is_outside).unwrap_or(variable.len())),
        };
        tokens.extend([Token::Text(text.to_owned()), field(name)]);
        rest = after;
    }
    tokens.push(Token::Text(rest.to_owned()));
    Ok(tokens)
}

fn field(name: &str) -> Token {
    Token::slot(match name {
        "time_local" | "time_iso8601" | "msec" => return Token::Field(Kind::Time),
        "proxy_add_x_forwarded_for" => Slot::Forwarded,
        "proxy_protocol_addr" | "the_real_ip" => Slot::RealIp,
        "remote_addr" => Slot::Client,
        "realip_remote_addr" => Slot::Peer,
        "request" => Slot::RequestLine,
        "request_method" => Slot::Method,
        "request_uri" => Slot::Target,
        "uri" | "document_uri" => Slot::Path,
        "args" | "query_string" | "is_args" => Slot::Query,
        "status" => Slot::Status,
        "host" => Slot::Host,
        "server_name" => Slot::ServerName,
        "request_body" => Slot::Body,
        "content_type" | "content_length" => return Token::role(Role::logged_header(name)),
        _ => return Token::role(family(name).unwrap_or_default()),
    })
}

fn family(name: &str) -> Option<Role> {
    let response = name
        .strip_prefix("sent_http_")
        .or(name.strip_prefix("upstream_http_"));
    let request = name.strip_prefix("http_").map(Role::logged_header);
    let cookie = name
        .strip_prefix("cookie_")
        .map(|name| Role::Cookie(name.to_owned()));
    request
        .or(cookie)
        .or(response.map(Role::logged_response_header))
}
