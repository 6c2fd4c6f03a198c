//! A request's parameters, wherever it carries them.

use std::ops::Range;

use request_fields::{Field, Part, Syntax};
use suite_redaction::{
    is_page_number, is_placeholder, is_secret_name, looks_like_token, redact_text,
};

use crate::path::is_number;
use crate::view::RequestView;

/// Unix time from 2001 to 2033, in seconds.
const CLOCK: Range<&str> = "1000000000".."2000000000";

pub(crate) struct Parameter {
    pub name: String,
    pub value: String,
    pub part: Part,
    /// Whether its neighbours show it to be a password, though its name does not.
    is_password: bool,
}

impl Parameter {
    /// The value, unless it is a token, a secret, a timestamp or a file.
    pub fn plain_value(&self) -> Option<&str> {
        let value = self.value.as_str();
        let key = self.name.rsplit('.').next().unwrap_or_default();
        let is_plain = self.part != Part::File
            && !self.is_password
            && !is_timestamp(value)
            && !is_secret(&self.name, value)
            && (key == self.name || !is_secret_name(key))
            && !holds_secret(value);
        is_plain.then_some(value)
    }
}

/// Those of the query, then those of the body.
pub(crate) fn parameters(request: &RequestView) -> Vec<Parameter> {
    let mut found = Vec::new();
    let mut add = |field: &Field| {
        let name = match field.part {
            Part::Json => dotted(field.name),
            Part::Query | Part::Form | Part::Multipart | Part::File => field.name.to_owned(),
            _ => return,
        };
        // `_` only defeats caches, and some frameworks send their token as a name.
        if name != "_" && !is_secret("", field.key) {
            found.push(Parameter {
                name,
                value: field.value.to_owned(),
                part: field.part,
                is_password: false,
            });
        }
    };
    let target = request.target.as_bytes();
    if let Some(query) = suite_records::scan::find(target, b'?') {
        Syntax::Target.scan(&target[query..], &mut add);
    }
    if let Some(Ok(Some(body))) = request.body.as_ref().map(suite_records::Body::bytes)
        && let Some(syntax) = Syntax::of_body(request.header("content-type"), &body)
    {
        syntax.scan(&body, &mut add);
    }
    let is_called = |parameter: &Parameter, key| parameter.name.rsplit('.').next() == Some(key);
    if found.iter().any(|parameter| is_called(parameter, "u")) {
        for parameter in &mut found {
            parameter.is_password =
                is_called(parameter, "p") && !is_page_number(parameter.part, &parameter.value);
        }
    }
    found
}

/// `/items/0/id` as `items[].id`. The index of a batch of calls is left out.
fn dotted(pointer: &str) -> String {
    let mut name = String::new();
    for key in pointer.split('/').skip(1) {
        if !is_number(key) && !looks_like_token(key) {
            name.extend([if name.is_empty() { "" } else { "." }, key]);
        } else if !name.is_empty() {
            name.push_str("[]");
        }
    }
    name
}

fn is_secret(name: &str, value: &str) -> bool {
    is_placeholder(value)
        || looks_like_token(value)
        || is_secret_name(name)
        || redact_text(value, None) != value
}

/// Looks into values with fields of their own, like `next=/reset?token=…`.
fn holds_secret(value: &str) -> bool {
    let strike = |_: &str, field: &Field| is_secret(field.key, field.value).then(|| "".into());
    Syntax::of_value(value).is_some_and(|syntax| syntax.rewrite(value.as_bytes(), strike).is_some())
}

fn is_timestamp(value: &str) -> bool {
    let whole = value.split('.').next().unwrap_or_default();
    matches!(whole.len(), 10 | 13) && is_number(whole) && CLOCK.contains(&whole)
}
