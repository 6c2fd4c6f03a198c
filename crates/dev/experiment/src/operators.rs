//! The small changes that make faults, as files like `pipelines/experiment/operators.toml` list them.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;
use serde_regex::Serde;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    DataStore,
    Logic,
    Form,
    Appearance,
    Link,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Operators {
    /// Files that coverage does not see. Any of their lines may get a fault.
    pub templates: Option<Serde<Regex>>,
    /// Logic faults are faults of the data store where this matches `file: line`.
    pub store: Option<Serde<Regex>>,
    /// No fault goes where one of these matches `file: line`.
    pub spare: Vec<Serde<Regex>>,
    /// The fault that a campaign must catch.
    pub control: Option<Control>,
    #[serde(rename = "operator")]
    pub operators: Vec<Operator>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Operator {
    pub name: String,
    kind: Kind,
    files: Option<Serde<Regex>>,
    find: Serde<Regex>,
    /// May name the groups of `find`, as `${1}`.
    replace: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Control {
    pub file: String,
    pub find: String,
    pub replace: String,
}

/// One way to change one line.
pub(crate) struct Change<'a> {
    pub operator: &'a Operator,
    pub kind: Kind,
    pub span: Range<usize>,
    pub text: String,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::DataStore => "data store",
            Self::Logic => "logic",
            Self::Form => "form",
            Self::Appearance => "appearance",
            Self::Link => "link",
        }
    }
}

impl Operators {
    /// Lists add up, and a later file's other settings win.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut all = Self::default();
        for path in paths {
            let read = || anyhow::Ok(toml::from_str::<Self>(&fs::read_to_string(path)?)?);
            let more = read().with_context(|| path.display().to_string())?;
            all.templates = more.templates.or(all.templates);
            all.store = more.store.or(all.store);
            all.control = more.control.or(all.control);
            all.spare.extend(more.spare);
            all.operators.extend(more.operators);
        }
        Ok(all)
    }

    pub fn is_template(&self, file: &str) -> bool {
        self.templates
            .as_ref()
            .is_some_and(|templates| templates.is_match(file))
    }

    pub fn changes(&self, file: &str, line: &str) -> Vec<Change<'_>> {
        let place = format!("{file}: {}", line.trim());
        if self.spare.iter().any(|spare| spare.is_match(&place)) {
            return Vec::new();
        }
        let is_store = self
            .store
            .as_ref()
            .is_some_and(|store| store.is_match(&place));
        let applies = |operator: &&Operator| {
            operator
                .files
                .as_ref()
                .is_none_or(|files| files.is_match(file))
        };
        let mut changes = Vec::new();
        for operator in self.operators.iter().filter(applies) {
            let kind = if is_store && operator.kind == Kind::Logic {
                Kind::DataStore
            } else {
                operator.kind
            };
            for found in operator.find.captures_iter(line) {
                let mut text = String::new();
                found.expand(&operator.replace, &mut text);
                changes.push(Change {
                    operator,
                    kind,
                    span: found.get_match().range(),
                    text,
                });
            }
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_depends_on_its_file_and_its_line() {
        let operators: Operators = toml::from_str(
            r#"store = "SELECT"
            spare = ["^a.php: //"]
            operator = [{ name = "n", kind = "logic", files = "php$", find = '(\w)<', replace = "${1}>" }]"#,
        )
        .unwrap();
        let changes = |file, line| -> Vec<_> {
            let found = operators.changes(file, line).into_iter();
            found.map(|it| (it.kind, it.span, it.text)).collect()
        };
        assert_eq!(changes("a.php", " i<2"), [(Kind::Logic, 1..3, "i>".into())]);
        assert_eq!(changes("a.php", "SELECT i<2")[0].0, Kind::DataStore);
        assert_eq!(changes("a.php", "  // i<2"), []);
        assert_eq!(changes("a.js", "i<2"), []);
    }
}
