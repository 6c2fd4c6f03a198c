//! Records that tell a whole stream from a cut or failed one.

use std::{error, fmt};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::block::place;
use crate::{FORMAT_VERSION, Kind, Line};

/// Starts a stream that is worthless in part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "open")]
pub struct Open {
    /// The writer's long name.
    pub tool: String,
    pub format: u32,
    /// Whatever decides the meaning of the records that follow.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub settings: Map<String, Value>,
}

impl Open {
    pub fn new(tool: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            format: FORMAT_VERSION,
            settings: Map::new(),
        }
    }

    /// The columns of a context file that no object has. They still count for the lattice.
    pub fn unused_attributes(&self) -> impl Iterator<Item = &str> {
        let names = self
            .settings
            .get("unused_attributes")
            .and_then(Value::as_array);
        names.into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn with(mut self, setting: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(setting.to_owned(), value.into());
        self
    }
}

/// Ends the stream that the same tool opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "close")]
pub struct Close {
    pub tool: String,
    /// The tool's totals, for reports.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub counts: Map<String, Value>,
}

impl Close {
    pub fn new(tool: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            counts: Map::new(),
        }
    }

    pub fn with(mut self, name: &str, count: u64) -> Self {
        self.counts.insert(name.to_owned(), count.into());
        self
    }
}

/// The last record of a tool that failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "error", default)]
pub struct Failure {
    pub tool: String,
    pub message: String,
}

/// The error for meeting a [`Failure`], which the reading tool passes on as it is.
#[derive(Debug)]
pub struct UpstreamFailure {
    place: String,
    pub failure: Failure,
}

impl fmt::Display for UpstreamFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Failure { tool, message } = &self.failure;
        let tool = if tool.is_empty() {
            "an earlier stage"
        } else {
            tool
        };
        write!(f, "{}: {tool} failed: {message}", self.place)
    }
}

impl error::Error for UpstreamFailure {}

/// The streams that are open, innermost last, each with its first line.
#[derive(Default)]
pub(crate) struct Frames(Vec<(String, u64)>);

impl Frames {
    pub(crate) fn see(&mut self, source: &str, line: &Line) -> Result<()> {
        match line.kind {
            Kind::Open => {
                let Open { tool, format, .. } = line.parse()?;
                if format > FORMAT_VERSION {
                    bail!(line.error(format_args!(
                        "{tool} wrote format {format}, and this release reads up to {FORMAT_VERSION}"
                    )));
                }
                self.0.push((tool, line.number));
            }
            Kind::Close => {
                let Close { tool, .. } = line.parse()?;
                if self.0.last().is_some_and(|(opener, _)| *opener != tool) {
                    self.end(source, line.number)?;
                }
                if self.0.pop().is_none() {
                    bail!(line.error(format_args!("the stream of {tool} lacks its start")));
                }
            }
            Kind::Error => {
                bail!(UpstreamFailure {
                    place: place(source, line.number),
                    failure: line.parse()?
                })
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn end(&mut self, source: &str, last_line: u64) -> Result<()> {
        match self.0.pop() {
            None => Ok(()),
            Some((tool, opened)) => bail!(
                "{}: the stream is cut: {tool} opened it at line {opened} and never closed it",
                place(source, last_line)
            ),
        }
    }
}
