//! Routes from the paths of an OpenAPI 3 or Swagger 2 document, in JSON or YAML.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use super::{NUMBER, Pattern, Rule};

#[derive(Deserialize)]
struct Document {
    paths: BTreeMap<String, Option<PathItem>>,
    servers: Option<Vec<Server>>,
    #[serde(default, rename = "basePath")]
    base_path: String,
}

/// Extensions (`x-…`) stand among the paths and may hold anything.
#[derive(Deserialize)]
#[serde(untagged)]
enum PathItem {
    Served { servers: Vec<Server> },
    Other(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
struct Server {
    url: String,
    #[serde(default)]
    variables: BTreeMap<String, Variable>,
}

#[derive(Deserialize)]
struct Variable {
    #[serde(default)]
    default: serde_json::Value,
}

pub(super) fn is_document(text: &str) -> bool {
    let names_version = |line: &str| {
        let key = line
            .split(':')
            .next()
            .unwrap_or_default()
            .trim_matches(['"', '\'']);
        matches!(key, "openapi" | "swagger")
    };
    text.trim_start().starts_with('{') || text.lines().any(names_version)
}

pub(super) fn rules(text: &str) -> Result<Vec<Rule>> {
    let document: Document = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| anyhow!("{error}"))
    } else {
        serde_saphyr::from_str_with_options(text, yaml_options(text))
            .map_err(|error| anyhow!("{error}"))
    }
    .context("not an OpenAPI document")?;
    let mut rules = Vec::new();
    for (path, item) in document
        .paths
        .iter()
        .filter(|(path, _)| path.starts_with('/'))
    {
        let servers = match item {
            Some(PathItem::Served { servers }) => servers,
            _ => document.servers.as_deref().unwrap_or_default(),
        };
        // A proxy may have cut the server's prefix before the request was logged.
        let mut prefixes = BTreeSet::from([String::new(), document.base_path.clone()]);
        prefixes.extend(servers.iter().map(Server::prefix));
        for prefix in prefixes {
            let full = format!(
                "{}{}",
                prefix.trim_end_matches('/'),
                crate::path::path_of(path)
            );
            // In OpenAPI, a variable's name says nothing of its values.
            let pattern = Pattern::parse(&full.replace(NUMBER, "{Number}"))
                .with_context(|| format!("the path `{path}`"))?;
            rules.push(Rule::Route(pattern));
        }
    }
    ensure!(
        !rules.is_empty(),
        "its `paths` name no path: a document that keeps them in other files must be bundled first"
    );
    Ok(rules)
}

/// The parser's defaults suit a small configuration. An API's description is larger, reuses one
/// anchor in every operation, and has flaws in parts that are not read here.
fn yaml_options(text: &str) -> serde_saphyr::Options {
    let most_nodes = text.len().max(1_000_000);
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_events: most_nodes,
            max_nodes: most_nodes,
            max_aliases: most_nodes,
            max_merge_keys: most_nodes,
            enforce_alias_anchor_ratio: false,
        },
        duplicate_keys: DuplicateKeyPolicy::FirstWins,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        with_snippet: false,
    }
}

impl Server {
    /// The path of the server's URL. A variable stays one, unless it stands for a path itself.
    fn prefix(&self) -> String {
        let mut url = self.url.clone();
        for (name, variable) in &self.variables {
            if let Some(default) = variable
                .default
                .as_str()
                .filter(|default| default.contains('/'))
            {
                url = url.replace(&format!("{{{name}}}"), default);
            }
        }
        let from_host = url.split_once("//").map_or(&*url, |(_, rest)| rest);
        from_host
            .find('/')
            .map_or_else(String::new, |slash| from_host[slash..].to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn routes(yaml: &str) -> Result<Vec<String>> {
        let rules = rules(&format!("openapi: 3.0.3\n{yaml}"))?;
        Ok(rules.iter().map(Rule::to_string).collect())
    }

    #[test]
    fn one_anchor_may_serve_every_operation() {
        let paths: String = (0..300)
            .map(|number| format!("  /r{number}:\n    get: *usual\n"))
            .collect();
        let yaml = format!("x-usual: &usual\n  summary: a\npaths:\n{paths}");
        assert_eq!(routes(&yaml).unwrap().len(), 300);
    }

    #[test]
    fn flaws_beside_the_paths_do_no_harm() {
        for yaml in [
            "paths:\n  /a/{b}:\n    summary: a\n    summary: b\n",
            "paths:\n  /a/{b}:\n    x-maximum: .inf\n",
            "servers:\npaths:\n  /a/{b}:\n",
            "servers:\n- url: https://{host}\n  variables:\n    host: {}\npaths:\n  /a/{b}:\n",
        ] {
            assert_eq!(routes(yaml).unwrap(), ["route /a/{b}"], "{yaml}");
        }
    }

    #[test]
    fn a_document_without_paths_of_its_own_is_refused() {
        let error = routes("paths:\n  $ref: paths.yaml\n").unwrap_err();
        assert!(error.to_string().contains("bundled"), "{error}");
    }
}
