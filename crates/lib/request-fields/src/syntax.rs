use crate::field::is_template;
use crate::{Field, Part, json, multipart, split_origin, text, urlencoded};

/// A way of writing fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// A path and query, or a whole URL.
    Target,
    Form,
    Multipart {
        boundary: String,
    },
    Json,
    Text,
}

/// `text/html` for `Text/HTML; charset=utf-8`.
pub fn media_type(content_type: &str) -> String {
    let essence = content_type.split(';').next().unwrap_or_default();
    essence.trim().to_ascii_lowercase()
}

impl Syntax {
    /// A body's syntax, or none for binary data. The content counts for more than its
    /// declared type, since `curl -d` calls JSON a form and `fetch` calls it text.
    pub fn of_body(content_type: Option<&str>, body: &[u8]) -> Option<Self> {
        let content_type = content_type.unwrap_or_default();
        let media = media_type(content_type);
        if (media.starts_with("multipart/") || starts_like_multipart(body))
            && let Some(boundary) = boundary(content_type, body)
        {
            return Some(Self::Multipart { boundary });
        }
        let start = body
            .strip_prefix(b"\xEF\xBB\xBF")
            .unwrap_or(body)
            .trim_ascii_start();
        if starts_like_json(start) || (media.ends_with("json") && start.starts_with(b"[")) {
            return Some(Self::Json);
        }
        if media == "application/x-www-form-urlencoded" && !start.starts_with(b"<") {
            return Some(Self::Form);
        }
        let text = str::from_utf8(body).ok();
        if text.is_some_and(is_form) {
            return Some(Self::Form);
        }
        (is_text(body) || media.starts_with("text/") || media.ends_with("xml"))
            .then_some(Self::Text)
    }

    /// The syntax of a value that has fields of its own, such as `next=/a?key=1`.
    pub fn of_value(value: &str) -> Option<Self> {
        if value.len() < 3 || is_template(value) {
            return None;
        }
        if starts_like_json(value.as_bytes()) {
            return Some(Self::Json);
        }
        if starts_like_multipart(value.as_bytes()) {
            return boundary("", value.as_bytes()).map(|boundary| Self::Multipart { boundary });
        }
        let is_url = value.starts_with(['/', '?']) || !split_origin(value).0.is_empty();
        if is_url && !value.contains('\n') {
            return Some(Self::Target);
        }
        // Padding at the end of base64 starts no value.
        let unpadded = value.trim_end_matches('=');
        memchr::memchr3(b'=', b':', b'<', unpadded.as_bytes())?;
        Some(if is_form(unpadded) && value.contains('&') {
            Self::Form
        } else {
            Self::Text
        })
    }

    /// Visits the named fields in order, without looking inside their values.
    pub fn scan(&self, content: &[u8], mut visit: impl FnMut(&Field)) {
        self.scan_all(content, &mut |field| {
            if !matches!(field.part, Part::Loose | Part::Name) {
                visit(field);
            }
        });
    }

    pub(crate) fn scan_all(&self, content: &[u8], visit: &mut dyn FnMut(&Field)) {
        match self {
            Self::Target => urlencoded::scan_target(content, visit),
            Self::Form => urlencoded::scan_form(content, visit),
            Self::Multipart { boundary } => multipart::scan(content, boundary, visit),
            Self::Json => json::scan(content, visit),
            Self::Text => text::scan(content, visit),
        }
    }
}

fn starts_like_json(text: &[u8]) -> bool {
    match text {
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start().first(), Some(b'"' | b'\'' | b'}')),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start().first(), Some(b'"' | b'{')),
        _ => false,
    }
}

/// A log may hold a body without its type.
fn starts_like_multipart(text: &[u8]) -> bool {
    let second_line = |rest: &[u8]| memchr::memchr(b'\n', rest).map(|end| end + 1);
    text.strip_prefix(b"--")
        .and_then(|rest| rest[second_line(rest)?..].get(.."content-".len()))
        .is_some_and(|start| start.eq_ignore_ascii_case(b"content-"))
}

/// UTF-8, or text in an older encoding.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 14..=26);
    str::from_utf8(bytes).is_ok()
        || (!bytes.iter().any(is_control)
            && bytes.iter().filter(|byte| byte.is_ascii()).count() > bytes.len() / 2)
}

fn is_form(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, rest)| {
        urlencoded::is_plain_name(name.as_bytes()) && !rest.contains([' ', '\n', '"', ';'])
    })
}

/// The boundary that the type declares, unless the body starts with another.
fn boundary(content_type: &str, body: &[u8]) -> Option<String> {
    let declared = content_type.split(';').find_map(|parameter| {
        let (name, value) = parameter.split_once('=')?;
        name.trim()
            .eq_ignore_ascii_case("boundary")
            .then(|| value.trim().trim_matches('"'))
    });
    let shown = || {
        let line = body
            .strip_prefix(b"--")?
            .split(|&byte| byte == b'\n')
            .next()?;
        str::from_utf8(line.trim_ascii_end()).ok()
    };
    let is_used = |declared: &&str| memchr::memmem::find(body, declared.as_bytes()).is_some();
    declared.filter(is_used).or_else(shown).map(str::to_owned)
}
