//! Who visits, and what for.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use regex::Regex;
use serde::Deserialize;
use serde_regex::Serde;

/// Texts by the `{name}` that stands for them.
pub(crate) type Facts = BTreeMap<String, String>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// Where a visit begins.
    #[serde(default = "root")]
    pub(crate) start: Choices,
    /// Links that nobody follows by chance.
    pub(crate) avoid: Option<Serde<Regex>>,
    /// The pictures, scripts and styles that a browser fetches, once a visit.
    pub(crate) embedded: Option<Serde<Regex>>,
    /// The chance of filling a form wrongly.
    #[serde(default)]
    pub(crate) mistakes: f64,
    /// The chance of following a stray link before an aim.
    #[serde(default)]
    pub(crate) wander: f64,
    /// What `{name}` may stand for.
    #[serde(default)]
    pub(crate) lists: BTreeMap<String, Vec<String>>,
    /// What to type into a field of this name, in any form.
    #[serde(default)]
    pub(crate) values: BTreeMap<String, Choices>,
    pub(crate) roles: Vec<Role>,
    pub(crate) aims: BTreeMap<String, Vec<Step>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Role {
    #[serde(default = "one")]
    pub weight: f64,
    /// Where a visit begins, if not where the others' do.
    pub start: Option<Choices>,
    /// Each visitor takes one, and its entries stand for `{name}`.
    #[serde(default)]
    pub accounts: Vec<Facts>,
    /// Each visitor takes one of the notes on this topic. Nobody has the role until there is one.
    pub recall: Option<String>,
    /// Aims that open every visit, such as logging in.
    #[serde(default)]
    pub first: Vec<String>,
    /// Aims by weight.
    pub aims: BTreeMap<String, f64>,
    /// The least and most aims of a visit.
    #[serde(default = "once")]
    pub count: (u32, u32),
    #[serde(default)]
    pub last: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    #[serde(default = "one")]
    pub chance: f64,
    pub open: Option<Choices>,
    pub follow: Option<Serde<Regex>>,
    pub browse: Option<(u32, u32)>,
    pub submit: Option<Serde<Regex>>,
    pub press: Option<Serde<Regex>>,
    /// Where a script sends the form, in place of its action's path.
    pub to: Option<String>,
    #[serde(default)]
    pub fill: BTreeMap<String, Choices>,
    /// What the latest page must be. Its named groups become facts.
    pub expect: Option<Serde<Regex>>,
    /// Facts for the rest of the visit.
    pub decide: Option<Facts>,
    /// The topic on which to leave a note for later visitors.
    pub leave: Option<String>,
    #[serde(default)]
    pub note: Facts,
    /// The topic from which to take a note.
    pub recall: Option<String>,
}

/// One text, or several to pick from.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum Choices {
    One(String),
    Many(Vec<String>),
}

impl Choices {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

impl FromStr for Model {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let model: Self = toml::from_str(text)?;
        ensure!(!model.roles.is_empty(), "there is no role");
        for role in &model.roles {
            for aim in role.first.iter().chain(role.aims.keys()).chain(&role.last) {
                ensure!(
                    model.aims.contains_key(aim),
                    "a role has the aim `{aim}`, which is not under [aims]"
                );
            }
        }
        for (aim, steps) in &model.aims {
            for step in steps {
                let actions = [
                    step.open.is_some(),
                    step.follow.is_some(),
                    step.browse.is_some(),
                    step.submit.is_some(),
                    step.expect.is_some(),
                    step.decide.is_some(),
                    step.leave.is_some(),
                    step.recall.is_some(),
                ];
                ensure!(
                    actions.iter().filter(|given| **given).count() == 1,
                    "each step of `{aim}` takes one of open, follow, browse, submit, expect, \
                     decide, leave and recall"
                );
                ensure!(
                    step.leave.is_some() != step.note.is_empty(),
                    "in `{aim}`, leave and note go together"
                );
            }
        }
        Ok(model)
    }
}

fn root() -> Choices {
    Choices::One("/".to_owned())
}

fn one() -> f64 {
    1.0
}

fn once() -> (u32, u32) {
    (1, 1)
}
