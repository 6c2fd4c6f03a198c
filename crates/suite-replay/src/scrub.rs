//! Takes secrets, cookie values and tokens out of what a replay writes.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use live_values::set_cookies;
use memchr::memmem;
use redaction::{
    Placeholder, Role, credentials_in, is_secret_name, is_session_cookie, looks_like_token,
    split_scheme,
};
use regex::bytes::Regex;
use request_fields::{Field, Part, Syntax, percent_decoded};

/// A shorter secret or session cookie cannot be told from other text.
const SHORTEST_SECRET: usize = 4;
/// The same for tokens and other cookies, which are often `en` or `1`.
const SHORTEST_TOKEN: usize = 8;
/// A shorter value is hidden only where it stands as a word of its own.
const SHORTEST_EMBEDDED: usize = 12;
/// Some applications set a new cookie with every response. The oldest are forgotten.
const MAX_LIVE_VALUES: usize = 512;

static BEARER_IN_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?-u)(?:(?:_token|Token|_key|Key)["']?\s*[:=]\s*["']|Bearer )([\w.~+/=-]{16,})"#;
    Regex::new(pattern).expect("a valid pattern")
});

struct Hidden {
    value: String,
    stand_in: String,
    /// For the letters and digits that the value starts with, which no encoder changes.
    start: memmem::Finder<'static>,
}

impl Hidden {
    fn new(role: Role, name: &str, value: &str) -> Self {
        let plain = value.bytes().take_while(u8::is_ascii_alphanumeric).count();
        Self {
            value: value.to_owned(),
            stand_in: Placeholder::new(role, name).to_string(),
            start: memmem::Finder::new(&value[..plain]).into_owned(),
        }
    }
}

/// The values to hide in one session's output.
#[derive(Default)]
pub struct Scrubber {
    secrets: Vec<Hidden>,
    live: VecDeque<Hidden>,
}

impl Scrubber {
    pub fn hide_secret(&mut self, name: &str, value: &str) {
        let value = split_scheme(value).1;
        if value.len() >= SHORTEST_SECRET && self.secrets.iter().all(|known| known.value != value) {
            self.secrets.push(Hidden::new(Role::Secret, name, value));
        }
    }

    pub fn hide_token(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_TOKEN {
            self.hide_live(Role::Token, name, value);
        }
    }

    fn hide_live(&mut self, role: Role, name: &str, value: &str) {
        if self.live.iter().any(|known| known.value == value) {
            return;
        }
        if self.live.len() == MAX_LIVE_VALUES {
            self.live.pop_front();
        }
        self.live.push_back(Hidden::new(role, name, value));
    }

    /// Learns the cookies and bearer tokens in a response, whether or not a request will use them.
    pub fn learn(&mut self, headers: &[(String, String)], is_json: bool, text: &[u8]) {
        for (name, value) in set_cookies(headers) {
            let shortest = if is_session_cookie(&name) {
                SHORTEST_SECRET
            } else {
                SHORTEST_TOKEN
            };
            // The time of day would be hidden in some runs and not in others.
            let is_clock =
                value.len() == 10 && value.starts_with('1') && value.parse::<u32>().is_ok();
            if value.len() >= shortest && !is_clock {
                self.hide_live(Role::Cookie, &name, &percent_decoded(value.as_bytes()));
            }
        }
        for (name, value) in headers {
            if name == "location" {
                // A token in a fragment is named like one in a query.
                let url = value.replace('#', if value.contains('?') { "&" } else { "?" });
                Syntax::Target.scan(url.as_bytes(), |field| self.learn_field(field));
            } else if name.starts_with(['x', 'a'])
                && is_secret_name(name)
                && !name.starts_with("access-control")
            {
                self.hide_token(name, split_scheme(value).1);
            }
        }
        if is_json {
            Syntax::Json.scan(text, |field| self.learn_field(field));
        }
        let named = BEARER_IN_TEXT
            .captures_iter(text)
            .filter_map(|found| str::from_utf8(found.get(1)?.as_bytes()).ok());
        for value in named
            .filter(|value| looks_like_token(value))
            .chain(credentials_in(text))
        {
            self.hide_token("token", value);
        }
    }

    fn learn_field(&mut self, field: &Field) {
        let value = split_scheme(field.value).1;
        if value.len() >= SHORTEST_TOKEN
            && !value.contains(' ')
            && field.part != Part::Path
            && is_secret_name(field.key)
        {
            self.hide_token(field.key, value);
        }
    }

