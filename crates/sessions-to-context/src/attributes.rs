//! From one session to its attributes. No other session has a say, so shards and days agree.

use std::ops::Range;

use anyhow::Result;
use clap::ValueEnum;
use suite_records::Line;

use crate::dispatch;
use crate::guessing::{follows_no_redirects, has_moved};
use crate::parameters::{Parameter, parameters};
use crate::path::{is_asset, path_of, push_folded, without_session_id};
use crate::routes::Routes;
use crate::shape;
use crate::view::{RequestView, SessionView};

/// Longer values, lists of parameters and base requests end in a digest.
const MAX_VALUE_BYTES: usize = 64;
const MAX_LIST_BYTES: usize = 512;
const MAX_BASE_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Kind {
    /// Method and route
    Base,
    /// The base request with its parameter names
    Name,
    /// The base request with its parameter names and values, tokens and secrets aside
    NameValue,
    /// Two base requests in a row
    Seq2,
    /// Two `name` attributes in a row
    Seq2Name,
    /// The base request with the class of its recorded status
    Status,
    /// The base request with one parameter and one trait of its value, such as being empty
    Shape,
}

/// What counts as an attribute. The default is `ctx` with no flag.
#[derive(Debug)]
pub struct Rules {
    pub(crate) kinds: Vec<Kind>,
    pub(crate) literal: bool,
    pub(crate) routes: Routes,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            kinds: vec![Kind::Base],
            literal: false,
            routes: Routes::default(),
        }
    }
}

/// One session's attributes, in a buffer that serves session after session.
#[derive(Default)]
pub(crate) struct Attributes {
    text: String,
    ranges: Vec<Range<usize>>,
    /// Kept only for their buffers.
    steps: (Step, Step),
}

impl Attributes {
    pub fn clear(&mut self) {
        self.text.clear();
        self.ranges.clear();
    }

    pub fn push(&mut self, parts: &[&str]) {
        let start = self.text.len();
        parts.iter().for_each(|part| self.text.push_str(part));
        self.ranges.push(start..self.text.len());
    }

    /// Sorted, each once.
    pub fn distinct(&self) -> Vec<&str> {
        let mut attributes: Vec<_> = self
            .ranges
            .iter()
            .map(|range| &self.text[range.clone()])
            .collect();
        attributes.sort_unstable();
        attributes.dedup();
        attributes
    }
}

/// A request's `base` and `name` attributes, which the next request pairs with.
#[derive(Default)]
struct Step {
    base: String,
    named: String,
}

impl Rules {
    /// The attributes of a `session` record, sorted. Whether it is a crawler's is not asked.
    pub fn attributes_of(&self, session: &Line) -> Result<Vec<String>> {
        let mut attributes = Attributes::default();
        self.collect(&session.parse()?, &mut attributes);
        Ok(attributes
            .distinct()
            .into_iter()
            .map(str::to_owned)
            .collect())
    }

