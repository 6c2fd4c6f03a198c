//! Routes from the paths of an OpenAPI 3 or Swagger 2 document, in JSON or YAML.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::{NUMBER, Pattern, Rule};

#[derive(Deserialize)]
struct Document {
    paths: BTreeMap<String, Option<PathItem>>,
    #[serde(default)]
    servers: Vec<Server>,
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
        serde_saphyr::from_str(text).map_err(|error| anyhow!("{error}"))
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
            _ => &document.servers,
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
    Ok(rules)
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