    /// The bytes with placeholders for the hidden values, or none if they hold none.
    pub fn bytes(&self, text: &[u8]) -> Option<Vec<u8>> {
        let hidden = self
            .secrets
            .iter()
            .chain(&self.live)
            .filter(|hidden| hidden.value.len() <= text.len());
        let mut spans: Vec<_> = hidden
            .flat_map(|hidden| occurrences(text, hidden).map(|span| (span, &hidden.stand_in)))
            .collect();
        if spans.is_empty() {
            return None;
        }
        spans.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let (mut output, mut copied) = (Vec::with_capacity(text.len()), 0);
        for (span, stand_in) in spans {
            if span.start >= copied {
                output.extend_from_slice(&text[copied..span.start]);
                output.extend_from_slice(stand_in.as_bytes());
            }
            copied = copied.max(span.end);
        }
        output.extend_from_slice(&text[copied..]);
        Some(output)
    }

    pub fn text(&self, text: &mut String) {
        if let Some(scrubbed) = self.bytes(text.as_bytes()) {
            *text = String::from_utf8_lossy(&scrubbed).into_owned();
        }
    }
}

/// Where a value stands, as it is or escaped for a URL, HTML or JSON.
fn occurrences<'a>(text: &'a [u8], hidden: &'a Hidden) -> impl Iterator<Item = Range<usize>> + 'a {
    let (value, plain) = (&hidden.value, hidden.start.needle().len());
    let first = value.as_bytes()[0];
    let starts: Box<dyn Iterator<Item = usize>> = match plain {
        0 => Box::new(
            (0..text.len()).filter(move |&at| text[at] == first || b"%&\\".contains(&text[at])),
        ),
        _ => Box::new(hidden.start.find_iter(text)),
    };
    starts.filter_map(move |start| {
        let end = value[plain..]
            .chars()
            .try_fold(start + plain, |at, character| {
                Some(at + spelling(&text[at..], character)?)
            })?;
        let follows_escape = start >= 3 && text[start - 3] == b'%';
        let is_in_word = (start > 0 && text[start - 1].is_ascii_alphanumeric() && !follows_escape)
            || text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        (value.len() >= SHORTEST_EMBEDDED || !is_in_word).then_some(start..end)
    })
}

/// The length of the spelling of a character that `text` starts with.
fn spelling(text: &[u8], character: char) -> Option<usize> {
    let mut buffer = [0; 4];
    let literal = character.encode_utf8(&mut buffer).as_bytes();
    let spelled = |spelling: &str| {
        text.get(..spelling.len())
            .filter(|start| start.eq_ignore_ascii_case(spelling.as_bytes()))
            .map(<[u8]>::len)
    };
    let percent = |mark: &str| {
        literal
            .iter()
            .map(|byte| format!("{mark}{byte:02x}"))
            .collect::<String>()
    };
    let escaped = match text.first()? {
        _ if character.is_ascii_alphanumeric() => None,
        b'+' if character == ' ' => Some(1),
        b'%' => spelled(&percent("%25")).or_else(|| spelled(&percent("%"))),
        b'&' => text
            .iter()
            .take(10)
            .position(|&byte| byte == b';')
            .map(|end| end + 1),
        b'\\' if text[1..].starts_with(literal) => Some(1 + literal.len()),
        b'\\' => spelled(
            &character
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04x}"))
                .collect::<String>(),
        ),
        _ => None,
    };
    escaped.or_else(|| text.starts_with(literal).then_some(literal.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(secret: &str, text: &str) -> String {
        let mut scrubber = Scrubber::default();
        scrubber.hide_secret("s", secret);
        let mut text = text.to_owned();
        scrubber.text(&mut text);
        text
    }

    #[test]
    fn a_secret_is_found_however_it_is_escaped() {
        for spelling in [
            "<a é/&\"",
            "%3Ca+%c3%a9%2F%26%22",
            "&lt;a &eacute;&#x2F;&amp;&quot;",
            r#"\u003ca \u00e9\/&\""#,
        ] {
            assert_eq!(
                scrubbed("<a é/&\"", &format!("={spelling}.")),
                "={{secret:s}}."
            );
        }
    }

    #[test]
    fn a_short_secret_is_hidden_only_as_a_word() {
        assert_eq!(
            scrubbed("admin", "admin administer p%3Dadmin"),
            "{{secret:s}} administer p%3D{{secret:s}}"
        );
    }
}
