//! `{{secret:password:ann}}` and its kin.

use std::fmt::{self, Write};
use std::ops::Range;

use request_fields::percent_decoded;

use crate::{Sensitivity, sensitivity};

/// Past this, a name or an account is cut.
const MAX_NAME_BYTES: usize = 200;

/// Where a replay gets the value that a placeholder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// From the secrets file.
    Secret,
    /// From the secrets file, and written as a JSON number.
    SecretNumber,
    /// From a live response.
    Token,
    /// From the session's cookie jar.
    Cookie,
    /// Nowhere: the application refused the recorded value, so a wrong one is sent.
    Wrong,
}

const ROLES: [(Role, &str); 5] = [
    (Role::Secret, "secret"),
    (Role::SecretNumber, "secret-number"),
    (Role::Token, "token"),
    (Role::Cookie, "cookie"),
    (Role::Wrong, "wrong"),
];

/// What stands in for a value that is not kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Placeholder {
    pub role: Role,
    pub name: String,
    /// Whose password it is.
    pub account: Option<String>,
}

/// Whether a value is a placeholder or holds one, as `Bearer {{secret:authorization}}` does.
pub fn is_placeholder(value: &str) -> bool {
    Placeholder::find_all(value).next().is_some()
}

impl Placeholder {
    pub fn new(role: Role, name: &str) -> Self {
        Self {
            role,
            name: name.to_owned(),
            account: None,
        }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self.role, Role::Secret | Role::SecretNumber)
    }

    /// Whether it stands for a password, a right or a wrong one.
    pub fn is_password(&self) -> bool {
        (self.is_secret() || self.role == Role::Wrong)
            && (self.account.is_some() || sensitivity(&self.name) == Some(Sensitivity::Password))
    }

    /// The placeholder that a value is, from its first byte to its last.
    pub fn whole(value: &str) -> Option<Self> {
        let (span, placeholder) = Self::find_all(value).next()?;
        (span.len() == value.len()).then_some(placeholder)
    }

    /// The placeholders in a text, with their spans.
    pub fn find_all(text: &str) -> impl Iterator<Item = (Range<usize>, Self)> {
        memchr::memchr_iter(b'{', text.as_bytes()).filter_map(|start| {
            let inside = text[start..].strip_prefix("{{")?;
            let length = inside
                .bytes()
                .take_while(|&byte| is_plain(byte) || b":~".contains(&byte))
                .count();
            inside[length..].strip_prefix("}}")?;
            Some((
                start..start + length + "{{}}".len(),
                Self::parse(&inside[..length])?,
            ))
        })
    }

    /// The text with what `fill` gives for each placeholder, or none if it holds none.
    pub fn replace_all(text: &str, mut fill: impl FnMut(Self) -> String) -> Option<String> {
        let mut output = String::new();
        let mut copied = 0;
        for (span, placeholder) in Self::find_all(text) {
            output.push_str(&text[copied..span.start]);
            output.push_str(&fill(placeholder));
            copied = span.end;
        }
        (copied > 0).then(|| output + &text[copied..])
    }

    fn parse(inside: &str) -> Option<Self> {
        let unescaped =
            |text: &str| percent_decoded(text.replace('~', "%").as_bytes()).into_owned();
        let mut pieces = inside.splitn(3, ':');
        let word = pieces.next()?;
        let (role, _) = ROLES.into_iter().find(|(_, known)| *known == word)?;
        Some(Self {
            role,
            name: unescaped(pieces.next()?),
            account: pieces.next().map(unescaped),
        })
    }
}

/// Bytes that mean the same in a URL, a form, JSON and XML.
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._@[]$".contains(&byte)
}

impl fmt::Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = ROLES
            .iter()
            .find(|(role, _)| *role == self.role)
            .map_or("", |(_, word)| word);
        write!(f, "{{{{{word}")?;
        for text in [Some(&self.name), self.account.as_ref()]
            .into_iter()
            .flatten()
        {
            f.write_char(':')?;
            for byte in text[..text.floor_char_boundary(MAX_NAME_BYTES)].bytes() {
                if is_plain(byte) {
                    f.write_char(byte.into())?;
                } else {
                    write!(f, "~{byte:02X}")?;
                }
            }
        }
        f.write_str("}}")
    }
}
