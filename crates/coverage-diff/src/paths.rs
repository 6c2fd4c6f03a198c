//! Which source files count, and under which names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use coverage_formats::{Coverage, normalize_path};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

pub(crate) struct PathRules {
    /// Each ends with a slash. The longest comes first.
    prefixes: Vec<String>,
    include: GlobSet,
    exclude: GlobSet,
}

impl PathRules {
    pub(crate) fn new(prefixes: &[String], include: &[String], exclude: &[String]) -> Result<Self> {
        let folder = |prefix: &String| format!("{}/", normalize_path(prefix).trim_end_matches('/'));
        let mut prefixes: Vec<_> = prefixes.iter().map(folder).collect();
        prefixes.sort_by_key(|prefix| Reverse(prefix.len()));
        Ok(Self {
            prefixes,
            include: globs(include).context("--include")?,
            exclude: globs(exclude).context("--exclude")?,
        })
    }

    pub(crate) fn apply(&self, coverage: Coverage, source: &Path) -> Result<Coverage> {
        let source = source.display();
        let example = coverage.files().keys().next().cloned();
        let example = example.with_context(|| format!("{source} names no source file"))?;
        let kept = coverage.rename(|file| self.name_of(file));
        ensure!(
            !kept.files().is_empty(),
            "--include and --exclude leave no file of {source}, whose paths look like {example}"
        );
        Ok(kept)
    }

    fn name_of<'a>(&self, file: &'a str) -> Option<&'a str> {
        let stripped = self
            .prefixes
            .iter()
            .find_map(|prefix| file.strip_prefix(prefix));
        let name = stripped.unwrap_or(file);
        let included = self.include.is_empty() || self.include.is_match(name);
        (included && !self.exclude.is_match(name)).then_some(name)
    }
}

/// A pattern matches at any depth, and a folder stands for all that it holds.
fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        let start = if pattern.starts_with('/') { "" } else { "**/" };
        for end in ["", "/**"] {
            let glob = format!("{start}{pattern}{end}");
            set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
    }
    Ok(set.build()?)
}

/// Reports with no file in common would show everything lost, which is never what was meant.
pub(crate) fn require_shared_file(a: &Coverage, b: &Coverage) -> Result<()> {
    let (a, b) = (a.files(), b.files());
    if a.keys().any(|file| b.contains_key(file)) {
        return Ok(());
    }
    let mut message = "the reports share no file".to_owned();
    if let (Some(in_a), Some(in_b)) = (a.keys().next(), b.keys().next()) {
        write!(message, " (A has {in_a}, B has {in_b})")?;
    }
    match likely_prefixes(a.keys(), b.keys()) {
        Some(prefixes) => {
            message.push_str("; try");
            for prefix in prefixes.into_iter().filter(|prefix| !prefix.is_empty()) {
                write!(message, " --strip-prefix {}", shlex::try_quote(prefix)?)?;
            }
        }
        None => message
            .push_str("; no --strip-prefix makes their paths meet: are they of the same program?"),
    }
    bail!(message)
}

/// The pair of prefixes whose removal makes the most files meet.
fn likely_prefixes<'a>(
    a: impl Iterator<Item = &'a String>,
    b: impl Iterator<Item = &'a String>,
) -> Option<[&'a str; 2]> {
    let mut b_prefixes = HashMap::new();
    for (prefix, rest) in b.flat_map(|file| splits(file)) {
        b_prefixes.entry(rest).or_insert(prefix);
    }
    let mut votes = BTreeMap::<_, u64>::new();
    for file in a {
        let longest =
            splits(file).find_map(|(prefix, rest)| Some([prefix, *b_prefixes.get(rest)?]));
        if let Some(prefixes) = longest {
            *votes.entry(prefixes).or_default() += 1;
        }
    }
    votes
        .into_iter()
        .max_by_key(|(_, votes)| *votes)
        .map(|(prefixes, _)| prefixes)
}

/// Every way to cut a path into leading folders and the rest, the shortest prefix first.
fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let cuts = path.match_indices('/').map(|(slash, _)| slash + 1);
    [0].into_iter().chain(cuts).map(|cut| path.split_at(cut))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strings(texts: &[&str]) -> Vec<String> {
        texts.iter().map(|text| (*text).to_owned()).collect()
    }

    #[test]
    fn patterns_match_files_and_folders_at_any_depth() {
        let exclude = strings(&["vendor/", "*.test.js"]);
        let rules = PathRules::new(&strings(&["/ci"]), &strings(&["src"]), &exclude).unwrap();
        assert_eq!(rules.name_of("/ci/src/a/cart.js"), Some("src/a/cart.js"));
        assert_eq!(
            rules.name_of("/city/src/vendors.js"),
            Some("/city/src/vendors.js")
        );
        for file in ["/ci/src/vendor/x/y.js", "src/a/cart.test.js", "lib/src.js"] {
            assert_eq!(rules.name_of(file), None, "{file}");
        }
    }

    #[test]
    fn the_suggested_prefixes_join_the_most_files() {
        let a = strings(&[
            "/ci/main/a/index.js",
            "/ci/main/b/index.js",
            "/ci/main/c/index.js",
        ]);
        let b = strings(&["app/a/index.js", "app/b/index.js"]);
        assert_eq!(
            likely_prefixes(a.iter(), b.iter()),
            Some(["/ci/main/", "app/"])
        );
        assert_eq!(likely_prefixes(a.iter(), strings(&["x.js"]).iter()), None);
    }
}
