//! The variables of one script, and the responses that they are captured after.

use std::collections::{HashMap, HashSet};

use request_fields::Quoting;

use super::syntax::{quoted, word};

/// The response that a capture stands under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum After {
    /// That to a request which is added only if the session's first one needs a capture.
    Opening,
    Request(usize),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// None if the user gives it.
    pub after: Option<After>,
    /// Whether it holds nothing that any place would escape.
    pub is_plain: bool,
    pub is_secret: bool,
}

impl Variable {
    pub fn given(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            after: None,
            is_plain: false,
            is_secret: false,
        }
    }

    /// The query that reads it.
    pub fn query(&self) -> String {
        format!("variable {}", quoted(&self.name))
    }
}

/// The lines of a response's two sections.
#[derive(Default)]
pub struct Sections {
    pub captures: Vec<String>,
    pub asserts: Vec<String>,
}

#[derive(Default)]
pub struct Variables {
    sections: HashMap<After, Sections>,
    /// By a hash, since queries are long.
    by_query: HashMap<(After, blake3::Hash), String>,
    asserted: HashSet<(After, blake3::Hash)>,
    /// How many variables have had each name, before the number that sets them apart.
    names: HashMap<String, u32>,
    /// Given variables are worked on after this request, once there is one.
    pub first_sent: Option<usize>,
}

impl Variables {
    /// No variable is captured twice, so each keeps its value to the end.
    pub fn capture(&mut self, after: After, called: &str, query: String) -> Variable {
        let known = self.by_query.entry((after, blake3::hash(query.as_bytes())));
        let name = known.or_insert_with(|| {
            let index = match after {
                After::Opening => 0,
                After::Request(index) => index,
            };
            let called = Some(word(called)).filter(|word| !word.is_empty());
            let called = called.as_deref().unwrap_or("value");
            let count = self.names.entry(format!("{called}_{index}")).or_default();
            *count += 1;
            let name = match count {
                1 => format!("{called}_{index}"),
                _ => format!("{called}__{count}_{index}"),
            };
            let captures = &mut self.sections.entry(after).or_default().captures;
            captures.push(format!("{name}: {query}"));
            name
        });
        Variable {
            after: Some(after),
            ..Variable::given(name)
        }
    }

    pub fn assert(&mut self, after: After, line: String) {
        if self.asserted.insert((after, blake3::hash(line.as_bytes()))) {
            self.sections.entry(after).or_default().asserts.push(line);
        }
    }

    /// Another variable, made from this one by filters.
    pub fn derive(&mut self, from: &Variable, called: &str, filters: &str) -> Variable {
        let earliest = self.first_sent.map_or(After::Opening, After::Request);
        let redact = if from.is_secret { " redact" } else { "" };
        let query = format!("{} {filters}{redact}", from.query());
        Variable {
            is_secret: from.is_secret,
            ..self.capture(from.after.unwrap_or(earliest), called, query)
        }
    }

    /// The name of a variable that holds the value as these quotings write it, the innermost first.
    pub fn escaped(&mut self, variable: &Variable, quotings: &[Quoting]) -> String {
        let escapes: Vec<_> = quotings.iter().filter_map(|&it| escape(it)).collect();
        if variable.is_plain || escapes.is_empty() {
            return variable.name.clone();
        }
        let stem = match variable.after {
            Some(_) => variable.name.rsplit_once('_').map_or("", |(stem, _)| stem),
            None => &variable.name,
        };
        let (endings, filters): (Vec<_>, Vec<_>) = escapes.into_iter().unzip();
        let called = format!("{stem}_{}", endings.join("_"));
        self.derive(variable, &called, &filters.join(" ")).name
    }

    pub fn take(&mut self, after: After) -> Sections {
        self.sections.remove(&after).unwrap_or_default()
    }
}

/// A word for the escaped variable's name, and the filters that escape it.
pub fn escape(quoting: Quoting) -> Option<(&'static str, &'static str)> {
    match quoting {
        Quoting::Verbatim | Quoting::JsonBare => None,
        Quoting::Percent => Some(("url", r#"urlEncode replace "/" "%2F""#)),
        Quoting::JsonString | Quoting::Backslashes => Some((
            "json",
            r#"replaceRegex /["\x5C]/ "\\$0" replace "\n" "\\n" replace "\r" "\\r" replace "\t" "\\t""#,
        )),
        Quoting::Entities => Some(("xml", "htmlEscape")),
    }
}
