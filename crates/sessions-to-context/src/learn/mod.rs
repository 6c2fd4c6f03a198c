//! `--learn-routes`: a routes file from traffic.

mod assets;
mod parameters;
mod survey;
mod templates;
mod tree;
mod vocabulary;

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use suite_cli::{counted, printable};

use survey::Seen;
pub(crate) use survey::Survey;
use tree::{End, Node};

use crate::path::{ID, is_asset};
use crate::routes::{NUMBER, Pattern, REST, Routes, Rule};

/// A routes file. It displays as its text.
pub(crate) struct Learned {
    sessions: u64,
    pub(crate) paths: usize,
    templates: Vec<Commented>,
    exceptions: Vec<Commented>,
    dispatch: Vec<Commented>,
    assets: Vec<Commented>,
}

type Commented = (Rule, String);

impl Learned {
    pub(crate) fn from(survey: &Survey) -> Result<Self> {
        let assets: Vec<_> = assets::find(survey)
            .into_iter()
            .filter_map(|(path, requests)| {
                Some((Rule::Asset(pattern(path)?), counted(requests, "request")))
            })
            .collect();
        let without_assets = routes_of(&[&assets])?;
        let pages: Vec<_> = survey
            .paths()
            .filter(|(path, _)| {
                !is_asset(path) && without_assets.counts(&path.replace(NUMBER, "1"))
            })
            .collect();
        let (templates, exceptions) = learn_templates(&pages)?;
        let dispatch = learn_dispatch(&pages, &routes_of(&[&templates, &exceptions])?);
        Ok(Self {
            sessions: survey.sessions,
            paths: pages.len(),
            templates,
            exceptions,
            dispatch,
            assets,
        })
    }

    pub(crate) fn rules(&self) -> usize {
        self.sections().iter().map(|(_, rules)| rules.len()).sum()
    }

    fn sections(&self) -> [(&str, &[Commented]); 4] {
        [
            (
                "Paths that differ only in data. `{x}` is any text but `/`, `{number}` digits, `**` the rest of a path.",
                &self.templates,
            ),
            (
                "Routes of their own that a template would swallow. The more specific line wins.",
                &self.exceptions,
            ),
            (
                "Parameters that choose the page, beside the usual `action`, `do` and the like.",
                &self.dispatch,
            ),
            (
                "Assets without a telling extension, with all below them.",
                &self.assets,
            ),
        ]
    }
}

fn routes_of(sections: &[&[Commented]]) -> Result<Routes> {
    Routes::new(
        sections
            .iter()
            .copied()
            .flatten()
            .map(|(rule, _)| rule.clone())
            .collect(),
    )
}

/// A path that a routes file can hold as it is; a log may hold anything.
fn pattern(path: &str) -> Option<Pattern> {
    let pattern = Pattern::parse(path).ok()?;
    let is_one_word =
        !path.contains(|character: char| character.is_whitespace() || character.is_control());
    (is_one_word && pattern.as_str() == path.trim_end_matches('/') && !path.ends_with(['"', '\'']))
        .then_some(pattern)
}

fn learn_templates(pages: &[(&str, &Seen)]) -> Result<(Vec<Commented>, Vec<Commented>)> {
    let mut root = Node::default();
    // Marks that a template would take for variables must not come from a log.
    for (path, seen) in pages.iter().filter(|(path, _)| {
        !path
            .replace(ID, "")
            .replace(NUMBER, "")
            .contains(['{', '}', '*'])
    }) {
        let example = (*path).to_owned();
        root.insert(
            path,
            End {
                paths: 1,
                requests: seen.requests,
                has_writes: seen.has_writes,
                example,
            },
        );
    }
    templates::generalise(&mut root, &mut Vec::new());

    let (mut templates, mut fixed) = (Vec::new(), Vec::new());
    for (trail, end) in root.ends_below() {
        let requests = counted(end.requests, "request");
        let is_learned =
            |name: &&str| *name == REST || name.contains('{') && !templates::is_folded(name);
        // One path with a name of its own at the end is no route that others will follow.
        let recurs = end.paths > 1
            || trail
                .last()
                .is_some_and(|last| last.contains('{') || vocabulary::is_code(last));
        if trail.iter().any(is_learned) && recurs {
            let comment = format!(
                "{requests} to {}, like {}",
                counted(end.paths, "path"),
                end.example
            );
            templates.extend(
                pattern(&format!("/{}", trail.join("/")))
                    .map(|pattern| (Rule::Route(pattern), comment)),
            );
        } else {
            fixed.push((&end.example, requests));
        }
    }
    let routes = routes_of(&[&templates])?;
    let swallowed = fixed
        .into_iter()
        .filter(|(path, _)| template_of(&routes, path).is_some());
    let exceptions =
        swallowed.filter_map(|(path, comment)| Some((Rule::Route(pattern(path)?), comment)));
    Ok((templates, exceptions.collect()))
}

fn template_of<'a>(routes: &'a Routes, folded: &str) -> Option<&'a str> {
    routes.template(&folded.replace(NUMBER, "1"))
}

fn learn_dispatch(pages: &[(&str, &Seen)], routes: &Routes) -> Vec<Commented> {
    let all_requests: u64 = pages.iter().map(|(_, seen)| seen.requests).sum();
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (path, seen) in pages {
        let is_front =
            *path == "/" || vocabulary::is_script(path) || seen.requests * 2 > all_requests;
        for (name, values) in seen.parameters.dispatchers(seen.requests, is_front) {
            found
                .entry((template_of(routes, path).unwrap_or(path), name))
                .or_default()
                .extend(values);
        }
    }
    let commented = found.into_iter().filter_map(|((path, name), mut values)| {
        values.sort_unstable();
        values.dedup();
        let more = if values.len() > 5 { ", …" } else { "" };
        values.truncate(5);
        Some((
            Rule::Dispatch(name.to_owned(), Some(pattern(path)?)),
            values.join(", ") + more,
        ))
    });
    commented.collect()
}

impl fmt::Display for Learned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# Routes learned from the successful requests of {}.",
            counted(self.sessions, "session")
        )?;
        writeln!(
            f,
            "# Correct them as you see fit, then give this file to `ctx --routes`."
        )?;
        for (heading, rules) in self
            .sections()
            .into_iter()
            .filter(|(_, rules)| !rules.is_empty())
        {
            writeln!(f, "\n# {heading}")?;
            let lengths = rules.iter().map(|(rule, _)| rule.to_string().len());
            let width = lengths
                .filter(|length| *length <= 60)
                .max()
                .unwrap_or_default();
            for (rule, comment) in rules {
                writeln!(
                    f,
                    "{:width$}  # {}",
                    rule.to_string(),
                    printable(comment).replace('\n', " ")
                )?;
            }
        }
        writeln!(
            f,
            "\n# To leave a part of the site out, or to count one part alone:"
        )?;
        writeln!(f, "# exclude /admin\n# include /shop")
    }
}
