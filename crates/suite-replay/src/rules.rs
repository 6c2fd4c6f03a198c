//! A user's own word on where a value comes from.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use live_values::{Selector, set_cookies};
use regex::bytes::Regex;
use request_fields::{Field, Part, Syntax, percent_decoded};
use serde::Deserialize;
use suite_records::header;
use toml::Spanned;

use crate::secrets::read_text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    #[serde(default)]
    value: Vec<Spanned<WrittenRule>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    field: String,
    #[serde(default)]
    path: String,
    #[serde(default)]
    from: String,
    regex: Option<String>,
    selector: Option<String>,
    attribute: Option<String>,
    json: Option<String>,
    header: Option<String>,
    cookie: Option<String>,
    text: Option<String>,
    #[serde(default)]
    keep: bool,
}

pub enum Source {
    Regex(Regex),
    Selector(Selector, Option<String>),
    Json(String),
    Header(String),
    Cookie(String),
    Text(String),
    /// The recorded value stays, whatever the live responses offer.
    Keep,
}

pub struct Rule {
    line: usize,
    /// An address, or a bare name.
    field: String,
    /// The start of the targets that it fills a field of.
    path: String,
    /// The start of the targets whose responses it reads.
    from: String,
    pub source: Source,
}

#[derive(Default)]
pub struct Rules {
    file: String,
    pub list: Vec<Rule>,
}

impl Rules {
    pub fn open(path: &Path) -> Result<Self> {
        let file = path.display().to_string();
        let list = Self::parse(&read_text(path)?).with_context(|| file.clone())?;
        Ok(Self { file, list })
    }

    fn parse(text: &str) -> Result<Vec<Rule>> {
        let line_at = |offset: usize| 1 + text[..offset].matches('\n').count();
        let file: RulesFile = toml::from_str(text).map_err(|error| {
            anyhow!(
                "line {}: {}",
                line_at(error.span().map_or(0, |span| span.start)),
                error.message()
            )
        })?;
        let checked = file.value.into_iter().map(|written| {
            let line = line_at(written.span().start);
            let checked = written.into_inner().check(line);
            checked.with_context(|| format!("line {line}"))
        });
        checked.collect()
    }

    /// The error for a rule that fills no field of a suite.
    pub fn unused(&self, number: usize) -> anyhow::Error {
        let Rule {
            line, field, path, ..
        } = &self.list[number];
        let place = match path.as_str() {
            "" => String::new(),
            path => format!(" under {path}"),
        };
        anyhow!(
            "{}: line {line}: no request{place} has a field `{field}` for this rule to fill, so nothing was sent",
            self.file
        )
    }

    /// The first rule for a field of a request to `target`, with its number.
    pub fn find(&self, target: &str, address: &str, field: &Field) -> Option<(usize, &Rule)> {
        let is_named =
            |name: &str| field.part != Part::Path && field.key.eq_ignore_ascii_case(name);
        let applies = |rule: &Rule| {
            target.starts_with(&rule.path)
                && (rule.field.eq_ignore_ascii_case(address) || is_named(&rule.field))
        };
        self.list.iter().enumerate().find(|(_, rule)| applies(rule))
    }
}

impl WrittenRule {
    fn check(self, line: usize) -> Result<Rule> {
        ensure!(
            self.attribute.is_none() || self.selector.is_some(),
            "`attribute` goes with `selector`"
        );
        ensure!(
            self.json.as_ref().is_none_or(|json| json.starts_with('/')),
            "`json` takes a pointer such as /order/id"
        );
        let selector = self.selector.map(|selector| selector.parse()).transpose()?;
        let sources = [
            self.regex
                .map(|pattern| Regex::new(&pattern))
                .transpose()?
                .map(Source::Regex),
            selector.map(|selector| Source::Selector(selector, self.attribute)),
            self.json.map(Source::Json),
            self.header.map(Source::Header),
            self.cookie.map(Source::Cookie),
            self.text.map(Source::Text),
            self.keep.then_some(Source::Keep),
        ];
        let mut given = sources.into_iter().flatten();
        let (Some(source), None) = (given.next(), given.next()) else {
            bail!(
                "a rule needs exactly one of regex, selector, json, header, cookie, text and keep"
            );
        };
        Ok(Rule {
            line,
            field: self.field,
            path: self.path,
            from: self.from,
            source,
        })
    }
}

impl Rule {
    /// The value in the response to `target`, if it has one.
    pub fn extract(
        &self,
        target: &str,
        headers: &[(String, String)],
        body: &[u8],
    ) -> Option<String> {
        if !target.starts_with(&self.from) {
            return None;
        }
        match &self.source {
            Source::Regex(pattern) => {
                let found = pattern.captures(body)?;
                Some(
                    String::from_utf8_lossy(found.get(1).or(found.get(0))?.as_bytes()).into_owned(),
                )
            }
            Source::Selector(selector, attribute) => selector.first(body, attribute.as_deref()),
            Source::Json(pointer) => {
                let mut found = None;
                Syntax::Json.scan(body, |field| {
                    if field.name == pointer {
                        found = Some(field.value.to_owned());
                    }
                });
                found
            }
            Source::Header(name) => header(headers, name).map(str::to_owned),
            Source::Cookie(name) => {
                let (_, value) = set_cookies(headers).find(|(known, _)| known == name)?;
                Some(percent_decoded(value.as_bytes()).into_owned())
            }
            Source::Text(_) | Source::Keep => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_source_finds_its_value() {
        let headers = [
            ("X-Code".into(), "7".into()),
            ("Set-Cookie".into(), "code=%37".into()),
        ];
        for (source, body) in [
            (r"regex = 'is (\d)'", "it is 7"),
            ("selector = 'p b'", "<b>1</b><p><b> 7 </b><b>8</b>"),
            ("selector = 'a'\nattribute = 'x'", "<a x=7>"),
            ("json = '/a/1'", r#"{"a":[6,7]}"#),
            ("header = 'x-code'", ""),
            ("cookie = 'code'", ""),
        ] {
            let rules =
                Rules::parse(&format!("[[value]]\nfield = 'f'\nfrom = '/a'\n{source}")).unwrap();
            assert_eq!(
                rules[0].extract("/a", &headers, body.as_bytes()).as_deref(),
                Some("7"),
                "{source}"
            );
            assert_eq!(rules[0].extract("/b", &headers, body.as_bytes()), None);
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        for (text, line) in [
            ("\n[[value]]\nfield = 'f'", "line 2"),
            ("[[value]]\nfield = 'f'\nregexp = 'x'", "line 3"),
        ] {
            let error = format!("{:#}", Rules::parse(text).err().unwrap());
            assert!(error.starts_with(line), "{error}");
        }
    }
}
