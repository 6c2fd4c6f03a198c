//! A layout that the user describes with the server's own format string.

mod apache;
mod directive;
mod matcher;
mod nginx;

use anyhow::{Result, ensure};

use crate::escapes::Escapes;
use crate::roles::{Role, Slot};

/// Far more than any format has, and few enough to match by recursion.
const MAX_FIELDS: usize = 200;

/// What a format string is made of.
#[derive(Clone, Debug, PartialEq)]
enum Token {
    Text(String),
    Field(Kind),
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Value(Role),
    /// In any form that the clock knows.
    Time,
    /// In the form of this `strftime` pattern.
    Pattern(String),
}

impl Token {
    const IGNORED: Self = Self::Field(Kind::Value(Role::Ignored));

    fn role(role: Role) -> Self {
        Self::Field(Kind::Value(role))
    }

    fn slot(slot: Slot) -> Self {
        Self::role(Role::Slot(slot))
    }
}

/// A field, and the text that ends it.
#[derive(Clone, Debug)]
struct Part {
    kind: Kind,
    then: Vec<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    start: Vec<u8>,
    parts: Vec<Part>,
    escapes: Escapes,
}

impl Layout {
    pub(crate) fn new(given: &str) -> Result<Self> {
        let (format, escapes) = directive::format_string(given)?;
        let tokens = if nginx::has_variables(&format) {
            nginx::tokens(&format)?
        } else {
            apache::tokens(&format)?
        };
        let is_json = format.starts_with("{\"") || format.starts_with("{ \"");
        let escapes = escapes.unwrap_or(if is_json {
            Escapes::Json
        } else {
            Escapes::Backslash
        });
        let mut layout = Self {
            start: Vec::new(),
            parts: Vec::new(),
            escapes,
        };
        for token in tokens {
            layout.push(token)?;
        }
        layout.check()?;
        Ok(layout)
    }

    fn push(&mut self, token: Token) -> Result<()> {
        let kind = match (token, self.parts.last_mut()) {
            (Token::Field(kind), _) => kind,
            (Token::Text(text), last) => {
                last.map_or(&mut self.start, |part| &mut part.then)
                    .extend(text.bytes());
                return Ok(());
            }
        };
        if let Some(last) = self.parts.last_mut() {
            if last.absorb(&kind) {
                return Ok(());
            }
            ensure!(
                !last.then.is_empty() || last.ends_by_itself(&kind),
                "two fields have nothing between them, so a line cannot be split there"
            );
        }
        self.parts.push(Part {
            kind,
            then: Vec::new(),
        });
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let has = |slot| self.parts.iter().any(|part| part.kind.is(slot));
        ensure!(
            self.parts.len() <= MAX_FIELDS,
            "more than {MAX_FIELDS} fields"
        );
        ensure!(
            has(Slot::RequestLine) || has(Slot::Method) && (has(Slot::Target) || has(Slot::Path)),
            "the format has no request: it needs %r or $request, or a method and a path"
        );
        ensure!(
            self.parts
                .iter()
                .any(|part| !matches!(part.kind, Kind::Value(_))),
            "the format has no time: it needs %t, $time_local, $time_iso8601 or $msec"
        );
        Ok(())
    }
}

impl Kind {
    fn is(&self, slot: Slot) -> bool {
        matches!(self, Self::Value(Role::Slot(own)) if *own == slot)
    }
}

impl Part {
    /// Takes in the next field if the two are one: the parts of a time, or a path and its query.
    fn absorb(&mut self, next: &Kind) -> bool {
        match (&mut self.kind, next) {
            (Kind::Pattern(pattern), Kind::Pattern(more)) if self.then.len() <= 1 => {
                pattern.push_str(&String::from_utf8_lossy(&self.then).replace('%', "%%"));
                pattern.push_str(more);
                self.then.clear();
                true
            }
            _ if !self.then.is_empty() => false,
            (kind, _) if next.is(Slot::Query) => kind.is(Slot::Path) || kind.is(Slot::Query),
            (kind, _) => *kind == Kind::Value(Role::Ignored) && kind == next,
        }
    }

    /// Whether this field's end can be found with no text after it.
    fn ends_by_itself(&self, next: &Kind) -> bool {
        !matches!(self.kind, Kind::Value(_)) || next.is(Slot::Target) || next.is(Slot::Path)
    }
}