    pub(crate) fn collect(&self, session: &SessionView, out: &mut Attributes) {
        let wants = |kind| self.kinds.contains(&kind);
        let wants_names = wants(Kind::Name) || wants(Kind::Seq2Name);
        let host = session.host.as_deref().unwrap_or_default();
        let (mut step, mut last) = std::mem::take(&mut out.steps);
        last.base.clear();
        let guesses = !self.literal && follows_no_redirects(session);
        for request in &session.requests {
            if guesses && has_moved(request) {
                continue;
            }
            let Some(parameters) = self.write_base(request, host, &mut step.base) else {
                continue;
            };
            if step.base.len() > MAX_BASE_BYTES {
                step.base = shortened(&step.base, MAX_BASE_BYTES).into_owned();
            }
            if wants_names {
                step.named.clone_from(&step.base);
                step.named.push_str(&list(
                    parameters.iter().map(|parameter| parameter.name.clone()),
                ));
            }
            for kind in &self.kinds {
                match kind {
                    Kind::Base => out.push(&[&step.base]),
                    Kind::Name => out.push(&["name: ", &step.named]),
                    Kind::NameValue => out.push(&[
                        "name-value: ",
                        &step.base,
                        &list(parameters.iter().map(pair)),
                    ]),
                    Kind::Status => {
                        out.push(&["status: ", &step.base, status_class(request.status)])
                    }
                    Kind::Shape => {
                        for parameter in &parameters {
                            let name = shortened(&parameter.name, MAX_VALUE_BYTES);
                            for of_value in shape::traits(parameter) {
                                out.push(&[
                                    "shape: ", &step.base, " (", &name, ": ", of_value, ")",
                                ]);
                            }
                        }
                    }
                    Kind::Seq2 | Kind::Seq2Name if last.base.is_empty() => {}
                    Kind::Seq2 => out.push(&["seq2: ", &last.base, " > ", &step.base]),
                    Kind::Seq2Name => out.push(&["seq2-name: ", &last.named, " > ", &step.named]),
                }
            }
            std::mem::swap(&mut step, &mut last);
        }
        out.steps = (step, last);
        // Each keeps its length, so the ranges hold.
        suite_redaction::level_emails(&mut out.text);
    }

    /// Writes the base request and gives the parameters, unless the request does not count.
    fn write_base(
        &self,
        request: &RequestView,
        host: &str,
        base: &mut String,
    ) -> Option<Vec<Parameter>> {
        let path = path_of(&request.target);
        base.clear();
        base.push_str(&request.method);
        base.push(' ');
        if self.literal {
            base.push_str(path);
            return Some(parameters(request));
        }
        let path = without_session_id(path);
        let template = self.routes.template(&path);
        // A template that spells out an asset's extension says that the application serves it.
        let is_static = is_asset(&path) && request.only_reads() && !template.is_some_and(is_asset);
        if is_static || matches!(request.status, Some(404 | 444)) || !self.routes.counts(&path) {
            return None;
        }
        base.push_str(host);
        match template {
            Some(template) => {
                base.push_str(template);
                if path.ends_with('/') && !template.ends_with(crate::routes::REST) {
                    base.push('/');
                }
            }
            None => push_folded(&path, base),
        }
        let parameters = parameters(request);
        if !parameters.is_empty() || !request.headers.is_empty() {
            let also: Vec<_> = self.routes.dispatch_names(&path).collect();
            for (place, choice) in dispatch::choices(request, &parameters, &also)
                .iter()
                .enumerate()
            {
                base.push(if place == 0 { '?' } else { '&' });
                base.push_str(choice);
            }
        }
        Some(parameters)
    }
}

fn status_class(status: Option<u16>) -> &'static str {
    let classes = [" 1xx", " 2xx", " 3xx", " 4xx", " 5xx"];
    let class = status.and_then(|status| classes.get(usize::from(status / 100).checked_sub(1)?));
    class.unwrap_or(&" none")
}

fn pair(parameter: &Parameter) -> String {
    match parameter.plain_value() {
        Some(value) => format!("{}={}", parameter.name, shortened(value, MAX_VALUE_BYTES)),
        None => parameter.name.clone(),
    }
}

/// A set, as ` (a, b)`, or nothing if it is empty.
fn list(items: impl Iterator<Item = String>) -> String {
    let escaped = |item: String| match item.contains([',', '\\']) {
        true => item.replace('\\', "\\\\").replace(',', "\\,"),
        false => item,
    };
    let mut items: Vec<_> = items.map(escaped).collect();
    if items.is_empty() {
        return String::new();
    }
    items.sort_unstable();
    items.dedup();
    format!(" ({})", shortened(&items.join(", "), MAX_LIST_BYTES))
}

fn shortened(text: &str, limit: usize) -> std::borrow::Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let digest = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
    format!(
        "{}…{digest:016x}",
        &text[..text.floor_char_boundary(limit / 2)]
    )
    .into()
}
