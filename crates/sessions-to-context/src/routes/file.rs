//! The routes file: one rule a line.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

use super::{Pattern, Rule};

pub(super) fn rules(text: &str) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    let text = text.replace("\r\n", "\n");
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        let words: Vec<_> = line
            .split_whitespace()
            .take_while(|word| !word.starts_with('#'))
            .collect();
        if !words.is_empty() {
            rules.push(rule(&words).with_context(|| format!("line {number}"))?);
        }
    }
    Ok(rules)
}

fn rule(words: &[&str]) -> Result<Rule> {
    let pattern = |written: &str| Pattern::parse(written.trim_matches(['"', '\'']));
    let keyword = words[0].trim_end_matches(':').to_ascii_lowercase();
    Ok(match (keyword.as_str(), &words[1..]) {
        (_, []) if keyword.starts_with('/') => Rule::Route(pattern(words[0])?),
        ("route", [path]) => Rule::Route(pattern(path)?),
        ("asset", [path]) => Rule::Asset(pattern(path)?),
        ("include", [path]) => Rule::Include(pattern(path)?),
        ("exclude", [path]) => Rule::Exclude(pattern(path)?),
        ("route" | "asset" | "include" | "exclude", _) => {
            bail!("`{keyword}` takes one path; write a space in it as %20")
        }
        ("dispatch", [name]) if !name.starts_with('/') => Rule::Dispatch(parameter(name)?, None),
        ("dispatch", [name, path] | [path, name]) if path.starts_with('/') => {
            Rule::Dispatch(parameter(name)?, Some(pattern(path)?))
        }
        ("dispatch", _) => {
            bail!("`dispatch` takes a parameter's name, and a path if it holds only there")
        }
        _ => bail!(
            "`{}` is no rule: a line starts with route, dispatch, asset, include, exclude or #",
            words[0]
        ),
    })
}

fn parameter(written: &str) -> Result<String> {
    ensure!(
        !written.contains(['=', ',', '?', '&']),
        "`{written}` is not a parameter's name: `dispatch` takes one name, without a value"
    );
    Ok(written.trim_matches(['"', '\'']).to_owned())
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.as_str().is_empty() {
            "/"
        } else {
            self.as_str()
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Route(path) => write!(f, "route {path}"),
            Self::Dispatch(name, None) => write!(f, "dispatch {name}"),
            Self::Dispatch(name, Some(path)) => write!(f, "dispatch {name} {path}"),
            Self::Asset(path) => write!(f, "asset {path}"),
            Self::Include(path) => write!(f, "include {path}"),
            Self::Exclude(path) => write!(f, "exclude {path}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dispatch_line_that_could_never_match_is_refused() {
        for line in ["dispatch page=cart", "dispatch a,b", "dispatch ?p /x"] {
            let error = format!("{:#}", rules(line).unwrap_err());
            assert!(error.contains("not a parameter's name"), "{error}");
        }
        let quoted = rules("dispatch \"page\"").unwrap();
        assert_eq!(quoted, [Rule::Dispatch("page".into(), None)]);
    }
}
