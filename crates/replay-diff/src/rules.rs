//! The rules file: what else to ignore, beyond the usual noise.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use regex::{Captures, Regex};
use scraper::{ElementRef, Selector};
use serde::Deserialize;
use suite_records::decode_text;
use toml::Spanned;

use crate::json_path::JsonPath;
use crate::masks::Mask;

const MAX_FILE_BYTES: usize = 16 << 20;
/// The selector parser recurses at each.
const MOST_BRACKETS: usize = 64;
const STAND_IN: &str = "{masked}";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct RulesFile {
    selectors: Vec<Spanned<String>>,
    json_paths: Vec<Spanned<String>>,
    patterns: Vec<Spanned<String>>,
    unordered: Vec<Spanned<String>>,
    headers: Vec<String>,
    ignore_headers: Vec<String>,
    unmask: Vec<Mask>,
}

/// A checked rules file.
#[derive(Debug, Default)]
pub struct Rules {
    /// Each with the attribute to ignore, or with none to ignore the element.
    ignored_elements: Vec<(Selector, Option<String>)>,
    patterns: Vec<Regex>,
    pub(crate) ignored_paths: Vec<JsonPath>,
    pub(crate) unordered_elements: Vec<Selector>,
    pub(crate) unordered_paths: Vec<JsonPath>,
    pub(crate) headers: Vec<String>,
    pub(crate) ignored_headers: Vec<String>,
    pub(crate) unmasked: Vec<Mask>,
}

impl Rules {
    /// Reads TOML. `source` names it in errors.
    pub fn read(input: impl Read, source: &str) -> Result<Self> {
        let mut text = String::new();
        decode_text(input)
            .take(MAX_FILE_BYTES as u64 + 1)
            .read_to_string(&mut text)
            .with_context(|| format!("cannot read {source}"))?;
        ensure!(
            text.len() <= MAX_FILE_BYTES,
            "{source} is longer than the limit of 16 MiB"
        );
        Self::parse(&text).with_context(|| source.to_owned())
    }

    fn parse(text: &str) -> Result<Self> {
        let file: RulesFile = toml::from_str(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            anyhow!("line {}: {}", line_at(text, offset), error.message())
        })?;
        let is_path = |rule: &Spanned<String>| rule.get_ref().trim_start().starts_with('$');
        let (paths, elements): (Vec<_>, Vec<_>) = file.unordered.into_iter().partition(is_path);
        Ok(Self {
            ignored_elements: compile(text, &file.selectors, selector_and_attribute)?,
            patterns: compile(text, &file.patterns, |pattern| Ok(Regex::new(pattern)?))?,
            ignored_paths: compile(text, &file.json_paths, JsonPath::parse)?,
            unordered_elements: compile(text, &elements, selector)?,
            unordered_paths: compile(text, &paths, JsonPath::parse)?,
            headers: file.headers,
            ignored_headers: file.ignore_headers,
            unmasked: file.unmask,
        })
    }

    /// Whether what counts in a page depends on where it stands.
    pub(crate) fn has_selectors(&self) -> bool {
        !self.ignored_elements.is_empty() || !self.unordered_elements.is_empty()
    }

    /// Whether an attribute is ignored, or with `None` the whole element.
    pub(crate) fn ignores(&self, element: &ElementRef, attribute: Option<&str>) -> bool {
        let mut rules = self.ignored_elements.iter();
        rules.any(|(selector, named)| named.as_deref() == attribute && selector.matches(element))
    }

    /// Masks each match, or only its first group where the pattern has one.
    pub(crate) fn mask_patterns(&self, mut value: String) -> String {
        let masked = |found: &Captures| {
            let whole = found.get_match();
            let hidden = found.get(1).unwrap_or(whole);
            if whole.is_empty() {
                return String::new();
            }
            let before = &whole.as_str()[..hidden.start() - whole.start()];
            let after = &whole.as_str()[hidden.end() - whole.start()..];
            format!("{before}{STAND_IN}{after}")
        };
        for pattern in &self.patterns {
            if let Cow::Owned(changed) = pattern.replace_all(&value, masked) {
                value = changed;
            }
        }
        value
    }
}

fn compile<T>(text: &str, rules: &[Spanned<String>], one: fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let compiled = rules.iter().map(|rule| {
        let place = || {
            format!(
                "line {}: `{}`",
                line_at(text, rule.span().start),
                suite_cli::start_of(rule.get_ref(), 100)
            )
        };
        one(rule.get_ref()).with_context(place)
    });
    compiled.collect()
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
        + 1
}

fn selector(rule: &str) -> Result<Selector> {
    ensure!(
        rule.matches(['(', '[', '{']).count() <= MOST_BRACKETS,
        "more than {MOST_BRACKETS} brackets"
    );
    Selector::parse(rule).ok().context("not a CSS selector")
}

/// `img.captcha @src`, as findings name places.
fn selector_and_attribute(rule: &str) -> Result<(Selector, Option<String>)> {
    match rule
        .rsplit_once('@')
        .filter(|(_, name)| !name.contains(']'))
    {
        Some((element, name)) => Ok((selector(element)?, Some(name.trim().to_ascii_lowercase()))),
        None => Ok((selector(rule)?, None)),
    }
}
