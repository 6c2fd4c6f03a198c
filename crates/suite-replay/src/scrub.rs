//! Takes secrets, cookie values and tokens out of what a replay writes.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use live_values::set_cookies;
use regex::bytes::Regex;
use request_fields::{Field, Part, Syntax, percent_decoded};
use suite_redaction::{
    Role, cookies, credentials_in, is_secret_name, is_session_cookie, looks_like_token,
    split_scheme,
};

use crate::hidden::HiddenValues;

/// A shorter secret or session cookie cannot be told from other text.
const SHORTEST_SECRET: usize = 4;
/// The same for tokens and other cookies, which are often `en` or `1`.
const SHORTEST_TOKEN: usize = 8;
/// Some applications set a new cookie with every response. The oldest are forgotten.
const MAX_LIVE_VALUES: usize = 512;

static BEARER_IN_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?-u)(?:(?:_token|Token|_key|Key)["']?\s*[:=]\s*["']|Bearer )([\w.~+/=-]{16,})"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// The values to hide in one session's output.
pub struct Scrubber {
    /// What the user gave, which all sessions share.
    given: Arc<HiddenValues>,
    /// What the session made of that, such as a `Basic` header.
    derived: HiddenValues,
    live: HiddenValues,
}

impl Scrubber {
    /// Hides the secrets, and what is secret in the headers, from a session's first response on.
    pub fn of_given<'a>(
        secrets: impl Iterator<Item = (&'a str, &'a str)>,
        headers: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let mut named: Vec<_> = secrets.collect();
        for (name, value) in headers {
            if name == "cookie" {
                named.extend(cookies(value));
            } else if is_secret_name(name) || looks_like_token(value) {
                named.push((name, value));
            }
        }
        let (mut given, mut seen) = (HiddenValues::default(), HashSet::new());
        for (name, value) in named {
            let value = split_scheme(value).1;
            if value.len() >= SHORTEST_SECRET && seen.insert(value) {
                given.push(Role::Secret, name, value);
            }
        }
        Self::sharing(Arc::new(given))
    }

    pub fn for_session(&self) -> Self {
        Self::sharing(self.given.clone())
    }

    fn sharing(given: Arc<HiddenValues>) -> Self {
        Self {
            given,
            derived: HiddenValues::default(),
            live: HiddenValues::default(),
        }
    }

    pub fn hide_secret(&mut self, name: &str, value: &str) {
        if !value.is_empty() && !self.derived.contains(value) {
            self.derived.push(Role::Secret, name, value);
        }
    }

    pub fn hide_made_up(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_TOKEN {
            self.hide_secret(name, value);
        }
    }

    pub fn hide_token(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_TOKEN {
            self.hide_live(Role::Token, name, value);
        }
    }

    fn hide_live(&mut self, role: Role, name: &str, value: &str) {
        if self.live.contains(value) {
            return;
        }
        if self.live.len() == MAX_LIVE_VALUES {
            self.live.forget_oldest();
        }
        self.live.push(role, name, value);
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
        let mut spans = Vec::new();
        for values in [&*self.given, &self.derived, &self.live] {
            values.find(text, &mut spans);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(secret: &str, text: &str) -> String {
        let [among_few, among_many] = [0, 200].map(|count| {
            let others: Vec<_> = (0..count).map(|number| format!("admin-{number}")).collect();
            let secrets = others.iter().map(|other| ("other", other.as_str()));
            let scrubber = Scrubber::of_given(secrets.chain([("s", secret)]), [].into_iter());
            let mut text = text.to_owned();
            scrubber.for_session().text(&mut text);
            text
        });
        assert_eq!(among_few, among_many);
        among_few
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
