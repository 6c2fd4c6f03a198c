//! The parts of a session that attributes come from, borrowed from its line.

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use suite_records::{Body, Line, Text, is_only_needed};

#[derive(Debug, Default, Deserialize)]
pub(crate) struct SessionView<'a> {
    #[serde(borrow)]
    pub id: Text<'a>,
    #[serde(borrow, default)]
    pub host: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub agent: Option<Text<'a>>,
    #[serde(borrow)]
    pub requests: Vec<RequestView<'a>>,
    needs: Option<Vec<IgnoredAny>>,
    setup: Option<IgnoredAny>,
    #[serde(borrow)]
    why: Option<&'a RawValue>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct RequestView<'a> {
    #[serde(borrow)]
    pub method: Text<'a>,
    #[serde(borrow)]
    pub target: Text<'a>,
    #[serde(default)]
    pub status: Option<u16>,
    #[serde(borrow, default)]
    pub headers: Vec<(Text<'a>, Text<'a>)>,
    #[serde(default)]
    pub body: Option<Body>,
}

impl<'a> SessionView<'a> {
    /// Whether a reduction kept it only because others need it.
    pub fn is_only_needed(&self) -> bool {
        self.why.is_some_and(is_only_needed)
    }

    /// Whether it needs another session, or another needs it.
    pub fn is_linked(&self) -> bool {
        self.needs.as_ref().is_some_and(|needs| !needs.is_empty()) || self.setup.is_some()
    }

    /// Becomes the view of `line`. The list of requests serves again.
    pub fn read(&mut self, line: &Line<'a>) -> Result<()> {
        self.requests.clear();
        let plain = line.plain_session(|request| {
            self.requests.push(RequestView {
                method: request.method.into(),
                target: request.target.into(),
                status: request.status,
                headers: Vec::new(),
                body: None,
            });
        });
        match plain {
            Some(plain) => {
                (self.needs, self.setup, self.why) = (None, None, None);
                self.id = plain.id.into();
                self.host = plain.host.map(Text::from);
                self.agent = plain.agent.map(Text::from);
            }
            None => *self = line.parse()?,
        }
        Ok(())
    }
}

impl RequestView<'_> {
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self
            .headers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| &**value)
    }

    pub fn only_reads(&self) -> bool {
        suite_records::is_read_method(&self.method)
    }
}
