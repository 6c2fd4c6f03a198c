//! What a site's owner knows of its paths, from a routes file or an OpenAPI document.

mod file;
mod openapi;
mod pattern;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::{RegexSet, RegexSetBuilder};

pub(crate) use pattern::{NUMBER, Pattern, REST};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// One line of a routes file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    Route(Pattern),
    /// A parameter that picks the action, on one path or on all.
    Dispatch(String, Option<Pattern>),
    Asset(Pattern),
    Include(Pattern),
    Exclude(Pattern),
}

/// Rules ready for matching. Their order in the file does not matter.
#[derive(Debug, Default)]
pub(crate) struct Routes {
    templates: Lookup<Pattern>,
    dispatch: Lookup<String>,
    /// Whether the paths at and below a pattern count.
    scopes: Lookup<bool>,
    includes_only: bool,
    digest: String,
}

impl Routes {
    pub(crate) fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut rules = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            rules.extend(read_rules(path).with_context(|| path.display().to_string())?);
        }
        Self::new(rules)
    }

    pub(crate) fn new(rules: Vec<Rule>) -> Result<Self> {
        let spelled: BTreeSet<_> = rules.iter().map(Rule::to_string).collect();
        let digest = blake3::hash(Vec::from_iter(spelled).join("\n").as_bytes()).to_hex();
        let (mut templates, mut dispatch, mut scopes) = (Vec::new(), Vec::new(), Vec::new());
        for rule in rules {
            match rule {
                Rule::Route(pattern) => templates.push(pattern),
                Rule::Dispatch(name, on) => {
                    dispatch.push((
                        on.map(|pattern| pattern.exactly()).unwrap_or_default(),
                        name,
                    ));
                }
                Rule::Include(pattern) => scopes.push((pattern, true)),
                Rule::Asset(pattern) | Rule::Exclude(pattern) => scopes.push((pattern, false)),
            }
        }
        templates.sort_by_cached_key(|pattern| (pattern.generality(), pattern.as_str().to_owned()));
        // The deepest pattern decides, and an exclusion wins a tie.
        scopes.sort_by_cached_key(|(pattern, counts)| {
            let folder = pattern.as_str().trim_end_matches("/**");
            (std::cmp::Reverse(folder.matches('/').count()), *counts)
        });
        Ok(Self {
            includes_only: includes_only(&scopes)?,
            templates: Lookup::new(
                templates
                    .into_iter()
                    .map(|pattern| (pattern.exactly(), pattern)),
            )?,
            dispatch: Lookup::new(dispatch)?,
            scopes: Lookup::new(
                scopes
                    .iter()
                    .map(|(pattern, counts)| (pattern.and_below(), *counts)),
            )?,
            digest: digest[..16].to_owned(),
        })
    }

    /// Equal for files with the same rules, whatever their comments and order.
    pub(crate) fn digest(&self) -> &str {
        &self.digest
    }

    /// The most specific template that fits.
    pub(crate) fn template(&self, path: &str) -> Option<&str> {
        self.templates.matching(path).next().map(Pattern::as_str)
    }

    pub(crate) fn dispatch_names(&self, path: &str) -> impl Iterator<Item = &str> {
        self.dispatch.matching(path).map(String::as_str)
    }

    pub(crate) fn counts(&self, path: &str) -> bool {
        self.scopes
            .matching(path)
            .next()
            .copied()
            .unwrap_or(!self.includes_only)
    }
}

/// An `include` narrows the site, unless it only makes an exception to an `exclude`.
fn includes_only(scopes: &[(Pattern, bool)]) -> Result<bool> {
    let left_out = scopes.iter().filter(|(_, counts)| !counts);
    let left_out = Lookup::new(left_out.map(|(pattern, _)| (pattern.and_below(), ())))?;
    let mut included = scopes.iter().filter(|(_, counts)| *counts);
    Ok(included.any(|(pattern, _)| left_out.matching(pattern.as_str()).next().is_none()))
}

fn read_rules(path: &Path) -> Result<Vec<Rule>> {
    let mut bytes = Vec::new();
    suite_records::decode_text(File::open(path)?)
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "larger than the limit of {} MiB",
        MAX_FILE_BYTES >> 20
    );
    let text = String::from_utf8_lossy(&bytes);
    if openapi::is_document(&text) {
        openapi::rules(&text)
    } else {
        file::rules(&text)
    }
}

/// Values by regular expression, in the order given.
#[derive(Debug)]
struct Lookup<T> {
    expressions: RegexSet,
    values: Vec<T>,
}

impl<T> Default for Lookup<T> {
    fn default() -> Self {
        Self {
            expressions: RegexSet::empty(),
            values: Vec::new(),
        }
    }
}

impl<T> Lookup<T> {
    fn new(entries: impl IntoIterator<Item = (String, T)>) -> Result<Self> {
        let (expressions, values): (Vec<_>, _) = entries.into_iter().unzip();
        let expressions = RegexSetBuilder::new(expressions)
            .size_limit(256 << 20)
            .dfa_size_limit(64 << 20)
            .build()
            .context("the routes are too many to match")?;
        Ok(Self {
            expressions,
            values,
        })
    }

    fn matching(&self, path: &str) -> impl Iterator<Item = &T> {
        let found = (!self.values.is_empty()).then(|| self.expressions.matches(path));
        found.into_iter().flatten().map(|place| &self.values[place])
    }
}
