use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Where in a request a field stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A segment, named by its position from 1.
    Path,
    /// `;name=value` within a path.
    PathParameter,
    Query,
    Header,
    Form,
    Multipart,
    /// An uploaded file. Its value is empty unless it is text.
    File,
    FileName,
    /// A string, number or boolean, named by its JSON pointer.
    Json,
    /// `name="value"`, `name: value` or `<name>value<` in XML, GraphQL or other text.
    Text,
    /// An id or a token in a field's name: `17` in `quantity[17]`, which is named `quantity[*]`.
    /// Only a rewrite or a visit meets it.
    Name,
    /// What belongs to no name: a whole text body, a fragment, or a JSON key that is itself data.
    /// Only a rewrite or a visit meets it.
    Loose,
}

impl Part {
    /// The first word of a field's address.
    pub fn label(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::PathParameter => "parameter",
            Self::Query => "query",
            Self::Header => "header",
            Self::Form | Self::Multipart => "form",
            Self::File => "file",
            Self::FileName => "filename",
            Self::Json => "json",
            Self::Text => "text",
            Self::Name => "name",
            Self::Loose => "loose",
        }
    }
}

/// One named value, with its escapes undone.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    pub part: Part,
    pub name: &'a str,
    /// What the value is called: the name, a JSON value's nearest key, or the segment before.
    pub key: &'a str,
    pub value: &'a str,
    pub(crate) span: Range<usize>,
    pub(crate) quoting: Quoting,
}

impl<'a> Field<'a> {
    pub(crate) fn new(
        part: Part,
        name: &'a str,
        value: &'a str,
        span: Range<usize>,
        quoting: Quoting,
    ) -> Self {
        Self {
            part,
            name,
            key: name,
            value,
            span,
            quoting,
        }
    }

    pub(crate) fn loose(value: &'a str, span: Range<usize>, quoting: Quoting) -> Self {
        Self::new(Part::Loose, "", value, span, quoting)
    }

    /// Where the value stands in the content that was scanned.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    pub fn quoting(&self) -> Quoting {
        self.quoting
    }

    /// Whether this is a JSON number or boolean.
    pub fn is_unquoted(&self) -> bool {
        self.quoting == Quoting::JsonBare
    }
}

/// What to put in a field's place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewValue {
    pub text: String,
    /// In JSON, write a number although a string stands there now.
    pub as_number: bool,
}

impl<T: Into<String>> From<T> for NewValue {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            as_number: false,
        }
    }
}

/// How a value is written in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Verbatim,
    Percent,
    /// A JSON string. The span holds its quotes.
    JsonString,
    JsonBare,
    /// Between quotes, which the span leaves out.
    Backslashes,
    Entities,
}

impl Quoting {
    pub(crate) fn write(self, new: &NewValue) -> Cow<'_, str> {
        let text = new.text.as_str();
        let is_number = || text.parse::<serde_json::Number>().is_ok();
        match self {
            Self::Verbatim => text.into(),
            Self::Percent
                if is_template(text.trim_start_matches(|c: char| c.is_ascii_alphabetic())) =>
            {
                text.into()
            }
            Self::Percent => percent_encoded(text),
            Self::JsonBare if is_number() => text.into(),
            Self::JsonString if new.as_number && is_number() => text.into(),
            Self::JsonBare | Self::JsonString => serde_json::Value::from(text).to_string().into(),
            Self::Backslashes => {
                let quoted = serde_json::Value::from(text).to_string();
                quoted[1..quoted.len() - 1].to_owned().into()
            }
            Self::Entities => html_escape::encode_quoted_attribute(text),
        }
    }
}

/// `{{…}}` stays readable, as long as nothing in it could end or change a field.
pub(crate) fn is_template(text: &str) -> bool {
    let inside = text
        .strip_prefix("{{")
        .and_then(|rest| rest.strip_suffix("}}"));
    inside.is_some_and(|inside| {
        inside
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-._~:@[]$".contains(&byte))
    })
}

/// Undoes `%41`, and leaves `+` alone.
pub fn percent_decoded(raw: &[u8]) -> Cow<'_, str> {
    if raw.contains(&b'%') {
        percent_decode(raw).decode_utf8_lossy()
    } else {
        lossy(raw)
    }
}

/// [`String::from_utf8_lossy`], but several times as fast on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Escapes all but letters, digits and `-._~`.
pub fn percent_encoded(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, RESERVED).into()
}
